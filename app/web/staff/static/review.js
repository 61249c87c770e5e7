"use strict";

// The review queue by keyboard. Each verdict loads the page again, and the focus returns to the same place.
(() => {
  const PLACE = "laurel:review-place";
  const rows = [...document.querySelectorAll(".queue > li")];
  const [dialog, confirm] = ["rejection", "confirm"].map((id) => document.getElementById(id));
  if (!dialog) return;
  const ticks = () => [...document.querySelectorAll("[name=reports]:checked")];
  const press = (id) => document.getElementById(id)?.click();
  let current = Math.min(Number(sessionStorage.getItem(PLACE)), rows.length - 1);
  sessionStorage.removeItem(PLACE);

  function askForReason(subject, ids) {
    dialog.querySelector("h2 span").textContent = subject;
    dialog.querySelectorAll("[name=only]").forEach((each) => each.remove());
    for (const value of ids) confirm.before(Object.assign(document.createElement("input"), { type: "hidden", name: "only", value }));
    dialog.showPopover();
  }

  function offerBulk() {
    for (const button of document.querySelectorAll("[id$=-ticked]")) button.disabled = !ticks().length;
  }

  const keys = {
    j: () => rows[current + 1]?.focus(),
    k: () => rows[current - 1]?.focus(),
    x: (row) => row.querySelector("[name=reports]").click(),
    p: (row) => row.querySelector(".photo")?.click(),
    a: (row, isForTicked) => (isForTicked ? press("accept-ticked") : row.querySelector("[data-accept]")?.click()),
    r: (row, isForTicked) => (isForTicked ? press("reject-ticked") : row.querySelector("[data-reject]").click()),
  };

  rows.forEach((row, index) => {
    const reject = row.querySelector("[data-reject]");
    reject.addEventListener("click", () => askForReason(row.dataset.subject, [reject.value]));
    row.addEventListener("focusin", () => (current = index));
    row.addEventListener("keydown", (event) => {
      const key = event.key.toLowerCase();
      // A key that is held down must not decide reports that nobody has seen.
      if (!keys[key] || event.ctrlKey || event.metaKey || event.altKey || (event.repeat && !"jk".includes(key))) return;
      event.preventDefault();
      keys[key](row, event.shiftKey);
    });
  });
  document.getElementById("reject-ticked").addEventListener("click", (event) => {
    event.preventDefault();
    askForReason(`the ticked reports (${ticks().length})`, ticks().map((each) => each.value));
  });
  document.addEventListener("change", offerBulk);
  document.addEventListener("submit", ({ submitter }) => {
    sessionStorage.setItem(PLACE, submitter?.id === "accept-ticked" ? 0 : current);
  });
  offerBulk();
  rows[current].focus({ preventScroll: !current });
})();
