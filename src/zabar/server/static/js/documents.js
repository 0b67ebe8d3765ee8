// Documents that are dropped or opened go to the server, and come back as downloads.

import { fixDocument } from "./api.js";
import { byId, element } from "./dom.js";
import { tell } from "./messages.js";

const SETTINGS = ["column", "field", "encoding"];

const dialog = byId("document-problem");
const form = dialog.querySelector("form");

function download(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Ask for a setting that a file needs. Resolves to its values, or to null if the user gives up. */
async function ask(setting, file, problem) {
  byId("document-name").textContent = file.name;
  // The message is the command line's, and names an option where this page has a box.
  byId("document-error").textContent = problem.message.replace(` with --${setting}`, " below");
  for (const name of SETTINGS) form.elements[name].parentElement.hidden = name !== setting;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue !== "retry") return null;
  return form.elements[setting].value.split("\n").map((value) => value.trim()).filter(Boolean);
}

async function fix(file, query) {
  form.reset();
  for (const settings = {}; ; ) {
    tell(`Fixing ${file.name}…`, { stays: true });
    try {
      return await fixDocument(file, { ...query, ...settings });
    } catch (problem) {
      const setting = SETTINGS.find((name) => new RegExp(`--${name}|^unknown ${name}`).test(problem.message));
      if (!setting) throw new Error(problem.message.replace(/, or name one with --format.*/, ""));
      tell("");
      settings[setting] = await ask(setting, file, problem);
      if (!settings[setting]) return null;
    }
  }
}

/** Fix and download each file, and then say what became of them all. */
async function fixAll(files, query, largest) {
  const lines = [];
  let [stays, error] = [false, false];
  for (const file of files) {
    try {
      if (file.size > largest) throw new Error(`over the limit of ${largest / 1e6} MB: use the zabar command`);
      const response = await fix(file, query);
      if (!response) continue;
      const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''").at(-1));
      download(await response.blob(), name);
      lines.push(`Downloaded ${name}.`);
      const [count, skipped] = ["Zabar-Skipped", "Zabar-Skipped-Lines"].map((key) => response.headers.get(key));
      if (skipped) lines.push(`Records left as they were: ${count}, at line ${skipped}.`);
      stays ||= Boolean(skipped);
    } catch ({ message }) {
      lines.push(message.startsWith(file.name) ? message : `${file.name}: ${message}`);
      stays = error = true;
    }
  }
  tell(lines.join("\n"), { stays, error });
}

export function acceptDocuments(editor, largest) {
  // One at a time, since they share the dialog.
  let queue = Promise.resolve();
  function enqueue([...files]) {
    const query = { lang: editor.model.lang, ...editor.options };
    queue = queue.then(() => fixAll(files, query, largest));
  }

  const input = byId("document");
  byId("open-document").addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    enqueue(input.files);
    input.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") enqueue(event.dataTransfer.files);
    });
  }
}
