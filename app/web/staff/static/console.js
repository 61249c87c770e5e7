"use strict";

const clicks = {
  "[data-go-back]": () => history.back(),

  "[data-copy]": async (button) => {
    const source = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(source);
    // Over plain HTTP there is no clipboard, and the text is left selected.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  },

  "[data-tick-all]": ({ checked, dataset }) => {
    for (const box of document.getElementsByName(dataset.tickAll)) box.checked = checked;
  },

  "[data-rows] [data-add-row]": (button) => {
    const [rows, blank] = button.closest("[data-rows]").children;
    const cell = (name) => rows.lastElementChild?.querySelector(`[data-cell=${name}] input`);
    const lastPlace = Number(cell("last")?.value || cell("first")?.value || 0);
    rows.append(blank.content.cloneNode(true));
    if (cell("first")) cell("first").value = lastPlace + 1 || "";
    rows.lastElementChild.querySelector("label > :is(input, select)").focus();
  },

  "[data-remove-row]": (button) => {
    const { form } = button;
    button.closest("[data-rows]").querySelector("[data-add-row]").focus();
    button.closest("li").remove();
    form.dispatchEvent(new Event("input"));
  },
};

function suggestSlug({ name, slug }) {
  const slugOf = (text) => (text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
  // An example or a copy arrives with a slug, which follows its name too.
  let suggested = slugOf(name.defaultValue);
  const suggest = () => {
    if (slug.value === suggested) slug.value = suggested = slugOf(name.value);
  };
  name.addEventListener("input", suggest);
  suggest(); // On a slow line, typing starts before this script has arrived.
}

document.addEventListener("click", ({ target }) => {
  for (const [selector, act] of Object.entries(clicks)) {
    const button = target.closest(selector);
    if (button) act(button);
  }
});

document.addEventListener("keydown", (event) => {
  const finder = document.getElementById("finder");
  if (event.key !== "/" || !finder || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  finder.focus();
  finder.select();
});

// In a row of a list, Enter goes on to the next cell. It must not save a form that is half filled in.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("form ol :is(input, select)")) return;
  event.preventDefault();
  const stops = [...event.target.form.elements].filter((each) => each.checkVisibility() && !each.matches("ol button"));
  stops[stops.indexOf(event.target) + 1]?.focus();
});

// A double click must not create two keys.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

for (const slug of document.querySelectorAll("[data-suggested-by]")) {
  suggestSlug({ name: slug.form.elements[slug.dataset.suggestedBy], slug });
}
document.querySelector("[aria-invalid]")?.focus();
