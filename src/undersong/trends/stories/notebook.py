"""`find_stories`: the stories of a table of posts, with no workspace."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from undersong.core.errors import InputError
from undersong.embeddings.encoder import SentenceEncoder, choose_encoder
from undersong.feeds.schema import TEXT, TIME
from undersong.settings.feed import FeedSettings
from undersong.tables.parts import Part
from undersong.text.clean import as_column, clean
from undersong.text.language import SAMPLE_SIZE, find_languages
from undersong.text.lexicon import Lexicon
from undersong.text.sample import training_texts
from undersong.trends.stories.following import follow_stories
from undersong.trends.stories.index import BATCH_ROWS
from undersong.trends.window import arrived_until, count_days, period, today

_NOT_TIMES = "The column `time` must hold datetimes, or times in ISO 8601."


def find_stories(
    posts: pd.DataFrame,
    *,
    timezone: str = "UTC",
    language: str = "auto",
    encoder: str = "auto",
    device: str = "auto",
    by_post: bool = False,
) -> pd.DataFrame:
    """The stories of each day of `posts`: those of the last day first, and of those the best.

    `posts` has `text` and `time`, and may have `author` and `is_repost`. Days are those of
    `timezone`, as are times without a zone. With `by_post`, the result is `posts` with each one's
    `story` and `is_copy`; the ids are those of the table.
    """
    zone = FeedSettings(timezone=timezone).timezone
    table = _as_table(posts, zone)
    now = datetime.now(UTC)
    times = table["time"].to_pandas()
    window = period(count_days(times, zone), zone, now)
    if not window:
        raise InputError("No post has a time, and stories are found by comparing days.")
    batches = [table.slice(start, BATCH_ROWS) for start in range(0, len(table), BATCH_ROWS)]
    batches = [rows.append_column("cleaned", clean(rows["text"])) for rows in batches]
    sample = training_texts((rows["cleaned"] for rows in batches), SAMPLE_SIZE)
    languages = list(find_languages(sample, language))
    found = follow_stories(
        list(map(Part.of, batches)),
        window,
        Lexicon(languages),
        SentenceEncoder(choose_encoder(encoder, languages), device),
        until=arrived_until([times], window, now) if window.last == today(zone, now) else None,
    )
    if not by_post:
        return found.table
    story = pd.arrays.IntegerArray(found.story_of.astype(np.int64), found.story_of < 0)
    return posts.assign(story=story, is_copy=found.is_copy)


def _as_table(posts: pd.DataFrame, zone: str) -> pa.Table:
    if not isinstance(posts, pd.DataFrame):
        raise InputError("Pass a DataFrame with `text` and `time`, such as `read_posts` returns.")
    for name in ("text", "time"):
        if list(posts.columns).count(name) != 1:
            raise InputError(f"The posts need one column `{name}`, as `read_posts` gives them.")
    authors = posts.get("author", pd.Series(None, posts.index, "str")).astype("str")
    columns = {
        "text": as_column(posts["text"]),
        "time": pa.array(_as_times(posts["time"], zone)).cast(TIME, safe=False),
        "author": pa.array(authors.mask(authors == ""), TEXT),
    }
    if "is_repost" in posts:
        if not posts["is_repost"].dropna().isin([True, False]).all():
            raise InputError("The column `is_repost` must hold True or False.")
        columns["is_repost"] = pa.array(posts["is_repost"].astype("boolean"))
    return pa.table(columns)


def _as_times(times: pd.Series, zone: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(times) and times.notna().any():
        raise InputError(_NOT_TIMES)
    for has_several_zones in (False, True):
        try:
            parsed = pd.to_datetime(times, format="ISO8601", utc=has_several_zones)
        except (ValueError, TypeError):
            continue
        if parsed.dt.tz is None:
            return parsed.dt.tz_localize(zone, np.ones(len(parsed), bool), "shift_forward")
        return parsed
    raise InputError(_NOT_TIMES)
