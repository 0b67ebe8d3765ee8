// The popup that shows one word's spellings, and takes the user from one doubtful word to the next.

import { byId, keyName, placeNear, setLanguage } from "./dom.js";
import { markKeys } from "./marks.js";
import { speak, tell } from "./messages.js";
import { SpellingList, numberedIndex, spellingsOf } from "./spellings.js";

// With the user's own spelling and the word as typed, that makes nine: one for each number key.
const MOST_ALTERNATIVES = 7;

const [popup, own, marks, always, error] = ["picker", "own", "marks", "always", "picker-error"].map(byId);
const isDoubtful = (word) => word.doubtful;

export class Picker {
  #word = null;
  #position = -1;
  #opener = null;
  #saving = false;

  constructor(editor) {
    this.editor = editor;
    const list = byId("alternatives");
    this.list = new SpellingList(list, list, (text) => this.#pick(text));
    list.addEventListener("keydown", (event) => this.#onListKey(event));
    popup.addEventListener("keydown", (event) => event.key === "Escape" && this.close());
    byId("picker-close").addEventListener("click", () => this.close());
    byId("picker-skip").addEventListener("click", () => this.nextDoubtful());
    byId("own-form").addEventListener("submit", (event) => {
      event.preventDefault();
      if (own.value.trim()) this.#pick(own.value.trim());
    });
    own.addEventListener("focus", () => this.#edit());
    for (const type of ["pointerdown", "focusin"]) {
      document.addEventListener(type, ({ target }) => popup.contains(target) || this.#hide());
    }
    const result = editor.result.node;
    result.addEventListener("click", ({ target }) => {
      if (getSelection().isCollapsed) this.open(editor.result.find((word) => word.node === target));
    });
    result.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.open(editor.result.next(this.#position - 1, 1));
    });
    result.addEventListener("scroll", () => this.#place());
    for (const type of ["resize", "scroll"]) addEventListener(type, () => this.#place());
    editor.addEventListener("drawn", () => this.#word && this.#follow());
    editor.addEventListener("typed", () => (this.#position = -1));
  }

  get isOpen() {
    return !popup.hidden;
  }

  nextDoubtful(step = 1) {
    const word = this.editor.result.next(this.#position, step, isDoubtful);
    if (word) return this.open(word);
    this.close();
    tell("No doubtful words are left.");
  }

  open(word) {
    if (!word) return;
    const { model, canSave } = this.editor;
    if (popup.hidden) this.#opener = document.activeElement;
    this.#mark(word);
    byId("picker-typed").textContent = word.typed;
    byId("always-option").hidden = !canSave;
    popup.dataset.script = model.script;
    setLanguage(own, model);
    own.value = "";
    marks.hidden = true;
    always.checked = false;
    error.textContent = "";
    this.list.node.dir = model.direction;
    this.list.show(spellingsOf(word, MOST_ALTERNATIVES), word.written, model);
    popup.hidden = false;
    word.node.scrollIntoView({ block: "nearest" });
    this.#place();
    this.list.node.focus({ preventScroll: true });
    speak(`${word.written}, in: ${this.editor.result.around(word)}`);
  }

  close() {
    if (popup.hidden) return;
    this.#hide();
    (this.#opener.disabled ? this.editor.result.node : this.#opener).focus({ preventScroll: true });
  }

  #edit() {
    if (!marks.hidden) return;
    own.value = this.list.selectedText;
    own.select();
    marks.replaceChildren(...markKeys(this.editor.model, own));
    marks.dir = own.dir;
    marks.hidden = false;
    this.#place();
  }

  #hide() {
    this.#mark(null);
    popup.hidden = true;
  }

  #mark(word) {
    this.#word?.node.classList.remove("current");
    this.#word = word;
    this.#position = word?.start ?? this.#position;
    word?.node.classList.add("current");
  }

  /** Stay on the same word when its line is redrawn. */
  #follow() {
    const word = this.editor.result.find((_, start) => start === this.#position);
    if (word) this.#mark(word);
    this.#place();
  }

  #place() {
    if (!this.#word?.node.isConnected) return;
    placeNear(popup, this.#word.node.getBoundingClientRect(), this.editor.model.direction);
  }

  async #pick(text) {
    if (this.#saving) return;
    const word = this.#word;
    try {
      this.#saving = true;
      if (always.checked) await this.editor.chooseAlways(word, text);
      else this.editor.choose(word, text);
    } catch (problem) {
      error.textContent = problem.message;
      return this.#place();
    } finally {
      this.#saving = false;
    }
    const goesOn = !popup.hidden && word.doubtful && this.editor.result.doubtfulCount;
    if (goesOn) this.nextDoubtful();
    else this.close();
  }

  #onListKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const right = this.editor.model.direction === "rtl" ? -1 : 1;
    const sideways = (step) =>
      event.shiftKey ? this.open(this.editor.result.next(this.#position, step)) : this.list.move(step);
    const actions = {
      ArrowDown: () => this.list.move(1),
      ArrowUp: () => this.list.move(-1),
      ArrowRight: () => sideways(right),
      ArrowLeft: () => sideways(-right),
      Enter: () => this.#pick(this.list.selectedText),
      a: () => (always.checked = this.editor.canSave && !always.checked),
      e: () => own.focus(),
      n: () => this.nextDoubtful(event.shiftKey ? -1 : 1),
    };
    const numbered = this.list.spellings[numberedIndex(event)];
    const action = numbered ? () => this.#pick(numbered.text) : actions[keyName(event)];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
