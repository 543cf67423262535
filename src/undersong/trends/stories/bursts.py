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

FALSE_ALARMS = 0.05
"""The chance that a day with no news has any bursting term (Bonferroni, over terms)."""
MIN_VOICES = 6
MIN_RATIO = 3
MAX_BURSTS = 1500
COMMON_VOICES, MIN_COMMON_TERMS = 20, 20
"""Terms with this many voices show how the whole feed moved, if there are this many of them."""
MIN_POSTS = 3
"""Rarer terms say nothing about a story, and are most of all terms."""
WHOLE_DAY = 86_400

# Of the posts with one wording, one is heard. Reposts are heard, once for each account.
_HEARD = """
CREATE TABLE heard AS SELECT day, arg_min(row, key) AS row FROM posts ANTI JOIN copies USING (row)
GROUP BY day, wording, CASE WHEN is_repost THEN account END
"""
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
    OR sum(tallies.voices) >= {COMMON_VOICES}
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
        index.db.execute(_HEARD)
        index.db.execute("CREATE TABLE tallies (day DATE, until INT, term INT8, voices INT, posts INT)")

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
    odds, dispersion = _feed_movement(terms, voices / earlier_voices)
    before = pd.Series(running, dtype=float).reindex(terms.index) * earlier_voices
    today, earlier = terms["voices"], np.fmin(terms["earlier"], before)
    terms = terms.assign(expected=odds * earlier, usual=earlier / earlier_voices)

    # If nothing had changed, each of a term's voices would fall on this day at the same odds.
    chance = betainc(today / dispersion, earlier / dispersion + 1, odds / (1 + odds))
    is_tested = today >= MIN_VOICES
    tests = np.where(before.notna(), len(running), is_tested.sum())
    is_burst = is_tested & (chance * tests < FALSE_ALARMS) & (today > MIN_RATIO * odds * earlier)
    bursts = terms[is_burst]
    strength = bursts["voices"] * np.log1p(bursts["voices"] / (bursts["expected"] + 1))
    bursts = bursts.assign(strength=strength).sort_values("strength", ascending=False, kind="stable")
    return Surge(terms, bursts[:MAX_BURSTS])


def _feed_movement(terms: pd.DataFrame, odds: float) -> tuple[float, float]:
    """Today's voices per earlier voice, and how many times more than chance common terms vary."""
    common = terms[terms["voices"] + terms["earlier"] >= COMMON_VOICES]
    if len(common) < MIN_COMMON_TERMS:
        return odds, 1
    voices, total = common["voices"], common["voices"] + common["earlier"]
    share = float(np.clip(np.median(voices / total), 0.01, 0.99))
    pearson = (voices - share * total) ** 2 / (total * share * (1 - share))
    return max(odds, share / (1 - share)), max(np.median(pearson) / MEDIAN_OF_CHI_SQUARE, 1)
