// The keyboard. A decision's key presses the button that carries it, in `data-key`.
import { complain, isField } from "./base.js";
import { commentOnChange, goToChange } from "./changes.js";
import { holdWhile } from "./held_input.js";
import * as list from "./list.js";
import * as menus from "./menus.js";
import "./notes.js";
import * as pane from "./pane.js";
import { switchSource } from "./passages.js";
import * as replying from "./replying.js";
import { afterSaving } from "./saves.js";
import * as selection from "./selection.js";
import * as bench from "./workbench.js";

const $ = (selector) => document.querySelector(selector);
const typing = () => isField(document.activeElement);
const controlOf = (key) => $(`${selection.size() ? "#bulk" : "#pane"} [data-key="${CSS.escape(key)}"]:not(.spent *)`);

const FOR_THE_LIST = "jkxXoz[]/f?"; // these need no open item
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
  "/": () => ($("#search") ? ($("#search input").focus(), $("#search input").select()) : visit("/queue")),
  "?": () => $("#keys").showModal(),
  f: () => $(".filters .menu") && menus.show($(".filters .menu")),
  o: () => bench.current() && visit(list.urlOf(bench.current())),
  u: switchSource,
  x: () => bench.current()?.querySelector(".select input")?.click(),
  X: () => selection.togglePage(),
  z: () => bench.undo(),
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
  const control = controlOf(key);
  if (control?.matches("summary")) menus.show(control.parentElement);
  else control?.click();
  if (!control && $(".item") && !$("#decide") && DECIDING.includes(key)) complain("Sign in to decide on items.");
  return Boolean(control);
}

const visit = (url) => afterSaving(() => location.assign(url));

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
  else selection.clear();
  $("#news .error")?.remove();
  return true;
}

/** A key waits only if what it acts on has not arrived. */
function mustWait({ key }) {
  if (!key) return false;
  if (typing()) return ["Enter", "ArrowDown"].includes(key) && menus.isSearching();
  if (bench.awaitsList()) return true;
  if (key.length > 1 || selection.size() || menus.openMenu() || FOR_THE_LIST.includes(key)) return false;
  const dependsOnDecisions = key in replying.KEYS || (DECIDING.includes(key) && !controlOf(key));
  return pane.isLoading() || (dependsOnDecisions && pane.isOutdated());
}

holdWhile(mustWait);

document.addEventListener("keydown", (event) => {
  const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if ($("dialog[open]") || event.isComposing || (shortcut && event.key !== "Enter")) return;
  if (press(event)) event.preventDefault();
});

$("[data-help]")?.addEventListener("click", COMMANDS["?"]);
