// A numbered list of a word's spellings, as the picker and the input method both show it.

import { element } from "./dom.js";

/** The likeliest spellings, then the user's own if it is not among them, then the word as typed. */
export function spellingsOf(word, most) {
  const listed = word.alternatives.slice(0, most);
  for (const text of [word.written, word.typed]) {
    if (listed.some((spelling) => spelling.text === text)) continue;
    const note = text === word.typed ? "as typed" : "yours";
    listed.push(word.alternatives.find((spelling) => spelling.text === text) ?? { text, note });
  }
  return listed;
}

function percent(confidence) {
  return confidence < 0.005 ? "<1%" : `${Math.round(confidence * 100)}%`;
}

/** The index that a number key stands for. Slovak and Czech keyboards have letters on those keys. */
export function numberedIndex(event) {
  const digit = /^[1-9]$/.test(event.key) ? event.key : !event.shiftKey && /^Digit([1-9])$/.exec(event.code)?.[1];
  return digit ? digit - 1 : undefined;
}

export class SpellingList {
  spellings = [];
  selected = 0;

  /** `owner` is the element that has the focus while the list is in use. */
  constructor(node, owner, onPick) {
    Object.assign(this, { node, owner, onPick });
  }

  show(spellings, written, model) {
    this.spellings = spellings;
    this.node.dataset.script = model.script;
    const options = spellings.map(({ text, confidence, note }, index) =>
      element(
        "li",
        { id: `${this.node.id}-${index}`, role: "option", onclick: () => this.onPick(text) },
        element("kbd", {}, `${index + 1}`),
        element("bdi", { className: "spelling", lang: model.language, translate: false }, text),
        element("span", { className: "confidence", dir: "ltr" }, note ?? percent(confidence)),
      ),
    );
    this.node.replaceChildren(...options);
    this.#select(spellings.findIndex(({ text }) => text === written));
  }

  get selectedText() {
    return this.spellings[this.selected].text;
  }

  move(step) {
    this.#select((this.selected + step + this.spellings.length) % this.spellings.length);
    this.node.children[this.selected].scrollIntoView({ block: "nearest" });
  }

  #select(selected) {
    this.selected = selected;
    [...this.node.children].forEach((option, index) => option.setAttribute("aria-selected", index === selected));
    this.owner.setAttribute("aria-activedescendant", this.node.children[selected].id);
  }
}
