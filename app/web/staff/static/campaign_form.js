"use strict";

(() => {
  const FORECAST_DELAY_MS = 250;
  const form = document.querySelector("[data-forecast]");
  const all = (selector, parent = form) => [...parent.querySelectorAll(selector)];

  let latest;
  function renewPanels() {
    clearTimeout(latest);
    const mine = (latest = setTimeout(async () => {
      const body = new URLSearchParams(new FormData(form));
      body.set("token", body.get("token").split(".")[0]); // A preview can be repeated, so it needs no nonce.
      const reply = await fetch(form.dataset.forecast, { method: "POST", body, redirect: "error" }).catch(() => null);
      const html = reply?.ok && (await reply.text());
      if (mine !== latest) return;
      const answer = new DOMParser().parseFromString(html || "", "text/html");
      for (const id of ["draft-standings", "forecast"]) {
        const content = answer.getElementById(id)?.childNodes ?? ["The preview could not be worked out just now."];
        document.getElementById(id).replaceChildren(...content);
      }
    }, FORECAST_DELAY_MS));
  }

  // A measure can be chosen as soon as it has a name, and stays chosen when that is changed.
  function offerMeasures() {
    const names = all("[name=measure_name]").map((input) => input.value.trim()).filter(Boolean);
    for (const group of all("[data-measures]")) {
      const select = group.parentElement;
      const [chosen, at] = [select.value, [...group.children].findIndex((option) => option.selected)];
      const wasRenamed = at >= 0 && names.length === group.children.length;
      if (names.join() === [...group.children].map((option) => option.value).join()) continue;
      const wanted = wasRenamed ? names[at] : chosen;
      group.replaceChildren(...names.map((name) => new Option(name, name)));
      group.hidden = !names.length;
      for (const option of group.previousElementSibling.children) option.hidden = names.includes(option.value);
      ([...select.options].findLast((option) => option.value === wanted) ?? select.options[0]).selected = true;
    }
    for (const select of all("[name=column_name]")) {
      for (const option of all("[data-measure]:not(:checked)", select)) option.remove();
      for (const name of names.filter((each) => ![...select.options].some((option) => option.value === each))) {
        select.appendChild(new Option(name, name)).dataset.measure = name;
      }
    }
    const masks = form.querySelector("[data-masks] .chips");
    for (const chip of all("[data-measure]:not(:has(:checked))", masks)) chip.remove();
    for (const name of names.map((each) => each.toLowerCase())) {
      if (all("input", masks).some((box) => box.value === name)) continue;
      const chip = masks.appendChild(masks.firstElementChild.cloneNode(true));
      chip.dataset.measure = chip.querySelector("bdi").textContent = name;
      Object.assign(chip.querySelector("input"), { value: name, checked: false });
    }
  }

  // A metric that was added in another tab can be chosen on coming back.
  async function offerNewMetrics() {
    const reply = await fetch(location.href, { redirect: "error" }).catch(() => null);
    if (!reply?.ok) return;
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const lists = [form, ...all("template").map((each) => each.content)].flatMap((parent) =>
      all("#metric > optgroup:first-of-type, #tie_metric > optgroup:first-of-type, [name=measure_metric]", parent),
    );
    for (const { value, text } of all("#metric > optgroup:first-of-type > option", page)) {
      for (const list of lists) {
        if (![...list.children].some((option) => option.value === value)) list.append(new Option(text, value));
      }
    }
  }
  addEventListener("focus", offerNewMetrics);

  // "Everyone" and a choice of roles contradict each other, so the later tick wins.
  function keepOneAudience(box) {
    const circle = box.closest("[data-everyone]");
    if (!circle || !box.checked) return;
    const isEveryone = (each) => each.value === circle.dataset.everyone;
    for (const other of all(":checked", circle)) other.checked = isEveryone(other) === isEveryone(box);
  }

  form.addEventListener("focusin", ({ target }) => target.name === "column_name" && offerMeasures());
  form.addEventListener("input", ({ target }) => {
    keepOneAudience(target);
    offerMeasures();
    if (target.id === "metric" && !target.value) form.querySelector(".row-list").closest("details").open = true;
    renewPanels();
  });

  // A browser cannot point at a mistake in a section that is folded away.
  form.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
})();
