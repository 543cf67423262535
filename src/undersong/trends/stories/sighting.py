"""Search one day: from its bursts to the sightings of its events."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from undersong.core.model import Encoder
from undersong.trends.stories.bursts import MIN_VOICES, Surge
from undersong.trends.stories.drawing import HEARD, Draw
from undersong.trends.stories.events import Event, find_events
from undersong.trends.stories.index import Index, term_sets
from undersong.trends.stories.meaning import Meaning
from undersong.trends.stories.membership import MIN_EVIDENCE, belonging, best_evidence
from undersong.trends.stories.memory import Sighting
from undersong.trends.stories.spelling import find_names, spell

POSTS_SPELLED = 12
MAX_TERMS, MAX_MARKS = 200, 20
MIN_WEIGHT, MAX_WEIGHT = 0.1, 0.99
OWN_WEIGHT = 0.4
"""From this weight, a bursting term keeps its old baseline while the story runs."""
PRIOR_POSTS = 5
MARK_OF_A_WORD = 0.3
"""Beside a name's one: tomorrow's flood elsewhere shares the words of today's, not the names."""
MAX_DOUBTFUL = 300
MIN_CLOSENESS = 0.45
"""To a story's direction. Unrelated posts seldom pass 0.3."""


def sight_events(index: Index, day: date, surge: Surge, encode: Encoder) -> list[Sighting]:
    if surge.bursts.empty:
        return []
    draw, meaning = Draw.of(index, day, surge.bursts), Meaning.before(day, index, encode)
    names = _words_in_names(index, draw)
    cleaned = index.read(np.asarray(draw.posts["row"]), "cleaned")
    events = find_events(draw, cleaned, names, meaning)
    if not events:
        return []
    taken = _uses(draw, np.concatenate([event.posts for event in events]))["sum"]
    terms = surge.terms.join(taken.rename("taken"), how="inner")
    sighted = [(event, _sighting(event, draw, terms, names > 0)) for event in events]
    # A weak event may lose its posts to a stronger one that has more of their terms.
    places = belonging(draw.posts, [sighting for _, sighting in sighted])
    sighted = [
        pair
        for place, pair in enumerate(sighted)
        if len(draw.one_each(np.flatnonzero(places == place))) >= MIN_VOICES
    ]
    return _with_kindred(index, day, sighted, meaning) if sighted else []


def _words_in_names(index: Index, draw: Draw) -> np.ndarray:
    """For each bursting term: one if it is a name, two for a pair of names, and otherwise none."""
    some = [draw.one_each(draw.holding(burst))[:POSTS_SPELLED] for burst in range(len(draw.bursts))]
    rows = np.asarray(draw.posts["row"])[np.unique(np.concatenate(some))]
    names, pairs = find_names(spell(index.read(rows, "text"), index.lexicon))
    return draw.bursts.index.isin(names) + 2 * draw.bursts.index.isin(pairs)


def _sighting(event: Event, draw: Draw, terms: pd.DataFrame, is_name: np.ndarray) -> Sighting:
    marks = draw.uses(event.posts) * np.where(is_name, 1, MARK_OF_A_WORD)
    marks = pd.Series(marks / marks.max(), draw.bursts.index)[marks > 0].nlargest(MAX_MARKS)
    weights = _weights(event, draw, terms)
    own = draw.bursts.index.intersection(weights.index[weights >= OWN_WEIGHT])
    return Sighting(
        marks.round(4).to_dict(),
        weights.round(4).to_dict(),
        draw.bursts["usual"][own].to_dict(),
    )


def _weights(event: Event, draw: Draw, terms: pd.DataFrame) -> pd.Series:
    """For each term of the event's posts, the chance that another post with it belongs too."""
    held = _uses(draw, event.posts).join(terms, how="inner")
    ordinary = held["posts"] * held["expected"] / held["voices"].clip(lower=1)
    inside = held["sum"] * (1 - 1 / held["size"])  # less one post: a single use proves nothing
    share = np.minimum(inside, held["posts"] - ordinary) / (held["posts"] + 1)
    # Once "Paul McCartney" has taken its posts, those left with "Paul" are just the usual ones.
    outside = (held["posts"] - held["taken"]).clip(lower=0)
    unexplained = ((outside - ordinary).clip(lower=0) + PRIOR_POSTS * share) / (
        outside + PRIOR_POSTS
    )
    is_seed = held.index.isin(draw.bursts.index[event.seeds])
    weights = share.where(is_seed, np.minimum(share, unexplained)).clip(upper=MAX_WEIGHT)
    return weights[held["size"][weights >= MIN_WEIGHT].nlargest(MAX_TERMS).index]


def _uses(draw: Draw, posts: np.ndarray) -> pd.DataFrame:
    """By term: how many of these posts hold it (`size`), and how many those stand for (`sum`)."""
    terms = term_sets(draw.posts.take(posts))
    stands_for = pd.Series(np.repeat(draw.stands_for[posts], terms.sizes))
    return stands_for.groupby(terms.terms).agg(["sum", "size"])


def _with_kindred(
    index: Index, day: date, sighted: list[tuple[Event, Sighting]], meaning: Meaning
) -> list[Sighting]:
    """The encoder judges the posts whose terms came nearest to putting them in a story."""
    events, sightings = zip(*sighted, strict=True)
    doubtful = pa.table({})
    for batch in index.batches(HEARD, day=day):
        _, evidence = best_evidence(term_sets(batch), sightings)
        rows = batch.select(["row", "key", "wording"]).append_column("evidence", [evidence])
        rows = rows.filter(evidence < MIN_EVIDENCE)
        rows = pa.concat_tables([doubtful, rows], promote_options="default")
        doubtful = rows.sort_by([("evidence", "descending"), ("key", "ascending")])[:MAX_DOUBTFUL]
    if not len(doubtful):
        return list(sightings)
    vectors = meaning(index.read(np.asarray(doubtful["row"]), "cleaned"))
    closeness = vectors @ np.array([event.direction for event in events]).T
    nearest = closeness.argmax(axis=1)
    is_kin = closeness.max(axis=1) >= MIN_CLOSENESS
    wordings = np.asarray(doubtful["wording"])
    return [
        replace(sighting, kindred=wordings[is_kin & (nearest == place)].tolist())
        for place, sighting in enumerate(sightings)
    ]
