// Small helpers for the page. Text only ever enters it as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Lay `node` out for the language of `model`. */
export function setLanguage(node, model) {
  node.lang = model.language;
  node.dir = model.direction;
  node.dataset.script = model.script;
}

/** Put a popup under the box `anchor`, or over it where there is more room, and keep it on the screen. */
export function placeNear(popup, anchor, direction = "ltr") {
  const margin = 8;
  // On a phone, the visual viewport ends where the keyboard begins.
  const below = visualViewport.offsetTop + visualViewport.height - anchor.bottom - 2 * margin;
  const above = anchor.top - 2 * margin;
  popup.style.maxHeight = "";
  const goesBelow = popup.offsetHeight <= below || below >= above;
  popup.style.maxHeight = `${goesBelow ? below : above}px`;
  const left = direction === "rtl" ? anchor.right + margin - popup.offsetWidth : anchor.left - margin;
  popup.style.left = `${Math.max(margin, Math.min(left, innerWidth - popup.offsetWidth - margin))}px`;
  popup.style.top = `${goesBelow ? anchor.bottom + margin : anchor.top - margin - popup.offsetHeight}px`;
}

/** How many items two sequences share at their start, and then at their end. */
export function sharedEnds(before, after, longestStart = Infinity) {
  const shortest = Math.min(before.length, after.length);
  let start = 0;
  while (start < Math.min(shortest, longestStart) && before[start] === after[start]) start++;
  let end = 0;
  while (end < shortest - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return [start, end];
}

/** The key's name, with letters in lower case. On a keyboard of another script, the Latin letter at that place. */
export function keyName({ key, code }) {
  if (/^[A-Za-z]$/.test(key)) return key.toLowerCase();
  return code.startsWith("Key") ? code.at(-1).toLowerCase() : key;
}
