// The keyboard. A decision's key presses the button that carries it, in `data-key`.
import { complain } from "./base.js";
import { commentOnChange, goToChange } from "./changes.js";
import * as menus from "./menus.js";
import { switchSource } from "./passages.js";
import * as replying from "./replying.js";
import * as bench from "./workbench.js";

const $ = (selector) => document.querySelector(selector);
const typing = () => document.activeElement.matches("textarea, select, input:not([type=checkbox])");
const ahead = []; // keys typed while a request is on its way, which must reach the item that follows it

const DECIDING = "ycsptahwvrdnmM";
const COMMANDS = {
  ...replying.KEYS,
  j: () => bench.move(1),
  k: () => bench.move(-1),
  J: () => scrollItem(1),
  K: () => scrollItem(-1),
  ".": () => goToChange(1),
  ",": () => goToChange(-1),
  q: commentOnChange,
  "]": () => $("a[rel=next]")?.click(),
  "[": () => $("a[rel=prev]")?.click(),
  "/": () => ($("#search") ? ($("#search input").focus(), $("#search input").select()) : location.assign("/queue")),
  "?": () => $("#keys").showModal(),
  f: () => $(".filters .menu") && menus.show($(".filters .menu")),
  o: () => bench.current() && location.assign(bench.current().querySelector(".row-title").href),
  u: switchSource,
  x: () => bench.current()?.querySelector(".select input")?.click(),
  X: () => bench.selectAll(bench.selected().length < bench.rows().length),
  z: () => bench.undo() || complain("Nothing was decided since this page was opened. Older decisions can be undone in an item’s history."),
};

/** Acts on a key, and says whether it did. */
function press(event) {
  const { key } = event;
  if (key === "Escape") return escape();
  if (menus.press(event, typing())) return true;
  if (typing()) return key === "Enter" && document.activeElement.name === "q" && search();
  if (event.ctrlKey || event.metaKey || key.length > 1) return false;
  if (event.repeat && !"jkJK".includes(key)) return false;
  if (COMMANDS[key]) {
    menus.close();
    COMMANDS[key]();
    return true;
  }
  const control = $(`${bench.selected().length ? "#bulk" : "#pane"} [data-key="${CSS.escape(key)}"]`);
  if (control?.matches("summary")) menus.show(control.parentElement);
  else control?.click();
  if (!control && $(".item") && !$("#decide") && DECIDING.includes(key)) complain("Sign in to decide on items.");
  return Boolean(control);
}

function scrollItem(step) {
  (bench.split() ? $("#pane") : window).scrollBy(0, (step * innerHeight) / 2);
}

function search() {
  $("#search").requestSubmit();
  document.activeElement.blur();
  return true;
}

function escape() {
  if (menus.close()) return true;
  if (typing()) document.activeElement.blur();
  else bench.selectAll(false);
  $("#toasts .error")?.remove();
  return true;
}

function mustWait({ key }) {
  if (key.length > 1 && !ahead.length) return false;
  if (ahead.length) return key.length === 1 || ["Enter", "Escape"].includes(key);
  return bench.busy() && !typing() && !("jkx".includes(key) && bench.loadingOnlyTheItem());
}

document.addEventListener("keydown", (event) => {
  const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if ($("dialog[open]") || event.isComposing || (shortcut && event.key !== "Enter")) return;
  if (mustWait(event)) {
    if (!event.repeat) ahead.push(event);
    event.preventDefault();
  } else if (press(event)) {
    event.preventDefault();
  }
});

document.addEventListener("workbench:idle", () => {
  while (ahead.length && !bench.busy()) {
    const event = ahead.shift();
    if (!press(event)) type(event.key === "Enter" ? "\n" : event.key);
  }
});

function type(text) {
  const field = document.activeElement;
  if (!field.matches("textarea, input:is([type=search], :not([type]))")) return;
  field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

// What was typed ahead assumed that the request would succeed.
document.addEventListener("workbench:failed", () => (ahead.length = 0));
$("[data-help]")?.addEventListener("click", COMMANDS["?"]);
