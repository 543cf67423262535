import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page asks for anything, complains or shows a dialog."""
    pages, trouble = [], []

    def new_page(path, **options):
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("request", lambda sent: sent.url == path.as_uri() or trouble.append(sent.url))
        page.on("console", lambda said: said.type == "info" or trouble.append(said.text))
        page.on("pageerror", lambda error: trouble.append(error.stack))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        return page

    def open_page(path, page=None, **options):
        page = page or new_page(path, **options)
        page.goto(path.as_uri())
        if options.get("java_script_enabled", True):
            page.wait_for_function("() => !document.querySelector('[aria-busy]')")
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert trouble == []
