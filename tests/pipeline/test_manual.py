import re
import subprocess
import sys
from pathlib import Path

import pytest

from undersong.models.catalog import CATALOG
from undersong.settings.config import KEYS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_examples_run(tmp_path):
    subprocess.run([sys.executable, ROOT / "tests/follow_manual.py"], cwd=tmp_path, check=True)
    for made in ("undersong-workspace/current/report.html", "labelled.xlsx", "report.html"):
        assert (tmp_path / made).exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", name).replace(" ", "-") for name in headings]


@pytest.mark.parametrize(("page", "names"), [("configuration", KEYS), ("models", CATALOG)])
def test_every_name_is_documented(page, names):
    text = (ROOT / f"docs/{page}.md").read_text()
    assert [name for name in names if f"`{name}`" not in text] == []
