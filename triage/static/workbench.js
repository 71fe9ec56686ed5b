// The list, the item beside it, and keeping both true after a decision.
import * as menus from "./menus.js";

const $ = (selector) => document.querySelector(selector);
const pane = $("#pane");
const drafts = new Map(); // unsaved notes, by item
const undoable = [];
const pending = new Set(); // requests after which a key would mean something else
let currentId = location.hash.slice(1);
let refreshing = false;

export const rows = () => [...document.querySelectorAll("#list .row")];
export const current = () => rows().find((row) => row.id === currentId);
export const selected = () => [...document.querySelectorAll(".select :checked")];
export const busy = () => refreshing || pending.size > 0;
export const loadingOnlyTheItem = () => !refreshing && [...pending].every(({ target }) => target === pane);
export const split = () => Boolean($("#list")) && matchMedia("(min-width: 1000px)").matches;
const announce = (what) => document.dispatchEvent(new Event(what));

function load(target, url, options = {}) {
  return htmx.ajax("GET", url, { source: target, target, ...options }).catch(() => {});
}

export function open(row, { focus = true } = {}) {
  if (!row) return pane.replaceChildren();
  $("#list .current")?.classList.remove("current");
  row.classList.add("current");
  currentId = row.id;
  const link = row.querySelector(".row-title");
  if (focus) link.focus({ preventScroll: true });
  if (focus || split()) row.scrollIntoView({ block: "nearest" });
  if (!split()) return;
  history.replaceState(history.state, "", `#${row.id}`);
  return load(pane, link.href);
}

export const reloadItem = () => load(pane, $("#list") ? $(".item").dataset.url : location.pathname + location.search);

export function move(step) {
  const all = rows();
  const row = all[all.indexOf(current()) + step];
  if (row) open(row);
  else if (step > 0) $("a[rel=next]")?.click();
}

export function countSelection() {
  const count = selected().length;
  if ($("#selected")) $("#selected").textContent = `${count} selected`;
  if ($("#select-all")) Object.assign($("#select-all"), { checked: count === rows().length, indeterminate: count > 0 && count < rows().length });
}

export function selectAll(checked) {
  for (const box of document.querySelectorAll(".select input")) box.checked = checked;
  countSelection();
}

export function undo() {
  if (!undoable.length) return false;
  const { url, batches } = undoable.at(-1);
  htmx.ajax("POST", url, { source: $("#toasts"), target: "#toasts", values: { batches } }).catch(() => {});
  return true;
}

// While the item is being replaced, its buttons would decide on the one before.
document.addEventListener("htmx:beforeSend", ({ detail }) => {
  const { target, xhr } = detail;
  if (!["pane", "results", "toasts"].includes(target.id)) return;
  pending.add(detail);
  if (target === pane) pane.inert = pane.ariaBusy = true;
  xhr.addEventListener("loadend", () => {
    pending.delete(detail);
    if (target === pane && ![...pending].some((other) => other.target === pane)) pane.inert = pane.ariaBusy = false;
    if (xhr.status !== 200) failed(target);
    setTimeout(announce, 0, "workbench:idle");
  });
});

function failed(target) {
  if (target === pane && $("#pane-failed")) pane.replaceChildren($("#pane-failed").content.cloneNode(true));
  announce("workbench:failed");
}

// One decision at a time: a double click must not record it twice.
document.addEventListener("htmx:confirm", (event) => {
  if (event.detail.target?.id === "toasts" && busy() && !loadingOnlyTheItem()) event.preventDefault();
});

let before = {};
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target === pane) before.item = $(".item")?.dataset.item;
  if (detail.target.id !== "results") return;
  const ids = rows().map((row) => row.id);
  const menu = menus.openMenu()?.id;
  before = { ...before, menu, following: ids.slice(ids.indexOf(currentId) + 1), scroll: $("#list").scrollTop, selection: selected().map((box) => box.closest(".row").id) };
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target === pane) showedItem();
  if (detail.target.id === "results") showedList();
});

