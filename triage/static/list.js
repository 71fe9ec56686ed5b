// The queue's list: loading it, keeping it true after a decision, and having its next page at hand.
import { announce, complain, withProgress } from "./base.js";
import { discard, held, release } from "./held_input.js";
import * as menus from "./menus.js";
import { fetchPart, fill, parse, refill, when } from "./parts.js";
import * as saves from "./saves.js";
import * as selection from "./selection.js";

const SEARCH_DELAY_MS = 200;
const $ = (selector) => document.querySelector(selector);
const results = $("#results");
let round = 0; // only the latest request counts
let wanted; // the list that is on its way, as the arguments of `go`
let nextPage = {}; // `url`, and `content` once it has come
let missing = 0; // rows taken out since the server made the list
let searching;

export const rows = () => [...document.querySelectorAll("#list .row")];
export const idOf = (row) => row.id.replace("item-", "");
export const rowOf = (id) => document.getElementById(`item-${id}`);
export const urlOf = (row) => row.querySelector(".row-title").href;
export const address = () => $("#list")?.dataset.address;
export const isLoading = () => Boolean(wanted);

const here = () => location.pathname + location.search;

function withoutPage(url) {
  const { searchParams } = new URL(url, location.href);
  for (const name of ["page", "within_filters"]) searchParams.delete(name);
  return String(searchParams);
}

/** Shows another list. `record` is the method of `history` that notes its address, if any. */
async function go(url, record) {
  const mine = ++round;
  const atHand = nextPage.url === url && nextPage.content;
  wanted = [url, record];
  if (!atHand && saves.pending()) return; // `refresh` goes on from here, and gets a list that has them
  const content = atHand || (await withProgress(fetchPart(url)).then(parse, (error) => mine === round && complain(error.message)));
  if (mine !== round) return;
  wanted = undefined;
  if (!content) return announce("list:refreshed", rows()), discard();
  if (atHand) for (const row of rows()) content.getElementById(row.id)?.remove();
  const [menu, before] = [results.querySelector(".menu[open]")?.id, address()];
  if (record) history[record](null, "", url);
  replace(content, fill);
  if (withoutPage(before) !== withoutPage(address())) selection.keepOnly(rows().map(idOf));
  if (menu) menus.show($(`#${menu}`));
  announce("list:opened");
  if (atHand && !saves.pending()) refresh();
  release();
}

export async function refresh() {
  if (wanted) return go(...wanted);
  const mine = ++round;
  const html = await fetchPart(address()).catch((error) => mine === round && complain(`The list may be out of date. ${error.message}`));
  await when(() => held.length || !results.querySelector(".menu[open]"));
  if (mine !== round || saves.pending()) return;
  const [before, scroll] = [rows(), $("#list").scrollTop];
  if (html) {
    replace(parse(html), refill);
    selection.drop(before.map(idOf).filter((id) => !rowOf(id)));
    if (!rows().length) history.replaceState(null, "", address()); // so that reloading leaves it empty
    $("#list").scrollTop = scroll;
  }
  announce("list:refreshed", before);
  html ? release() : discard();
}

function replace(content, put) {
  const stamp = "[form=bulk][name=last_decision]";
  if (selection.size()) content.querySelector(stamp)?.setAttribute("value", $(stamp).value); // as old as the selection
  put(results, content);
  [nextPage, missing] = [{}, 0];
  selection.show();
  markNavigation();
  announce("list:shown");
}

function markNavigation() {
  const link = (url) => $(`#navigation [href="${CSS.escape(url)}"]`);
  $("#navigation [aria-current]")?.removeAttribute("aria-current");
  (link(here()) ?? link("/queue")).ariaCurrent = "page";
  if ($("#sign-in")) $("#sign-in").search = new URLSearchParams({ next: here() });
}

/** Returns the next page's rows. The first call starts to fetch them, and `list:grown` tells when they have come. */
export function rowsBeyond() {
  const url = $("a[rel=next]")?.href;
  if (url && nextPage.url !== url) {
    const page = (nextPage = { url });
    fetchPart(url).then((html) => ((page.content = parse(html)), announce("list:grown")), () => {});
  }
  return [...(nextPage.content?.querySelectorAll("#list .row") ?? [])].filter((row) => !document.getElementById(row.id));
}

/** The next page's first row moves up for one that has left, as it will on the server. */
export function pullUp() {
  const row = missing > 0 && rowsBeyond()[0];
  if (!row) return undefined;
  missing -= 1;
  return $("#list .rows").appendChild(row);
}

export const lacksRows = () => missing > 0 && Boolean($("a[rel=next]"));

export function willLeave(row, decision) {
  const [field, value] = decision.split(/:(.*)/s);
  const names = value === "" ? [decision] : [decision, `${field}:*`];
  const rule = JSON.parse($("#list").dataset.leaving).find(([name, status]) => names.includes(name) && ["", row.dataset.status].includes(status));
  return rule?.[2] ?? false;
}

export function takeOut(leaving) {
  for (const row of leaving) row.remove();
  missing += leaving.length;
  selection.drop(leaving.map(idOf));
}

/** Puts rows back among the present ones, as they stood in `order`. */
export function putBack(returning, order) {
  for (const row of returning.filter((one) => !document.getElementById(one.id))) {
    const next = order.slice(order.indexOf(row) + 1).map((one) => document.getElementById(one.id)).find(Boolean);
    row.classList.remove("current");
    $("#list .rows")?.insertBefore(row, next ?? null);
    missing = Math.max(0, missing - 1);
  }
  selection.show();
}

function search(event) {
  clearTimeout(searching);
  const run = () => go(`${$("#search").action}?${new URLSearchParams(new FormData($("#search")))}`, "replaceState");
  if (event.type === "input") return void (searching = setTimeout(run, SEARCH_DELAY_MS));
  event.preventDefault();
  run();
}

if (results) {
  let shown = here();
  document.addEventListener("list:shown", () => (shown = here()));
  for (const name of ["input", "submit"]) $("#search").addEventListener(name, search);
  results.addEventListener("click", (event) => {
    const link = event.target.closest("[data-list]");
    if (!link || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(link.href, "pushState");
  });
  addEventListener("popstate", () => {
    if (here() === shown) return;
    $("#search input").value = new URLSearchParams(location.search).get("q") ?? "";
    go(location.href);
  });
}
