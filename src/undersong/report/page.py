"""The run's report: one page that needs no network."""

from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from undersong.workspace.atomic import read_json

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
)


def write_report(result: Path) -> None:
    """Add `report.html` to a folder that holds the published tables and summary."""
    topics = pd.read_parquet(result / "topics.parquet").sort_values(
        "posts", ascending=False, kind="stable"
    )
    page = _TEMPLATES.get_template("report.html").render(
        summary=read_json(result / "summary.json"), topics=topics.to_dict("records")
    )
    (result / "report.html").write_text(page, encoding="utf-8")
