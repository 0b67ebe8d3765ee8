// What the page tells the user.

import { byId } from "./dom.js";

const SECONDS_SHOWN = 4;
const message = byId("message");
let timer;

message.addEventListener("click", () => tell(""));
addEventListener("keydown", ({ key }) => key === "Escape" && tell(""));

export function tell(text, { stays = false, error = false } = {}) {
  clearTimeout(timer);
  message.textContent = text;
  message.classList.toggle("error", error);
  if (!stays) timer = setTimeout(() => (message.textContent = ""), SECONDS_SHOWN * 1000);
}

export const warn = (text) => tell(text, { stays: true, error: true });

/** Take a message back, unless another has replaced it. */
export function withdraw(text) {
  if (message.textContent === text) tell("");
}

/** For screen readers only. */
export function speak(text) {
  byId("spoken").textContent = text;
}
