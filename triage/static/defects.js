// The keys of the Defects page. A decision loads the page again, with the row that took its place in focus.
const rows = [...document.querySelectorAll(".defect")];
const POSITION = "defect-position";
const current = () => document.activeElement.closest(".defect");
const focus = (index) => rows[Math.max(0, Math.min(index, rows.length - 1))]?.focus();

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.key.length > 1) return;
  const step = { j: 1, k: -1 }[event.key];
  if (step) focus(current() ? rows.indexOf(current()) + step : 0);
  else if (!event.repeat) current()?.querySelector(`[data-defect-key="${CSS.escape(event.key)}"]`)?.click();
});

document.addEventListener("submit", ({ target }) => {
  if (target.closest(".defect")) sessionStorage.setItem(POSITION, rows.indexOf(target.closest(".defect")));
});

if (sessionStorage.getItem(POSITION) !== null) focus(Number(sessionStorage.getItem(POSITION)));
sessionStorage.removeItem(POSITION);
