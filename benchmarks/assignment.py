"""The default model on unseen posts: accuracy by confidence, and under noise."""

import argparse
import random
import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from undersong import TopicModel
from undersong.datasets.corpora import fetch, list_datasets

LONG_WORD = re.compile(r"[A-Za-z]{5,}")
TRAINING_SHARE = 0.8


def typo(word: str, chance: random.Random) -> str:
    at = chance.randrange(1, len(word) - 1)
    swapped, dropped, doubled = word[at + 1] + word[at], word[at + 1], word[at] + word[at : at + 2]
    return word[:at] + chance.choice([swapped, dropped, doubled]) + word[at + 2 :]


def noises(chance: random.Random) -> dict[str, Callable[[str], str]]:
    return {
        "unchanged": lambda text: text,
        "a typo in every long word": lambda text: LONG_WORD.sub(
            lambda word: typo(word[0], chance), text
        ),
        "an ending on every long word": lambda text: LONG_WORD.sub(
            lambda word: word[0] + chance.choice(["s", "ed", "ing"]), text
        ),
        "word pairs joined as hashtags": lambda text: re.sub(
            r"\b([a-z]{3,}) ([a-z]{3,})\b", r"#\1\2", text.lower()
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("undersong-data"), help="corpora")
    parser.add_argument("--corpora", nargs="+", default=["stc-stackoverflow", "banking77"])
    options = parser.parse_args()
    for name in options.corpora:
        posts = pd.read_parquet(fetch(list_datasets()[name], options.data)).sample(
            frac=1, random_state=0
        )
        cut = int(TRAINING_SHARE * len(posts))
        training, unseen = posts[:cut], posts[cut:]
        model = TopicModel(n_topics=posts["label"].nunique()).fit(training["text"])
        meaning = (
            training["label"]
            .groupby(model.labels_)
            .agg(lambda labels: labels.mode()[0])
            .drop(-1, errors="ignore")
        )
        print(f"== {name}: the share of unseen posts whose topic is mostly of their class")
        for noise, apply in noises(random.Random(0)).items():
            assigned = model.assign(unseen["text"].map(apply))
            right = assigned["topic"].map(meaning) == unseen["label"]
            print(f"{noise}: {right.mean():.3f}")
            if noise == "unchanged":
                fifths = pd.qcut(assigned["confidence"].rank(method="first"), 5)
                print("  by fifth of confidence:", right.groupby(fifths).mean().round(2).tolist())


if __name__ == "__main__":
    main()
