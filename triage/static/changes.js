// Stepping through a pull request's changes, and quoting one in the reply.
import { complain } from "./base.js";
import * as composer from "./composer.js";

const changes = () => [...document.querySelectorAll(".changed")];
const focused = () => document.activeElement.closest(".changed");
const firstInView = () => changes().find((change) => change.getBoundingClientRect().bottom > 100);
let quoted; // where to go on from, once the comment is written

/** Past the last change, it fetches the next part. */
export function goToChange(step) {
  const all = changes();
  const from = focused() ?? (quoted?.isConnected && quoted);
  const next = from ? all[all.indexOf(from) + step] : firstInView();
  if (next) return show(next);
  const more = step > 0 && document.querySelector(".more-changes:not(.htmx-request)");
  if (!more) return;
  const showFirstAdded = () => show(changes()[all.length]);
  document.addEventListener("htmx:afterSettle", showFirstAdded, { once: true });
  more.click();
}

function show(change) {
  change?.focus({ preventScroll: true });
  change?.scrollIntoView({ block: "start" });
}

export function commentOnChange() {
  (focused() ?? firstInView())?.querySelector("[data-quotation]")?.click();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-quotation]");
  if (!button) return;
  const box = document.querySelector("#reply [data-reply]");
  if (!box) return complain("No reply can be written here just now.");
  const { value, defaultValue } = composer.textOf(box);
  const written = value === defaultValue ? "" : `${value.trimEnd()}\n\n`; // an untouched draft gives way
  quoted = button.closest(".changed");
  document.querySelector("#reply").open = true;
  composer.fill(box, { body: written.trimStart() + button.dataset.quotation, ending: written ? undefined : "comment" });
  composer.edit(box);
});
