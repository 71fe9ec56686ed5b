// Steps through a pull request's changes. Past the last one, it fetches the next part.
export function goToChange(step) {
  const all = [...document.querySelectorAll(".changed")];
  const focused = all.indexOf(document.activeElement.closest(".changed"));
  const firstInView = Math.max(all.findIndex((change) => change.getBoundingClientRect().bottom > 100), 0);
  const next = all[focused >= 0 ? focused + step : firstInView];
  if (next) return show(next);
  const more = step > 0 && document.querySelector(".more-changes:not(.htmx-request)");
  if (!more) return;
  const showFirstAdded = () => show(document.querySelectorAll(".changed")[all.length]);
  document.addEventListener("htmx:afterSettle", showFirstAdded, { once: true });
  more.click();
}

function show(change) {
  change?.focus({ preventScroll: true });
  change?.scrollIntoView({ block: "start" });
}
