// Switches every passage between documentation and source. theme.js restores the choice before the first paint.
export function switchSource() {
  const source = document.documentElement.classList.toggle("show-source");
  document.cookie = `passages=${source ? "source" : ""}; path=/; max-age=31536000; samesite=lax`;
}

document.addEventListener("click", ({ target }) => target.closest("[data-source-switch]") && switchSource());

// Pages with keys.js have the key among their commands. This is for the others.
addEventListener("keydown", (event) => {
  const plain = event.key === "u" && !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
  const elsewhere = event.target.matches("textarea, select, input:not([type=checkbox])") || document.querySelector("dialog[open]");
  if (plain && !event.defaultPrevented && !elsewhere && document.querySelector(".passage")) switchSource();
});
