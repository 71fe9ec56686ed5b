// Runs before the first paint, so that the page never flashes in the wrong theme.
document.documentElement.classList.add("js");
document.documentElement.dataset.theme = document.cookie.match(/(?:^|; )theme=(light|dark)/)?.[1] ?? "";
