// On-screen keys, since someone who types without marks may have no keys for them.

import { element } from "./dom.js";

const TATWEEL = "\u0640";
const bare = (letter) => letter.normalize("NFD")[0].toLowerCase();

/** A marked letter takes the place of its bare letter before the caret, in the same case. */
function insert(input, key) {
  const [start, end] = [input.selectionStart, input.selectionEnd];
  const old = start === end ? input.value.charAt(start - 1) : input.value.slice(start, end);
  const replaces = old.length === 1 && /\p{L}/u.test(key) && bare(old) === bare(key);
  const text = replaces && old !== old.toLowerCase() ? key.toUpperCase() : key;
  input.setRangeText(text, replaces ? end - 1 : start, end, "end");
  input.focus();
}

export function markKeys(model, input) {
  const carrier = model.script === "Arabic" ? TATWEEL : "◌";
  return model.keys.map((key) => {
    const label = /\p{M}/u.test(key) ? carrier + key : key;
    return element("button", { type: "button", lang: model.language, onclick: () => insert(input, key) }, label);
  });
}
