"""How far tonight's posts have moved from what the champion knows."""

import numpy as np
import pandas as pd

from undersong.core.corpus import Corpus
from undersong.labelling.labeller import NO_TOPIC, Labeller
from undersong.monitoring.ledger import Ledger


def measure_drift(
    corpus: Corpus, challenger: Labeller, champion: Labeller, verdicts: pd.DataFrame
) -> dict[str, float | None]:
    """`corpus` is in the challenger's vocabulary; `verdicts` are the champion's on its texts."""
    is_new = champion.vocabulary.ids(challenger.vocabulary.lemmas) < 0
    return {
        "new_word_rate": float(is_new[corpus.lemmas.ids].mean()),
        "champion_assigned_share": float((verdicts["topic"] != NO_TOPIC).mean()),
        "champion_confidence": float(verdicts["confidence"].mean()),
    }


def id_retention(published: pd.DataFrame, tonight: pd.DataFrame, ledger: Ledger) -> float | None:
    """The share of the posts in both that keep their topic id."""
    both = published[["id", "text", "topic"]].merge(
        tonight[["id", "text", "topic"]], on=["id", "text"]
    )
    kept = both["topic_x"] == both["topic_y"].replace(ledger.curation.merged_into)
    return float(np.mean(kept)) if len(both) else None
