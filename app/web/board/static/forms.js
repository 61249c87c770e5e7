// Sends the page's forms with the member's token, through board.js's `send`. A claim is reviewed first.
"use strict";

// What was typed and not yet sent, by input id. A claim's ids name its payout, which only its winner's page shows.
const DRAFTS = `${location.pathname}#drafts`;
const KEPT = "[data-field]:not([readonly], [type=checkbox])"; // Consent is given anew.
const UPLOAD_MS = 600_000;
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

function asJson(inputs) {
  const body = JSON.stringify({ fields: Object.fromEntries(inputs.map((input) => [input.dataset.field, input.value])) });
  return { headers: { "Content-Type": "application/json" }, body };
}

function asUpload(form) {
  form.dataset.key ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  return { headers: { "Idempotency-Key": form.dataset.key }, body: new FormData(form), patience: UPLOAD_MS };
}

// Before it is sent, which would take minutes on a slow line.
function checkSize({ target }) {
  if (!target.matches("[data-most-bytes]")) return;
  target.setCustomValidity(target.files[0]?.size > Number(target.dataset.mostBytes) ? target.dataset.tooLarge : "");
  target.reportValidity();
}

async function submit(event) {
  event.preventDefault();
  const form = event.target;
  if (form.hasAttribute("aria-busy")) return; // It is on its way already.
  form.querySelector("[role=alert]").hidden = true;
  if (form.querySelector("[data-step=review]")?.hidden) return review(form);

  const inputs = inputsOf(form);
  const { headers, ...content } = form.enctype === "multipart/form-data" ? asUpload(form) : asJson(inputs);
  // The page's language, which may not be the browser's, decides how numbers are read and refusals worded.
  const request = { method: "POST", headers: { ...headers, "Accept-Language": document.documentElement.lang }, ...content };
  form.setAttribute("aria-busy", "true");
  const { response, page } = await send(form.action, request).catch(() => ({}));
  form.removeAttribute("aria-busy");
  // Without an answer it may have been stored, so the next try keeps its key.
  if (response?.status < 500) delete form.dataset.key;
  if (response?.ok) {
    if (form.enctype === "multipart/form-data") {
      form.reset();
      form.closest("details").open = false;
      form.previousElementSibling.focus();
    }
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
document.addEventListener("change", checkSize);
document.addEventListener("drawn", restoreDrafts);
document.addEventListener("submit", submit);
document.addEventListener("click", download);
document.addEventListener("click", ({ target }) => target.matches("[data-edit]") && showStep(target.form, "fill"));
restoreDrafts();
