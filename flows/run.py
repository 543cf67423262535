from dataclasses import replace
from typing import Any

from undersong.flows.steps import fit, gather, label, receiving, starting
from undersong.settings.config import Config
from undersong.store.result import Result
from undersong.tasks.draft import draft_challenger
from undersong.tasks.judge import judge
from undersong.tasks.publish import mend_model, publish
from undersong.tasks.stage import plain_flow
from undersong.tasks.stories import with_stories


@plain_flow("undersong-run")
def run(inputs: list[str], settings: dict[str, Any] | None = None) -> dict[str, Any]:
    """Fit one model on a feed and publish it. `settings` has the keys of the config file."""
    config = Config.from_settings(settings or {})
    with starting(inputs, config) as job, receiving(job) as deliveries:
        mend_model(job.workspace)
        champion = Result.current(job.workspace)
        feed, stages = gather(job, deliveries, None)
        stages = fit(job, stages)
        contest = judge(stages, champion, config.model.device).waived()
        draft = draft_challenger(config, feed, label(job, stages), contest, champion)
        if draft.state.is_history:  # no night has run, so the history starts again here
            draft = replace(draft, reported=None)
        draft = with_stories(job.workspace, stages, draft, champion, config.model.device)
        return publish(job.workspace, draft, job.sources.contracts).to_json()
