"""Pick the posts that show what a topic is about."""

import pandas as pd

from undersong.text.clean import clean

EXAMPLES = 5
CANDIDATES = 100
MAX_CHARACTERS = 400
MAX_SHARED_WORDS = 0.5


def choose_examples(posts: pd.DataFrame) -> dict[int, list[str]]:
    """Each topic's surest posts that differ from each other."""
    by_topic = _surest(posts).groupby("topic")["text"]
    return {int(topic): _distinct(texts) for topic, texts in by_topic}


def add_candidates(so_far: pd.DataFrame | None, posts: pd.DataFrame) -> pd.DataFrame:
    """All that `choose_examples` needs of the parts up to this one."""
    return _surest(pd.concat([so_far, _surest(posts[["topic", "confidence", "text"]])]))


def _surest(posts: pd.DataFrame) -> pd.DataFrame:
    posts = posts.reset_index(drop=True)
    rank = posts["confidence"].groupby(posts["topic"]).rank(method="dense", ascending=False)
    surest = posts[rank <= CANDIDATES].sort_values(["confidence", "text"], ascending=[False, True])
    return surest.drop_duplicates(["topic", "confidence"])  # copies of a post tie


def _distinct(candidates: pd.Series) -> list[str]:
    chosen: dict[str, set[str]] = {}
    for text, cleaned in zip(candidates, clean(candidates).to_pylist(), strict=True):
        words = set(cleaned.lower().split())
        if all(
            len(words & other) <= MAX_SHARED_WORDS * len(words | other) for other in chosen.values()
        ):
            chosen[text if len(text) <= MAX_CHARACTERS else text[:MAX_CHARACTERS] + "…"] = words
        if len(chosen) == EXAMPLES:
            break
    return list(chosen)
