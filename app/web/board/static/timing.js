// Time, for board.js: when to ask again, how old the page is, and the countdown.
"use strict";

const REFRESH_MS = 15_000;
const CACHED_MS = 6_000; // An HTTP cache keeps a guest's page for five seconds, which it counts whole.
const JITTER = 0.05;

let pace = REFRESH_MS;
let wasTurnedAway = false;
let refreshTimer;
let lastAskedAt = Date.now();
// When the server drew what is shown, by this device's clock. Back may bring a guest's page of any age.
let drawnAt = performance.getEntriesByType("navigation")[0]?.type === "back_forward" ? undefined : Date.now();
let clockAhead; // How far the server's clock is ahead of this device's.

// Pages that once asked together drift apart, and none asks just because its countdown has run out.
function planRefresh(wait = pace * (1 - Math.random() * JITTER) - (Date.now() - lastAskedAt)) {
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(() => refresh({ isBackground: true }), wait);
}

function followPace(response) {
  const seconds = Number(response?.headers.get("Laurel-Refresh"));
  if (seconds > 0) pace = seconds * 1000;
  wasTurnedAway = seconds > 0 && response.status === 503;
  if (wasTurnedAway) planRefresh((Number(response.headers.get("Retry-After")) + Math.random()) * 1000);
  else planRefresh();
}

// An answer may have been drawn at any time since it was asked for.
function noteTime(response, askedAt, isShown) {
  if (!response?.headers.has("Laurel-Time")) return;
  const time = Date.parse(response.headers.get("Laurel-Time"));
  const cached = timeInCache(response.headers, time);
  clockAhead = time + cached - Date.now();
  if (isShown) drawnAt = askedAt - cached;
  tick();
}

// Some caches say so in Age, and others give the reply a new Date, by a clock that may be wrong.
function timeInCache(headers, time) {
  if (!headers.get("Cache-Control")?.includes("public")) return 0;
  return Math.max(headers.get("Age") * 1000 || 0, Math.min(Date.parse(headers.get("Date")) - time || 0, CACHED_MS));
}

function tick() {
  showAge();
  showCountdown();
}

function showAge() {
  const age = document.querySelector(".age");
  if (!age || drawnAt === undefined) return;
  const seconds = Math.max(0, (Date.now() - drawnAt) / 1000);
  const [count, unit] =
    seconds < 60 ? [seconds - (seconds % 5), "second"] : seconds < 7_200 ? [seconds / 60, "minute"] : [seconds / 3_600, "hour"];
  const format = new Intl.RelativeTimeFormat(document.documentElement.lang, { numeric: "auto", numberingSystem: "latn" });
  age.textContent = age.dataset.words.replace("{}", format.format(-Math.floor(count), unit));
}

function showCountdown() {
  const countdown = document.querySelector(".countdown");
  if (!countdown || clockAhead === undefined) return;
  const left = Math.max(0, Math.ceil((Date.parse(countdown.dataset.until) - Date.now() - clockAhead) / 1000));
  const parts = { day: left / 86_400, hour: (left / 3_600) % 24, minute: (left / 60) % 60, second: left % 60 };
  const format = { style: "unit", unitDisplay: "narrow", numberingSystem: "latn" };
  countdown.textContent = Object.entries(parts)
    .slice(...(left < 86_400 ? [1] : [0, 3]))
    .map(([unit, count], index) =>
      Math.floor(count).toLocaleString(document.documentElement.lang, { ...format, unit, minimumIntegerDigits: index ? 2 : 1 }),
    )
    .join(" ");
}
