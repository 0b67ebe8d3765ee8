// The result pane: the model's words, with the user's choices laid over them.

import { element, sharedEnds } from "./dom.js";

const NEIGHBOURS = 3;

/** The words of a line as they are to be written. */
function applyChoices(analysis, choices, threshold) {
  const words = analysis.words.map((word) => {
    const choice = choices.get(word.start);
    const chosen = choice?.typed === word.typed;
    const doubtful = !chosen && word.source !== "user" && word.confidence < threshold;
    const written = chosen ? choice.text : word.text;
    return { ...word, written, chosen, doubtful, overruled: written !== word.text };
  });
  words.forEach((word, index) => {
    // The model's joins and punctuation were meant for the model's own words.
    const unjoined = word.gap === "" && (word.overruled || words[index + 1]?.overruled);
    if (unjoined || (word.overruled && word.written === word.typed)) word.gap = word.typedGap;
  });
  return words;
}

function stateOf(word) {
  if (word.doubtful) return "doubtful";
  if (word.chosen) return "chosen";
  return word.written === word.typed ? "" : "changed";
}

function drawLine({ key, text, analysis, choices }, threshold) {
  if (!analysis) return { key, words: [], doubtful: 0, node: element("div", { className: "line waiting" }, text) };
  const words = applyChoices(analysis, choices, threshold);
  const node = element("div", { className: "line" }, analysis.lead);
  for (const word of words) {
    word.node = element(word.doubtful ? "mark" : "span", { className: `word ${stateOf(word)}` }, word.written);
    node.append(word.node, word.gap);
  }
  return { key, words, node, doubtful: words.filter((word) => word.doubtful).length };
}

/** Each line with its start in the text, its own choices, and a key that changes when it must be redrawn. */
function describeLines(text, analyses, allChoices) {
  const pending = [...allChoices.values()].sort((a, b) => b.start - a.start);
  let next = 0;
  return text.split("\n").map((line) => {
    const start = next;
    next += line.length + 1;
    const choices = new Map();
    while (pending.at(-1)?.start < next) choices.set(pending.at(-1).start - start, pending.pop());
    const analysis = analyses.get(line);
    const picks = [...choices].map(([offset, choice]) => [offset, choice.text]);
    return { text: line, start, analysis, choices, key: `${Boolean(analysis)} ${picks}\n${line}` };
  });
}

export class Result {
  #lines = [];
  #drawnWith = {};

  constructor(node) {
    this.node = node;
  }

  /** Redraw the lines that differ from those shown. */
  show(text, analyses, choices, threshold) {
    const wanted = describeLines(text, analyses, choices);
    const reusable = this.#drawnWith.analyses === analyses && this.#drawnWith.threshold === threshold;
    this.#drawnWith = { analyses, threshold };
    const keys = (lines) => lines.map((line) => line.key);
    const [first, kept] = reusable ? sharedEnds(keys(this.#lines), keys(wanted)) : [0, 0];
    const redrawn = wanted.slice(first, wanted.length - kept).map((line) => drawLine(line, threshold));
    const tail = this.#lines.slice(this.#lines.length - kept);
    const fragment = document.createDocumentFragment();
    for (const line of redrawn) fragment.append(line.node);
    for (const line of this.#lines.slice(first, this.#lines.length - kept)) line.node.remove();
    this.node.insertBefore(fragment, tail[0]?.node ?? null);
    this.#lines = [...this.#lines.slice(0, first), ...redrawn, ...tail];
    this.#lines.forEach((line, index) => (line.start = wanted[index].start));
  }

  get text() {
    return this.#lines.map((line) => line.node.textContent).join("\n");
  }

  get doubtfulCount() {
    return this.#lines.reduce((count, line) => count + line.doubtful, 0);
  }

  /** The first word that `matches`, from the top or with `step` -1 from the bottom, with offsets in the text. */
  find(matches, step = 1) {
    const search = step > 0 ? "find" : "findLast";
    let word;
    const line = this.#lines[search](({ words, start }) => (word = words[search]((w) => matches(w, start + w.start))));
    return line && { ...word, start: line.start + word.start, end: line.start + word.end };
  }

  /** The nearest word that `matches` after `position`, or with `step` -1 before it. It wraps round. */
  next(position, step, matches = () => true) {
    const ahead = this.find((word, start) => (start - position) * step > 0 && matches(word), step);
    return ahead ?? this.find(matches, step);
  }

  /** The word that `position` is in or at the end of, or else the last one before it. */
  wordBefore(position) {
    return this.find((_, start) => start < position, -1);
  }

  /** A word with a few of its neighbours, which is what the eye takes in when it is marked. */
  around(word) {
    const { words } = this.#lines.findLast((line) => line.start <= word.start);
    const index = words.findIndex(({ node }) => node === word.node);
    const near = words.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS + 1);
    return near.map(({ written }) => written).join(" ");
  }

  /** Scroll this pane, and nothing else, until the word at `position` is in view. */
  reveal(position) {
    const word = this.wordBefore(position)?.node.getBoundingClientRect();
    if (!word) return;
    const pane = this.node.getBoundingClientRect();
    if (word.top < pane.top) this.node.scrollTop += word.top - pane.top - word.height;
    else if (word.bottom > pane.bottom) this.node.scrollTop += word.bottom - pane.bottom + word.height;
  }
}
