// The user's text and choices: they move together as the text is edited, and outlive a reload.

import { sharedEnds } from "./dom.js";

const KEY = "zabar.draft";

function stored() {
  try {
    // Each tab reloads its own draft; a new tab starts from the latest.
    return JSON.parse(sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY));
  } catch {
    return null; // the browser forbids storage
  }
}

export class Draft {
  text = "";
  /** The state of the page's controls, by id. */
  settings = {};
  /** `{lang, start, typed, text}`, oldest first. A later choice for a word hides an earlier one. */
  choices = [];

  constructor() {
    Object.assign(this, stored());
  }

  /** Throws where the browser has no room. */
  save() {
    const state = JSON.stringify(this);
    for (const storage of [sessionStorage, localStorage]) storage.setItem(KEY, state);
  }

  /** Take the text after one edit, which began no later than `editStart`. */
  edit(text, editStart) {
    const [start, sharedEnd] = sharedEnds(this.text, text, editStart);
    const end = this.text.length - sharedEnd;
    const growth = text.length - this.text.length;
    this.choices = this.choices.flatMap((choice) => {
      if (choice.start + choice.typed.length <= start) return [choice];
      return choice.start >= end ? [{ ...choice, start: choice.start + growth }] : [];
    });
    this.text = text;
  }

  /** The choices for one model, by where their word starts. */
  choicesFor(lang) {
    return new Map(this.choices.filter((choice) => choice.lang === lang).map((choice) => [choice.start, choice]));
  }

  latestChoice(lang) {
    return this.choices.findLast((choice) => choice.lang === lang);
  }

  remove(choice) {
    this.choices = this.choices.filter((other) => other !== choice);
  }
}
