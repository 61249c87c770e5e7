"use strict";

// As in a spreadsheet, Enter and the arrows go up and down a column. Only the last row's Enter saves.
document.querySelector(".typed")?.addEventListener("keydown", (event) => {
  const cell = event.target.closest("td");
  const way = { Enter: "next", ArrowDown: "next", ArrowUp: "previous" }[event.key];
  const input = way && cell?.parentElement[`${way}ElementSibling`]?.cells[cell.cellIndex].querySelector("[inputmode]");
  if (!input || event.isComposing) return;
  event.preventDefault();
  input.focus();
  input.select();
});

// Scores must not be typed under a day that the grid does not show yet.
document.getElementById("day")?.addEventListener("change", ({ target }) => {
  document.getElementById("sheet").inert = target.value !== target.defaultValue;
});
