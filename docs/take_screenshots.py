"""Take the manual's pictures from a running demo.

./run --demo
.venv/bin/python docs/take_screenshots.py SIGN_IN_LINK
"""

import shutil
import sys
from pathlib import Path
from urllib.parse import urljoin

from playwright.sync_api import sync_playwright

FOLDER = Path(__file__).with_name("images")
PAGES = {
    "home": "/",
    "queue": "/queue?kind=issue&status=needs_triage",
    "replies": "/replies/review?step=to_close",
    "changes": "/items/sample-org/hip/234",
    "agenda": "/agenda/SYCL",
    "map": "/map",
}


def main(sign_in_link: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 960})
        page.goto(sign_in_link)
        for name, address in PAGES.items():
            page.goto(urljoin(sign_in_link, address), wait_until="networkidle")
            page.screenshot(path=FOLDER / f"{name}.png")


if __name__ == "__main__":
    main(sys.argv[1])
