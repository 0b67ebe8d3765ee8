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
  /** Until the next key, the number key that picked a spelling and put a space after it. */
  #pickedWith = null;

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
    this.#word = word;
    this.list.show(spellingsOf(word, MOST_ALTERNATIVES), word.written, this.editor.model);
    source.setAttribute("aria-controls", popup.id);
    popup.hidden = false;
    this.#place();
  }

  #place() {
    const { left, top, bottom } = boxOf(source, this.#word.start, this.#word.end);
    // Within this pane, so that the result stays in view.
    const rightmost = source.getBoundingClientRect().right - popup.offsetWidth;
    placeNear(popup, { left: Math.min(left, rightmost), top, bottom });
  }

  #hide() {
    this.#word = null;
    popup.hidden = true;
    source.removeAttribute("aria-activedescendant");
    source.removeAttribute("aria-controls");
  }

  #dismiss() {
    this.#caret = this.#pickedWith = null;
    this.#hide();
  }

  /** Take a spelling and end the word, as an input method does. */
  #accept(text, key = "") {
    const word = this.#word;
    if (!word || word.end !== this.#caret) return;
    this.#dismiss();
    this.editor.choose(word, text);
    if (!/^\n?$/.test(source.value.charAt(word.end))) return;
    // Unlike setting the value, this keeps the textarea's own undo history.
    document.execCommand("insertText", false, " ");
    this.#pickedWith = key;
  }

  /** The key after a pick can show that its space was not wanted, or that its digit was text: "covid19". */
  #reconsider(event, digit) {
    this.#pickedWith = null;
    if (event.ctrlKey || event.metaKey) return;
    const wasText = digit && /^[0-9@_]$/.test(event.key);
    if (wasText || /^([ .,?!;:)]|Enter)$/.test(event.key)) document.execCommand("delete");
    if (!wasText) return;
    this.editor.undo();
    document.execCommand("insertText", false, digit);
  }

  #onKey(event) {
    if (this.#pickedWith !== null && event.key !== "Shift") return this.#reconsider(event, this.#pickedWith);
    if (/^(Escape|ArrowLeft|ArrowRight|Home|End|Page.*)$/.test(event.key)) return this.#dismiss();
    // Keys act on the list only while it is for the word as it now stands.
    if (!this.#word || this.#word.end !== this.#caret) return;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const numbered = /^[1-9]$/.test(event.key) && this.list.spellings[event.key - 1];
    if (step) {
      this.list.move(step);
      this.editor.choose(this.#word, this.list.selectedText, { revises: true });
    } else if (numbered) this.#accept(numbered.text, event.key);
    else return;
    event.preventDefault();
  }
}
