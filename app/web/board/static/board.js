// Keeps the page fresh, and sends a member's token as a header with each request.
// The token arrives in the address's fragment, which browsers send to no server.
// It is kept out of the history, where Back would bring it to whoever uses the browser next.
"use strict";

const RELOAD_MS = 10_000;
const SLOW_MS = 4_000;
const TIMEOUT_MS = 60_000;
const isFramed = window.parent !== window;

let token = tokenBeforeReload();
let shown = { address: null, etag: null };
let newestRequest = 0;
let newestAnswer = 0;
const markupAsSent = new WeakMap();

function tokenIn({ hash }) {
  // What cannot stand in a header is no token, and the server will say so.
  return new URLSearchParams(hash.slice(1)).get("token")?.replace(/[^\w-]/g, "?");
}

function takeToken() {
  if (tokenIn(location) === undefined) return;
  token = tokenIn(location);
  history.replaceState(null, "", location.pathname + location.search);
}

// A script that renews the token by a new fragment would add a step to Back, which leads nowhere.
function renewInPlace(event) {
  const given = tokenIn(new URL(event.destination.url));
  if (given === undefined || !event.hashChange || event.navigationType !== "push" || event.userInitiated) return;
  event.preventDefault();
  token = given;
  load();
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

async function send(address, { headers, patience = TIMEOUT_MS, ...options }) {
  const authorization = token ? { Authorization: `Bearer ${token}` } : {};
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), patience);
  try {
    const response = await fetch(address, { ...options, headers: { ...headers, ...authorization }, signal: limit.signal });
    return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
  } finally {
    clearTimeout(timer);
  }
}

async function load({ isRefresh = false, isBackground = false } = {}) {
  const [request, address, bearer] = [++newestRequest, location.href, token];
  const isShown = shown.address === address;
  const headers = isShown && shown.etag ? { "If-None-Match": shown.etag } : {};
  const mayWait = isShown && isBackground;
  headers["Laurel-Priority"] = mayWait ? (wasTurnedAway ? "medium" : "low") : "high";
  const askedAt = Date.now();
  lastAskedAt = askedAt;
  planRefresh();
  const { response, page } = await send(address, { headers }).catch(() => ({}));
  // An answer that is slower than the next refresh still counts, unless that has overtaken it.
  if (request < newestAnswer || address !== location.href || bearer !== token) return;
  newestAnswer = request;
  const isAway = !response || response.status === 429 || response.status >= 500;
  const showsOutage = viewOf(document) === "outage";
  if (showsOutage && !isAway) return reopen();
  followPace(response);
  if (wasTurnedAway && mayWait) return; // The page says how old it is.
  showConnection(isAway && !showsOutage);
  // A page that was opened with a header, which this script cannot repeat, stays as it came.
  const stays = isRefresh && !token && isMembers(document) && page?.querySelector("main") && !isMembers(page);
  noteTime(response, askedAt, !stays);
  if (response?.status === 304) shown.etag = response.headers.get("ETag");
  const fresh = page?.querySelector("main");
  if (isAway || !fresh || stays) return;
  shown = { address, etag: response.headers.get("ETag") };
  document.title = page.title;
  style(page);
  draw(fresh);
}

// Until a member's first answer, the page holds what a guest gets, which may be a notice to sign in.
function showConnection(isAway) {
  const [waiting, offline] = [document.getElementById("waiting"), document.getElementById("offline")];
  const root = document.documentElement.classList;
  if (!isAway || viewOf(document) !== "problem") root.remove("loading");
  const notice = root.contains("loading") ? waiting : offline;
  offline.hidden = !isAway || notice !== offline;
  if (isAway) notice.textContent = waiting.dataset.failed;
}

function noteSlowness() {
  const waiting = document.getElementById("waiting");
  if (!newestAnswer) waiting.textContent = waiting.dataset.slow;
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
  const opened = [...main.querySelectorAll("details[id][open]")];
  const layoutOf = (each) => [each.dataset.view, ...partsOf(each).map((part) => part.id)].join();
  if (layoutOf(main) === layoutOf(fresh)) {
    for (const part of partsOf(fresh)) {
      const old = document.getElementById(part.id);
      if (markupAsSent.get(old) !== part.outerHTML) old.replaceWith(remembered(part));
    }
  } else {
    partsOf(fresh).forEach(remembered);
    main.replaceWith(fresh);
  }
  for (const { id } of opened) document.getElementById(id)?.setAttribute("open", "");
  document.dispatchEvent(new Event("drawn"));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  if (scrolled) document.getElementById("rows")?.scrollTo(scrolled, 0);
  tick();
}

function partsOf(main) {
  return [...main.querySelectorAll("[data-part]")];
}

function remembered(part) {
  markupAsSent.set(part, part.outerHTML);
  return part;
}

async function follow(event) {
  const link = event.target.closest('a[href^="?"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // Inside a frame, new entries would take over the host page's back button.
  history[isFramed ? "replaceState" : "pushState"](null, "", link.href);
  await load();
  const row = link.id === "to-own-row" && document.getElementById("own-row");
  // The host page may have to scroll too, which only scrollIntoView can do from inside a frame.
  if (!row) return document.getElementById("toolbar")?.scrollIntoView({ block: "nearest" });
  row.scrollIntoView({ block: "center" });
  row.focus({ preventScroll: true });
}

function refresh({ isBackground = false } = {}) {
  if (!document.hidden) load({ isRefresh: true, isBackground });
}

takeToken();
style(document);
document.documentElement.classList.toggle("loading", Boolean(token));
document.documentElement.classList.toggle("framed", isFramed);

document.addEventListener("DOMContentLoaded", () => {
  partsOf(document).forEach(remembered);
  document.addEventListener("click", follow);
  document.addEventListener("visibilitychange", () => refresh());
  // A new fragment fires this too, which is how a host page renews the token.
  window.addEventListener("popstate", () => {
    takeToken();
    load();
  });
  window.navigation?.addEventListener("navigate", renewInPlace);
  window.addEventListener("pagehide", leave);
  window.addEventListener("pageshow", (event) => event.persisted && refresh());
  planRefresh();
  setInterval(tick, 1_000);
  setTimeout(noteSlowness, SLOW_MS);
  // A guest's page came whole, but without the server's time and pace.
  if (token) load();
  else if (document.querySelector(".clock")) load({ isRefresh: true });
});
