from dataclasses import asdict

import numpy as np
import pandas as pd

from undersong.config import Config
from undersong.labelling import storage
from undersong.labelling.labeller import NO_TOPIC
from undersong.labelling.scoring import score_assignments
from undersong.monitoring.drift import id_retention, measure_drift
from undersong.monitoring.gate import Scorecard
from undersong.monitoring.ledger import Ledger
from undersong.monitoring.matching import advance
from undersong.monitoring.window import Window
from undersong.publishing.result import FEED_FILES, MODEL_FILES, Draft, Result
from undersong.publishing.summary import already_reported, feed_facts, model_facts, period_of
from undersong.tasks.stage import plain_task
from undersong.text.clean import clean
from undersong.workspace.stages import Stage

MAX_COMPARED = 20_000


@plain_task
def challenge(
    config: Config, stages: dict[str, Stage], champion: Result | None, window: Window | None
) -> Draft:
    """Give the new model's topics their ids, and score it beside the champion on the same posts."""
    trained = stages["train"]
    labeller, _ = storage.load(trained / "model", config.model.device)
    posts = pd.read_parquet(stages["clean"] / "posts.parquet").join(
        pd.read_parquet(trained / "assigned.parquet")
    )
    window = window or period_of(posts, config.feed.timezone)
    summary = feed_facts(config, stages, window) | model_facts(config, stages, champion, window)

    compared = posts[posts["cleaned"] != ""].drop_duplicates("cleaned")
    compared = compared.iloc[
        np.argsort(pd.util.hash_pandas_object(compared["cleaned"], index=False))[:MAX_COMPARED]
    ]
    rows, ids_before = compared["topic"].to_numpy(), np.full(len(compared), NO_TOPIC)
    if champion:
        reigning = champion.labeller(config.model.device)
        verdicts = reigning.assign(compared["cleaned"])
        ids_before = verdicts["topic"].to_numpy()
        corpus = labeller.corpus(compared["cleaned"].tolist())
        summary["gate"] |= {
            "challenger": asdict(Scorecard.of(labeller.top_words(10), rows, corpus)),
            "champion": asdict(Scorecard.of(reigning.top_words(10), ids_before, corpus)),
        }
    ledger = champion.ledger if champion else Ledger()
    ledger = advance(
        ledger, labeller.topics, labeller.vocabulary, ids_before, rows, summary["date"]
    )
    posts["topic"] = np.array([*ledger.rows, NO_TOPIC])[posts["topic"]]
    if champion:
        summary["drift"] = measure_drift(corpus, labeller, reigning, verdicts) | {
            "id_retention": id_retention(champion.table("assignments"), posts, ledger)
        }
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
    config: Config,
    stages: dict[str, Stage],
    champion: Result,
    window: Window,
    gate: dict[str, object],
) -> Draft:
    """The refused night's posts, labelled by the model that stays."""
    validated, labeller = stages["validate"], champion.labeller(config.model.device)
    posts = pd.read_parquet(validated / "posts.parquet")
    posts = posts.join(labeller.assign(clean(posts["text"])))
    summary = champion.summary | feed_facts(config, stages, window) | {"gate": gate, "drift": {}}
    summary["metrics"] = (
        champion.summary["metrics"] | score_assignments(posts) if len(posts) else {}
    )
    files = champion.files(MODEL_FILES) | {name: validated / name for name in FEED_FILES}
    return Draft(
        labeller,
        champion.ledger.unchanged(),
        posts,
        already_reported(champion, window),
        summary,
        files,
    )
