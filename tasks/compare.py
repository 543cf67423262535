from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from undersong.comparing.grid import identity
from undersong.comparing.leaderboard import leaderboard
from undersong.core.errors import TrainingError
from undersong.core.progress import log
from undersong.report.comparison import write_comparison
from undersong.settings.model import ModelSettings
from undersong.store.atomic import new_folder
from undersong.store.locking import new_result_name
from undersong.store.stages import Stage, Stages
from undersong.store.summary import Data
from undersong.store.workspace import Workspace
from undersong.tasks.stage import plain_task
from undersong.tasks.words import read_vocabulary
from undersong.topics import storage
from undersong.topics.scoring import TOP_WORDS
from undersong.tracking.runs import Run

Row = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    variant: ModelSettings
    stages: Stages = field(default_factory=dict)
    error: str | None = None

    @property
    def name(self) -> str:
        return "{model} {embeddings} seed {seed}".format_map(identity(self.variant))


@plain_task
def record(trial: Trial, data: Data, parent: Run) -> Row:
    """Log a trial as a child run. Only the flow does, so workers need not reach MLflow."""
    row: Row = identity(trial.variant) | {"error": trial.error}
    with parent.child(trial.name) as run:
        run.log(asdict(trial.variant) | identity(trial.variant), {})
        run.log_data(data)
        if trial.error:
            log.warning("%s failed: %s", trial.name, trial.error)
            run.fail(trial.error)
        else:
            log.info("%s is done", trial.name)  # a worker's own progress is not shown here
            trained = trial.stages["train"]
            scores = trial.stages["evaluate"].notes["metrics"] | {
                key: trained.notes[key] for key in ("topics", "fit_seconds")
            }
            run.log({}, scores, trained.notes["history"], {"stage": trained.folder.name})
            row |= scores | {"folder": trained / "model"}
    return row | {"mlflow_run_id": run.id}


@plain_task
def rank(workspace: Workspace, rows: list[Row], embedded: Stage, parent: Run) -> dict[str, Any]:
    """Save the leaderboard, its page and every run's row, in the workspace and in MLflow."""
    if all(row["error"] for row in rows):
        raise TrainingError(f"Every variant failed. The first: {rows[0]['error']}")
    runs = pd.DataFrame(rows)
    first_seeds = runs.dropna(subset="folder").groupby(["model", "embeddings"])["folder"].first()
    top_words = {
        variant: storage.load(folder, "cpu")[0].top_words(TOP_WORDS)
        for variant, folder in first_seeds.items()
    }
    runs = runs.drop(columns="folder")
    board = leaderboard(runs)
    final = workspace.comparisons / new_result_name()
    with new_folder(final) as out:
        runs.to_parquet(out / "runs.parquet", index=False)
        board.to_parquet(out / "leaderboard.parquet", index=False)
        board.to_csv(out / "leaderboard.csv", index=False)
        write_comparison(out, top_words, *read_vocabulary(embedded))
        parent.log_files(out.iterdir())
    return {
        "folder": str(final),
        "mlflow_run_id": parent.id,
        "leaderboard": board.astype(object).where(board.notna(), None).to_dict("records"),
        "failures": [row for row in rows if row["error"]],
    }
