"""How far tonight's posts have moved from what the champion knows."""

import numpy as np
import pandas as pd

from undersong.core.corpus import Corpus
from undersong.core.parts import Part
from undersong.feeds.settling.hashing import hash_rows
from undersong.topics.labeller import NO_TOPIC, Labeller
from undersong.topics.ledger import Ledger

MAX_FOLLOWED = 2_000_000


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


def id_retention(published: list[Part], tonight: list[Part], ledger: Ledger) -> float | None:
    """The share of the posts in both that keep their topic id. A large feed is sampled by id."""
    stride = np.uint64(sum(len(part.read(["topic"])) for part in tonight) // MAX_FOLLOWED + 1)

    def followed(part: Part) -> pd.DataFrame:
        posts = part.read(["id", "text", "topic"])
        posts = posts.filter(hash_rows(posts["id"]) % stride == 0)
        return pd.DataFrame(
            {"post": hash_rows(posts["id"], posts["text"]), "topic": posts["topic"]}
        )

    both = pd.concat(map(followed, published)).merge(pd.concat(map(followed, tonight)), on="post")
    kept = both["topic_x"] == both["topic_y"].replace(ledger.curation.merged_into)
    return float(np.mean(kept)) if len(both) else None
