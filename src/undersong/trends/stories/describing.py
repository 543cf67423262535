"""From the posts of each story to its row in the table."""

from collections.abc import Mapping
from datetime import date, datetime

import numpy as np
import pandas as pd

from undersong.trends.stories.index import Index
from undersong.trends.stories.memory import Story, strongest
from undersong.trends.stories.naming import PHRASES_IN_NAME, best_examples, name_story, unnamed
from undersong.trends.stories.spelling import spell

COPIES = 0.5
"""A story with this share of near copies is an advert or a campaign."""
WORTH_OF_COPIES = 0.1
WORTH_OF_STATE = {"new": 1, "growing": 1, "steady": 0.7, "fading": 0.5, "ended": 1}
CHANGE = 1.5
POSTS_READ = 80
COLUMNS = {
    "story": "int64",
    "name": "str",
    "keywords": "object",
    "began": "datetime64[us, UTC]",
    "state": "str",
    "posts": "int64",
    "authors": "Int64",
    "topic": "Int64",
    "copies": "float64",
    "examples": "object",
    "last_day": "date32[pyarrow]",
}

_DAYS = """
SELECT story, day, count(DISTINCT account) AS voices, count() / any_value(total) AS share
FROM members JOIN (SELECT day, count() AS total FROM posts GROUP BY day) USING (day)
GROUP BY story, day ORDER BY story, day
"""
_TOTALS = """
SELECT story, count() AS posts, nullif(count(DISTINCT account) FILTER (is_signed), 0) AS authors,
    avg(is_copy::INT) AS copies
FROM members GROUP BY story ORDER BY story
"""
_SAMPLES = f"""
SELECT story, arg_min(row, key, {POSTS_READ}) AS rows FROM (
    SELECT story, arg_min(row, key) AS row, min(key) AS key FROM members
    GROUP BY story, account, day
) GROUP BY story ORDER BY story
"""
# The post from which a story runs at over half its first day's mean pace: strays come before it.
_TAKE_OFFS = """
SELECT story, arg_min(time, (earlier - total * clock / 86400 / 2, time)) AS time FROM (
    SELECT story, time, clock, rank() OVER (PARTITION BY story ORDER BY time) AS earlier,
        count() OVER (PARTITION BY story) AS total
    FROM members
    SEMI JOIN (SELECT story, min(day) AS day FROM members GROUP BY story) USING (story, day)
) GROUP BY story
"""


def take_offs(index: Index) -> dict[int, datetime]:
    found = index.query(_TAKE_OFFS).to_pylist()
    return {
        row["story"]: pd.Timestamp(row["time"], unit="us", tz="UTC").to_pydatetime()
        for row in found
    }


def no_stories() -> pd.DataFrame:
    return pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS)


def describe(index: Index, stories: Mapping[int, Story], last: date, is_over: bool) -> pd.DataFrame:
    """The stories with posts in the table `members`: the latest first, and of those the best."""
    days = dict(iter(index.query(_DAYS).to_pandas().groupby("story")))
    samples = index.query(_SAMPLES)["rows"].to_pylist()
    texts = iter(index.read(np.array([row for rows in samples for row in rows]), "text"))
    described = []
    for totals, rows in zip(index.query(_TOTALS).to_pylist(), samples, strict=True):
        story, its_days = stories[totals["story"]], days[totals["story"]]
        its_texts = [next(texts) for _ in rows]
        posts = spell(its_texts, index.lexicon)
        weights = strongest(*(it.weights or it.signature for it in story.sightings.values()))
        is_copies = totals["copies"] >= COPIES
        # Any two phrases of an advert could be all of it.
        name, keywords = name_story(posts, weights, 1 if is_copies else PHRASES_IN_NAME)
        name = name or unnamed(totals["story"])
        state = _state(story, its_days.set_index("day")["share"], last, is_over)
        worth = WORTH_OF_STATE[state] * (WORTH_OF_COPIES if is_copies else 1)
        described.append(
            totals
            | {"name": name, "keywords": keywords, "began": story.began, "state": state}
            | {"examples": best_examples(its_texts, posts), "last_day": its_days["day"].iloc[-1]}
            | {"worth": worth * its_days["voices"].iloc[-1]}
        )
    described.sort(key=lambda row: (row["last_day"], row["worth"]), reverse=True)
    return pd.DataFrame(described, columns=list(COLUMNS)).astype(COLUMNS)


def _state(story: Story, shares: pd.Series, last: date, is_over: bool) -> str:
    """By its share of the feed, so that a part of a day can be set beside a whole one."""
    if last not in shares:
        may_go_on = not is_over and (last - shares.index[-1]).days == 1
        return "fading" if may_go_on else "ended"
    if story.first_day == last:
        return "new"
    change = shares[last] / shares.iloc[-2] if len(shares) > 1 else 1
    return "growing" if change > CHANGE else "fading" if change < 1 / CHANGE else "steady"
