"""Bring a stored model of format 1 up to format 2. It gives the same topics and confidence."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from undersong.core.topics import Topics
from undersong.text.stop_words import published_stop_words
from undersong.topics.themes import with_themes


def upgrade(description: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """In place."""
    weights = arrays["word_weights"]
    description["lexicon"] = _lexicon(description["languages"])
    description["topics"] = _themed(description, weights).description()
    if description["settings"]["model"] == "distilled":  # its table had a column for each topic
        arrays["state.codes"] = np.eye(len(weights), dtype=np.float32)


def _lexicon(languages: list[str]) -> dict[str, Any]:
    """It had no words or lemmas of its own, and dropped all stop words from every text."""
    stop_words = dict.fromkeys(languages, set().union(*map(published_stop_words, languages)))
    return {"languages": languages, "stop_words": stop_words}


def _themed(description: dict[str, Any], word_weights: np.ndarray) -> Topics:
    stored = description["topics"]
    rows = Counter(stored["ids"])  # merged rows have one count of posts between them
    posts = dict(zip(rows, description["posts"], strict=True))
    sizes = [posts[topic] // rows[topic] for topic in stored["ids"]]
    return with_themes(replace(Topics.numbered(word_weights, stored["keywords"], sizes), **stored))
