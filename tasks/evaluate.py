from pathlib import Path

import pandas as pd

from undersong.core.parts import frames
from undersong.feeds.files.locations import File
from undersong.feeds.reading import gather_posts
from undersong.settings.feed import FeedSettings
from undersong.store.stages import Notes
from undersong.tasks.assign import assigned_posts
from undersong.tasks.clean import cleaned_posts
from undersong.tasks.lemmatise import read_sample
from undersong.tasks.stage import Stages, stage
from undersong.tasks.vocabulary import read_vocabulary
from undersong.topics import scoring, storage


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
