// The call's page: its keys, and keeping what is typed in this browser until the server has it.
import { $, onKeys, use } from "./page_keys.js";
import { queueNote } from "./unsent_notes.js";

const items = [...document.querySelectorAll(".call-item")];
const [outcome, note, notesCard] = [$("#outcome"), $("#note"), $("#notes-card")];
const TYPED = ["kind", "owner", "until", "sentence"];
const FIRST_FIELD = { agreed: "owner", deferred: "until" };
let current = items[0];

function showItem(item) {
  if (!item) return;
  current.classList.remove("current");
  (current = item).classList.add("current");
  item.open = true;
  item.scrollIntoView({ block: "start" });
}

onKeys((key) => {
  if (key === "w") return document.documentElement.classList.toggle("whole-questions"), true;
  const shown = items.filter((item) => !item.hidden);
  if (key === "." || key === ",") return showItem(shown[shown.indexOf(current) + (key === "." ? 1 : -1)]), true;
  return key === "o" && current && use($("[data-open]", current));
});

const draftName = () => `call:${$("#side").dataset.drafts}`;

function keepDraft() {
  const draft = Object.fromEntries(TYPED.map((name) => [name, outcome.elements[name].value]));
  draft.note = note.elements.note.value;
  outcome.classList.toggle("has-text", Boolean(draft.sentence || draft.owner || draft.until));
  if (Object.values(draft).some(Boolean)) localStorage.setItem(draftName(), JSON.stringify(draft));
  else localStorage.removeItem(draftName());
}

function fill(values) {
  for (const name of TYPED) outcome.elements[name].value = values[name] ?? "";
  keepDraft();
}

function sendOutcome({ detail }) {
  const { kind } = detail.parameters;
  if (kind === "no_change" || kind === "deferred") detail.parameters.owner = "";
}

function afterOutcome({ detail }) {
  if (!detail.successful) return;
  outcome.reset();
  keepDraft();
  document.activeElement.blur();
}

function onEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  const { name, form, value } = event.target;
  if (!["owner", "until", "sentence", "note"].includes(name)) return;
  event.preventDefault();
  if (name === "owner" || name === "until") return outcome.elements.sentence.focus();
  if (form === outcome || value.trim()) form.requestSubmit();
}

/** Others' changes never touch what is typed. An item that has left the topic leaves the screen. */
function afterUpdate() {
  const names = $("#poll").dataset.items.split(" ").filter(Boolean);
  for (const part of document.querySelectorAll("[data-item]")) {
    part.hidden = !names.includes(part.dataset.item);
    $("input", part)?.toggleAttribute("disabled", part.hidden);
  }
  $("#outdated").hidden = names.every((name) => items.some((item) => item.dataset.item === name));
}

if (outcome) {
  const draft = JSON.parse(localStorage.getItem(draftName()) ?? "{}");
  note.elements.note.value = draft.note ?? "";
  fill(draft);
  notesCard.open = !sessionStorage.getItem("hide-notes");
  notesCard.addEventListener("toggle", () => sessionStorage.setItem("hide-notes", notesCard.open ? "" : "yes"));

  $("#side").addEventListener("input", keepDraft);
  $("#side").addEventListener("keydown", onEnter);
  outcome.addEventListener("click", ({ target, detail }) => {
    const byArrows = document.activeElement === target && detail === 0;
    if (target.name === "kind" && !byArrows) outcome.elements[FIRST_FIELD[target.value] ?? "sentence"].focus();
  });
  outcome.addEventListener("htmx:configRequest", sendOutcome);
  outcome.addEventListener("htmx:afterRequest", afterOutcome);
  note.addEventListener("submit", (event) => {
    event.preventDefault();
    queueNote(note.action, note.elements.note.value);
    note.reset();
    keepDraft();
  });
  // An undone outcome comes back as a draft, to be corrected.
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const { elt } = detail.requestConfig;
    if (elt.id === "poll" && !elt.isConnected) detail.shouldSwap = false; // a newer answer has overtaken it
    if (elt.id === "undo-outcome" && detail.shouldSwap && !outcome.matches(".has-text")) fill(elt.dataset);
  });
  document.addEventListener("htmx:oobAfterSwap", afterUpdate);
}
