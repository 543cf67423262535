"""Stories: those planted in a feed on which nothing else is new, and a real feed night by night."""

import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.inputs import corpus
from benchmarks.timing import Lines
from undersong import read_posts
from undersong.core.model import Encoder
from undersong.embeddings.encoder import SentenceEncoder, choose_encoder
from undersong.tables.parts import Part
from undersong.text.clean import clean
from undersong.text.language import find_languages
from undersong.text.lexicon import Lexicon
from undersong.text.sample import training_texts
from undersong.trends.stories.describing import COPIES
from undersong.trends.stories.following import Stories, follow_stories
from undersong.trends.window import Window, local_days

SIZES = [20, 60, 200] * 8


def planted(
    feed: Path,
    truth: Path,
    data: Path,
    corpora: tuple[str, ...] = ("semeval2016", "crisis-events", "googlenews"),
    seeds: int = 2,
) -> Lines:
    """The stories that `truth` lists by `id`, and then others from `corpora` in their place."""
    posts = read_posts(feed).merge(pd.read_parquet(truth), "left")
    lexicon, encode = _readers(posts)
    yield f"as given: {score(posts, lexicon, encode)}"
    for name in corpora:
        for seed in range(seeds):
            replanted = replant(posts, corpus(name, data), seed)
            yield f"{name}, seed {seed}: {score(replanted, lexicon, encode)}"


def replay(feed: Path, zone: str = "UTC", days: int = 7, first: int = 10) -> Lines:
    """The `first` stories of each night of a feed, with a window of `days`."""
    posts = read_posts(feed)
    for day, found in nights(posts, zone, days, *_readers(posts)):
        table = found.table[found.table["state"] != "ended"]
        yield f"{day}: {len(table)} stories"
        for it in table[:first].itertuples():
            copies = ", copies" if it.copies >= COPIES else ""
            yield f"  {it.story:3} {it.name} ({it.state}, {it.authors} authors{copies})"


def nights(
    posts: pd.DataFrame, zone: str, days: int, lexicon: Lexicon, encode: Encoder
) -> Iterator[tuple[date, Stories]]:
    dates, memory = local_days(posts["time"], zone).dt.date, None
    for day in sorted(set(dates)):
        start = day - timedelta(days - 1)
        parts = _parts(posts[dates.between(start, day)])
        found = follow_stories(parts, Window(str(start), str(day), zone), lexicon, encode, memory)
        memory = found.memory
        yield day, found


def replant(posts: pd.DataFrame, subjects: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Other stories on the last day, each post by an author of its own at a random time."""
    chance, background = np.random.default_rng(seed), posts[posts["story"].isna()]
    subjects = subjects[~subjects["label"].isin(posts["story"])].drop_duplicates("text")
    groups = [group for _, group in subjects.groupby("label")]
    groups = [groups[at] for at in chance.permutation(len(groups))]
    drawn = []
    for size in sorted(SIZES, reverse=True):
        at = next((at for at, group in enumerate(groups) if len(group) >= size), None)
        if at is not None:
            drawn.append(groups.pop(at).sample(size, random_state=seed))
    added = pd.concat(drawn, ignore_index=True).rename(columns={"label": "story"})
    seconds = pd.to_timedelta(chance.integers(86_400, size=len(added)), unit="s")
    added["time"] = posts["time"].max().normalize() + seconds
    added["author"] = "planted" + added.index.astype("str")
    return pd.concat([background, added[["text", "story", "time", "author"]]], ignore_index=True)


def score(posts: pd.DataFrame, lexicon: Lexicon, encode: Encoder) -> str:
    """Found: one story holds half of its posts, and they are half of that story's on the day."""
    days = posts["time"].dt.date
    parts, window = _parts(posts), Window(str(days.min()), str(days.max()), "UTC")
    started = time.process_time()
    found = follow_stories(parts, window, lexicon, encode)
    took = time.process_time() - started
    campaigns = found.table["story"][found.table["copies"] >= COPIES]
    reported = pd.Series(found.story_of, posts.index)
    reported = reported.where((reported >= 0) & ~reported.isin(campaigns))
    today = posts.assign(reported=reported)[days == days.max()]
    shared = pd.crosstab(today["story"], today["reported"])
    sizes, reported_sizes = today["story"].value_counts(), today["reported"].value_counts()
    recall = shared.div(sizes, axis=0).fillna(0)
    is_found = ((recall >= 0.5) & (shared.div(reported_sizes, axis=1) >= 0.5)).any(axis=1)
    false = (shared.sum().reindex(reported_sizes.index, fill_value=0) < reported_sizes / 2).sum()
    caught = shared.to_numpy().sum()
    before = reported[days == days.max() - timedelta(1)].nunique()
    return (
        f"{is_found.sum()} of {len(sizes)} found; {len(reported_sizes)} reported, {false} false; "
        f"{before} the day before; {caught / sizes.sum():.0%} of planted posts are in a story, "
        f"and are {caught / reported_sizes.sum():.0%} of the stories' posts; {took:.1f} CPU seconds"
    )


def _readers(posts: pd.DataFrame) -> tuple[Lexicon, Encoder]:
    languages = list(find_languages(training_texts([clean(posts["text"])])))
    encode = SentenceEncoder(choose_encoder("auto", languages))
    encode(["so that loading is not timed"])
    return Lexicon(languages), encode


def _parts(posts: pd.DataFrame) -> list[Part]:
    table = pa.table(posts[["text", "time", "author"]].reset_index(drop=True))
    return [Part.of(table.append_column("cleaned", clean(posts["text"])))]
