// Keys for the pages of a call. A key uses the control that carries it, in `data-page-key`.
import { isField, isSave } from "./base.js";
import { discard, held, holdWhile, release } from "./held_input.js";
import { hasQuestions } from "./unsaved.js";

export const $ = (selector, root = document) => root.querySelector(selector);
const CARRIED = "held-input";
const MAX_LOADING_MS = 20000;
let saving = 0;
let destination = ""; // of a link that a key has followed

export function use(control) {
  if (!control) return false;
  if (isField(control)) {
    control.closest("details")?.setAttribute("open", "");
    control.focus();
  } else {
    if (control.matches("a:not([target])") && !hasQuestions()) leaveFor(control.href);
    control.click();
  }
  return true;
}

function leaveFor(url) {
  destination = url;
  setTimeout(() => ((destination = ""), discard()), MAX_LOADING_MS); // the person may have stopped it
}

/** `press` gets each plain key that is not typed into a field, and says whether it acted. */
export function onKeys(press, repeating = "") {
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return document.activeElement.blur();
    if (event.ctrlKey || event.metaKey || event.altKey || event.key.length > 1 || isField(event.target)) return;
    if (event.repeat && !repeating.includes(event.key)) return;
    if (press(event.key) || use($(`[data-page-key="${CSS.escape(event.key)}"]`))) event.preventDefault();
  });
}

// The answer to a save changes the page, so what comes meanwhile is for the page as it will be.
holdWhile(() => saving > 0 || Boolean(destination));

document.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (!isSave(detail)) return;
  const { xhr } = detail;
  saving += 1;
  xhr.addEventListener("loadend", () => {
    saving -= 1;
    if (xhr.status === 200) release();
    else discard();
  });
});

addEventListener("beforeunload", (event) => saving > 0 && event.preventDefault());

// What is typed while the next topic loads is for that topic.
addEventListener("pagehide", () => {
  if (destination && held.length) sessionStorage.setItem(CARRIED, JSON.stringify({ destination, entries: held.splice(0) }));
  destination = "";
});

document.addEventListener("DOMContentLoaded", () => {
  const carried = JSON.parse(sessionStorage.getItem(CARRIED));
  sessionStorage.removeItem(CARRIED);
  if (carried?.destination === location.href) held.unshift(...carried.entries);
  release();
});
