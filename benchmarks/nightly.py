"""Replay feeds through `undersong nightly`: ids kept, quality under drift, and signals."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from undersong import TopicModel
from undersong.datasets.corpora import fetch, list_datasets
from undersong.datasets.synthetic import FIRST_DAY, synthetic_feed
from undersong.metrics.clustering import agreement

PARTS = ["airline", "drift", "stories", "quiet"]
WINDOW = 4
DAY_POSTS = 2000
STORY_SHARE = 0.01
Night = tuple[dict, pd.DataFrame]


def replay(feed: Path | pd.DataFrame, since: object, last: object, *options: str) -> list[Night]:
    """Each night's summary and assignments."""
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(feed, pd.DataFrame):
            feed.to_parquet(feed := Path(scratch, "feed.parquet"))
        command = ["nightly", feed, "--workspace", f"{scratch}/w", "--window", WINDOW, "--keep", 99]
        command += ["--since", since, "--date", last, *options]
        subprocess.run([sys.executable, "-m", "undersong", *map(str, command)], stdout=sys.stderr)
        return [
            (
                json.loads((night / "summary.json").read_text()),
                pd.read_parquet(night / "assignments.parquet"),
            )
            for night in sorted(Path(scratch, "w/published").iterdir())
        ]


def day(number: int) -> pd.Timestamp:
    return pd.Timestamp(FIRST_DAY) + pd.Timedelta(days=number)


def replay_days(feed: pd.DataFrame, days: int) -> list[Night]:
    return replay(feed, day(WINDOW - 1).date(), day(days - 1).date())


def describe(summary: dict) -> str:
    kept = summary["drift"].get("id_retention")
    return (
        f"{summary['date']}: {summary['gate']['verdict']}, {summary['topics']} topics, "
        f"{'-' if kept is None else f'{kept:.1%}'} kept"
    )


def airline(path: Path) -> Iterator[str]:
    for summary, _ in replay(path, "2015-02-20", "2015-02-24", "--timezone", "America/Los_Angeles"):
        signals = [f"{signal['signal']}: {signal['name']}" for signal in summary["signals"]]
        yield f"{describe(summary)}; {summary['feed_change_reason']}; {signals}"


def drift(corpus: Path, nights: int = 30) -> Iterator[str]:
    """Each class rises and falls around a day of its own, so classes keep arriving and leaving."""
    days, chance = nights + WINDOW - 1, np.random.default_rng(0)
    feed = pd.read_parquet(corpus)
    classes = pd.factorize(feed["label"])[0]
    peaks = chance.permutation(np.linspace(-4, days + 4, classes.max() + 1))
    when = np.floor(peaks[classes] + chance.triangular(-9, 0, 9, len(feed)))
    feed = feed.assign(time=day(0) + pd.to_timedelta(when, "D"))[(when >= 0) & (when < days)]
    gaps = []
    for number, (summary, posts) in enumerate(replay_days(feed, days)):
        line = f"{describe(summary)}, {posts['label'].nunique()} classes"
        if number % 3 == 2:
            fresh = TopicModel().fit(posts["text"])
            truth = pd.factorize(posts["label"])[0]
            ours, theirs = (
                agreement(truth, labels)["nmi"]
                for labels in (posts["topic"].to_numpy(), fresh.labels_)
            )
            gaps.append(ours - theirs)
            line += f"; NMI {ours:.3f}, fresh fit {theirs:.3f} with {len(fresh.topics_)} topics"
        yield line
    yield f"NMI less a fresh fit's: mean {np.mean(gaps):+.3f}, worst {min(gaps):+.3f}"


def stories() -> Iterator[str]:
    """Seven synthetic topics are withheld; each is let in on two days, as 1% of the posts."""
    pool = synthetic_feed(150_000, days=7, seed=1).dropna().rename(columns={"created_at": "time"})
    withheld = ["flood", "library", "festival", "cycling", "blackout", "schools", "clinic"]
    told = withheld * 2
    days, size = WINDOW + len(told), int(STORY_SHARE * DAY_POSTS)
    steady = pool[~pool["label"].isin(withheld)].sample(days * DAY_POSTS, random_state=0)
    parts = [steady.assign(time=[day(row % days) for row in range(len(steady))])]
    for number, story in enumerate(told, WINDOW):
        parts.append(
            pool[pool["label"] == story].sample(size, random_state=number).assign(time=day(number))
        )
    found = 0
    for story, (summary, posts) in zip(told, replay_days(pd.concat(parts), days)[1:], strict=True):
        flagged = [signal["topic"] for signal in summary["signals"] if signal["signal"] != "fading"]
        share = posts["topic"][posts["label"] == story].isin(flagged).mean()
        found += share > 0.5
        yield f"{describe(summary)}; {share:.0%} of '{story}' is in a flagged topic"
    yield f"Flagged on its first night: {found} of {len(told)}"


def quiet(nights: int = 20) -> Iterator[str]:
    days = nights + WINDOW - 1
    results = replay_days(synthetic_feed(days * DAY_POSTS, days, seed=2, stories=False), days)
    yield from (describe(summary) for summary, _ in results)
    alarms = sum(len(summary["signals"]) + summary["feed_change"] for summary, _ in results)
    yield f"Signals in {len(results)} nights of an unchanging feed: {alarms}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("undersong-data"), help="corpora")
    parser.add_argument("--corpus", default="stc-stackoverflow", help="to replay with drift")
    parser.add_argument("--airline", type=Path, help="CrowdFlower's US airline tweets as CSV")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    runs = {
        "airline": lambda: airline(options.airline) if options.airline else ["needs --airline"],
        "drift": lambda: drift(fetch(list_datasets()[options.corpus], options.data)),
        "stories": stories,
        "quiet": quiet,
    }
    for part in options.parts:
        print(f"== {part}", *runs[part](), sep="\n", flush=True)


if __name__ == "__main__":
    main()
