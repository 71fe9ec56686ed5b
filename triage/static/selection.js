// The selected items, on this page of the list and on its others.
const $ = (selector) => document.querySelector(selector);
const boxes = () => [...document.querySelectorAll(".select input")];
const idOf = (box) => box.value.split(":")[0];
const chosen = new Map(); // by item: what the form sends for it

export const size = () => chosen.size;

export function drop(ids) {
  for (const id of ids) chosen.delete(id);
  show();
}

export const clear = () => drop([...chosen.keys()]);
export const keepOnly = (ids) => drop([...chosen.keys()].filter((id) => !ids.includes(id)));
export const togglePage = () => set(boxes(), !boxes().every((box) => box.checked));

function set(some, checked) {
  for (const box of some) checked ? chosen.set(idOf(box), box.value) : chosen.delete(idOf(box));
  show();
}

/** Makes the boxes and the form agree with the selection. */
export function show() {
  if (!$("#bulk")) return;
  const elsewhere = new Map(chosen);
  for (const box of boxes()) {
    box.checked = elsewhere.delete(idOf(box));
    if (box.checked) chosen.set(idOf(box), box.value);
  }
  $("#elsewhere").replaceChildren(...[...elsewhere.values()].map((value) => Object.assign(document.createElement("input"), { type: "hidden", name: "item", value })));
  $("#selected").textContent = `${chosen.size} selected${elsewhere.size ? `, ${elsewhere.size} not on this page` : ""}`;
  $("#bulk").dataset.subject = chosen.size === 1 ? "1 item" : `${chosen.size} items`;
  const here = chosen.size - elsewhere.size;
  if ($("#select-all")) Object.assign($("#select-all"), { checked: here > 0 && here === boxes().length, indeterminate: here > 0 && here < boxes().length });
}

document.addEventListener("change", ({ target }) => {
  if (target.id === "select-all") set(boxes(), target.checked);
  else if (target.matches(".select input")) set([target], target.checked);
});
$("#bulk")?.addEventListener("reset", (event) => (event.preventDefault(), clear()));
set(boxes().filter((box) => box.checked), true); // a browser restores them on reloading
