"""What a run would read and skip, and why. Trains nothing and writes nothing."""

from collections.abc import Sequence
from typing import Any

from undersong.config import Config
from undersong.contracts.screening import screen
from undersong.feeds.reading import read_feed
from undersong.sources import Sources
from undersong.text.clean import clean
from undersong.text.language import find_languages
from undersong.text.sample import training_texts

ROWS_SHOWN = 5


def inspect_files(inputs: Sequence[str], config: Config) -> dict[str, Any]:
    sources = Sources.find(inputs, config)
    feed = read_feed(sources.feed, config.feed)
    screening = screen(feed.rows, sources.contracts["posts"])
    posts = screening.posts
    cleaned = clean(posts["text"])
    times = posts["time"].dropna()
    quarantined = screening.quarantine.groupby("reason").head(ROWS_SHOWN)
    return {
        "files": feed.files,
        "skipped_files": [str(path) for path in sources.skipped],
        "rows": screening.rows,
        "no_text": cleaned.to_pylist().count(""),
        "quarantine": screening.reasons,
        "quarantined_rows": quarantined[["file", "line", "reason"]].to_dict("records"),
        "broken_rules": [f"{c.rule} ({c.finding})" for c in screening.checks if not c.passed],
        "period": [times.min().isoformat(), times.max().isoformat()] if len(times) else None,
        "languages": find_languages(training_texts(cleaned), config.model.language),
        "sample": [
            {"text": text, "cleaned": words}
            for text, words in zip(
                posts["text"][:ROWS_SHOWN], cleaned[:ROWS_SHOWN].to_pylist(), strict=True
            )
        ],
    }
