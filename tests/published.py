"""Published results in the documented format, made without Prefect or MLflow."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

from undersong.core.topics import Topics
from undersong.datasets.synthetic import synthetic_feed
from undersong.models.grouping.describe import group_words
from undersong.report.morning import write_reports
from undersong.store.posts import Tally
from undersong.store.result import Result
from undersong.text.clean import clean
from undersong.text.hashtags import Hashtags
from undersong.text.sample import draw_sample
from undersong.topics.examples import choose_examples
from undersong.topics.keywords import choose_keywords
from undersong.topics.labeller import Labeller
from undersong.topics.themes import with_themes
from undersong.trends.counting import count_posts
from undersong.trends.table import measure_trends

MARKUP = '</script><script>alert(1)</script><img src="x" onerror="alert(2)"> $$x^2$$ @{text} &amp;'
SCORES = {"assigned_share": 0.99, "effective_topics": 12.5, "npmi": 0.25}


@cache
def week():
    """A synthetic week under its planted topics; a blackout starts on the last day.

    The labeller has no model, since the report must never run one.
    """
    feed = synthetic_feed(1500, days=7).rename(columns={"created_at": "time"})
    sample = draw_sample(clean(feed.text), "en")
    vocabulary = sample.vocabulary()
    labeller = Labeller(None, sample.lexicon, vocabulary, None, None)
    planted = pd.factorize(feed.label)[0]
    corpus, labels = (
        labeller.corpus(clean(feed.text[planted >= 0]).to_pylist()),
        planted[planted >= 0],
    )
    weights = group_words(corpus.lemmas, labels, 15)
    untagged = Hashtags.of(corpus, [""] * len(corpus), sample.lexicon)
    keywords = choose_keywords(weights, corpus, labels, untagged)
    topics = with_themes(Topics.numbered(weights, keywords, np.bincount(labels).tolist()))
    posts = feed.assign(
        topic=planted,
        confidence=np.random.default_rng(0).random(len(feed)),
        status=np.where(planted < 0, "no_text", "assigned"),
    )
    return replace(labeller, topics=topics), posts


def topic_of(label):
    return int(week()[1].query("label == @label").topic.mode()[0])


def publish(folder, posts, labeller=None, names=(), muted=(), ledger=(), trends=None, **facts):
    """Write the tables, then the report, whose path is returned."""
    labeller = labeller or week()[0]
    counts = count_posts([pa.table(posts.astype({"author": "str"}))], "UTC")
    topics = Tally(counts, choose_examples(posts)).beside(labeller.topic_table())
    ids = topics.topic.tolist()
    topics = topics.assign(
        name=list((dict(zip(ids, topics.name, strict=True)) | dict(names)).values()),
        state=np.where(topics.topic.isin(muted), "muted", "continued"),
    )
    trends = measure_trends(counts, ids, "2026-12-31", []) if trends is None else trends
    days = sorted(set(map(str, trends.date)))
    born = [{"date": days[0] if days else None, "state": "new", "other": None}]
    entries = {
        topic: {"name": name, "state": "continued", "history": born}
        for topic, name in zip(ids, topics.name, strict=True)
    }
    for topic, entry in dict(ledger).items():
        entries[topic] = entries.get(topic, {}) | entry
    assigned = int((posts.topic >= 0).sum())
    summary = {
        "command": "nightly",
        "date": days[-1] if days else None,
        "window": [days[0], days[-1]] if days else None,
        "timezone": "UTC",
        "experiment": "undersong",
        "data": {"files": [], "digest": "0"},
        "rows": {"read": len(posts) + 7, "quarantined": 3, "duplicates": 4, "excluded": 7}
        | {"posts": len(posts), "assigned": assigned, "unassigned": len(posts) - assigned},
        "statuses": posts.status.value_counts().to_dict(),
        "quarantine": {"no time": 3},
        "contracts": [{"contract": "posts", "rule": "rows can be read", "finding": "holds"}],
        "stages": {"train": {"seconds": 2.5, "reused": False, "folder": "train-0"}},
        "settings": {"model": "distilled", "seed": 0},
        "model": {"stage": "train-0", "date": None, "encoder": "none", "languages": ["en"]}
        | {"training_texts": len(posts)},
        "coverage": {"source": "cbow", "words": 90, "types": 0.5, "tokens": 0.75}
        | {"missing": [{"word": "zzyzx", "uses": 9}]},
        "metrics": {"npmi": 0.25, "perplexity": None},
        "gate": {"verdict": "accepted", "reason": "It holds up."}
        | {"challenger": SCORES, "champion": SCORES | {"npmi": 0.125}},
        "drift": {"id_retention": None},
        "feed_change": False,
        "feed_change_reason": None,
        "undersong": "0.1.0",
        "published_at": "2026-03-09T03:00:00+00:00",
        "mlflow_run_id": "0" * 32,
    }
    (folder / "summary.json").write_text(json.dumps(summary | facts))
    posts.to_parquet(folder / "assignments.parquet")
    topics.to_parquet(folder / "topics.parquet")
    trends.to_parquet(folder / "trends.parquet")
    pd.DataFrame(
        {"topic": topic, "muted": topic in muted, "shown_as": topic} | entry
        for topic, entry in entries.items()
    ).to_parquet(folder / "ledger.parquet")
    write_reports(Result(folder), labeller)
    return folder / "report.html"
