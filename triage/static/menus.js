// Menus are <details>, which work without scripts. This adds focus, arrows, digits and closing.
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

/** Keeps the menu inside the window. */
function place(menu) {
  const popup = menu.querySelector(".popup");
  popup.classList.remove("flipped");
  popup.classList.toggle("flipped", popup.getBoundingClientRect().right > innerWidth - 16);
}

document.addEventListener("click", (event) => {
  const menu = event.target.closest(".menu");
  if (menu && !menu.open && event.target.closest("summary")) {
    event.preventDefault();
    show(menu);
  } else if (!menu && openMenu()) {
    openMenu().open = false;
  }
});
