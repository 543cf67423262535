import time
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Self

import pandas as pd

from undersong.config import Config
from undersong.core.settings import ModelSettings
from undersong.embeddings.memory import recall, remember
from undersong.labelling import storage, training
from undersong.monitoring.window import Window, local_days
from undersong.publishing.result import Result
from undersong.tasks.clean import read_sample
from undersong.tasks.stage import stage
from undersong.tasks.vocabulary import read_vocabulary
from undersong.workspace.stages import Notes, Stage

SHAPING_SETTINGS = ("model", "n_topics", "granularity")


@dataclass(frozen=True)
class Yesterday:
    """What a night takes over from the champion."""

    word_embeddings: list[Path]
    text_embeddings: list[Path]
    model: Path | None
    """Absent if the settings now ask for other topics."""
    last_old_day: str
    zone: str

    @classmethod
    def of(cls, champion: Result, config: Config, window: Window) -> Self:
        folder, before, now = champion.folder, champion.summary["settings"], asdict(config.model)
        same_shape = all(before[name] == now[name] for name in SHAPING_SETTINGS)
        eve = str(date.fromisoformat(window.last) - timedelta(1))
        return cls(
            [folder / "word-embeddings.parquet"],
            [folder / "text-embeddings.parquet"],
            folder / "model" if same_shape else None,
            min(champion.summary["model"]["date"] or eve, eve),
            window.zone,
        )


@stage
def train(
    out: Path, cleaned: Stage, embedded: Stage, settings: ModelSettings, yesterday: Yesterday | None
) -> Notes:
    """Fit the model on the sample, and give every post its topic."""
    started = time.monotonic()
    sample = read_sample(cleaned)
    posts = pd.read_parquet(cleaned / "posts.parquet", columns=["cleaned", "time"])
    encoder = recall(
        training.encoder_for(sample, settings), yesterday.text_embeddings if yesterday else []
    )
    earlier = None
    if yesterday and yesterday.model:
        is_old = local_days(posts["time"], yesterday.zone) <= yesterday.last_old_day
        earlier = training.Earlier(
            storage.load(yesterday.model, settings.device)[0], posts["cleaned"][is_old]
        )
    labeller = training.train(sample, *read_vocabulary(embedded), settings, encoder, earlier)
    fit_seconds = round(time.monotonic() - started, 2)
    remember(encoder, out / "text-embeddings.parquet")
    assigned = labeller.assign(posts["cleaned"])
    assigned.drop(columns="name").to_parquet(out / "assigned.parquet", index=False)
    storage.save(labeller, labeller.count_posts(assigned["topic"].to_numpy()), out / "model")
    return {
        "topics": len(labeller.topics),
        "encoder": labeller.settings.encoder,
        "device": settings.device,
        "fit_seconds": fit_seconds,
        "history": labeller.model.history,
    }
