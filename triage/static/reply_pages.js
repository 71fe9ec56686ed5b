// The keys of the review of many replies, and Undo on the outbox's page.
import { complain } from "./base.js";
import * as composer from "./composer.js";
import * as menus from "./menus.js";

const $ = (selector) => document.querySelector(selector);
const cards = [...document.querySelectorAll(".review-card")];
const tickOf = (card) => card.querySelector("[name=reply_to]");
const ticked = () => cards.filter((card) => tickOf(card)?.checked);
const unseen = new Set(cards);
let current = cards[0];
let edited = false;

function show(card) {
  if (!card) return;
  mark(card);
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

function mark(card) {
  current.classList.remove("current");
  (current = card).classList.add("current");
}

function count() {
  const { length } = ticked();
  $("[data-send] span")?.replaceChildren(`Post ${length} ${length === 1 ? "reply" : "replies"}`);
}

const CARD_KEYS = {
  j: () => show(cards[cards.indexOf(current) + 1]),
  k: () => show(cards[cards.indexOf(current) - 1]),
  x: () => tickOf(current)?.click(),
  e: () => composer.edit(current),
  i: () => composer.showTemplates(current),
  o: () => current.querySelector("[data-item-link]").click(),
  C: () => composer.copyAndOpen(current),
  R: () => ($("[data-send]") ? $("[data-send]").click() : composer.copyAndOpen(current)),
};
const KEYS = { z: () => $("#toasts [name=batches]")?.click(), ...(current && CARD_KEYS) };

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  const shortcut = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key === "Escape") return menus.close() || show(current);
  if (!shortcut && menus.press(event, typing)) return event.preventDefault();
  if (event.key === "Enter" && event.target.matches("#review [type=checkbox]")) return event.preventDefault(); // it would post
  if (typing || shortcut || !KEYS[event.key] || (event.repeat && !"jk".includes(event.key))) return;
  event.preventDefault();
  menus.close();
  KEYS[event.key]();
});

// Nothing is sent unseen: each ticked reply must have been on the screen.
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) unseen.delete(target.closest(".review-card"));
}, { threshold: 0.6 });

$("#review")?.addEventListener("submit", (event) => {
  const missed = ticked().filter((card) => unseen.has(card));
  if (!missed.length) return;
  event.preventDefault();
  show(missed[0]);
  complain(`You have not seen ${missed.length} of the ticked replies yet. Read on from here, or untick them.`);
});

document.addEventListener("input", ({ target }) => {
  const card = target.closest(".review-card");
  if (card && target.matches("textarea")) {
    edited = true;
    if (tickOf(card)) tickOf(card).checked = true;
  }
  count();
});
document.addEventListener("focusin", ({ target }) => target.closest(".review-card") && mark(target.closest(".review-card")));
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => detail.xhr.getResponseHeader("HX-Redirect") && (edited = false));
addEventListener("beforeunload", (event) => edited && event.preventDefault());

for (const card of cards) watcher.observe(composer.textOf(card));
if (current) mark(current);
count();
