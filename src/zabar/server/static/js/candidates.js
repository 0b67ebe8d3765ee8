// The input method: while a Roman word is typed, its spellings are listed under it.

import { boxOf } from "./caret.js";
import { byId, placeNear } from "./dom.js";
import { SpellingList, spellingsOf } from "./spellings.js";

const MOST_ALTERNATIVES = 5;

const [source, popup] = ["source", "candidates"].map(byId);

export class Candidates {
  #word = null;
  /** Where the caret was left by the last letter typed, or null once the user has moved on. */
  #caret = null;

  constructor(editor) {
    this.editor = editor;
    this.list = new SpellingList(popup, source, (text) => this.#accept(text));
    // A click on the list must not take the focus, or a phone would put its keyboard away.
    popup.addEventListener("mousedown", (event) => event.preventDefault());
    source.addEventListener("keydown", (event) => this.#onKey(event));
    for (const type of ["blur", "pointerdown"]) source.addEventListener(type, () => this.#dismiss());
    source.addEventListener("scroll", () => this.#word && this.#place());
    editor.addEventListener("typed", ({ detail: inputType }) => {
      const typing = /^(insertText|insertCompositionText|deleteContentBackward)$/.test(inputType);
      const afterLetter = /\p{L}$/u.test(source.value.slice(source.selectionEnd - 1, source.selectionEnd));
      if (editor.model.task === "transliterate" && typing && afterLetter) this.#caret = source.selectionEnd;
      else this.#dismiss();
    });
    editor.addEventListener("drawn", () => this.#caret !== null && this.#update());
  }

  #update() {
    const word = this.editor.result.wordBefore(this.#caret);
    if (word?.end !== this.#caret) return this.#hide();
    // The list keeps its order while the arrow keys walk it.
    const same = word.start === this.#word?.start && word.typed === this.#word.typed;
    const spellings = same ? this.list.spellings : spellingsOf(word, MOST_ALTERNATIVES);
    this.#word = word;
    this.list.show(spellings, word.written, this.editor.model);
    source.setAttribute("aria-controls", popup.id);
    popup.hidden = false;
    this.#place();
  }

  #place() {
    placeNear(popup, boxOf(source, this.#word.start, this.#word.end));
  }

  #hide() {
    this.#word = null;
    popup.hidden = true;
    source.removeAttribute("aria-activedescendant");
    source.removeAttribute("aria-controls");
  }

  #dismiss() {
    this.#caret = null;
    this.#hide();
  }

  /** Take a spelling and end the word, as an input method does. */
  #accept(text) {
    const word = this.#word;
    if (!word || word.end !== this.#caret) return;
    this.#dismiss();
    this.editor.choose(word, text);
    // Unlike setting the value, this keeps the textarea's own undo history.
    if (/^\n?$/.test(source.value.charAt(word.end))) document.execCommand("insertText", false, " ");
  }

  #onKey(event) {
    if (/^(Escape|ArrowLeft|ArrowRight|Home|End|Page.*)$/.test(event.key)) return this.#dismiss();
    // Keys act on the list only while it is for the word as it now stands.
    if (!this.#word || this.#word.end !== this.#caret) return;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const numbered = /^[1-9]$/.test(event.key) && this.list.spellings[event.key - 1];
    if (step) {
      this.list.move(step);
      this.editor.choose(this.#word, this.list.selectedText, { revises: true });
    } else if (numbered) this.#accept(numbered.text);
    else return;
    event.preventDefault();
  }
}