function showedList() {
  for (const box of document.querySelectorAll(".select input")) box.checked = before.selection.includes(box.closest(".row").id);
  countSelection();
  const back = $("#bulk [name=back]");
  if (back) back.value = location.pathname + location.search;
  markNavigation();
  if (refreshing) return void ($("#list").scrollTop = before.scroll);
  if (before.menu) menus.show($(`#${before.menu}`));
  open(rows()[0], { focus: !before.menu && document.activeElement === document.body });
}

function markNavigation() {
  const link = (address) => $(`#navigation [href="${CSS.escape(address)}"]`);
  $("#navigation [aria-current]")?.removeAttribute("aria-current");
  (link(location.pathname + location.search) ?? link("/queue")).ariaCurrent = "page";
}

function showedItem() {
  const { item } = $(".item").dataset;
  if (item !== before.item) pane.scrollTop = 0;
  if (drafts.has(item) && $("#decide")) $("#decide [name=note]").value = drafts.get(item);
  for (const text of pane.querySelectorAll("[data-clamp]")) clamp(text);
}

/** A long report must not push the passage out of sight. */
function clamp(text) {
  if (text.offsetHeight < 320) return;
  const button = Object.assign(document.createElement("button"), { className: "button small unclamp", textContent: "Show all" });
  const unclamp = () => (text.classList.remove("clamped"), button.remove());
  button.addEventListener("click", unclamp);
  text.addEventListener("focusin", unclamp);
  text.classList.add("clamped");
  text.after(button);
}

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const sent = detail.requestConfig.formData;
  if (sent.has("batches") && (detail.successful || [400, 409].includes(detail.xhr.status))) {
    undoable.splice(0, Infinity, ...undoable.filter(({ batches }) => batches !== sent.get("batches")));
  }
  if (detail.successful && detail.target.id === "toasts" && sent.get("decision") === "note") {
    detail.elt.elements.note.value = "";
    if (detail.elt.id === "decide") drafts.delete($(".item").dataset.item);
  }
});

document.addEventListener("decided", async ({ detail }) => {
  if (detail.undo) undoable.push({ url: detail.undoAt ?? "/undo", batches: detail.undo });
  menus.close();
  refreshing = true;
  try {
    await ($("#list") ? refreshQueue(detail) : reloadItem());
  } finally {
    refreshing = false;
    setTimeout(announce, 0, "workbench:idle");
  }
});

/** Stays on the item if it is still listed, and goes on to the next if not, or after a reply. An undo goes back to its item. */
async function refreshQueue({ undo, item, onward }) {
  await load($("#results"), location.pathname + location.search);
  const following = before.following ?? [];
  const wanted = onward ? [...following, currentId] : [...(undo ? [] : [`item-${item}`]), currentId, ...following];
  await open(wanted.map((id) => document.getElementById(id)).find(Boolean) ?? rows().at(-1), { focus: split() });
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  if (target.closest("#list .row-title") && split()) {
    event.preventDefault();
    open(target.closest(".row"));
  } else if (target.closest("[data-list]")) {
    event.preventDefault();
    const { href } = target.closest("a");
    load($("#results"), href, { push: href });
  } else if (target.closest("[data-retry]")) {
    open(current());
  } else if (target.closest("#bulk [type=reset]")) {
    event.preventDefault();
    selectAll(false);
  }
});

document.addEventListener("change", ({ target }) => (target.id === "select-all" ? selectAll(target.checked) : countSelection()));
document.addEventListener("input", ({ target }) => target.matches("#decide [name=note]") && drafts.set($(".item").dataset.item, target.value));
addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some((note) => note.trim()) || [...pending].some(({ target }) => target.id === "toasts")) event.preventDefault();
});
matchMedia("(min-width: 1000px)").addEventListener("change", () => split() && open(current() ?? rows()[0], { focus: false }));

if (!$("#list")) showedItem();
else if (split()) open(current() ?? rows()[0], { focus: false });
countSelection();
