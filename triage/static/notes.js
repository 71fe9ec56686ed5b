// A note that is not saved yet stays with its item, and comes back into its box if the save fails.
const drafts = new Map(); // by item; the selection's is in its box alone
const boxOf = (form) => document.querySelector(`#${form} [name=note]`);
const openItem = () => document.querySelector(".item")?.dataset.item;
const isNote = ({ fields }) => fields.get("decision") === "note";
const sentText = ({ fields }) => fields.get("note").replaceAll("\r\n", "\n");
const draftOf = ({ form, items }) => (form.id === "bulk" ? boxOf("bulk").value : (drafts.get(items[0]) ?? ""));

function setDraft({ form, items }, text) {
  if (form.id !== "bulk") drafts.set(items[0], text);
  if (form.id === "bulk" || items[0] === openItem()) boxOf(form.id).value = text;
}

document.addEventListener("input", ({ target }) => target === boxOf("decide") && drafts.set(openItem(), target.value));
document.addEventListener("pane:shown", () => boxOf("decide") && (boxOf("decide").value = drafts.get(openItem()) ?? ""));
document.addEventListener("save:queued", ({ detail: save }) => isNote(save) && draftOf(save) === sentText(save) && setDraft(save, ""));
document.addEventListener("save:settled", ({ detail: save }) => {
  if (isNote(save) && !save.saved) setDraft(save, [sentText(save), draftOf(save)].filter(Boolean).join("\n"));
});
addEventListener("beforeunload", (event) => [...drafts.values()].some((note) => note.trim()) && event.preventDefault());
