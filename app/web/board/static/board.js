// Keeps the page fresh, and sends a member's token as a header with each request.
// The token arrives in the address's fragment, which browsers send to no server.
// It is kept out of the history, where Back would bring it to whoever uses the browser next.
"use strict";

const REFRESH_MS = 15_000;
const RELOAD_MS = 10_000;
const isFramed = window.parent !== window;

let token = tokenBeforeReload();
let shown = { address: null, etag: null };
let newestRequest = 0;
const markupAsSent = new WeakMap();

function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given === null) return;
  // What cannot stand in a header is no token, and the server will say so.
  token = given.replace(/[^\w-]/g, "?");
  history.replaceState(null, "", location.pathname + location.search);
}

function tokenBeforeReload() {
  try {
    const left = JSON.parse(sessionStorage.getItem(location.pathname));
    sessionStorage.removeItem(location.pathname);
    const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
    return isReload && !isFramed && Date.now() < left?.until ? left.token : undefined;
  } catch {
    return undefined; // The browser blocks storage.
  }
}

// The browser may keep this very page for Back, so it must hold neither the token nor what that showed.
function leave() {
  if (!token) return;
  const left = JSON.stringify({ token, until: Date.now() + RELOAD_MS });
  token = undefined;
  shown = {};
  newestRequest++;
  document.querySelector("main").replaceChildren();
  document.querySelector("main").dataset.view = "left";
  try {
    // A frame needs none of this: its site gives it a token again, or has signed the member out.
    if (!isFramed) sessionStorage.setItem(location.pathname, left);
  } catch {
    // The browser blocks storage, so a reload is a guest's.
  }
}

// Any site may frame the notice of an outage. Only a reload puts the board under its own policy.
function reopen() {
  if (token) history.replaceState(null, "", `#token=${token}`);
  location.reload();
}

async function send(address, { headers, ...options }) {
  const authorization = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(address, { ...options, headers: { ...headers, ...authorization } });
  return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

async function load({ isRefresh = false } = {}) {
  const request = ++newestRequest;
  const address = location.href;
  const headers = shown.address === address && shown.etag ? { "If-None-Match": shown.etag } : {};
  const { response, page } = await send(address, { headers }).catch(() => ({}));
  if (request !== newestRequest) return;
  const isAway = !response || response.status === 429 || response.status >= 500;
  const showsOutage = viewOf(document) === "outage";
  if (showsOutage && !isAway) return reopen();
  document.getElementById("offline").hidden = !isAway || showsOutage;
  document.documentElement.classList.remove("loading");
  const fresh = page?.querySelector("main");
  if (isAway || !fresh) return;
  // A page that was opened with a header, which this script cannot repeat, stays as it came.
  if (isRefresh && !token && isMembers(document) && !isMembers(page)) return;
  shown = { address, etag: response.headers.get("ETag") };
  document.title = page.title;
  style(page);
  draw(fresh);
}

// The policy allows no inline style, so the font comes as data.
function style(page) {
  const root = document.documentElement;
  const { theme = "", font = "" } = page.documentElement.dataset;
  root.dataset.theme = theme;
  root.style.setProperty("--widget-font", font);
}

function isMembers(page) {
  return ["member", "winner"].includes(viewOf(page));
}

function viewOf(page) {
  return page.querySelector("main").dataset.view;
}

function draw(fresh) {
  const main = document.querySelector("main");
  const focused = document.activeElement.id;
  const scrolled = document.getElementById("rows")?.scrollLeft;
  if (main.dataset.view === fresh.dataset.view) {
    for (const part of [...fresh.children]) {
      const old = document.getElementById(part.id);
      if (markupAsSent.get(old) !== part.outerHTML) old.replaceWith(remembered(part));
    }
  } else {
    [...fresh.children].forEach(remembered);
    main.replaceWith(fresh);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  if (scrolled) document.getElementById("rows")?.scrollTo(scrolled, 0);
  tick();
}

function remembered(part) {
  markupAsSent.set(part, part.outerHTML);
  return part;
}

function tick() {
  const countdown = document.querySelector(".countdown");
  if (!countdown) return;
  const left = Math.max(0, Math.ceil((Date.parse(countdown.dataset.until) - Date.now()) / 1000));
  const parts = { d: left / 86_400, h: (left / 3_600) % 24, m: (left / 60) % 60, s: left % 60 };
  countdown.textContent = Object.entries(parts)
    .slice(...(left < 86_400 ? [1] : [0, 3]))
    .map(([unit, count], index) => String(Math.floor(count)).padStart(index ? 2 : 1, "0") + unit)
    .join(" ");
}

async function follow(event) {
  const link = event.target.closest('a[href^="?"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // Inside a frame, new entries would take over the host page's back button.
  history[isFramed ? "replaceState" : "pushState"](null, "", link.href);
  await load();
  const standings = document.getElementById("standings");
  if (standings?.getBoundingClientRect().top < 0) window.scrollTo(0, standings.offsetTop);
}

async function claim(event) {
  event.preventDefault();
  const form = event.target;
  const [button, alert] = [form.querySelector("button"), form.querySelector("[role=alert]")];
  const inputs = [...form.querySelectorAll("[data-field]")];
  const fields = Object.fromEntries(inputs.map((input) => [input.dataset.field, input.value]));
  const request = { method: "POST", headers: { "Content-Type": "application/json" } };
  button.disabled = true;
  const { response, page } = await send(form.action, { ...request, body: JSON.stringify({ fields }) })
    .catch(() => ({}));
  button.disabled = false;
  alert.hidden = Boolean(response?.ok);
  if (response?.ok) {
    await load();
    announce("Thank you. Your details are saved.");
  } else {
    const detail = page?.getElementById("detail")?.textContent.replace(/^fields\./, "");
    alert.textContent = detail ?? "That did not get through. Try again.";
  }
}

function announce(words) {
  const toast = document.getElementById("saved");
  toast.textContent = words;
  setTimeout(() => toast.replaceChildren(), 6_000);
}

function refresh() {
  if (!document.hidden) load({ isRefresh: true });
}

takeToken();
style(document);
document.documentElement.classList.toggle("loading", Boolean(token));
document.documentElement.classList.toggle("framed", isFramed);

document.addEventListener("DOMContentLoaded", () => {
  [...document.querySelector("main").children].forEach(remembered);
  document.addEventListener("click", follow);
  document.addEventListener("submit", claim);
  document.addEventListener("visibilitychange", refresh);
  // A new fragment fires this too, which is how a host page renews the token.
  window.addEventListener("popstate", () => {
    takeToken();
    load();
  });
  window.addEventListener("pagehide", leave);
  window.addEventListener("pageshow", (event) => event.persisted && refresh());
  setInterval(refresh, REFRESH_MS);
  setInterval(tick, 1_000);
  tick();
  if (token) load();
});
