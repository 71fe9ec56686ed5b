// Fetching a part of the page again, and putting it in without disturbing the person who uses it.
import { NO_ANSWER, isField, whyRefused } from "./base.js";

const TIMEOUT_MS = 45000;
const CALM_POLL_MS = 100;
let pointerIsDown = false;

/** Rejects with words for the person. */
export async function fetchPart(url, headers = { "HX-Request": "true" }) {
  let response, text;
  try {
    response = await fetch(url, { headers, cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
    text = await response.text();
  } catch {
    throw new Error(NO_ANSWER);
  }
  if (!response.ok) throw new Error(whyRefused(response.status, response.headers.get("Content-Type"), text));
  return text;
}

export const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;

export function fill(root, content) {
  root.replaceChildren(content);
  htmx.process(root);
}

/** Whether a menu is open there, or something is being typed or marked. */
export function isInUse(root) {
  const [focused, marked] = [document.activeElement, getSelection()];
  return Boolean(root.querySelector(".menu[open]")) || (root.contains(focused) && isField(focused)) || (!marked.isCollapsed && root.contains(marked.anchorNode));
}

/** Waits for the condition, and for the end of a click, which is lost if its element is replaced halfway. */
export async function when(condition) {
  while (pointerIsDown || !condition()) await new Promise((resolve) => setTimeout(resolve, CALM_POLL_MS));
}

const nameOf = (element) => element.ariaLabel ?? (element.matches("details") ? element.firstElementChild : element).textContent.trim();
const alike = (within, tag, name) => [...within.querySelectorAll(tag)].filter((one) => nameOf(one) === name);

/** Returns what `findAgain` needs to find the element's successor, even on the next page. */
export function describe(element) {
  const within = element.closest("[id]") ?? document.body;
  if (within === element) return { id: element.id };
  const [tag, name] = [element.localName, nameOf(element)];
  return { id: within.id, tag, name, position: alike(within, tag, name).indexOf(element) };
}

export function findAgain({ id, tag, name, position }) {
  const within = id ? document.getElementById(id) : document.body;
  return within && tag ? alike(within, tag, name)[position] : within;
}

/** Like `fill`, but keeps the focus, and what is folded or unfolded. */
export function refill(root, content) {
  const focused = root.contains(document.activeElement) && describe(document.activeElement);
  const folds = [...root.querySelectorAll("details[data-toggled]")].map((fold) => [describe(fold), fold.open]);
  fill(root, content);
  for (const [description, open] of folds) {
    const fold = findAgain(description);
    if (fold) (fold.open = open), (fold.dataset.toggled = "");
  }
  if (focused) findAgain(focused)?.focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => target.closest("details:not(.menu) > summary")?.parentElement.setAttribute("data-toggled", ""));
addEventListener("pointerdown", ({ button }) => (pointerIsDown = button === 0), true);
for (const end of ["pointerup", "pointercancel", "keydown"]) addEventListener(end, () => setTimeout(() => (pointerIsDown = false), end === "keydown" ? 0 : CALM_POLL_MS), true);
