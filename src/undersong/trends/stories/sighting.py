"""Search one day: from its bursts to the sightings of its events."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from undersong.core.model import Encoder
from undersong.trends.stories.bursts import Surge
from undersong.trends.stories.copies import Campaign
from undersong.trends.stories.drawing import HEARD, Draw
from undersong.trends.stories.events import Event, find_events
from undersong.trends.stories.index import Index, term_sets
from undersong.trends.stories.meaning import Meaning, coherence
from undersong.trends.stories.membership import MIN_EVIDENCE, best_evidence
from undersong.trends.stories.memory import Sighting
from undersong.trends.stories.spelling import find_names, spell

POSTS_SPELLED = 12
MAX_TERMS, MAX_MARKS = 200, 20
MIN_WEIGHT = 0.1
MARK_OF_A_WORD = 0.4
"""Beside a name's one: tomorrow's flood elsewhere shares the words of today's, not the names."""
MAX_DOUBTFUL = 400
MIN_CLOSENESS = 0.5
MAX_CAMPAIGNS = 10
_SOME_POSTS = """
SELECT terms FROM posts WHERE day = $day AND row IN (SELECT unnest($rows))
ORDER BY list_position($rows, row)
"""


def sight_events(index: Index, day: date, surge: Surge, encode: Encoder) -> list[Sighting]:
    if surge.bursts.empty:
        return []
    draw, meaning = Draw.of(index, day, surge.bursts), Meaning.before(day, index, encode)
    is_name = _are_names(index, draw)
    cleaned = index.read(np.asarray(draw.posts["row"]), "cleaned")
    events = find_events(draw, cleaned, is_name, meaning)
    sighted = [(event, _sighting(event, draw, surge, is_name)) for event in events]
    sighted = [(event, sighting) for event, sighting in sighted if sighting.weights]
    return _with_kindred(index, day, sighted, meaning) if sighted else []


def sight_campaigns(
    index: Index, day: date, campaigns: list[Campaign], events: list[Sighting]
) -> list[Sighting]:
    """The largest, less the copies that are a small part of an event, such as a shared headline."""
    if campaigns and events:
        rows = [campaign.row for campaign in campaigns]
        posts = index.query(_SOME_POSTS, day=day, rows=rows)
        campaigns = [
            campaign
            for campaign, place, evidence in zip(
                campaigns, *best_evidence(term_sets(posts), events), strict=True
            )
            if evidence < MIN_EVIDENCE or campaign.accounts > events[place].voices
        ]
    return [Sighting(dict.fromkeys(it.template, 1), it.accounts) for it in campaigns[:MAX_CAMPAIGNS]]


def _are_names(index: Index, draw: Draw) -> np.ndarray:
    """For each bursting term, whether it is a name or a pair of names."""
    some = [draw.one_each(draw.holding(burst))[:POSTS_SPELLED] for burst in range(len(draw.bursts))]
    rows = np.asarray(draw.posts["row"])[np.unique(np.concatenate(some))]
    return draw.bursts.index.isin(find_names(spell(index.read(rows, "text"), index.lexicon)))


def _sighting(event: Event, draw: Draw, surge: Surge, is_name: np.ndarray) -> Sighting:
    shares = draw.shares(event.posts)
    marks = pd.Series(shares * np.where(is_name, 1, MARK_OF_A_WORD), draw.bursts.index)
    marks = marks[marks > 0].nlargest(MAX_MARKS)

    terms = term_sets(draw.posts.take(event.posts))
    stands_for = pd.Series(np.repeat(draw.stands_for[event.posts], terms.sizes))
    held = stands_for.groupby(terms.terms).agg(["sum", "size"]).join(surge.terms, how="inner")
    # Less one post, for a term seen once proves nothing; and no more than the term's own rise.
    inside = held["sum"] * (1 - 1 / held["size"])
    risen = held["posts"] * (1 - held["expected"] / held["voices"].clip(lower=1))
    weights = np.minimum(inside, risen) / (held["posts"] + 1)
    weights = weights[held["size"][weights >= MIN_WEIGHT].nlargest(MAX_TERMS).index]
    own = draw.bursts.index.intersection(weights.nlargest(MAX_MARKS).index.union(marks.index[:3]))
    return Sighting(
        marks.round(4).to_dict(),
        int(draw.bursts["voices"].iloc[event.seed]),
        weights.clip(upper=0.99).round(4).to_dict(),
        draw.bursts["usual"][own].to_dict(),
    )


def _with_kindred(
    index: Index, day: date, sighted: list[tuple[Event, Sighting]], meaning: Meaning
) -> list[Sighting]:
    """The encoder judges the posts whose terms came nearest to putting them in a story."""
    events, sightings = zip(*sighted, strict=True)
    doubtful = pa.table({})
    for batch in index.batches(HEARD, day=day):
        places, evidence = best_evidence(term_sets(batch), sightings)
        rows = batch.select(["row", "key", "wording"]).append_column("evidence", [evidence])
        rows = rows.append_column("place", [places]).filter(evidence < MIN_EVIDENCE)
        rows = pa.concat_tables([doubtful, rows], promote_options="default")
        doubtful = rows.sort_by([("evidence", "descending"), ("key", "ascending")])[:MAX_DOUBTFUL]
    if not len(doubtful):
        return list(sightings)
    vectors = meaning(index.read(np.asarray(doubtful["row"]), "cleaned"))
    closeness = vectors @ np.array([event.direction for event in events]).T
    nearest = closeness.argmax(axis=1)
    # A post of the story is typically as close as the root of the story's coherence.
    typical = np.sqrt([coherence(event.vectors) for event in events])
    is_kin = closeness.max(axis=1) >= np.maximum(MIN_CLOSENESS, 0.8 * typical[nearest])
    wordings = np.asarray(doubtful["wording"])
    return [
        replace(sighting, kindred=wordings[is_kin & (nearest == place)].tolist())
        for place, sighting in enumerate(sightings)
    ]
