// Keeps a member signed in, for board.js: trades a link's code for a token, and sends the forms that need none.
// A frame takes no part in this, and stores nothing: its site gives it a token.
"use strict";

const COMMUNITY = location.pathname.split("/")[2];
const HOME = location.pathname.split("/").slice(0, 3).join("/");
const SESSION = `laurel:${COMMUNITY}`;
const WAITING = `${SESSION}:waiting`; // The code of a sign-up that staff have yet to approve.
const isOnAWall = new URLSearchParams(location.search).get("view") === "screen";
const unstored = new Map(); // Where the browser blocks storage, a session lasts as long as the page.
const stopCode = takeFragment("stop");

function recall(key) {
  if (isFramed || isOnAWall) return undefined;
  try {
    return localStorage.getItem(key) ?? unstored.get(key);
  } catch {
    return unstored.get(key);
  }
}

function keep(key, value) {
  try {
    if (value) localStorage.setItem(key, value);
    else localStorage.removeItem(key);
  } catch {
    unstored.set(key, value);
  }
}

function takeFragment(name) {
  const given = new URLSearchParams(location.hash.slice(1)).get(name);
  if (given !== null) history.replaceState(null, "", location.pathname + location.search);
  return given;
}

function resume() {
  token ??= recall(SESSION);
  markSession();
}

function markSession() {
  document.documentElement.classList.toggle("signed-in", Boolean(token) && token === recall(SESSION));
}

function setSession(given) {
  keep(SESSION, given);
  token = given;
  shown = {};
  markSession();
  return load();
}

async function call(method, address, body) {
  const authorization = token ? { Authorization: `Bearer ${token}` } : {};
  const headers = { "Content-Type": "application/json", "Accept-Language": document.documentElement.lang, ...authorization };
  try {
    const response = await fetch(address, { method, headers, body: JSON.stringify(body) });
    const { data, meta } = await response.json().catch(() => ({}));
    return { ok: response.ok, status: response.status, data, code: meta?.code ?? (response.status === 401 && "LINK_INVALID") };
  } catch {
    return { ok: false, status: 503 };
  }
}

function wordsFor(code) {
  const all = [...document.getElementById("door-words").content.children];
  return (all.find((each) => each.dataset.code === code) ?? all[all.length - 1]).textContent;
}

function tell(words, tone) {
  const notice = document.getElementById("door-notice");
  if (notice.textContent === words) return;
  Object.assign(notice, { textContent: words, hidden: !words, className: `notice ${tone}` });
  if (words) notice.scrollIntoView({ block: "nearest" });
}

async function trade(code) {
  const reply = await call("POST", "/v1/sessions", { code });
  // The code has left the address, so it is kept until the server has had its say.
  const waits = reply.code === "SIGN_UP_WAITING";
  keep(WAITING, waits || reply.status >= 429 ? code : undefined);
  tell(reply.ok ? "" : wordsFor(reply.code), waits ? "info" : "bad");
  await (reply.ok ? setSession(reply.data.token) : load());
}

function askAgain() {
  if (recall(WAITING) && !document.hidden) trade(recall(WAITING));
}

async function signOut() {
  const reply = await call("DELETE", "/v1/sessions/current");
  if (reply.status >= 429) return tell(wordsFor(reply.code), "bad");
  keep(WAITING, undefined);
  withStorage(() => sessionStorage.clear()); // What they typed into a claim.
  Object.keys(drafts).forEach((id) => delete drafts[id]);
  await setSession(undefined);
}

const DOORS = {
  "sign-up": (form, { new_team: newTeam, ...typed }) => {
    if (newTeam !== undefined && Boolean(newTeam) === Boolean(typed.team)) return { ok: false, code: "TEAM_REQUIRED" };
    const body = { ...typed, team: typed.team || newTeam, acceptTerms: "termsId" in typed };
    return call("POST", `/v1/leaderboards/${form.dataset.board}/sign-ups`, body);
  },
  "sign-in": (_, typed) => call("POST", "/v1/sign-in", { ...typed, communityId: COMMUNITY }),
  stop: () => call("POST", `${HOME}/mail`, stopCode ? { code: stopCode } : { stops: true }),
  resume: () => call("POST", `${HOME}/mail`, { stops: false }),
};

async function submitDoor(event) {
  const form = event.target;
  if (!form.dataset.door) return;
  event.preventDefault();
  event.stopPropagation(); // forms.js sends the others.
  if (form.hasAttribute("aria-busy")) return;
  const inputs = [...form.querySelectorAll("input, select")];
  const typed = Object.fromEntries(inputs.map((input) => [input.name || input.dataset.field, input.value.trim()]));
  form.setAttribute("aria-busy", "true");
  const reply = await DOORS[form.dataset.door](form, typed);
  form.removeAttribute("aria-busy");
  Object.assign(form.querySelector("[role=alert]"), { hidden: reply.ok, textContent: reply.ok ? "" : wordsFor(reply.code) });
  if (reply.data?.token) return setSession(reply.data.token);
  if (reply.data?.code) return trade(reply.data.code);
  if (reply.code === "TERMS_CHANGED") tell(wordsFor(reply.code), "bad");
  if (reply.ok) tell(form.dataset.done ?? "", "good");
  if (reply.ok || reply.status === 409) await load();
}

// A session that has expired or been revoked leaves a guest.
function forgetEnded() {
  if (document.querySelector("[data-session-ended]") && token && token === recall(SESSION)) setSession(undefined);
}

function takeCode() {
  const code = takeFragment("code");
  return isFramed ? null : code;
}

const arrivedWith = takeCode();
resume();
if (token || arrivedWith) document.documentElement.classList.add("loading");

document.addEventListener("submit", submitDoor, true);
document.addEventListener("drawn", forgetEnded);
window.addEventListener("pageshow", resume);
window.addEventListener("popstate", () => {
  const code = takeCode();
  if (code) trade(code);
});
document.addEventListener("DOMContentLoaded", () => {
  document.getElementById("home").href = HOME;
  document.getElementById("sign-out").addEventListener("click", signOut);
  if (arrivedWith) trade(arrivedWith);
  else askAgain();
  setInterval(askAgain, REFRESH_MS);
});
