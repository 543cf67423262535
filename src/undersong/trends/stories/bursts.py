"""Find the terms that far more accounts use on a day than on the days before."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd
from scipy.special import betainc

from undersong.trends.signals import MEDIAN_OF_CHI_SQUARE
from undersong.trends.stories.index import Index
from undersong.trends.table import BASELINE_DAYS

FALSE_ALARMS = 0.01
"""The chance that a day with no news has any bursting term."""
MIN_VOICES = 7
MIN_RATIO = 3
MAX_BURSTS = 1500
COMMON_VOICES, MIN_COMMON_TERMS = 20, 20
"""Terms with this many voices show how the whole feed moved, if there are this many of them."""
MIN_POSTS = 3
"""Rarer terms say nothing about a story, and are most of all terms."""
POSTS_AN_HOUR = 8
"""Of a busier account, so many are heard: it would use every word, and swell the feed."""
WHOLE_DAY = 86_400

# Of the posts with one wording, the first is heard. Reposts are heard, once for each account.
_HEARD = f"""
CREATE TABLE heard AS SELECT day, row FROM (
    SELECT day, row, key, account, clock FROM posts ANTI JOIN copies USING (row)
    QUALIFY row_number() OVER (
        PARTITION BY day, wording, CASE WHEN is_repost THEN account END ORDER BY clock, key
    ) = 1
)
QUALIFY row_number() OVER (PARTITION BY day, account, clock // 3600 ORDER BY key) <= {POSTS_AN_HOUR}
"""
_TALLIES = "CREATE TABLE tallies (day DATE, until INT, term INT8, voices INT, posts INT)"
_TALLY = """
INSERT INTO tallies SELECT $day, $until, term, count(), sum(posts) FROM (
    SELECT term, account, count() AS posts FROM (
        SELECT unnest(terms) AS term, account FROM posts
        WHERE day = $day AND clock < $until AND row IN (SELECT row FROM heard WHERE day = $day)
    ) GROUP BY ALL
) GROUP BY term
"""
_DAYS = "FROM tallies WHERE until = $until AND day BETWEEN $first AND $day"
_SPLIT = """
coalesce(sum(voices) FILTER (day = $day), 0)::INT8 AS voices,
coalesce(sum(voices) FILTER (day < $day), 0)::INT8 AS earlier
"""
_TERMS = f"""
SELECT term, {_SPLIT}, coalesce(sum(posts) FILTER (day = $day), 0)::INT8 AS posts {_DAYS}
GROUP BY term HAVING sum(tallies.posts) FILTER (day = $day) >= {MIN_POSTS}
    OR sum(tallies.voices) >= {MIN_VOICES}
ORDER BY term
"""


@dataclass(frozen=True)
class Surge:
    """A day's terms beside their baseline."""

    terms: pd.DataFrame
    """By term: its `posts` and `voices`, the voices `expected`, and their `usual` share."""
    bursts: pd.DataFrame
    """The rows of `terms` that burst, strongest first."""


class Tallies:
    """Each term's voices by day. A voice is one account, however often it posts."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.days = index.days()
        self.counted: set[tuple[date, int]] = set()
        index.db.execute(_HEARD).execute(_TALLIES)

    def surge(self, day: date, until: int, running: Mapping[int, float]) -> Surge | None:
        """None without a baseline. Every day is cut at `until` seconds after midnight.

        `running` has the usual shares that the terms of running stories had before those began.
        """
        first = day - timedelta(BASELINE_DAYS)
        if not any(first <= other < day for other in self.days):
            return None
        for other in self.days:
            if first <= other <= day and (other, until) not in self.counted:
                self.index.db.execute(_TALLY, {"day": other, "until": until})
                self.counted.add((other, until))
        days = {"first": first, "day": day, "until": until}
        [totals] = self.index.query(f"SELECT {_SPLIT} {_DAYS}", **days).to_pylist()
        if not totals["voices"] or not totals["earlier"]:
            return None
        terms = self.index.query(_TERMS, **days).to_pandas().set_index("term")
        return find_bursts(terms, totals["voices"], totals["earlier"], running)


def find_bursts(
    terms: pd.DataFrame, voices: int, earlier_voices: int, running: Mapping[int, float]
) -> Surge:
    """`terms` has each term's `voices` and `earlier` voices; the totals are over all terms."""
    odds, excess, typical = _feed_movement(terms, voices / earlier_voices)
    before = pd.Series(running, dtype=float).reindex(terms.index) * earlier_voices
    today, earlier = terms["voices"], np.fmin(terms["earlier"], before)
    terms = terms.assign(expected=odds * earlier, usual=earlier / earlier_voices)

    # Rates vary from day to day, which adds to chance in proportion to a term's expected voices.
    dispersion = 1 + excess * np.minimum((earlier + 1) / typical, 1)
    # If nothing had changed, each of a term's voices would fall on this day at the same odds.
    chance = betainc(today / dispersion, earlier / dispersion + 1, odds / (1 + odds))
    is_large = (today >= MIN_VOICES) & (today > MIN_RATIO * odds * earlier)
    tests = (today + terms["earlier"] >= MIN_VOICES).sum()
    is_new = _discoveries(chance.where(is_large & before.isna(), 1), tests)
    goes_on = is_large & before.notna() & (chance * len(running) < FALSE_ALARMS)
    bursts = terms[is_new | goes_on]
    strength = bursts["voices"] * np.log1p(bursts["voices"] / (bursts["expected"] + 1))
    bursts = bursts.assign(strength=strength).sort_values(
        "strength", ascending=False, kind="stable"
    )
    return Surge(terms, bursts[:MAX_BURSTS])


def _discoveries(chances: pd.Series, tests: int) -> pd.Series:
    """Benjamini and Hochberg's rule: where much is new, a little less evidence is needed."""
    passing = chances[chances * max(tests, 1) < FALSE_ALARMS * chances.rank(method="max")]
    return chances <= (passing.max() if len(passing) else -1)


def _feed_movement(terms: pd.DataFrame, odds: float) -> tuple[float, float, float]:
    """Today's voices per earlier voice; a common term's variance beyond chance; and its size."""
    common = terms[terms["voices"] + terms["earlier"] >= COMMON_VOICES]
    if len(common) < MIN_COMMON_TERMS:
        return odds, 0, 1
    voices, total = common["voices"], common["voices"] + common["earlier"]
    share = float(np.clip(np.median(voices / total), 0.01, 0.99))
    pearson = (voices - share * total) ** 2 / (total * share * (1 - share))
    excess = max(np.median(pearson) / MEDIAN_OF_CHI_SQUARE - 1, 0)
    return max(odds, share / (1 - share)), excess, common["earlier"].median() + 1
