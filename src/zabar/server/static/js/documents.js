// Documents that are dropped or opened go to the server, and come back as downloads.

import { fixDocument } from "./api.js";
import { byId, element } from "./dom.js";
import { tell, warn } from "./messages.js";

const dialog = byId("document-problem");
const form = dialog.querySelector("form");

function download(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Show why a file was refused. Resolves to the settings to try next, or to null if the user gives up. */
async function askAbout(file, problem) {
  byId("document-name").textContent = file.name;
  byId("document-error").textContent = problem.message;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue !== "retry") return null;
  const parts = form.elements.parts.value.split("\n").map((part) => part.trim()).filter(Boolean);
  const encoding = form.elements.encoding.value.trim();
  return { column: parts, field: parts, ...(encoding && { encoding }) };
}

/** Resolves to a line that says what became of the file. */
async function fix(file, query) {
  form.reset();
  for (let settings = {}; settings; ) {
    tell(`Fixing ${file.name}…`, { stays: true });
    try {
      const response = await fixDocument(file, { ...query, ...settings });
      const disposition = response.headers.get("Content-Disposition");
      const name = decodeURIComponent(disposition.split("''").at(-1));
      download(await response.blob(), name);
      const skipped = Number(response.headers.get("Zabar-Skipped"));
      const lines = response.headers.get("Zabar-Skipped-Lines");
      return `Downloaded ${name}.` + (skipped ? ` Records left as they were: ${skipped} (line ${lines}).` : "");
    } catch (problem) {
      if (problem.status !== 422) throw problem;
      tell("");
      settings = await askAbout(file, problem);
    }
  }
  return `${file.name} was not fixed.`;
}

export function acceptDocuments(editor, largest) {
  async function fixAll(files) {
    const query = { lang: editor.model.lang, ...editor.options };
    const outcomes = [];
    let failed = false;
    for (const file of files) {
      try {
        if (file.size > largest) throw new Error(`it is over ${largest / 1e6} MB: use the zabar command`);
        outcomes.push(await fix(file, query));
      } catch (problem) {
        outcomes.push(`${file.name}: ${problem.message}`);
        failed = true;
      }
    }
    if (failed) warn(outcomes.join("\n"));
    else tell(outcomes.join("\n"), { stays: outcomes.some((line) => line.endsWith(").")) });
  }

  // One at a time, since they share the dialog.
  let queue = Promise.resolve();
  const enqueue = ([...files]) => (queue = queue.then(() => fixAll(files)));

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
