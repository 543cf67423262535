"""Remake docs/report.png from the report that `make demo` publishes. Needs Chromium."""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH = 1180


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", type=Path, default=Path("undersong-demo/current/report.html"))
    parser.add_argument("--output", type=Path, default=Path("docs/report.png"))
    options = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto(options.report.resolve().as_uri())
        # Without the two small cards, the stories and the first chart fit on one screen.
        page.add_style_tag(content=".asides { display: none } main { gap: 1.5rem }")
        page.wait_for_function("() => !document.querySelector('[aria-busy]')")
        chart = page.locator("#trends-chart").bounding_box()
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": chart["y"] + chart["height"] + 16}
        page.screenshot(path=options.output, clip=clip, full_page=True)


if __name__ == "__main__":
    main()
