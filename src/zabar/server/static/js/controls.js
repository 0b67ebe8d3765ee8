// The language and option controls, which are remembered with the draft.

import { byId, element, setLanguage } from "./dom.js";

const CHECKBOXES = ["only", "punctuation", "digits", "naskh"];
const SELECTS = ["language", "threshold"];

export function restoreControls(models, settings) {
  byId("language").append(...models.map(({ lang, name }) => element("option", { value: lang }, name)));
  for (const id of CHECKBOXES) byId(id).checked = Boolean(settings[id]);
  const spoken = navigator.languages.map((tag) => tag.split("-")[0]);
  const wished = { language: [settings.language, ...spoken], threshold: [settings.threshold] };
  for (const id of SELECTS) {
    const offered = [...byId(id).options].map((option) => option.value);
    byId(id).value = wished[id].find((value) => offered.includes(value)) ?? byId(id).value;
  }
}

export function readControls() {
  return Object.fromEntries([
    ...CHECKBOXES.map((id) => [id, byId(id).checked]),
    ...SELECTS.map((id) => [id, byId(id).value]),
  ]);
}

/** The options of the HTTP API that the controls ask for, of those that `model` takes. */
export function optionsFor(model, settings) {
  if (model.task !== "restore") return { keep_punctuation: settings.punctuation, native_digits: settings.digits };
  return settings.only && model.often_omitted.length ? { only: model.often_omitted.join() } : {};
}

export function layOutFor(model) {
  const roman = model.task === "transliterate";
  const source = byId("source");
  setLanguage(source, roman ? { language: `${model.language}-Latn`, direction: "ltr", script: "Latin" } : model);
  setLanguage(byId("result"), model);
  source.placeholder = roman ? `Type or paste ${model.name} in Roman letters` : `Type or paste ${model.name}`;
  byId("source-help").textContent = roman
    ? "A number or ↑ ↓ picks a spelling; Esc closes the list."
    : "Marks that you type are kept. Drop a document anywhere to fix it.";
  byId("only-option").hidden = roman || !model.often_omitted.length;
  byId("only-option").lastElementChild.textContent = `Only ${model.often_omitted.join(", ")}`;
  byId("punctuation-option").hidden = !roman;
  byId("digits-option").hidden = !roman || !model.digits;
  byId("digits-option").lastElementChild.textContent = `Digits as ${model.digits.slice(1, 4)}`;
  byId("naskh-option").hidden = model.script !== "Arabic";
}
