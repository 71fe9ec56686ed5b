// Replying from the queue and from an item's page: the keys, unsent edits, and the rows' progress.
import { complain } from "./base.js";
import * as composer from "./composer.js";
import * as list from "./list.js";
import * as pane from "./pane.js";
import * as selection from "./selection.js";

const $ = (selector) => document.querySelector(selector);
const MIN_READING_MS = 400; // a key that comes sooner was meant for the item before
const PROGRESS = {
  waiting: { comment: "Posting…", close: "Closing…", tone: "blue" },
  posted: { comment: "Replied", close: "Closed", tone: "green" },
  held: { comment: "Reply held", close: "Reply held", tone: "amber" },
  failed: { comment: "Reply failed", close: "Reply failed", tone: "red" },
};
const edits = new Map(); // by item
let shown = { at: 0 };

/** Returns a key's command, which reviews the selection if there is one and else acts on the item's reply. */
const withReply = (act) => () => {
  if (selection.size()) return $("#bulk [data-review]").click();
  const box = $("#reply [data-reply]");
  if (!box) return;
  const { top, bottom } = composer.textOf(box).getBoundingClientRect();
  const inView = $("#reply").open && bottom > 0 && top >= 0 && (bottom <= innerHeight || top < innerHeight / 3);
  $("#reply").open = true;
  $("#reply").scrollIntoView({ block: "nearest" });
  act(box, inView);
};

export const KEYS = {
  e: withReply(composer.edit),
  i: withReply(composer.showTemplates),
  C: withReply(composer.copyAndOpen),
  // Nothing is sent unseen: the first press only brings a reply into view.
  R: withReply((box, inView) => {
    const button = box.querySelector("[data-send]");
    if (!button) composer.copyAndOpen(box);
    else if (inView && performance.now() - shown.at > MIN_READING_MS) button.click();
    else if (inView) complain("This reply has only just appeared, so it was not posted. Read it, and press R again.");
  }),
};

document.addEventListener("keydown", (event) => {
  const box = event.target.closest("[data-reply]");
  if (!box || event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat) return;
  (box.querySelector("[data-send]") ?? box.querySelector("[data-copy-reply]")).click();
});

document.addEventListener("input", ({ target }) => {
  const box = target.closest("[data-reply]");
  if (!box) return;
  const edit = { body: composer.textOf(box).value, ending: composer.endingOf(box)?.value };
  edits.set(box.dataset.reply, edit);
  box.querySelector("[data-send] span")?.replaceChildren(edit.ending === "comment" ? "Post" : edit.body.trim() ? "Post and close" : "Close");
});

document.addEventListener("click", ({ target }) => target.closest("[data-copy-reply]") && edits.delete(target.closest("[data-reply]").dataset.reply));
document.addEventListener("save:settled", ({ detail }) => detail.saved && edits.delete(detail.fields.get("reply_to")));
addEventListener("beforeunload", (event) => [...edits.values()].some(({ body }) => body.trim()) && event.preventDefault());

document.addEventListener("pane:shown", showedItem);
document.addEventListener("list:shown", showProgress);
document.addEventListener("htmx:afterSettle", ({ detail }) => detail.target.id === "outbox" && showProgress());

function showedItem() {
  const box = $("#reply [data-reply]");
  const draft = box && `${box.dataset.reply} ${composer.textOf(box).value}`;
  if (draft !== shown.draft) {
    const fresh = (shown = { draft, at: Infinity });
    requestAnimationFrame(() => (fresh.at = performance.now()));
  }
  if (!box) return;
  composer.fitText(box);
  if (!edits.has(box.dataset.reply)) return;
  $("#reply").open = true;
  composer.fill(box, edits.get(box.dataset.reply));
}

function showProgress() {
  const marks = new Map([...document.querySelectorAll("#outbox data")].map((mark) => [mark.value, mark.dataset]));
  for (const row of list.rows()) {
    const { state, action } = marks.get(row.id.replace("item-", "")) ?? {};
    row.querySelector(".reply-progress")?.remove();
    row.classList.toggle("closing", action === "close" && ["waiting", "posted"].includes(state));
    if (!state) continue;
    const badge = { className: `reply-progress badge ${PROGRESS[state].tone}`, textContent: PROGRESS[state][action] };
    row.querySelector(".row-meta").append(Object.assign(document.createElement("span"), badge));
  }
  const open = marks.get($("[data-waiting]")?.dataset.waiting);
  if (open && open.state !== "waiting") pane.reload();
}

showedItem();
showProgress();
