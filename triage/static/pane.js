// The open item. Copies of its neighbours are fetched ahead, so that going to one never waits for the server.
// A copy is shown at once and then checked. Its forms say which decisions it knew of, so it cannot overrule one unawares.
import { announce, complain } from "./base.js";
import { discard, held, release } from "./held_input.js";
import { fetchPart, fill, isInUse, parse, refill, when } from "./parts.js";

const MAX_PREFETCHES = 3; // a browser has six connections, and saves need one
const MAX_OWN_FETCHES = 2;
const MAX_COPIES = 100;
const MAX_UNCHECKED_AGE_MS = 2000;
const CHECK_AFTER_MS = 200; // an item that is only passed is not checked
const NOTICING_MS = 2000; // a decision that appears in the open item counts as seen after this

const $ = (selector) => document.querySelector(selector);
const pane = $("#pane");
const copies = new Map(); // by item
const unclamped = new Set();
const fetching = { own: 0, ahead: 0 };
let open; // a copy
let ahead = [];
let drawn = ""; // the open copy's HTML, as the pane has it
let checking, noticing;

export const openItem = () => open?.id;
export const isLoading = () => Boolean(open) && !drawn && !open.failed;
/** Whether a save of ours is not in what the pane shows. */
export const isOutdated = () => Boolean(open) && !open.failed && (lacksSave(open) || drawn !== open.html);
const lacksSave = (copy) => copy.saving > 0 || copy.askedAt < copy.savedAt;
const isDue = (copy) => !copy.fetching && !copy.failed && !copy.saving && copy.askedAt < Math.max(copy.savedAt, copy.dueAt);

function copyOf({ id, url }) {
  const copy = copies.get(id) ?? { id, html: "", askedAt: -1, savedAt: 0, dueAt: 0, saving: 0 };
  copies.delete(id); // the least recently used comes first
  copies.set(id, Object.assign(copy, url && { url }));
  for (const old of copies.values()) if (copies.size > MAX_COPIES && !old.saving && old !== open) copies.delete(old.id);
  return copy;
}

/** An item has `id`, `url` and `title`. Without one, the pane is emptied. */
export function show(item, neighbours = []) {
  const previous = open;
  ahead = neighbours.map(copyOf);
  open = item && copyOf(item);
  if (!open) pane.replaceChildren(), markState();
  else if (open !== previous || (open.failed && !drawn)) begin(item);
  fetchWhatIsDue();
}

function begin({ title }) {
  open.failed = false;
  drawn = "";
  pane.scrollTop = 0;
  if (open.html) return draw(), checkSoon();
  fill(pane, $("#pane-loading").content.cloneNode(true));
  pane.querySelector("h1").textContent = title;
  markState();
}

function checkSoon() {
  clearTimeout(checking);
  checking = setTimeout(() => open && performance.now() - open.askedAt > MAX_UNCHECKED_AGE_MS && reload(), CHECK_AFTER_MS);
}

export function reload() {
  if (!open) return;
  Object.assign(open, { dueAt: performance.now(), failed: false });
  fetchWhatIsDue();
}

export function beforeSave(ids) {
  for (const id of ids) copyOf({ id }).saving += 1;
  markState();
}

export function afterSave(ids) {
  for (const copy of ids.map((id) => copyOf({ id }))) Object.assign(copy, { saving: Math.max(0, copy.saving - 1), savedAt: performance.now(), failed: false });
  fetchWhatIsDue();
}

function fetchWhatIsDue() {
  if (open && isDue(open) && fetching.own < MAX_OWN_FETCHES) fetchCopy(open, "own");
  for (const copy of ahead) if (isDue(copy) && fetching.ahead < MAX_PREFETCHES) fetchCopy(copy, "ahead");
}

async function fetchCopy(copy, lane) {
  const askedAt = performance.now();
  copy.fetching = true;
  fetching[lane] += 1;
  try {
    Object.assign(copy, { html: await fetchPart(copy.url), askedAt });
  } catch (error) {
    copy.failed = true;
    if (copy === open) fail(error.message);
  }
  copy.fetching = false;
  fetching[lane] -= 1;
  fetchWhatIsDue();
  if (copy !== open || copy.failed) return;
  await when(() => copy !== open || !drawn || held.length || !isInUse(pane));
  if (copy === open && !(drawn && lacksSave(copy))) draw();
  release();
}

function fail(why) {
  if (!drawn) fill(pane, $("#pane-failed").content.cloneNode(true));
  complain(drawn ? `This item may be out of date. ${why}` : why);
  markState();
  discard();
}

const withoutStamps = (html) => html.replace(/name="(csrfmiddlewaretoken|last_decision)" value="\w*"/g, "");
const stampsIn = (root) => [...root.querySelectorAll("[name=last_decision], [name^=seen-]")];
const readStamps = (root) => new Map(stampsIn(root).map(({ name, value }) => [name, value]));

function setStamps(values) {
  for (const stamp of stampsIn(pane)) stamp.value = values.get(stamp.name) ?? stamp.value;
}

function draw() {
  const [copy, content] = [open, parse(open.html)];
  const latest = readStamps(content);
  // Keys that were typed ahead have seen only the list.
  const known = drawn ? readStamps(pane) : held.length ? readStamps($("#results")) : latest;
  const differs = withoutStamps(drawn) !== withoutStamps(copy.html);
  if (differs) (drawn ? refill : fill)(pane, content);
  drawn = copy.html;
  setStamps(known);
  clearTimeout(noticing);
  noticing = setTimeout(() => open === copy && setStamps(latest), NOTICING_MS);
  for (const spent of pane.querySelectorAll(".spent")) spent.classList.remove("spent");
  markState();
  if (differs) showed();
}

function markState() {
  pane.inert = isLoading();
  pane.ariaBusy = isLoading() || isOutdated();
}

function showed() {
  for (const text of pane.querySelectorAll("[data-clamp]")) clamp(text);
  announce("pane:shown");
}

/** A long report must not push the passage out of sight. */
function clamp(text) {
  const key = `${open?.id} ${text.textContent.length}`;
  if (text.offsetHeight < 320 || unclamped.has(key)) return;
  const button = Object.assign(document.createElement("button"), { className: "button small unclamp", textContent: "Show all" });
  const unclamp = () => (unclamped.add(key), text.classList.remove("clamped"), button.remove());
  button.addEventListener("click", unclamp);
  text.addEventListener("focusin", unclamp);
  text.classList.add("clamped");
  text.after(button);
}

if (pane.matches(".alone")) {
  const id = $(".item").dataset.item;
  drawn = pane.innerHTML;
  if (id) open = Object.assign(copyOf({ id, url: location.pathname + location.search }), { html: drawn, askedAt: performance.now() });
  showed();
}
