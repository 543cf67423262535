"""Give every post its topic, and score the model that did."""

from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

from undersong.core.progress import track
from undersong.core.spreading import spread
from undersong.feeds.files.locations import File
from undersong.feeds.reading import gather_posts
from undersong.settings.feed import FeedSettings
from undersong.store.stages import Notes, Stage, Stages
from undersong.tables.parts import Part, frames, parts_of
from undersong.tasks.gather import cleaned_posts
from undersong.tasks.stage import stage
from undersong.tasks.words import read_sample, read_vocabulary
from undersong.topics import scoring, storage


@stage
def assign(out: Path, cleaned: Stage, model: Path, device: str) -> Notes:
    parts = track(parts_of(cleaned / "cleaned"), "assigning")
    list(spread(partial(assign_part, out, model, device), parts))
    return {}


def assign_part(out: Path, model: Path, device: str, part: Part) -> None:
    assigned = storage.load_once(model, device).assign(part.read()["cleaned"])
    part.write(out / "assigned", pa.Table.from_pandas(assigned.drop(columns=["name", "theme"])))


@stage
def evaluate(out: Path, stages: Stages, reference: list[File], with_classifiers: bool) -> Notes:
    """Score the topics, and the assignments too if the posts have labels."""
    labeller = storage.load_once(stages["train"] / "model", stages["train"].notes["device"])
    vocabulary, vectors = read_vocabulary(stages["vocabulary"])
    metrics = scoring.score_topics(labeller, read_sample(stages).corpus(vocabulary), vectors)
    metrics |= scoring.score_assignments(frames(assigned_posts(stages), "label", "topic"))
    if reference:
        texts = gather_posts(reference, FeedSettings(time="none"))["text"]
        metrics["npmi_reference"] = scoring.reference_npmi(labeller, texts)
    if with_classifiers:
        posts = frames(cleaned_posts(stages), "cleaned", "label")
        metrics |= scoring.score_features(labeller, posts)
    pd.DataFrame([metrics]).to_parquet(out / "metrics.parquet", index=False)
    return {"metrics": metrics}


def assigned_posts(stages: Stages) -> list[Part]:
    return parts_of(stages["validate"] / "posts", stages["assign"] / "assigned")
