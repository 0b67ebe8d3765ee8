// Where a textarea's text is on the screen, which no browser interface tells.

import { element } from "./dom.js";

/** The box of `textarea.value.slice(start, end)`, measured on an unseen copy that wraps in the same way. */
export function boxOf(textarea, start, end) {
  const { left, top } = textarea.getBoundingClientRect();
  const part = element("span", {}, textarea.value.slice(start, end));
  const copy = element("div", { className: textarea.className }, textarea.value.slice(0, start), part);
  Object.assign(copy.style, {
    font: getComputedStyle(textarea).font,
    position: "fixed",
    visibility: "hidden",
    left: `${left}px`,
    top: `${top - textarea.scrollTop}px`,
    width: `${textarea.clientWidth}px`,
  });
  document.body.append(copy);
  const box = part.getBoundingClientRect();
  copy.remove();
  return box;
}
