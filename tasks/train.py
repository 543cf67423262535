import time
from pathlib import Path

import pandas as pd

from undersong.core.settings import ModelSettings
from undersong.labelling import storage, training
from undersong.tasks.clean import read_sample
from undersong.tasks.stage import stage
from undersong.tasks.vocabulary import read_vocabulary
from undersong.workspace.stages import Notes, Stage


@stage
def train(out: Path, cleaned: Stage, embedded: Stage, settings: ModelSettings) -> Notes:
    """Fit the model on the sample, and give every post its topic."""
    started = time.monotonic()
    labeller = training.train(read_sample(cleaned), *read_vocabulary(embedded), settings)
    fit_seconds = round(time.monotonic() - started, 2)
    texts = pd.read_parquet(cleaned / "posts.parquet", columns=["cleaned"])["cleaned"]
    assigned = labeller.assign(texts)
    assigned.to_parquet(out / "assigned.parquet", index=False)
    storage.save(labeller, labeller.count_posts(assigned["topic"].to_numpy()), out / "model")
    return {
        "topics": len(labeller.topics),
        "encoder": labeller.settings.encoder,
        "device": settings.device,
        "fit_seconds": fit_seconds,
        "history": labeller.model.history,
    }
