// Turns the pages of the board on a wall. A table shows as many rows as fit, and then the next.
"use strict";

const TURN_MS = 10_000;
const turns = { members: 0, teams: 0 };

// Returns how many screenfuls the table has.
function showRows(table) {
  const rows = [...table.querySelectorAll("li")];
  if (!rows.length) return 1;
  rows[0].hidden = false;
  const { top, height } = rows[0].getBoundingClientRect();
  const fit = Math.max(1, Math.floor((table.getBoundingClientRect().bottom - top) / height));
  const screenfuls = Math.ceil(rows.length / fit);
  const each = Math.ceil(rows.length / screenfuls);
  rows.forEach((row, index) => (row.hidden = Math.floor(index / each) !== turns[table.id] % screenfuls));
  return screenfuls;
}

function showTables() {
  document.querySelectorAll("[data-turns]").forEach(showRows);
}

// A league's group may be gone with its period, and nobody is there to go back.
function startAgain() {
  const address = new URL(location);
  ["group", "page"].forEach((name) => address.searchParams.delete(name));
  history.replaceState(null, "", address);
}

async function turn() {
  const members = document.querySelector(".screen #members");
  if (!members) return startAgain();
  turns.teams += 1;
  if (turns.members + 1 < showRows(members)) turns.members += 1;
  else {
    history.replaceState(null, "", document.getElementById("tables").dataset.onward);
    if (location.href !== shown.address) await load(); // A wall with one page keeps to the server's pace.
    turns.members = 0;
  }
  showTables();
}

document.addEventListener("drawn", showTables);
addEventListener("resize", showTables);
setInterval(turn, TURN_MS);
showTables();
