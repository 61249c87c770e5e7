"use strict";

const FORECAST_DELAY_MS = 250;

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

  "[data-add-prize]": () => {
    const rows = document.querySelector(".prize-rows");
    const cell = (name) => rows.lastElementChild?.querySelector(`[name=prize_${name}]`);
    const lastPlace = Number(cell("last")?.value || cell("first")?.value || 0);
    rows.append(document.getElementById("blank-prize").content.cloneNode(true));
    cell("first").value = lastPlace + 1 || "";
    cell("first").focus();
  },

  "[data-remove-prize]": (button) => {
    const { form } = button;
    button.closest(".prize-row").remove();
    form.querySelector("[data-add-prize]").focus();
    form.dispatchEvent(new Event("input"));
  },
};

function keepForecast(form) {
  const panel = document.getElementById("forecast");
  let latest;
  form.addEventListener("input", () => {
    clearTimeout(latest);
    const mine = (latest = setTimeout(async () => {
      const body = new URLSearchParams(new FormData(form));
      const reply = await fetch(form.dataset.forecast, { method: "POST", body, redirect: "error" }).catch(() => null);
      const html = reply?.ok && (await reply.text());
      if (mine !== latest) return;
      if (html) panel.innerHTML = html;
      else panel.textContent = "The coming periods and the prize cost could not be worked out just now.";
    }, FORECAST_DELAY_MS));
  });
}

function suggestSlug({ name, slug }) {
  const slugOf = (text) => (text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
  let suggested = "";
  name.addEventListener("input", () => {
    if (slug.value === suggested) slug.value = suggested = slugOf(name.value);
  });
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

const campaignForm = document.querySelector("[data-forecast]");
if (campaignForm) {
  keepForecast(campaignForm);
  suggestSlug(campaignForm.elements);
}
for (const slug of document.querySelectorAll("[data-suggested-by]")) {
  suggestSlug({ name: slug.form.elements[slug.dataset.suggestedBy], slug });
}
document.querySelector("[aria-invalid]")?.focus();
