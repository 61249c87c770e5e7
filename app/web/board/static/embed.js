// Runs in the host page. It makes each Laurel frame as high as its board, and tells it which part is in view.
(() => {
  "use strict";
  const origin = new URL(document.currentScript.src).origin;
  const frames = () => [...document.querySelectorAll("iframe[data-laurel]")];
  // Not to `origin`, which a frame that is still loading does not have. Neither message is private.
  const tell = (frame, message) => frame.contentWindow?.postMessage(message, "*");
  const reopen = (frame) => frame.src.includes("#token=") && frame.contentWindow?.location.replace(frame.src);

  function tellView(frame) {
    const { top, bottom } = frame.getBoundingClientRect();
    tell(frame, { laurel: "view", above: Math.max(0, -top), below: Math.max(0, bottom - innerHeight) });
  }

  addEventListener("message", (event) => {
    const frame = frames().find((each) => each.contentWindow === event.source);
    if (!frame || event.origin !== origin || event.data?.laurel !== "height") return;
    frame.style.height = `${Number(event.data.height)}px`;
    tellView(frame);
  });
  for (const type of ["scroll", "resize"]) {
    addEventListener(type, () => frames().forEach(tellView), { capture: true, passive: true });
  }
  // Setting `src` to renew a token would add a step to Back. Replacing the address overtakes that.
  new MutationObserver((changes) => changes.forEach(({ target }) => frames().includes(target) && reopen(target))).observe(
    document.documentElement,
    { subtree: true, attributeFilter: ["src"] },
  );
  // On a reload, Firefox opens a frame where it last was, by when the board had taken the token out of its address.
  // Not after Back, when this page may be a stored copy with the token of one who has signed out.
  if (performance.getEntriesByType("navigation")[0]?.type === "reload") frames().forEach(reopen);
  frames().forEach((frame) => tell(frame, { laurel: "hello" }));
})();
