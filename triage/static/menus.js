// Menus are <details>, which work without scripts. This adds focus, arrows, digits and closing.
import { discard, release } from "./held_input.js";

const MARGIN = 8;
const STICKY_HEIGHT = 90; // of the bars that stay at the top

export const openMenu = () => document.querySelector(".menu[open]");
const controls = (menu) => [...menu.querySelectorAll(".popup :is(a, button, input:not([type=hidden]), textarea)")].filter((one) => one.checkVisibility());

export function show(menu) {
  menu.open = true;
  place(menu);
  (menu.querySelector(".option[aria-current]") ?? controls(menu)[0] ?? menu.firstElementChild).focus();
}

export function close() {
  const menu = openMenu();
  if (!menu) return false;
  if (menu.contains(document.activeElement)) menu.firstElementChild.focus();
  menu.open = false;
  return true;
}

/** Handles a key in the open menu, and says whether it did. */
export function press(event, typing) {
  const menu = openMenu();
  const focused = document.activeElement;
  if (!menu) return false;
  const step = { ArrowDown: 1, ArrowUp: -1, ...(typing ? {} : { j: 1, k: -1 }) }[event.key];
  if (step && !focused.matches("textarea, [type=date]")) {
    const all = controls(menu);
    all.at((all.indexOf(focused) + step) % all.length)?.focus();
  } else if (!typing && /^[1-9]$/.test(event.key)) {
    menu.querySelectorAll(".option")[event.key - 1]?.click();
  } else if (event.key === "Enter" && typing && (focused.matches("input") || event.ctrlKey || event.metaKey)) {
    // In the place picker Enter only moves to the best match, so that nothing is chosen unseen.
    if (focused.name === "words") menu.querySelector(".option")?.focus();
    else focused.parentElement.querySelector("button")?.click();
  } else {
    return false;
  }
  return true;
}

/** Whether the place picker has yet to show the matches of what is typed in it. */
export function isSearching() {
  const { name, value, dataset } = document.activeElement;
  return name === "words" && value !== (dataset.searched ?? "");
}

document.addEventListener("htmx:afterRequest", ({ detail: { elt, target, requestConfig, successful } }) => {
  if (elt.name !== "words") return;
  elt.dataset.searched = requestConfig.formData.get("words");
  if (successful) return release();
  target.replaceChildren(); // they are the matches of other words
  discard();
});

/** Keeps the menu inside the part of the window that shows it, and clear of the messages. */
function place(menu) {
  const popup = menu.querySelector(".popup");
  popup.style.cssText = "";
  if (getComputedStyle(popup).position === "fixed") return;
  const frame = (menu.closest(".pane") ?? menu.closest(".sheet")).getBoundingClientRect();
  const [left, right] = [frame.left + MARGIN, frame.right - 2 * MARGIN]; // a scroll bar takes some
  const [top, bottom] = [Math.max(frame.top, menu.closest(".toolbar") ? 0 : STICKY_HEIGHT), innerHeight - document.getElementById("toasts").offsetHeight];
  const opener = menu.getBoundingClientRect();
  const [above, below] = [opener.top - top - MARGIN, bottom - opener.bottom - MARGIN];
  const upward = below < popup.offsetHeight && above > below;
  if (upward) Object.assign(popup.style, { top: "auto", bottom: "calc(100% + 4px)" });
  popup.style.maxHeight = `min(480px, ${upward ? above : below}px)`;
  popup.style.maxWidth = `${right - left}px`;
  const box = popup.getBoundingClientRect();
  popup.style.translate = `${Math.max(left - box.left, Math.min(0, right - box.right))}px`;
}

// A menu's contents can arrive after it has opened, and a message can appear under it.
const placeAgain = () => openMenu() && place(openMenu());
new ResizeObserver(placeAgain).observe(document.getElementById("toasts"));
document.addEventListener("htmx:afterSettle", placeAgain);
addEventListener("resize", placeAgain);

document.addEventListener("click", (event) => {
  const menu = event.target.closest(".menu");
  if (menu && !menu.open && event.target.closest("summary")) {
    event.preventDefault();
    show(menu);
  } else if (!menu && openMenu()) {
    openMenu().open = false;
  }
});
