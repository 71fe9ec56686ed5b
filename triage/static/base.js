// What every page shares: the theme, copying, messages, and saying so when a request fails.
const root = document.documentElement;
const toasts = document.getElementById("toasts");

export function complain(words) {
  const toast = document.getElementById("error-toast").content.cloneNode(true);
  toast.querySelector("span").textContent = words;
  toasts.replaceChildren(toast);
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = theme === system ? "" : theme;
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
}

async function copy(button) {
  const source = document.querySelector(button.dataset.copy);
  const label = button.querySelector("span") ?? button;
  label.dataset.words ??= label.textContent;
  try {
    await navigator.clipboard.writeText(source.value ?? source.textContent);
    label.textContent = "Copied";
    setTimeout(() => (label.textContent = label.dataset.words), 2000);
  } catch {
    source.closest("details")?.setAttribute("open", "");
    source.select?.();
    complain("The browser did not allow copying. Select the text and copy it yourself.");
  }
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-theme-switch]")) switchTheme();
  if (target.closest("[data-copy]")) copy(target.closest("[data-copy]"));
  if (target.closest("[data-dismiss]")) target.closest(".toast").remove();
});

const polling = ({ elt }) => /\b(every|load)\b/.test(elt.getAttribute("hx-trigger") ?? "");
const waiting = new Set();

document.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (polling(detail)) return;
  waiting.add(detail.xhr);
  root.classList.add("busy");
  detail.xhr.addEventListener("loadend", () => {
    waiting.delete(detail.xhr);
    root.classList.toggle("busy", waiting.size > 0);
  });
});

document.addEventListener("htmx:responseError", ({ detail }) => {
  if (polling(detail)) return;
  const { xhr, requestConfig } = detail;
  const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  const why = plain ? xhr.responseText : `The server answered with error ${xhr.status}.`;
  const outcome = xhr.status < 500 ? "Not saved." : "This may not have been saved.";
  complain(requestConfig.verb === "get" ? why : `${outcome} ${why}`);
});

for (const failure of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, ({ detail }) => {
    if (polling(detail)) return;
    const outcome = detail.requestConfig.verb === "get" ? "" : "This may not have been saved. ";
    complain(`${outcome}The server did not answer. Check the connection, and try again.`);
  });
}

// Good news leaves by itself. Errors stay until they are dismissed.
setInterval(() => {
  for (const toast of toasts.querySelectorAll(".toast.success:not(:hover, :focus-within)")) {
    toast.dataset.seconds = Number(toast.dataset.seconds ?? 0) + 1;
    if (toast.dataset.seconds > 10) toast.remove();
  }
}, 1000);

// On a phone the navigation scrolls sideways.
const here = document.querySelector(".sidebar [aria-current]");
if (here) here.closest(".sidebar").scrollLeft = here.offsetLeft - innerWidth / 2;
