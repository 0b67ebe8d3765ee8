// Starts the editor, and connects its parts to the page's controls.

import { listModels } from "./api.js";
import { Candidates } from "./candidates.js";
import { layOutFor, optionsFor, readControls, restoreControls } from "./controls.js";
import { acceptDocuments } from "./documents.js";
import { byId, keyName } from "./dom.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { tell, warn } from "./messages.js";
import { Picker } from "./picker.js";
import { Result } from "./result.js";

const SAVE_DELAY_MS = 300;

const source = byId("source");
const draft = new Draft();
// What was typed while the page was still loading is kept too.
source.value = draft.text += source.value;

function keepDraft(editor) {
  let timer;
  function save() {
    if (!timer) return;
    clearTimeout(timer);
    timer = null;
    try {
      draft.save();
    } catch {
      warn("The browser has no room for this draft: copy your text before you reload.");
    }
  }
  const saveSoon = () => (timer ??= setTimeout(save, SAVE_DELAY_MS));
  for (const type of ["typed", "chosen"]) editor.addEventListener(type, saveSoon);
  addEventListener("change", saveSoon);
  addEventListener("pagehide", save);
}

function followTyping(editor) {
  // In "a a" the text alone cannot tell which "a " is new, so the selection says where the edit began.
  let selectionBefore = Infinity;
  let followsCaret = false;
  source.addEventListener("beforeinput", () => (selectionBefore = source.selectionStart));
  source.addEventListener("input", ({ inputType = "" }) => {
    const atCaret = !/^history|Drop$|Drag$/.test(inputType);
    followsCaret = !/Paste$/.test(inputType);
    editor.type(source.value, atCaret ? Math.min(selectionBefore, source.selectionStart) : Infinity, inputType);
    selectionBefore = Infinity; // an edit by a script has no beforeinput
  });
  editor.addEventListener("drawn", () => {
    if (followsCaret) editor.result.reveal(source.selectionEnd);
    followsCaret = false;
  });
}

async function copy(editor) {
  if (!(await editor.refresh())) return;
  const put = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", editor.result.text);
  };
  if (navigator.clipboard) await navigator.clipboard.writeText(editor.result.text);
  else {
    // Browsers withhold the clipboard object from plain HTTP pages of another machine.
    document.addEventListener("copy", put, { once: true });
    if (!document.execCommand("copy")) throw new Error("refused");
  }
  tell("Copied.");
}

function connectButtons(editor, picker) {
  async function undo() {
    const choice = await editor.undo();
    if (choice && picker.isOpen) picker.open(editor.result.wordBefore(choice.start + 1));
    else if (choice) editor.result.reveal(choice.start + 1);
  }
  async function nextDoubtful(step) {
    if (editor.isBehind) await editor.refresh();
    picker.nextDoubtful(step);
  }
  byId("next").addEventListener("click", () => nextDoubtful(1));
  byId("undo").addEventListener("click", undo);
  byId("copy").addEventListener("click", () =>
    copy(editor).catch(() => warn("The browser refused to copy: select the result and press Ctrl+C.")),
  );
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.target.closest("dialog")) return;
    // In a text field, Ctrl+Z belongs to the typing.
    const undoes = keyName(event) === "z" && !event.shiftKey && !event.target.matches("textarea, #own");
    if (undoes) undo();
    else if (event.key === "Enter") nextDoubtful(event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
  });
  editor.addEventListener("drawn", () => {
    byId("doubtful-count").textContent = editor.result.doubtfulCount;
    byId("next").disabled = !editor.result.doubtfulCount;
    byId("undo").disabled = !draft.latestChoice(editor.model.lang);
    byId("copy").disabled = !draft.text;
  });
}

async function start() {
  const { models, dictionary_writes: canSave, limits } = await listModels();
  const editor = new Editor(draft, new Result(byId("result")), canSave);
  draft.edit(source.value, Infinity);
  restoreControls(models, draft.settings);
  keepDraft(editor);
  followTyping(editor);
  connectButtons(editor, new Picker(editor));
  new Candidates(editor);
  acceptDocuments(editor, limits.document_bytes);

  function applyControls() {
    draft.settings = readControls();
    const model = models.find(({ lang }) => lang === draft.settings.language);
    const options = optionsFor(model, draft.settings);
    editor.threshold = Number(draft.settings.threshold);
    layOutFor(model);
    if (model === editor.model && JSON.stringify(options) === JSON.stringify(editor.options)) editor.draw();
    else editor.use(model, options);
  }
  for (const control of document.querySelectorAll(".top select, .options input, #threshold")) {
    control.addEventListener("change", applyControls);
  }
  applyControls();
}

start().catch((problem) => warn(problem.message));
