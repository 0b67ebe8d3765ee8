// Calls to the server. A failure is an Error whose message can be shown as it is.

async function call(path, request) {
  let response;
  try {
    response = await fetch(path, request);
  } catch {
    throw new Error("The server does not answer: start “zabar serve” again. Your text is kept.");
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(problem.detail), { status: response.status });
}

async function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await call(path, { method, headers, body: JSON.stringify(body) })).json();
}

export const listModels = () => send("GET", "v1/models");

export async function analyze(model, options, lines) {
  // Half of a surrogate pair is no character. Its replacement is as long, so offsets hold.
  const texts = lines.map((line) => line.replace(/\p{Surrogate}/gu, "\ufffd"));
  return (await send("POST", `v1/${model.task}/batch`, { lang: model.lang, texts, ...options })).results;
}

/** Save a spelling, or with null remove it. Resolves to the spelling that was saved before. */
export async function saveSpelling(lang, typed, spelling) {
  return (await send("PUT", "v1/dictionary", { lang, typed, spelling })).previous;
}

export function fixDocument(file, query) {
  const pairs = Object.entries({ name: file.name, ...query }).flatMap(([key, values]) =>
    [values].flat().map((value) => [key, value]),
  );
  const headers = { "Content-Type": "application/octet-stream" };
  return call(`v1/document?${new URLSearchParams(pairs)}`, { method: "POST", headers, body: file });
}
