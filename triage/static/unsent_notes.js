// Notes wait in this browser until the server has them. Each has a key, so that sending one again adds it once.
import { complain } from "./base.js";
import { keep } from "./unsaved.js";

const PREFIX = "note:";
const RETRY_MS = 3000;
const status = document.getElementById("unsent");
const csrf = JSON.parse(document.body.getAttribute("hx-headers"));
const prefix = `${PREFIX}${document.querySelector("[data-user]").dataset.user}:`;
const waiting = () => Object.keys(localStorage).filter((name) => name.startsWith(prefix)).sort();
let sending = false;

export function queueNote(url, note) {
  const key = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  localStorage.setItem(`${prefix}${Date.now()}:${key}`, JSON.stringify({ url, note, key }));
  send();
}

async function send() {
  if (sending) return;
  sending = true;
  let trouble = "";
  while (waiting().length && !trouble) trouble = await sendOne(waiting()[0]);
  sending = false;
  const left = waiting().map((name) => `“${JSON.parse(localStorage.getItem(name)).note}”`);
  if (status) status.textContent = trouble && `${trouble} Kept in this browser, and tried again: ${left.join(", ")}`;
  else if (trouble) complain(`${trouble} Some notes are kept in this browser, and tried again.`);
}

/** Returns why it has to wait, or nothing. */
async function sendOne(name) {
  const { url, ...fields } = JSON.parse(localStorage.getItem(name));
  const request = { method: "POST", headers: { ...csrf, "HX-Request": "true" }, body: new URLSearchParams(fields) };
  const response = await fetch(url, request).catch(() => null);
  if (!response) return "The server did not answer.";
  if (response.status === 403) return "You are not signed in.";
  if (response.status >= 500) return "The server has a fault.";
  localStorage.removeItem(name);
  if (!response.ok) keep(name, `This note was refused: ${fields.note}`);
  document.body.dispatchEvent(new Event("noted"));
  return "";
}

setInterval(send, RETRY_MS);
send();
