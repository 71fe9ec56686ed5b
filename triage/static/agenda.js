// The chair's keys on the agenda. A row's key uses its control with that `data-key`.
import { $, onKeys, use } from "./page_keys.js";

const rows = () => [...document.querySelectorAll("[data-row]")];
const current = () => $("[data-row].current");
let before; // how the topics stood when they were last sent

function choose(row, scroll = true) {
  if (!row) return;
  current()?.classList.remove("current");
  row.classList.add("current");
  if (!scroll) return;
  row.parentElement.closest("details")?.setAttribute("open", "");
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

onKeys((key) => {
  if (key === "j" || key === "k") return choose(rows()[rows().indexOf(current()) + (key === "j" ? 1 : -1)]), true;
  const control = current() && $(`[data-key="${CSS.escape(key)}"]`, current());
  return use(key === "e" && control ? $("[name=title]", current()) : control);
}, "jk");

document.addEventListener("click", ({ target }) => choose(target.closest("[data-row]"), false));

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "plan" || !detail.shouldSwap) return;
  const sender = detail.requestConfig.elt;
  const [all, row] = [rows(), sender.hasAttribute("data-once") ? null : current()];
  const at = all.indexOf(row);
  before = {
    // An added or dropped row is gone, so its neighbour takes its place.
    ids: row ? [...all.slice(at), ...all.slice(0, at).reverse()].map((each) => each.id) : [],
    open: [...document.querySelectorAll("#plan details[id][open]")].map((each) => each.id),
    typed: sender.id === "new-topic" ? [] : [...document.querySelectorAll("#new-topic input:not([type])")],
  };
  if (sender.hasAttribute("data-once")) sender.hidden = true;
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id !== "plan" || !before) return;
  for (const id of before.open) document.getElementById(id)?.setAttribute("open", "");
  for (const { name, value } of before.typed) $(`#new-topic [name=${name}]`).value = value;
  choose(before.ids.map((id) => document.getElementById(id)).find(Boolean));
  before = undefined;
});
