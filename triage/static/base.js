// What every page shares: the theme, copying, messages, and saying so when a request for a part of it fails.
const root = document.documentElement;
const news = document.getElementById("news");
const NEWS_SECONDS = 10;

export const NO_ANSWER = "The server did not answer. Check the connection, and try again.";
export const isField = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");
export const announce = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));

export function errorToast(words) {
  const toast = document.getElementById("error-toast").content.firstElementChild.cloneNode(true);
  toast.querySelector("span").textContent = words;
  return toast;
}

export const complain = (words) => news.replaceChildren(errorToast(words));

/** Our own refusals are plain text. Anything else is a proxy's page. */
export const whyRefused = (status, type, text) => (type?.startsWith("text/plain") ? text : `The server answered with error ${status}.`);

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

const isBackground = ({ elt }) => /\b(every|load|intersect)\b/.test(elt.getAttribute("hx-trigger") ?? "");
export const isSave = (request) => request.requestConfig.verb === "post" && !isBackground(request) && !request.elt.matches("[type=search]");
let waiting = 0;

/** Shows the bar of progress until the promise is settled. */
export async function withProgress(promise) {
  root.classList.toggle("busy", ++waiting > 0);
  try {
    return await promise;
  } finally {
    root.classList.toggle("busy", --waiting > 0);
  }
}

document.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (!isBackground(detail)) withProgress(new Promise((resolve) => detail.xhr.addEventListener("loadend", resolve)));
});

for (const failure of ["htmx:responseError", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, ({ detail }) => {
    const { xhr } = detail;
    if (isBackground(detail) || isSave(detail)) return;
    complain(xhr.status ? whyRefused(xhr.status, xhr.getResponseHeader("Content-Type"), xhr.responseText) : NO_ANSWER);
  });
}

// Good news leaves by itself, but not while a menu rests on it. Errors stay until they are dismissed.
setInterval(() => {
  if (document.querySelector(".menu[open]")) return;
  for (const toast of news.querySelectorAll(".toast:is(.success, .info):not(:hover, :focus-within)")) {
    toast.dataset.seconds = Number(toast.dataset.seconds ?? 0) + 1;
    if (toast.dataset.seconds > NEWS_SECONDS) toast.remove();
  }
}, 1000);

// What is fixed to the bottom of the window stays above the messages.
new ResizeObserver(([{ target }]) => root.style.setProperty("--toasts", `${target.offsetHeight}px`)).observe(news.parentElement);
