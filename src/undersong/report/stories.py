"""The day's stories, each with its course by the hour."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from undersong.store.result import Result
from undersong.trends.window import Window, local_days, local_times

MAX_STORIES = 30
MAX_DAYS = 3


def story_cards(result: Result) -> list[dict[str, Any]]:
    """Best first. `posts` and `authors` are the day's, and `total` is the window's posts."""
    window, headlines = result.summary.feed.days, result.summary.findings.stories[:MAX_STORIES]
    if not window or not headlines:
        return []
    stories, hours = result.table("stories").set_index("story"), result.table("story-hours")
    return [
        asdict(headline)
        | _course(hours[hours["story"] == headline.story], window)
        | {
            "began": stories.at[headline.story, "began"].tz_convert(window.zone),
            "total": int(stories.at[headline.story, "posts"]),
            "examples": list(stories.at[headline.story, "examples"]),
        }
        for headline in headlines
    ]


def _course(hours: pd.DataFrame, window: Window) -> dict[str, Any]:
    """Its posts in each hour of the local clock, over its last few days."""
    last, day = pd.Timestamp(window.last), pd.Timedelta(days=1)
    first = max(local_days(hours["hour"], window.zone).min(), last - (MAX_DAYS - 1) * day)
    posts = hours.groupby(local_times(hours["hour"], window.zone))["posts"].sum()
    posts = posts.reindex(pd.date_range(first, last + day, freq="h")[:-1], fill_value=0)
    return {"first_day": first.date(), "hours": posts.tolist()}
