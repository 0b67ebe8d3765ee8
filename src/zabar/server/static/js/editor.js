// Keeps the result in step with the text, the model and the user's choices.

import { Analyses } from "./analyses.js";
import { saveSpelling } from "./api.js";
import { speak, tell, warn, withdraw } from "./messages.js";

// A quicker answer replaces the old result directly, so that typing does not flicker.
const PATIENCE_MS = 250;
const RETRY_MS = 2000;

// Keeps a right-to-left word from reordering the message around it.
const isolated = (text) => `\u2068${text}\u2069`;

/** Fires "typed" after an edit, "chosen" when the choices change, and "drawn" when the result does. */
export class Editor extends EventTarget {
  threshold = 0;
  #analyses;
  #timer;
  #retry;
  #problem;

  constructor(draft, result, canSave) {
    super();
    Object.assign(this, { draft, result, canSave });
  }

  /** Start afresh with a model and its options. */
  use(model, options) {
    Object.assign(this, { model, options });
    this.#analyses?.want([]);
    this.#analyses = new Analyses(model, options, () => this.#drawAnswer());
    return this.refresh();
  }

  type(text, editStart, inputType) {
    this.draft.edit(text, editStart);
    this.dispatchEvent(new CustomEvent("typed", { detail: inputType }));
    this.refresh();
  }

  /** Resolves once the result is up to date, to whether that succeeded. */
  async refresh() {
    const [analyses, text] = [this.#analyses, this.draft.text];
    const outdated = () => analyses !== this.#analyses || text !== this.draft.text;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.draw(), PATIENCE_MS);
    try {
      await analyses.want(text.split("\n"));
    } catch (problem) {
      if (outdated()) return false;
      warn((this.#problem = problem.message));
      this.draw();
      clearTimeout(this.#retry);
      if (!problem.status) this.#retry = setTimeout(() => this.refresh(), RETRY_MS);
      return false;
    }
    if (outdated()) return false;
    withdraw(this.#problem);
    this.draw();
    return true;
  }

  #drawAnswer() {
    // An answer for a line that has been typed on since would only grey that line out.
    if (!this.isBehind) this.draw();
  }

  /** Whether the result on the screen is still that of an earlier text. */
  get isBehind() {
    return Boolean(this.#timer);
  }

  draw() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.result.show(this.draft.text, this.#analyses, this.draft.choicesFor(this.model.lang), this.threshold);
    this.dispatchEvent(new Event("drawn"));
  }

  /** With `revises`, the latest choice is replaced if it was for this same word, so one undo takes both back. */
  choose({ start, typed }, text, { revises = false, saved } = {}) {
    const latest = this.draft.latestChoice(this.model.lang);
    if (revises && latest?.start === start && !latest.saved) this.draft.remove(latest);
    this.draft.choices.push({ lang: this.model.lang, start, typed, text, saved });
    this.dispatchEvent(new Event("chosen"));
    this.draw();
  }

  async chooseAlways(word, text) {
    const { typed } = word;
    const previous = await saveSpelling(this.model.lang, typed, text);
    this.choose(word, text, { saved: { previous } });
    tell(`Saved in your dictionary: ${isolated(typed)} → ${isolated(text)}`);
    await this.use(this.model, this.options);
  }

  async undo() {
    const choice = this.draft.latestChoice(this.model.lang);
    if (!choice) return;
    if (choice.saved) {
      try {
        await saveSpelling(choice.lang, choice.typed, choice.saved.previous);
      } catch (problem) {
        return warn(problem.message);
      }
      tell(`Taken back from your dictionary: ${isolated(choice.text)}`);
    } else speak(`Undid ${choice.text}`);
    this.draft.remove(choice);
    this.dispatchEvent(new Event("chosen"));
    if (choice.saved) await this.use(this.model, this.options);
    else this.draw();
    return choice;
  }
}
