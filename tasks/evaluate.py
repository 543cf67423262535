from pathlib import Path

import pandas as pd

from undersong.feeds.reading import read_feed
from undersong.feeds.settings import FeedSettings
from undersong.labelling import scoring, storage
from undersong.tasks.clean import read_sample
from undersong.tasks.stage import stage
from undersong.tasks.vocabulary import read_vocabulary
from undersong.workspace.stages import Notes, Stage


@stage
def evaluate(
    out: Path,
    cleaned: Stage,
    embedded: Stage,
    trained: Stage,
    reference: list[Path],
    with_classifiers: bool,
) -> Notes:
    """Score the topics, and the assignments too if the posts have labels."""
    labeller, _ = storage.load(trained / "model", trained.notes["device"])
    vocabulary, vectors = read_vocabulary(embedded)
    posts = pd.read_parquet(cleaned / "posts.parquet", columns=["cleaned", "label"])
    posts["topic"] = pd.read_parquet(trained / "assigned.parquet")["topic"]
    metrics = scoring.score_topics(labeller, read_sample(cleaned).corpus(vocabulary), vectors)
    metrics |= scoring.score_assignments(posts)
    if reference:
        texts = read_feed(reference, FeedSettings(time="none")).rows["text"]
        metrics["npmi_reference"] = scoring.reference_npmi(labeller, texts)
    if with_classifiers:
        metrics |= scoring.score_features(labeller, posts)
    pd.DataFrame([metrics]).to_parquet(out / "metrics.parquet", index=False)
    return {"metrics": metrics}
