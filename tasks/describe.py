from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from undersong.core.errors import DamageError
from undersong.core.parts import frames
from undersong.nightly.drift import id_retention, measure_drift
from undersong.nightly.gate import Scorecard
from undersong.nightly.tables import renumbered
from undersong.settings.config import Config
from undersong.store.result import FEED_FILES, MODEL_FILES, Draft, Result
from undersong.store.summary import already_reported, feed_facts, model_facts, period_of
from undersong.store.workspace import Workspace
from undersong.tasks.assign import assign, assigned_posts
from undersong.tasks.clean import read_texts
from undersong.tasks.stage import Stages, plain_task
from undersong.text.clean import as_column
from undersong.topics import storage
from undersong.topics.labeller import NO_TOPIC
from undersong.topics.ledger import Ledger
from undersong.topics.matching import advance
from undersong.topics.scoring import score_assignments
from undersong.trends.window import Window

MAX_COMPARED = 20_000


@plain_task
def challenge(
    config: Config, stages: Stages, champion: Result | None, window: Window | None
) -> Draft:
    """Give the new model's topics their ids, and score it beside the champion on the same posts."""
    trained = stages["train"]
    labeller = storage.load_once(trained / "model", config.model.device)
    window = window or period_of(stages, config.feed.timezone)
    summary = feed_facts(config, stages, window) | model_facts(config, stages, champion, window)

    compared = as_column(read_texts(stages)[:MAX_COMPARED])
    rows = labeller.assign(compared)["topic"].to_numpy()
    ids_before = np.full(len(compared), NO_TOPIC)
    if champion:
        reigning = champion.labeller(config.model.device)
        verdicts = reigning.assign(compared)
        ids_before = verdicts["topic"].to_numpy()
        corpus = labeller.corpus(compared.to_pylist())
        summary["gate"] |= {
            "challenger": asdict(Scorecard.of(labeller.top_words(10), rows, corpus)),
            "champion": asdict(Scorecard.of(reigning.top_words(10), ids_before, corpus)),
        }
    ledger = champion.ledger if champion else Ledger()
    ledger = advance(
        ledger, labeller.topics, labeller.vocabulary, ids_before, rows, summary["date"]
    )
    posts = renumbered(assigned_posts(stages), dict(enumerate(ledger.rows)))
    if champion:
        summary["drift"] = measure_drift(corpus, labeller, reigning, verdicts)
        with suppress(DamageError):  # one figure is not worth a night
            summary["drift"]["id_retention"] = id_retention(champion.assignments(), posts, ledger)
    files = {
        name: stage / name
        for stage in stages.values()
        for name in FEED_FILES + MODEL_FILES
        if (stage / name).exists()
    }
    return Draft(
        labeller,
        ledger,
        posts,
        already_reported(champion, window),
        summary,
        files,
        trained.notes["history"],
    )


@plain_task
def keep_champion(
    workspace: Workspace,
    config: Config,
    stages: Stages,
    champion: Result,
    window: Window,
    gate: dict[str, Any],
) -> Draft:
    """The refused night's posts, labelled by the model that stays."""
    validated, device = stages["validate"], config.model.device
    relabelled = assign(workspace, stages["clean"], champion.folder / "model", device)
    stages = stages | {"assign_champion": relabelled}
    posts = assigned_posts(stages, "assign_champion")
    summary = champion.summary | feed_facts(config, stages, window) | {"gate": gate, "drift": {}}
    scores = score_assignments(frames(posts, "label", "topic"))
    summary["metrics"] = scores and champion.summary["metrics"] | scores
    files = champion.files(MODEL_FILES) | {name: validated / name for name in FEED_FILES}
    return Draft(
        champion.labeller(device),
        champion.ledger.unchanged(),
        posts,
        already_reported(champion, window),
        summary,
        files,
    )
