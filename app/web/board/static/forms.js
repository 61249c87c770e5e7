// Sends the page's forms with the member's token, through board.js's `send`. A claim is reviewed first.
"use strict";

// What was typed and not yet sent, by input id. A claim's ids name its payout, which only its winner's page shows.
const DRAFTS = `${location.pathname}#drafts`;
const KEPT = "[data-field]:not([readonly], [type=checkbox])"; // Consent is given anew.
const drafts = withStorage(() => JSON.parse(sessionStorage.getItem(DRAFTS))) ?? {};

function withStorage(use) {
  try {
    return use();
  } catch {
    return undefined; // The browser blocks storage, so drafts last as long as the page.
  }
}

function storeDrafts() {
  withStorage(() => sessionStorage.setItem(DRAFTS, JSON.stringify(drafts)));
}

function keepDraft({ target }) {
  if (!target.matches(KEPT)) return;
  drafts[target.id] = target.value;
  storeDrafts();
  markUnsent();
}

function restoreDrafts() {
  for (const input of document.querySelectorAll(KEPT)) {
    if (input.id in drafts && input.value !== drafts[input.id]) input.value = drafts[input.id];
  }
  markUnsent();
}

// A draft that is put back would otherwise pass for what the organisers have.
function markUnsent() {
  for (const notice of document.querySelectorAll("[data-unsent]")) {
    notice.hidden = !inputsOf(notice.closest("form")).some((input) => input.id in drafts && input.value !== input.defaultValue);
  }
}

function inputsOf(form) {
  return [...form.querySelectorAll("[data-field]")];
}

function showStep(form, name) {
  for (const step of form.querySelectorAll("[data-step]")) step.hidden = step.dataset.step !== name;
  form.querySelector(`[data-step=${name}] :is(h3, [data-field]:not([readonly]))`)?.focus();
}

function review(form) {
  const list = form.querySelector("dl");
  const item = (tag, textContent) => Object.assign(document.createElement(tag), { textContent, dir: "auto" });
  const answers = inputsOf(form).map((input) => [input.dataset.field, input.value.trim() || list.dataset.blank]);
  list.replaceChildren(...answers.flatMap(([name, answer]) => [item("dt", name), item("dd", answer)]));
  showStep(form, "review");
}

async function submit(event) {
  event.preventDefault();
  const form = event.target;
  if (form.hasAttribute("aria-busy")) return; // It is on its way already.
  form.querySelector("[role=alert]").hidden = true;
  if (form.querySelector("[data-step=review]")?.hidden) return review(form);

  const inputs = inputsOf(form);
  const body = JSON.stringify({ fields: Object.fromEntries(inputs.map((input) => [input.dataset.field, input.value])) });
  // The page's language, which may not be the browser's, decides how numbers are read and refusals worded.
  const headers = { "Content-Type": "application/json", "Accept-Language": document.documentElement.lang };
  const request = { method: "POST", headers, body };
  form.setAttribute("aria-busy", "true");
  const { response, page } = await send(form.action, request).catch(() => ({}));
  form.removeAttribute("aria-busy");
  if (response?.ok) {
    inputs.forEach((input) => delete drafts[input.id]);
    storeDrafts();
    markUnsent();
    showStep(form, "fill");
    await load();
    return response.status === 202 ? announce(form.dataset.waits, "info") : announce(form.dataset.done, "good");
  }
  const detail = response?.status < 500 && page.getElementById("detail")?.textContent;
  const words = detail || document.getElementById("saved").dataset.failed;
  if (response?.status === 400) showStep(form, "fill");
  if (response?.status === 409) await load(); // The page is behind the times, and may no longer have this form.
  if (form.isConnected) Object.assign(form.querySelector("[role=alert]"), { hidden: false, textContent: words });
  else announce(words, "bad");
}

// A link carries no token, so a member's file is fetched here and then handed to the browser.
async function download(event) {
  const link = event.target.closest("a[download]");
  if (!link || !token) return;
  event.preventDefault();
  try {
    const response = await fetch(link.href, { headers: { Authorization: `Bearer ${token}` } });
    if (!response.ok) throw new Error(response.statusText);
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: link.download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch {
    announce(link.dataset.failed, "bad");
  }
}

function announce(words, tone) {
  const toast = Object.assign(document.getElementById("saved"), { textContent: words, className: `toast notice ${tone}` });
  setTimeout(() => toast.textContent === words && toast.replaceChildren(), 8_000);
}

document.addEventListener("input", keepDraft);
document.addEventListener("drawn", restoreDrafts);
document.addEventListener("submit", submit);
document.addEventListener("click", download);
document.addEventListener("click", ({ target }) => target.matches("[data-edit]") && showStep(target.form, "fill"));
restoreDrafts();
