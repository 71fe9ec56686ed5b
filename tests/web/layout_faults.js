// Returns what is cut off, broken or covered on the page, with a message showing, and with each menu open in turn.
async () => {
  const CONTROLS = "a[href], button, summary, input:not([type=hidden]), select, textarea";
  const MEANT_TO_CLIP = ".truncate, .sr-only, .list .row-title, input, select, textarea, pre, .passage, .prose table, #outcome";
  const faults = new Set();
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const name = (element) => `${element.localName}.${element.classList[0] ?? ""} “${(element.ariaLabel ?? element.textContent).trim().replace(/\s+/g, " ").slice(0, 30)}”`;
  const shown = (root, selector) => [...root.querySelectorAll(selector)].filter((one) => one.checkVisibility({ visibilityProperty: true, opacityProperty: true }));

  function findClipping(root) {
    for (const element of [root, ...root.querySelectorAll("*")]) {
      if (element.scrollWidth <= element.clientWidth + 1 || !element.clientWidth || element.closest(MEANT_TO_CLIP)) continue;
      if (getComputedStyle(element).overflowX !== "visible" && element.checkVisibility()) faults.add(`${name(element)} cuts off its contents`);
    }
  }

  function findBrokenWords() {
    const range = new Range();
    for (const element of shown(document, "h1, h2, th, td, dt, .button, .badge, .chip, .term")) {
      for (const text of [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE)) {
        for (const { 0: word, index } of text.data.matchAll(/(?<!\S)[\w,.%]{2,12}(?!\S)/g)) {
          range.setStart(text, index);
          range.setEnd(text, index + word.length);
          if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) faults.add(`${name(element)} breaks the word “${word}”`);
        }
      }
    }
  }

  function isOnTop(element, x, y) {
    const found = document.elementFromPoint(x, y);
    return Boolean(found) && (element.contains(found) || found.contains(element) || found.closest("label")?.contains(element));
  }

  function findCovered(controls) {
    for (const control of controls) {
      const reachable = () => [...control.getClientRects()].some((box) => isOnTop(control, box.x + box.width / 2, box.y + box.height / 2));
      if (!reachable()) control.scrollIntoView({ block: "center" });
      if (!reachable()) faults.add(`${name(control)} is covered`);
    }
  }

  const { complain } = await import(document.querySelector("script[src*='/base.']").src);
  complain("hip#1234: changed the category from Semantic error to Clarification. This replaces what somebody decided.");
  await frame();
  if (document.documentElement.scrollWidth > innerWidth) faults.add("the page is wider than the window");
  findClipping(document.body);
  findBrokenWords();
  findCovered(shown(document, CONTROLS).filter((control) => !control.closest(".skip, .clamped, .truncate, .passage, .question, .toast")));

  for (const opener of shown(document, ".menu > summary")) {
    const popup = opener.nextElementSibling;
    opener.scrollIntoView({ block: "nearest" });
    opener.click();
    const { left, right, top, bottom } = popup.getBoundingClientRect();
    const corners = [left + 6, right - 6].flatMap((x) => [top + 6, bottom - 6].map((y) => document.elementFromPoint(x, y)));
    if (!corners.every((found) => popup.contains(found))) faults.add(`the menu of ${name(opener)} is cut off or covered`);
    findClipping(popup);
    findCovered(shown(popup, CONTROLS));
    opener.parentElement.open = false;
  }
  return [...faults];
}
