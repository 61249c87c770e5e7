"use strict";

// What is typed into a form is kept for as long as the tab is open, and put back when its page is seen
// again: after Back, a reload, or signing in anew. Only what was touched is put back, so the rest of the
// form, and its token, are as the server has them now. Passwords and files are never kept.
// A draft keeps what it was typed over and its page's nonce, so the server still knows a stale or repeated send.
(() => {
  const { login, method, done } = document.querySelector("main").dataset;
  const [SENT_FROM, SENT, RESUME] = ["laurel:sent-from", "laurel:sent", "laurel:resume"];
  const here = location.pathname + location.search;

  if (!login) {
    // A form that was sent too late led here. Signing in leads back to it.
    const form = document.querySelector("form");
    const query = new URLSearchParams(location.search);
    const wanted = query.get("ended") === "unsaved" ? sessionStorage.getItem(SENT_FROM) : query.get("next");
    if (form && wanted) {
      sessionStorage.setItem(RESUME, wanted);
      form.action = `?${new URLSearchParams({ next: wanted })}`;
    }
    return;
  }

  const forms = [...document.querySelectorAll("main form[method=post]")];
  const keyOf = (form) => `laurel:draft:${login}:${form.getAttribute("action") ?? here}`;
  const draftOf = (form) => JSON.parse(sessionStorage.getItem(keyOf(form)));
  const discard = (some = forms) => some.forEach((form) => sessionStorage.removeItem(keyOf(form)));
  const isKept = (control) => control.name && !["hidden", "password", "file", "submit"].includes(control.type);
  const isTick = (control) => ["checkbox", "radio"].includes(control.type);
  // Rows that can be added and removed are an ordered list, which is kept whole.
  const listsOf = (form) => [...form.querySelectorAll("ol")].filter((list) => !list.closest("[aria-live]"));
  const valuesOf = (controls) => controls.map((each) => (isTick(each) ? each.checked : each.value));
  // A form's controls may stand outside it, as in the rows of a table.
  const controlsIn = (parent) =>
    [...(parent.elements ?? parent.querySelectorAll("input, select, textarea"))].filter(
      (each) => each.matches("input, select, textarea") && isKept(each),
    );
  const stateOf = (list) => ({ html: list.innerHTML, values: valuesOf(controlsIn(list)) });

  // What was typed for one `data-version` of a row is not put back into another.
  const versionOf = (control) => [control.name, isTick(control) && control.value, control.dataset.version].join();
  const versionsIn = (form) => controlsIn(form).filter((each) => each.dataset.version).map(versionOf);

  function fieldsOf(form) {
    const fields = {};
    for (const control of controlsIn(form).filter((each) => !each.closest("ol"))) {
      fields[control.name] ??= [];
      if (!isTick(control) || control.checked) fields[control.name].push(control.value);
    }
    return { ...fields, ...Object.fromEntries(listsOf(form).map((list, at) => [`#${at}`, stateOf(list)])) };
  }

  function putBackOrigin(form, draft) {
    const { token, shown } = form.elements;
    if (!draft["#origin"]) return;
    token.value = `${token.value.split(".")[0]}.${draft["#origin"].nonce}`;
    if (!shown?.value) return;
    const blankRows = listsOf(form).filter((_, at) => draft[`#${at}`]).map((list) => list.nextElementSibling.content);
    const cells = blankRows.flatMap((row) => [...row.querySelectorAll("[name]")].map((each) => each.name));
    const isTouched = ([name]) => name in draft || cells.includes(name);
    const [then, now] = [draft["#origin"].shown, shown.value].map((each) => [...new URLSearchParams(each)]);
    shown.value = new URLSearchParams([...then.filter(isTouched), ...now.filter((each) => !isTouched(each))]);
  }

  function putBack(form, draft) {
    putBackOrigin(form, draft);
    listsOf(form).forEach((list, at) => {
      if (!draft[`#${at}`]) return;
      const { html, values } = draft[`#${at}`];
      list.innerHTML = html;
      controlsIn(list).forEach((each, index) => (each[isTick(each) ? "checked" : "value"] = values[index]));
      list.closest("details")?.setAttribute("open", "");
    });
    // Other inputs may offer choices that come from those rows.
    form.dispatchEvent(new Event("input"));
    const left = structuredClone(draft);
    for (const control of controlsIn(form).filter((each) => each.name in draft && !each.closest("ol"))) {
      if (control.dataset.version && !draft["#origin"]?.versions?.includes(versionOf(control))) continue;
      if (isTick(control)) control.checked = draft[control.name].includes(control.value);
      else control.value = left[control.name].shift() ?? "";
      control.closest("details")?.setAttribute("open", "");
    }
    form.dispatchEvent(new Event("input"));
  }

  function announce() {
    const notice = document.getElementById("draft-notice").content.firstElementChild.cloneNode(true);
    notice.querySelector("button").addEventListener("click", () => {
      discard();
      location.reload();
    });
    document.querySelector("main").prepend(notice);
  }

  const isResumed = sessionStorage.getItem(RESUME) === here;
  const isSeenAgain = isResumed || performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  // Saving one form must not clear what is typed in the others on its page.
  const isBackFromSaving = done !== undefined && sessionStorage.getItem(SENT_FROM) === here;
  sessionStorage.removeItem(RESUME);
  // What has been saved is no draft any more.
  if (done !== undefined) sessionStorage.removeItem(sessionStorage.getItem(SENT));
  sessionStorage.removeItem(SENT);
  // Back must open a page that answered a form, not offer to send the form again.
  if (method === "POST") history.replaceState(null, "", location.href);
  else if (!isSeenAgain) discard(isBackFromSaving ? forms.filter((form) => form.closest("[popover]")) : forms);

  const restored = method === "GET" ? forms.filter(draftOf) : [];
  for (const form of forms) {
    form.autocomplete = "off"; // Or the browser would put values back too, and pass them off as the server's.
    // On a slow line, typing starts before this script has arrived.
    const untouched = form.cloneNode(true);
    untouched.append(...controlsIn(form).filter((each) => !form.contains(each)).map((each) => each.cloneNode(true)));
    for (const each of untouched.querySelectorAll("[form]")) each.removeAttribute("form");
    untouched.reset();
    const shown = fieldsOf(untouched);
    if (restored.includes(form)) putBack(form, draftOf(form));
    const keep = () => {
      const earlier = draftOf(form) ?? {};
      const touched = Object.entries(fieldsOf(form)).filter(
        ([name, value]) => name in earlier || JSON.stringify(value) !== JSON.stringify(shown[name]),
      );
      if (!touched.length) return false;
      const { token, shown: typedOver } = form.elements;
      const origin = { nonce: token.value.split(".")[1], shown: typedOver?.value, versions: versionsIn(form) };
      sessionStorage.setItem(keyOf(form), JSON.stringify({ ...Object.fromEntries(touched), "#origin": origin }));
      return true;
    };
    // Once every other listener has run, since those add rows and fill in slugs.
    for (const kind of ["input", "click"]) {
      document.addEventListener(kind, (event) => {
        if (event.target.form === form || event.composedPath().includes(form)) setTimeout(keep);
      });
    }
    form.addEventListener("submit", () => {
      if (keep()) sessionStorage.setItem(SENT, keyOf(form));
      sessionStorage.setItem(SENT_FROM, here);
    });
  }
  const dialogs = restored.map((form) => form.closest("[popover]"));
  if (dialogs.includes(null)) announce();
  if (isResumed) dialogs.findLast(Boolean)?.showPopover();

  document.getElementById("account").addEventListener("submit", () => sessionStorage.clear());
})();
