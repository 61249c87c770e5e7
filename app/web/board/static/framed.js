// The frame's half of embed.js: it tells the host page its height, and learns which part of it is in view.
"use strict";

if (window.parent !== window) {
  // A height tells nothing of the member, and only the board's own sites can frame it.
  const tellHeight = () => parent.postMessage({ laurel: "height", height: Math.ceil(document.body.offsetHeight) }, "*");
  new ResizeObserver(tellHeight).observe(document.body);
  window.addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    if (data?.laurel === "hello") tellHeight();
    if (data?.laurel !== "view") return;
    document.documentElement.style.setProperty("--hidden-above", `${Number(data.above)}px`);
    document.documentElement.style.setProperty("--hidden-below", `${Number(data.below)}px`);
  });
}
