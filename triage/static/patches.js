// Ctrl Enter presses a form's main button, and what cannot be undone is asked about first.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.querySelector("[data-send]")?.click();
});

// Typed text is not left behind unasked, and a passage that could not be saved is sent again.
const RETRY_MS = 3000;
let unsaved = false;

document.addEventListener("input", ({ target }) => (unsaved ||= Boolean(target.closest("#editor, #commit"))));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

document.addEventListener("htmx:afterRequest", ({ detail: { elt, successful, xhr, requestConfig } }) => {
  if (elt.name !== "text") return;
  if (successful) unsaved = elt.value !== requestConfig.parameters.text;
  else if (!xhr.status || xhr.status >= 500) setTimeout(() => elt.dispatchEvent(new Event("retry")), RETRY_MS);
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  else unsaved = false;
});
