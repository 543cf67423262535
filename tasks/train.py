import time
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from undersong.embeddings.memory import recall, remember
from undersong.settings.config import Config
from undersong.settings.model import ModelSettings
from undersong.store.result import Result
from undersong.store.stages import Notes, Stages
from undersong.tables.parts import frames
from undersong.tasks.gather import cleaned_posts
from undersong.tasks.stage import stage
from undersong.tasks.words import read_sample, read_vocabulary
from undersong.text.clean import as_column
from undersong.topics import storage, training
from undersong.trends.window import Window, local_days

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
        folder, trained, now = champion.folder, champion.summary.training, asdict(config.model)
        same_shape = all(trained.settings[name] == now[name] for name in SHAPING_SETTINGS)
        eve = str(date.fromisoformat(window.last) - timedelta(1))
        return cls(
            [folder / "word-embeddings.parquet"],
            [folder / "text-embeddings.parquet"],
            folder / "model" if same_shape else None,
            min(trained.model.date or eve, eve),
            window.zone,
        )

    def new_texts(self, stages: Stages, texts: list[str]) -> set[str]:
        """Those of `texts` that no one had posted by the champion's last day."""
        new = pa.array(texts, pa.large_string())
        for posts in frames(cleaned_posts(stages), "cleaned", "time"):
            old = posts["cleaned"][local_days(posts["time"], self.zone) <= self.last_old_day]
            new = new.filter(pc.invert(pc.is_in(new, as_column(old))))
        return set(new.to_pylist())


@stage
def train(out: Path, stages: Stages, settings: ModelSettings, yesterday: Yesterday | None) -> Notes:
    """Fit the model on the sample."""
    started = time.monotonic()
    sample = read_sample(stages)
    encoder = recall(
        training.encoder_for(sample, settings), yesterday.text_embeddings if yesterday else []
    )
    earlier = None
    if yesterday and yesterday.model:
        labeller, _ = storage.load(yesterday.model, settings.device)
        earlier = training.Earlier(labeller, yesterday.new_texts(stages, sample.texts))
    words = read_vocabulary(stages["vocabulary"])
    labeller = training.train(sample, *words, settings, encoder, earlier)
    fit_seconds = round(time.monotonic() - started, 2)
    remember(encoder, out / "text-embeddings.parquet")
    storage.save(labeller, [0] * len(labeller.topics), out / "model")  # publishing counts the posts
    return {
        "topics": len(labeller.topics),
        "encoder": labeller.settings.encoder,
        "device": settings.device,
        "fit_seconds": fit_seconds,
        "history": labeller.model.history,
    }
