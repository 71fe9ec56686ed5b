// Keys, clicks and pastes that come before the page is ready for them are held, and played back in order.
import { isField } from "./base.js";
import { describe, findAgain } from "./parts.js";
import * as unsaved from "./unsaved.js";

const CONTROLS = "a[href], button, summary, input, textarea, select, label, [data-row]";
const CARET_MOVES = {
  ArrowLeft: ["backward", "character"],
  ArrowRight: ["forward", "character"],
  ArrowUp: ["backward", "line"],
  ArrowDown: ["forward", "line"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};
const EDITING = ["Enter", "Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End"]; // held with Ctrl too
const NAMED = [...EDITING, "Escape", "Tab", "ArrowUp", "ArrowDown"];

export const held = []; // each has `key`, `click` or `text`
let mustWait = () => false;

/** The condition gets an entry of `held`. Call `release` whenever its answer may have changed. */
export const holdWhile = (condition) => (mustWait = condition);

export function release() {
  while (held.length && !mustWait(held[0])) play(held.shift());
}

/** What was held assumed that a request would succeed. */
export function discard() {
  const lost = held.splice(0).map(({ key, text }) => text ?? (key?.length === 1 ? key : ` [${key ?? "click"}] `));
  if (lost.length) unsaved.keep(`held ${Date.now()}`, `What you typed or clicked meanwhile was not carried out: ${lost.join("").trim()}`);
}

function hold(event, entry) {
  if (!event.isTrusted || document.querySelector("dialog[open]") || !(held.length || mustWait(entry))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  if (entry.kept !== false) held.push(entry);
}

addEventListener("keydown", (event) => {
  const { key, shiftKey, repeat } = event;
  const ctrlKey = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const isTyped = key.length === 1 && (!event.altKey || event.getModifierState("AltGraph"));
  const isOurs = ctrlKey ? EDITING.includes(key) : isTyped || (NAMED.includes(key) && !event.altKey);
  if (isOurs && !event.isComposing) hold(event, { key, shiftKey, ctrlKey, repeat, kept: !(repeat && isTyped) });
}, true);

addEventListener("paste", (event) => hold(event, { text: event.clipboardData.getData("text/plain") }), true);

for (const name of ["mousedown", "click"]) { // a mousedown would move the focus away from where the held keys belong
  addEventListener(name, (event) => {
    const control = event.target.closest(CONTROLS);
    if (control && !event.button && !event.ctrlKey && !event.metaKey) hold(event, { click: describe(control), kept: name === "click" && event.detail < 2 });
  }, true);
}

function play(entry) {
  if (entry.click) return click(entry.click);
  if (!entry.key) return type(entry.text);
  const event = new KeyboardEvent("keydown", { ...entry, bubbles: true, cancelable: true });
  if (document.activeElement.dispatchEvent(event)) actAsTheBrowser(entry, document.activeElement);
}

function click(description) {
  const control = findAgain(description);
  if (!control) return unsaved.keep(`held ${Date.now()}`, `Your click on “${description.name ?? "it"}” was not carried out, because that has gone meanwhile.`);
  control.focus();
  control.click();
}

const isText = (element) => element.matches("textarea, input:is([type=search], [type=text], :not([type]))");
const type = (text) => isText(document.activeElement) && document.execCommand("insertText", false, text);

/** A key that a script dispatches has no effect of its own. */
function actAsTheBrowser({ key, shiftKey, ctrlKey }, focused) {
  if (key === "Tab") return tab(focused, shiftKey ? -1 : 1);
  if (!isField(focused)) return ["Enter", " "].includes(key) && !ctrlKey && focused.matches(CONTROLS) && focused.click();
  if (key === "Enter") return !ctrlKey && (focused.matches("textarea") ? type("\n") : focused.form?.querySelector("button")?.click());
  if (key.length === 1) return type(key);
  if (key in CARET_MOVES) {
    const [direction, step] = CARET_MOVES[key];
    getSelection().modify(shiftKey ? "extend" : "move", direction, ctrlKey && step === "character" ? "word" : step);
  } else if (key === "Backspace" || key === "Delete") {
    if (ctrlKey) getSelection().modify("extend", key === "Delete" ? "forward" : "backward", "word");
    document.execCommand(key === "Delete" ? "forwardDelete" : "delete");
  }
}

function tab(focused, step) {
  const stops = [...document.querySelectorAll("a[href], button, summary, input, textarea, select")].filter((one) => one.checkVisibility() && !one.disabled);
  stops[stops.indexOf(focused) + step]?.focus();
}
