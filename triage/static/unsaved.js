// What was not saved stays on the page, with the ways to go on, until the person has answered it.
import { NO_ANSWER, errorToast, isField, whyRefused } from "./base.js";

const shelf = document.getElementById("unsaved");
const oldestQuestion = () => shelf.querySelector(".toast:has([data-choice])");
export const hasQuestions = () => Boolean(oldestQuestion());

/** Takes away the message about an earlier attempt at the same thing. */
export function forget(key) {
  for (const toast of [...shelf.children]) if (toast.dataset.about === key) toast.remove();
}

export function keep(key, words) {
  forget(key);
  const toast = errorToast(words);
  toast.dataset.about = key;
  return shelf.appendChild(toast);
}

/** `resend` gets the fields that the chosen answer changes. `what` names the save, and `url` its item. */
export function reportFailure(xhr, { key, what, url, resend }) {
  const { heading, words, choices } = explain(xhr);
  const toast = keep(key, `${heading}${what ? `: ${what}` : ""}. ${words}`);
  const answers = toast.querySelector(".answers");
  const buttons = Object.entries(choices).map(([label, fields], at) => button(label, at ? "" : "O", () => (toast.remove(), resend(fields))));
  if (buttons.length) {
    buttons[0].dataset.choice = "";
    toast.querySelector("[data-dismiss]").replaceWith(button("Leave it", "N", () => toast.remove()));
  }
  if (url) buttons.push(Object.assign(document.createElement("a"), { className: "button quiet small", href: url, textContent: "Show it" }));
  answers.prepend(...buttons);
}

function explain(xhr) {
  const type = xhr.getResponseHeader("Content-Type");
  if (xhr.status === 409 && type === "application/json") return { heading: "Not saved yet", ...JSON.parse(xhr.responseText) };
  const words = xhr.status ? whyRefused(xhr.status, type, xhr.responseText) : NO_ANSWER;
  if (xhr.status && xhr.status < 500) return { heading: "Not saved", words, choices: {} };
  return { heading: "This may not have been saved", words, choices: { "Try again": {} } };
}

function button(label, key, onclick) {
  const made = Object.assign(document.createElement("button"), { type: "button", className: "button small", textContent: label, onclick });
  if (key) made.append(Object.assign(document.createElement("kbd"), { textContent: key, ariaHidden: true }));
  made.dataset.answerKey = key;
  return made;
}

export function withFields(fields, changes) {
  const changed = new FormData();
  for (const [name, value] of fields) if (!(name in changes)) changed.append(name, value);
  for (const [name, values] of Object.entries(changes)) for (const value of values) changed.append(name, value);
  return changed;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isField(event.target)) return;
  oldestQuestion()?.querySelector(`[data-answer-key="${CSS.escape(event.key)}"]`)?.click();
});
