"""Replay feeds through `undersong nightly`: time, ids kept, quality under drift, and signals."""

import shlex
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.inputs import corpus
from benchmarks.timing import Lines, scratch, undersong
from undersong import TopicModel
from undersong.datasets.synthetic import FIRST_DAY, synthetic_feed
from undersong.metrics.clustering import agreement

WINDOW = 4
DAY_POSTS = 2000
Night = tuple[dict[str, Any], pd.DataFrame]


def history(posts: int = 60_000, days: int = 300, flags: str = "") -> Lines:
    """One night of `posts` a day after three days of deliveries, and after `days` of them."""
    chance, taken = np.random.default_rng(0), {}
    pools = [
        synthetic_feed(posts, 1, seed, stories=False).drop(columns="label") for seed in range(4)
    ]

    def deliver(day: int, folder: Path) -> None:
        """Its posts, and 100 deletions: half of yesterday's posts, half of any earlier day's."""
        table = pools[day % len(pools)]
        table.assign(
            id=np.arange(posts) + day * posts,
            created_at=table["created_at"] + timedelta(day - days),
        ).to_parquet(folder / f"posts-{day:04}.parquet")
        if day:
            ids = chance.integers(np.repeat([0, (day - 1) * posts], 50), day * posts)
            pd.DataFrame({"id": ids, "deleted": True}).to_csv(
                folder / f"deleted-{day:04}.csv", index=False
            )

    with scratch() as folder:
        for name in (3, days):
            (folder / f"feed-{name}").mkdir(exist_ok=True)
        for day in range(days):
            deliver(day, folder / f"feed-{days}")
            for file in folder.glob(f"feed-{days}/*-{day:04}.*") if day >= days - 3 else ():
                (folder / "feed-3" / file.name).hardlink_to(file)
            for length in (3, days) if day >= days - 2 else ():
                night = ["--window=3d", "--date", FIRST_DAY + timedelta(day - days)]
                night += [f"--workspace=w-{length}", *shlex.split(flags)]
                taken[length] = undersong("nightly", f"feed-{length}", *night, cwd=folder)
    for length, run in taken.items():
        count = run.summary["rows"]["posts"]
        yield f"after {length} days: {run.seconds:.1f} s, {run.gibibytes:.1f} GiB, {count:,} posts"
    yield f"ratio: {taken[days].seconds / taken[3].seconds:.2f}"


def airline(feed: Path, nights: int = 5) -> Lines:
    """CrowdFlower's US airline tweets, as a CSV file."""
    for summary, _ in _replay(feed, date(2015, 2, 20), nights, "--timezone=America/Los_Angeles"):
        signals = [f"{signal['signal']}: {signal['name']}" for signal in summary["signals"]]
        yield f"{_describe(summary)}; feed change: {summary['feed_change']}; {signals}"


def month(feed: Path, first: str = "2016-09-12", nights: int = 30) -> Lines:
    """A real feed with the default window, and each lasting topic's first and last name."""
    names: dict[int, list[str]] = {}
    with scratch() as workspace:
        for night in range(nights):
            day = date.fromisoformat(first) + timedelta(night)
            yield _describe(
                undersong("nightly", feed, "--workspace", workspace, "--date", day).summary
            )
            for topic in pd.read_parquet(workspace / "current/topics.parquet").itertuples():
                names.setdefault(topic.topic, []).append(topic.name)
    yield from (f"{it}: {own[0]} -> {own[-1]}" for it, own in names.items() if len(own) > 7)


def drift(data: Path, name: str = "stc-stackoverflow", nights: int = 30) -> Lines:
    """Each class rises and falls around a day of its own, so classes keep arriving and leaving."""
    days, chance, feed = nights + WINDOW - 1, np.random.default_rng(0), corpus(name, data)
    classes = pd.factorize(feed["label"])[0]
    peaks = chance.permutation(np.linspace(-4, days + 4, classes.max() + 1))
    when = np.floor(peaks[classes] + chance.triangular(-9, 0, 9, len(feed)))
    feed, gaps = feed.assign(time=_time(when))[(when >= 0) & (when < days)], []
    for number, (summary, posts) in enumerate(_replay_table(feed, nights)):
        yield f"{_describe(summary)}, {posts['label'].nunique()} classes"
        if number % 3 == 2:
            truth, fresh = pd.factorize(posts["label"])[0], TopicModel().fit_predict(posts["text"])
            ours, theirs = (
                agreement(truth, it)["nmi"] for it in (posts["topic"].to_numpy(), fresh)
            )
            gaps.append(ours - theirs)
    yield f"NMI less a fresh fit's: mean {np.mean(gaps):+.3f}, {min(gaps):+.3f} to {max(gaps):+.3f}"


def stories(nights: int = 14) -> Lines:
    """Seven synthetic topics are withheld, and let in in turn as a hundredth of a day's posts."""
    pool = synthetic_feed(150_000, days=7, seed=1).dropna().drop(columns="created_at")
    withheld = ["flood", "library", "festival", "cycling", "blackout", "schools", "clinic"]
    told, days = [withheld[night % 7] for night in range(nights)], WINDOW + nights
    steady = pool[~pool["label"].isin(withheld)].sample(days * DAY_POSTS, random_state=0)
    parts = [steady.assign(time=_time(np.arange(len(steady)) % days))]
    for day, story in enumerate(told, WINDOW):
        posts = pool[pool["label"] == story].sample(DAY_POSTS // 100, random_state=day)
        parts.append(posts.assign(time=_time(day)))
    replay = _replay_table(pd.concat(parts), nights + 1)
    next(replay)  # the night before any story
    for story, (summary, posts) in zip(told, replay, strict=True):
        flagged = [signal["topic"] for signal in summary["signals"] if signal["signal"] != "fading"]
        share = posts["topic"][posts["label"] == story].isin(flagged).mean()
        yield f"{_describe(summary)}; {share:.0%} of '{story}' is in a flagged topic"


def quiet(nights: int = 20) -> Lines:
    """An unchanging synthetic feed, on which every signal is false."""
    days = nights + WINDOW - 1
    for summary, _ in _replay_table(
        synthetic_feed(days * DAY_POSTS, days, 2, stories=False), nights
    ):
        yield f"{_describe(summary)}, {len(summary['signals']) + summary['feed_change']} signals"


def _replay(feed: Path, first: date, nights: int, *flags: str) -> Iterator[Night]:
    """Each night's summary and assignments."""
    with scratch() as workspace:
        for night in range(nights):
            dates = ["--window", WINDOW, "--date", first + timedelta(night)]
            summary = undersong("nightly", feed, "--workspace", workspace, *dates, *flags).summary
            yield summary, pd.read_parquet(workspace / "current/assignments.parquet")


def _replay_table(feed: pd.DataFrame, nights: int) -> Iterator[Night]:
    with scratch() as folder:
        feed.to_parquet(folder / "feed.parquet")
        yield from _replay(folder / "feed.parquet", FIRST_DAY + timedelta(WINDOW - 1), nights)


def _time(days: Any) -> Any:
    return pd.Timestamp(FIRST_DAY) + pd.to_timedelta(days, "D")


def _describe(summary: dict[str, Any]) -> str:
    kept = summary["drift"].get("id_retention")
    verdict = f"{summary['date']}: {summary['gate']['verdict']}, {summary['topics']} topics"
    return verdict + (f", {kept:.1%} kept" if kept is not None else "")
