// Runs before the first paint, so that the page never flashes in the wrong theme.
document.documentElement.classList.add("js");
document.documentElement.dataset.theme = document.cookie.match(/(?:^|; )theme=(light|dark)/)?.[1] ?? "";
document.documentElement.classList.toggle("show-source", /(?:^|; )passages=source/.test(document.cookie));
