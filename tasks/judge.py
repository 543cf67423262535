from typing import Any

import pandas as pd

from undersong.core.errors import TooFewPostsError
from undersong.monitoring.gate import Scorecard, lack_of_data, objection
from undersong.monitoring.window import Window, local_days
from undersong.publishing.result import Result
from undersong.tasks.stage import plain_task
from undersong.text.clean import clean
from undersong.text.sample import training_texts
from undersong.workspace.stages import Stage


def require_data(validated: Stage, champion: Result | None, window: Window) -> None:
    posts = pd.read_parquet(validated / "posts.parquet", columns=["time", "text"])
    day_posts = int((local_days(posts["time"], window.zone) == window.last).sum())
    usual = champion.summary["model"]["training_texts"] if champion else 0
    if reason := lack_of_data(
        day_posts, len(training_texts(clean(posts["text"]))), usual, window.last
    ):
        raise TooFewPostsError(reason)


@plain_task
def judge(gate: dict[str, Any], force: bool) -> dict[str, Any]:
    """The gate's verdict on the two scorecards."""
    reason = objection(Scorecard(**gate["challenger"]), Scorecard(**gate["champion"]))
    if reason is None:
        return gate | {
            "verdict": "accepted",
            "reason": "The challenger holds up against the champion.",
        }
    if force:
        return gate | {"verdict": "accepted", "reason": f"Forced. {reason}"}
    return gate | {"verdict": "refused", "reason": reason}
