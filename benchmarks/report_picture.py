"""Remake docs/report.png from the report that `make demo` publishes. Needs Chromium."""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image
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
        page.add_style_tag(content=".asides { display: none } main { gap: 1.5rem }")
        page.wait_for_function("() => !document.querySelector('[aria-busy]')")
        chart = page.locator("#trends-chart").bounding_box()
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": chart["y"] + chart["height"] + 16}
        picture = Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True)))
    picture.save(options.output, optimize=True)


if __name__ == "__main__":
    main()
