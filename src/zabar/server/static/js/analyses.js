// The model's answer for each line. Context never crosses a line break, so only changed lines are sent.

import { analyze } from "./api.js";

// Small enough for the server to answer at once, and for a long paste to fill in from the top.
const CHARACTERS_A_REQUEST = 3000;
const LINES_A_REQUEST = 40;
const SPARE_LINES = 200;

/** For each offset in code points, as the server counts, the offset in UTF-16 units, as JavaScript does. */
function unitOffsets(text) {
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return offsets;
}

/** The words of a line, each with the gap that follows it as typed and as written. */
function parse(line, { text, words }) {
  const [typedAt, writtenAt] = [unitOffsets(line), unitOffsets(text)];
  return {
    lead: text.slice(0, writtenAt[words[0]?.output_start]),
    words: words.map((word, index) => ({
      ...word,
      start: typedAt[word.start],
      end: typedAt[word.end],
      typedGap: line.slice(typedAt[word.end], typedAt[words[index + 1]?.start]),
      gap: text.slice(writtenAt[word.output_end], writtenAt[words[index + 1]?.output_start]),
    })),
  };
}

export class Analyses {
  #known = new Map();
  #wanted = new Set();
  #fetching = null;

  constructor(model, options, onAnswer) {
    Object.assign(this, { model, options, onAnswer });
  }

  get(line) {
    return line ? this.#known.get(line) : { lead: "", words: [] };
  }

  /** Resolves once every line of the latest call is known. */
  want(lines) {
    this.#wanted = new Set(lines);
    if (this.#known.size > this.#wanted.size + SPARE_LINES) {
      this.#known = new Map([...this.#known].filter(([line]) => this.#wanted.has(line)));
    }
    this.#fetching ??= this.#fetchMissing().finally(() => (this.#fetching = null));
    return this.#fetching;
  }

  async #fetchMissing() {
    await null; // so that an edit in this same turn is seen
    for (let lines; (lines = this.#nextLines()).length; ) {
      const results = await analyze(this.model, this.options, lines);
      lines.forEach((line, index) => this.#known.set(line, parse(line, results[index])));
      this.onAnswer();
    }
  }

  #nextLines() {
    const lines = [];
    let size = 0;
    for (const line of this.#wanted) {
      if (this.get(line)) continue;
      size += line.length;
      if (lines.length && (size > CHARACTERS_A_REQUEST || lines.length === LINES_A_REQUEST)) break;
      lines.push(line);
    }
    return lines;
  }
}
