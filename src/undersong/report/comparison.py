"""The page of `undersong compare`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from undersong.core.vocabulary import Vocabulary, WordVectors
from undersong.models.grouping.vectors import principal_components, unit
from undersong.report.layout import lay_out, on_grid
from undersong.report.page import Page, render_page

HEADLINE = ("nmi", "accuracy", "npmi", "diversity", "perplexity", "fit_seconds")
LOWER_IS_BETTER = ("perplexity", "mscd", "fit_seconds")
MAP_WORDS = 3000
BACKGROUND_WORDS = 800
MAP_TOPICS = 200

TopWords = Mapping[tuple[str, str], list[list[str]]]
"""The top words of each topic, by model and embedding mode."""


def write_comparison(
    folder: Path, top_words: TopWords, vocabulary: Vocabulary, vectors: WordVectors
) -> None:
    """Add `report.html` to a folder that holds the leaderboard and the runs."""
    board, runs = (pd.read_parquet(folder / f"{name}.parquet") for name in ("leaderboard", "runs"))
    board = board[board["seeds"] > 0]
    scores = [name for name in board if f"{name}_std" in board and board[name].notna().any()]
    scores = [name for name in HEADLINE if name in scores] + [
        name for name in scores if name not in HEADLINE
    ]
    ranked = [
        top_words[variant] for variant in zip(board["model"], board["embeddings"], strict=True)
    ]
    html = render_page(
        "comparison",
        board=board.astype(object).where(board.notna(), None).to_dict("records"),
        scores=scores,
        headline=[name for name in HEADLINE if name in scores],
        lower_is_better=LOWER_IS_BETTER,
        quality="nmi" if "nmi" in scores else "npmi",
        runs=len(runs),
        failures=runs.dropna(subset="error").to_dict("records"),
        words=_word_map(ranked, vocabulary, vectors),
    )
    Page(html).save(folder / "report.html")


def _word_map(
    variants: list[list[list[str]]], vocabulary: Vocabulary, vectors: WordVectors
) -> dict[str, Any] | None:
    """One map for all variants, so that they can be compared. Filled-in vectors are left out."""
    known = {vocabulary.words[word]: word for word in np.flatnonzero(vectors.found)}
    words = dict.fromkeys(list(known)[:BACKGROUND_WORDS])
    shown = 0
    while shown < min(max(map(len, variants)), MAP_TOPICS):
        added = [word for topics in variants if shown < len(topics) for word in topics[shown]]
        more = words | dict.fromkeys(word for word in added if word in known)
        if len(more) > MAP_WORDS:
            break
        words, shown = more, shown + 1
    if len(words) < 3 or vectors.matrix.shape[1] < 2:
        return None
    matrix = vectors.matrix[[known[word] for word in words]]
    matrix = unit(matrix - matrix.mean(axis=0))
    start = principal_components(matrix, 2) @ np.array([1, 1j])
    places = lay_out(matrix @ matrix.T, 4 * start / max(start.std(), 1e-9), neighbours=5)
    position = {word: number for number, word in enumerate(words)}
    topics = [
        [[position[word] for word in topic if word in position] for topic in topics[:shown]]
        for topics in variants
    ]
    return on_grid(places) | {"text": list(words), "topics": topics}
