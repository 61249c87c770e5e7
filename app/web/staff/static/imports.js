"use strict";

function takeDrops(input) {
  const check = () => {
    const isTooLarge = input.files[0]?.size > Number(input.dataset.largest);
    input.setCustomValidity(isTooLarge ? "This file is too large. Split it, or use the import command." : "");
  };
  input.addEventListener("change", check);
  // Anywhere on the page: a near miss would otherwise open the file in the browser.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      input.classList.toggle("is-target", type === "dragover");
      if (type !== "drop") return;
      input.files = event.dataTransfer.files;
      check();
    });
  }
}

function offerAtOnce(button) {
  const { mapping } = button.form.elements;
  const update = () => (button.disabled = !mapping.value);
  mapping.addEventListener("change", update);
  update();
}

function addRows(button) {
  button.addEventListener("click", () => {
    const last = button.parentElement.previousElementSibling;
    const row = last.cloneNode(true);
    for (const input of row.querySelectorAll("input")) input.value = "";
    for (const select of row.querySelectorAll("select")) select.selectedIndex = 0;
    last.after(row);
    row.querySelector("select").focus();
  });
}

function showOnChange(layout) {
  layout.addEventListener("change", () => layout.querySelector("[name=step]").click());
}

document.querySelectorAll("input.drop").forEach(takeDrops);
document.querySelectorAll("[data-needs-mapping]").forEach(offerAtOnce);
document.querySelectorAll("[data-add-row]").forEach(addRows);
document.querySelectorAll("[data-layout]").forEach(showOnChange);
