// Which item is open, and where a decision leads. The page goes on at once, and the server's answer corrects it.
import { complain, isField } from "./base.js";
import * as list from "./list.js";
import * as menus from "./menus.js";
import * as pane from "./pane.js";
import { isInUse } from "./parts.js";
import * as saves from "./saves.js";
import * as selection from "./selection.js";

const ITEMS_AHEAD = 6;
const $ = (selector) => document.querySelector(selector);
const wide = matchMedia("(min-width: 1000px)");
const undoable = []; // saves, the latest last
const decided = new Set(); // items, since the list was last refreshed
let currentId = idInAddress();
let afterRefresh; // what to do once the list has the row that is wanted now
let clickedOn; // the item that was open at the first click of a double click

export const current = () => list.rowOf(currentId);
export const split = () => Boolean($("#list")) && wide.matches;
export const awaitsList = () => list.isLoading() || Boolean(afterRefresh);
const asItem = (row) => ({ id: list.idOf(row), url: list.urlOf(row), title: row.querySelector(".row-title").textContent });

function idInAddress() {
  return location.hash.replace("#item-", "");
}

function open(row, { focus = true, scroll = true } = {}) {
  $("#list .current")?.classList.remove("current");
  currentId = row && list.idOf(row);
  if (!row) return pane.show();
  row.classList.add("current");
  if (focus) row.querySelector(".row-title").focus({ preventScroll: true });
  if (scroll && (focus || split())) row.scrollIntoView({ block: "nearest" });
  if (!split()) return;
  if (location.hash !== `#${row.id}`) history.replaceState(null, "", `#${row.id}`);
  pane.show(asItem(row), neighbours(row).map(asItem));
}

const stay = () => open(current(), { focus: false, scroll: false });

function neighbours(row) {
  const rows = list.rows();
  const at = rows.indexOf(row);
  const following = [...rows.slice(at + 1), ...(rows.length - at <= 2 * ITEMS_AHEAD ? list.rowsBeyond() : [])];
  return [following[0], rows[at - 1], ...following.slice(1, ITEMS_AHEAD)].filter(Boolean);
}

export function move(step) {
  const rows = list.rows();
  const row = rows[rows.indexOf(current()) + step] ?? (step > 0 && list.pullUp());
  if (row) open(row);
  else if (step > 0 && list.lacksRows()) moveOnceRefreshed(); // turning the page now would skip some
  else if (step > 0) $("a[rel=next]")?.click();
}

function moveOnceRefreshed() {
  afterRefresh = () => list.lacksRows() || move(1);
  if (!saves.pending()) list.refresh();
}

/** Opens the first listed row that came after the current one in `order`, or else the last. */
function goOn(order) {
  const following = order.slice(order.findIndex((row) => list.idOf(row) === currentId) + 1);
  const next = following.map((row) => document.getElementById(row.id)).find(Boolean) ?? list.pullUp();
  if (!next && list.lacksRows()) afterRefresh = () => open(list.rows().find((row) => !order.some(({ id }) => id === row.id)) ?? list.rows().at(-1));
  open(next ?? (afterRefresh ? undefined : list.rows().at(-1)), { focus: split() });
}

export function undo() {
  const made = undoable.at(-1);
  if (!made) return complain("Nothing was decided since this page was opened. Older decisions can be undone in an item’s history.");
  const save = { undoes: made, fields: new FormData(), items: [], key: `undo ${made.key}`, what: `Undo of ${made.what}` };
  save.prepare = () => {
    if (!made.decided?.undo) return complain(made.saved ? "That changed nothing, so there is nothing to undo." : "That was not saved, so there is nothing to undo."), false;
    save.url = made.decided.undoAt ?? "/undo";
    save.fields.set("batches", made.decided.undo);
  };
  saves.enqueue(save);
}

function beginDecision(save) {
  if (undoable.includes(save)) undoable.splice(undoable.indexOf(save), 1);
  undoable.push(save);
  save.submitter?.closest(".place, .likely-fix")?.classList.add("spent"); // its keys pass to the next one
  if (!$("#list") || save.again) return;
  const [decision, order] = [save.fields.get("decision"), list.rows()];
  const rows = save.items.map(list.rowOf).filter(Boolean);
  Object.assign(save, { rows, order, address: list.address(), itemUrl: save.items.length === 1 && rows[0] && list.urlOf(rows[0]) });
  if (!decision) return void (current() !== order.at(-1) && move(1)); // a reply
  const leaving = rows.filter((row) => list.willLeave(row, decision));
  list.takeOut(leaving);
  if (leaving.length && leaving.length === rows.length) selection.drop(save.items);
  if (currentId && !current()) goOn(order);
}

function beginUndo(made) {
  if (undoable.includes(made)) undoable.splice(undoable.indexOf(made), 1);
  if (!putBack(made) || !made.rows.length) return;
  const goBack = () => open(list.rowOf(made.items[0]) ?? current() ?? list.rows()[0], { focus: split() });
  if (list.rowOf(made.items[0])) goBack();
  else afterRefresh = goBack;
}

/** Returns whether the list is still the one on which the save was made. */
function putBack({ rows, order, address }) {
  if (!rows || address !== list.address()) return false;
  list.putBack(rows, order);
  return true;
}

document.addEventListener("save:queued", ({ detail: save }) => {
  if (!save.again) menus.close();
  if (save.form?.contains(document.activeElement) && isField(document.activeElement)) document.activeElement.blur(); // or the item would not be redrawn
  const batches = save.fields.get("batches");
  save.undoes ??= undoable.find((made) => batches && made.decided?.undo === batches);
  save.touches ??= save.undoes?.items ?? (save.items.length ? save.items : [pane.openItem()].filter(Boolean));
  pane.beforeSave(save.touches);
  for (const id of save.touches) decided.add(id);
  if (save.undoes) beginUndo(save.undoes);
  else if (save.items.length && !save.submitter?.matches("[data-review]")) beginDecision(save);
});

document.addEventListener("save:settled", ({ detail: save }) => {
  if (!save.saved && putBack(save) && !current()) open(list.rowOf(save.items[0]), { focus: split() });
  pane.afterSave(save.touches);
});

document.addEventListener("saves:done", () => $("#list") && list.refresh());
document.addEventListener("list:grown", () => current() && stay());

document.addEventListener("list:opened", () => {
  afterRefresh = undefined;
  open(list.rowOf(idInAddress()) ?? list.rows()[0], { focus: !menus.openMenu() && document.activeElement === document.body });
});

// The open item gives way only to the person's own decision, and never while they are at work in it.
document.addEventListener("list:refreshed", ({ detail: before }) => {
  const [task, row] = [afterRefresh, before.find((one) => list.idOf(one) === currentId)];
  afterRefresh = undefined;
  if (row && !current() && (!decided.has(currentId) || isInUse($("#pane")))) list.putBack([row], before);
  decided.clear();
  if (current()) stay();
  else if (row) goOn(before);
  else if (split() && !task) open(list.rows()[0]);
  task?.();
});

document.addEventListener("click", (event) => {
  const { target } = event;
  if (event.detail === 1) clickedOn = currentId;
  if (event.detail > 1 && clickedOn !== currentId && target.closest("#pane button")) return event.preventDefault();
  if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  const url = target.closest("#list .row-title, #unsaved a")?.href;
  const row = url && split() && list.rows().find((one) => list.urlOf(one) === url);
  if (row) event.preventDefault(), open(row);
  else if (target.closest("[data-retry]")) open(current());
});

const start = () => split() && open(current() ?? list.rows()[0], { focus: false });
wide.addEventListener("change", start);
start();
