// The keys of the Defects page. A decided row leaves at once, and the one that takes its place gets the focus.
import "./refresh.js";

const rows = () => [...document.querySelectorAll(".defect:not([hidden])")];
const current = () => document.activeElement.closest(".defect");
const focus = (index) => rows()[Math.max(0, Math.min(index, rows().length - 1))]?.focus();
let following = [];

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.key.length > 1) return;
  const step = { j: 1, k: -1 }[event.key];
  if (step) focus(current() ? rows().indexOf(current()) + step : 0);
  else if (!event.repeat) current()?.querySelector(`[data-defect-key="${CSS.escape(event.key)}"]`)?.click();
});

const decidedRow = ({ form, fields }) => fields.has("decision") && document.getElementById(form.closest(".defect").id);

// The second click of a double click would meet the next row's button.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest(".defect button") && event.preventDefault());

document.addEventListener("save:queued", ({ detail }) => {
  const row = decidedRow(detail);
  if (!row) return;
  const index = rows().indexOf(row);
  row.hidden = true;
  focus(index);
});

document.addEventListener("save:settled", ({ detail }) => {
  const row = decidedRow(detail);
  if (row && !detail.saved) row.hidden = false;
});

// Accepting a word takes away other rows too, perhaps the one in focus.
document.addEventListener("page:leaving", () => (following = current() ? rows().slice(rows().indexOf(current())).map((row) => row.id) : []));
document.addEventListener("page:refreshed", () => {
  if (following.length && !current()) (following.map((id) => document.getElementById(id)).find(Boolean) ?? rows().at(-1))?.focus();
});
