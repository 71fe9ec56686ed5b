// Forms with `data-save` are read when they are submitted, and sent one after the other while the page goes on.
// Each save announces `save:queued` and `save:settled`, and the last of a run `saves:done`.
import { announce, isSave } from "./base.js";
import * as unsaved from "./unsaved.js";

const news = document.getElementById("news");
const line = []; // the first is on its way
let redirected = false;
let failures = 0;

export const pending = () => line.length > 0;

/** A save has `url`, `fields`, `key` and `what`. Its `prepare`, if any, runs when its turn comes, and may call it off. */
export function enqueue(save) {
  unsaved.forget(save.key);
  line.push(save);
  announce("save:queued", save);
  if (line.length === 1) sendAll();
}

async function sendAll() {
  while (line.length) {
    const [save] = line;
    save.saved = save.prepare?.() !== false && (await send(save));
    line.shift();
    announce("save:settled", save);
  }
  announce("saves:done");
}

async function send(save) {
  const listening = new AbortController();
  let answer;
  news.addEventListener("htmx:afterRequest", ({ detail }) => (answer = detail), listening);
  news.addEventListener("decided", ({ detail }) => (save.decided = detail), listening);
  await htmx.ajax("POST", save.url, { source: news, target: news, values: save.fields }).catch(() => {});
  listening.abort();
  if (redirected || answer.successful) return true;
  failures += 1;
  const resend = (changes) => enqueue(Object.assign(save, { fields: unsaved.withFields(save.fields, changes), again: true }));
  unsaved.reportFailure(answer.xhr, { key: save.key, what: save.what, url: save.itemUrl, resend });
  return false;
}

/** Goes on once all is saved, and stays if something was not. */
export function afterSaving(goOn) {
  if (!pending()) return goOn();
  const before = failures;
  document.addEventListener("saves:done", () => failures === before && goOn(), { once: true });
}

function wordsOf(control) {
  const copy = control.cloneNode(true);
  for (const hint of copy.querySelectorAll("kbd")) hint.remove();
  return copy.textContent.trim().replace(/\s+/g, " ");
}

/** Returns words such as "hip#12, Status › Parked". */
function describe(form, submitter) {
  const controls = [submitter?.closest(".menu")?.firstElementChild, submitter].filter(Boolean);
  const typed = submitter?.closest(".entry")?.querySelector("input, textarea").value.slice(0, 200);
  const deed = form.dataset.save || [controls.map(wordsOf).join(" › "), typed && `“${typed}”`].filter(Boolean).join(" ");
  return [form.closest("[data-subject]")?.dataset.subject, deed].filter(Boolean).join(", ");
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || form.method !== "post") return;
  if (!form.hasAttribute("data-save")) {
    if (pending()) event.preventDefault(), afterSaving(() => form.requestSubmit(submitter));
    return;
  }
  event.preventDefault();
  const [url, fields] = [submitter?.getAttribute("formaction") ?? form.action, new FormData(form, submitter)];
  const items = [...fields.getAll("item"), ...fields.getAll("reply_to")].map((value) => value.split(":")[0]);
  const save = { url, fields, form, submitter, items, key: [url, items, submitter?.value].join(" "), what: describe(form, submitter) };
  const spelled = (one) => `${one.url} ${new URLSearchParams(one.fields)}`;
  if (!pending() || spelled(line.at(-1)) !== spelled(save)) enqueue(save); // a double click counts once
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([target], [download])");
  if (!link || !pending() || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  afterSaving(() => location.assign(link.href));
});

// The agenda, the call and the editor post with htmx, since the answer is a part of the page.
const keyOf = ({ elt, pathInfo }) => `${pathInfo.requestPath} ${elt.closest("[id]")?.id}`;

document.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (!isSave(detail) || detail.elt === news) return;
  const { elt, target, xhr, requestConfig } = detail;
  const key = keyOf(detail);
  const resend = (changes) => {
    const values = unsaved.withFields(requestConfig.formData, changes);
    htmx.ajax("POST", requestConfig.path, { source: elt.isConnected ? elt : target, target, values }).catch(() => {});
  };
  unsaved.forget(key);
  xhr.addEventListener("loadend", () => (xhr.status && xhr.status < 400) || unsaved.reportFailure(xhr, { key, resend }));
});

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  redirected = Boolean(detail.xhr.getResponseHeader("HX-Redirect"));
});
addEventListener("beforeunload", (event) => (line.length > Number(redirected) || unsaved.hasQuestions()) && event.preventDefault());
