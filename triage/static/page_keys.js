// Keys for the pages of a call. A key uses the control that carries it, in `data-page-key`.
export const $ = (selector, root = document) => root.querySelector(selector);
export const isField = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");

export function use(control) {
  if (!control) return false;
  if (isField(control)) {
    control.closest("details")?.setAttribute("open", "");
    control.focus();
  } else {
    control.click();
  }
  return true;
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
