from typing import Any

from undersong.core.errors import TooFewPostsError
from undersong.nightly.gate import Scorecard, lack_of_data, objection
from undersong.store.result import Result
from undersong.store.summary import period_of
from undersong.tasks.stage import Stages, plain_task
from undersong.trends.window import Window


def require_data(stages: Stages, champion: Result | None, window: Window) -> None:
    period = period_of(stages, window.zone)
    day_has_posts = period is not None and period.last == window.last
    usual = champion.summary["model"]["training_texts"] if champion else 0
    texts = stages["clean"].notes["training_texts"]
    if reason := lack_of_data(day_has_posts, texts, usual, window.last):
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
