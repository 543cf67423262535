"""Plain text: one post on each line."""

from pathlib import Path

from undersong.feeds.columns import require_columns
from undersong.feeds.rows import Rows, open_text
from undersong.feeds.settings import FeedSettings


def read(path: Path, settings: FeedSettings) -> Rows:
    columns = require_columns([settings.text or "text"], settings)
    with open_text(path, settings) as file:
        posts = (
            (number, None, line.strip()) for number, line in enumerate(file, 1) if line.strip()
        )
        return Rows.collect({"text": columns["text"]}, posts)
