"""Which of a day's stories each post belongs to."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from undersong.trends.stories.copies import match
from undersong.trends.stories.index import Index, term_sets
from undersong.trends.stories.memory import Sighting
from undersong.trends.stories.terms import TermSets

MIN_EVIDENCE = 1.0
"""One term is enough if two in three of its posts are the story's. Weaker terms add up."""


_POSTS = """
SELECT posts.*, coalesce(NOT copies.is_repost, false) AS is_copy
FROM posts LEFT JOIN copies USING (row) WHERE day = $day
"""
_KEPT = ["row", "key", "day", "time", "clock", "account", "is_signed", "is_copy"]


def add_members(index: Index, day: date, sightings: Mapping[int, Sighting]) -> None:
    """Add the posts of that day's stories, which are given by id, to the table `members`."""
    ids = np.array(sorted(sightings))
    for posts in index.batches(_POSTS, day=day) if sightings else ():
        places = belonging(posts, [sightings[key] for key in ids])
        members = posts.select(_KEPT).append_column("story", [ids[places]]).filter(places >= 0)
        index.db.from_arrow(members).insert_into("members")


def belonging(posts: pa.Table, sightings: Sequence[Sighting]) -> np.ndarray:
    """Each post's place among `sightings`, or -1."""
    places, strength = best_evidence(term_sets(posts), sightings)
    places[strength < MIN_EVIDENCE] = -1
    kindred = {wording: place for place, it in enumerate(sightings) for wording in it.kindred}
    by_meaning = pd.Series(kindred, dtype=float).reindex(np.asarray(posts["wording"])).to_numpy()
    places = np.where((places < 0) & (by_meaning >= 0), by_meaning, places).astype(np.int64)
    if templates := [template for it in sightings for template in it.templates]:
        homes = np.repeat(np.arange(len(sightings)), [len(it.templates) for it in sightings])
        copied = match(term_sets(posts, "words"), templates)
        places = np.where(copied >= 0, homes[copied], places)
    return places


def best_evidence(terms: TermSets, sightings: Sequence[Sighting]) -> tuple[np.ndarray, np.ndarray]:
    """For each post, the story that its terms speak for most, and how strongly."""
    weighed = TermSets.of([it.weights for it in sightings])
    known = pd.Index(np.unique(weighed.terms))
    chances = np.array([chance for it in sightings for chance in it.weights.values()])
    weights = sparse.csr_array(
        (np.log1p(-chances) ** 2, known.get_indexer(weighed.terms), weighed.offsets),
        (len(sightings), len(known)),
    )
    held = terms.among(known)
    held.sort_indices()  # so that sums do not depend on how the posts were split into parts
    # Words come in phrases, so their evidence adds as squares: two are not twice as sure as one.
    evidence = np.sqrt((held @ weights.T).toarray())
    return evidence.argmax(axis=1), evidence.max(axis=1)
