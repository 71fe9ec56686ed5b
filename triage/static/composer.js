// One reply's box, on an item's page or among many. `box` is the element that has `data-reply`.
import { complain } from "./base.js";
import * as menus from "./menus.js";

export const textOf = (box) => box.querySelector("textarea");
export const endingOf = (box) => box.querySelector("select");

export function edit(box) {
  const text = textOf(box);
  text.focus();
  text.setSelectionRange(text.value.length, text.value.length);
}

export function showTemplates(box) {
  menus.show(box.querySelector("[data-templates]").parentElement);
  box.querySelector(".popup").scrollIntoView({ block: "nearest" });
}

export function copyAndOpen(box) {
  box.querySelector("[data-copy-reply]")?.click();
}

export function fill(box, { body, ending }) {
  textOf(box).value = body;
  if (endingOf(box)?.querySelector(`[value="${CSS.escape(ending ?? "")}"]`)) endingOf(box).value = ending;
  textOf(box).dispatchEvent(new Event("input", { bubbles: true }));
}

/** Copies at once, since the clipboard's promise fails when the new tab takes the focus, and needs HTTPS. */
function copy(box) {
  const focused = document.activeElement;
  textOf(box).select();
  const copied = document.execCommand("copy");
  if (copied) focused.focus();
  else complain("The browser did not allow copying. The text is selected: copy it yourself.");
  return copied;
}

document.addEventListener("click", (event) => {
  const box = event.target.closest("[data-reply]");
  if (box && event.target.closest("[data-copy-reply]") && !copy(box)) event.preventDefault();
  if (box && event.target.closest("[data-body]")) {
    fill(box, event.target.closest("[data-body]").dataset);
    menus.close();
  }
});

// Browsers without `field-sizing` would hide the end of a long reply.
export function fitText(root) {
  if (CSS.supports("field-sizing", "content")) return;
  for (const text of root.querySelectorAll(".reply-box textarea")) {
    text.style.height = "auto";
    text.style.height = `${text.scrollHeight}px`;
  }
}
document.addEventListener("input", ({ target }) => target.closest(".reply-box") && fitText(target.closest(".reply-box").parentElement));
document.addEventListener("toggle", ({ target }) => target.matches(".reply") && fitText(target), true);
fitText(document);
