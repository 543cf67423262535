"""How much of a label an SVM can read from a text's topic weights."""

import numpy as np
from sklearn.metrics import precision_recall_fscore_support
from sklearn.svm import SVC

TRAINING_SHARE = 0.8


def svm_scores(features: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """Fit on the first 80% of shuffled rows, and score the rest; classes weigh equally."""
    cut = int(TRAINING_SHARE * len(labels))
    if len(set(labels[:cut])) < 2:
        return {}
    scores: dict[str, float] = {}
    for kernel in ("linear", "rbf"):
        predicted = SVC(kernel=kernel).fit(features[:cut], labels[:cut]).predict(features[cut:])
        precision, recall, f1, _ = precision_recall_fscore_support(
            labels[cut:], predicted, average="macro", zero_division=0
        )
        named = {
            "accuracy": np.mean(predicted == labels[cut:]),
            "precision": precision,
            "recall": recall,
            "f1": f1,
        }
        scores |= {f"svm_{kernel}_{name}": float(value) for name, value in named.items()}
    return scores
