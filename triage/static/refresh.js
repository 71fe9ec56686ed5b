// Fetches a page of rows again once its saves are done.
import { announce, complain } from "./base.js";
import { fetchPart, parse, refill, when } from "./parts.js";
import * as saves from "./saves.js";

let round = 0;

document.addEventListener("saves:done", async () => {
  const mine = ++round;
  const html = await fetchPart(location.href, {}).catch((error) => complain(`This page may be out of date. ${error.message}`));
  await when(() => true);
  const page = html && parse(html).querySelector(".page");
  if (!page || mine !== round || saves.pending()) return;
  const content = new DocumentFragment();
  content.append(...page.childNodes);
  announce("page:leaving");
  refill(document.querySelector(".page"), content);
  announce("page:refreshed");
});
