"""Mean and spread over seeds, best first."""

import pandas as pd

NOT_SCORES = ["model", "embeddings", "seed", "error", "mlflow_run_id"]


def leaderboard(runs: pd.DataFrame) -> pd.DataFrame:
    """Each metric's mean, and its standard deviation as `<metric>_std`; by NMI, or else NPMI."""
    keys = [runs["model"], runs["embeddings"]]
    scores = runs.drop(columns=NOT_SCORES).astype(float).groupby(keys)
    failed = runs["error"].notna()
    counts = pd.DataFrame({"seeds": ~failed, "failed": failed}).groupby(keys).sum()
    board = counts.join(scores.mean()).join(scores.std().add_suffix("_std"))
    order = [metric for metric in ("nmi", "npmi") if metric in board]
    return board.sort_values(order, ascending=False).reset_index()
