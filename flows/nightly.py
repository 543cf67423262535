from dataclasses import replace
from typing import Any

from prefect.runtime import flow_run

from undersong.core.errors import ContractError, TooFewPostsError, TrainingError
from undersong.core.progress import log
from undersong.flows.steps import Job, fit, gather, label, receiving, starting
from undersong.nightly import calendar
from undersong.nightly.gate import Contest, Refusal, require_data
from undersong.nightly.layouts import check_layouts, require_times
from undersong.nightly.webhook import reporting_failure, send
from undersong.settings.config import Config
from undersong.store.deliveries import Delivery, keep_only
from undersong.store.result import Result
from undersong.store.stages import Stages
from undersong.store.state import Night, State
from undersong.tasks.draft import as_night, draft_challenger, draft_champion
from undersong.tasks.judge import judge
from undersong.tasks.label import assign
from undersong.tasks.publish import announce, mend_alias, mend_model, publish, tidy
from undersong.tasks.stage import plain_flow
from undersong.tasks.train import Yesterday
from undersong.trends.window import Window, windows


@plain_flow("undersong-nightly")
def nightly(
    inputs: list[str],
    settings: dict[str, Any] | None = None,
    date: str | None = None,
    since: str | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Retrain, judge and publish each night from `since` to `date`, by default just yesterday."""
    with reporting_failure():
        config = Config.from_settings(settings or {})
        now, zone = flow_run.scheduled_start_time, config.feed.timezone
        planned = windows(date, since, config.window, zone, now)
        with starting(inputs, config) as job:
            outcome = run_nights(job, planned, force)
            summary = Result(job.workspace.published_result()).summary
    asked = {"date": planned[-1].last, "verdict": outcome.verdict, "reason": outcome.reason}
    return summary.released(workspace=str(config.workspace)).to_json() | {"night": asked}


def run_nights(job: Job, planned: list[Window], force: bool) -> Night:
    """Returns the outcome of the last."""
    workspace, asked = job.workspace, planned[-1]
    mend_model(workspace)
    mend_alias(workspace)
    is_webhook_up = announce(workspace)  # the digests that a crash or an outage held back
    state = _state(Result.current(workspace))
    first = next((w for w in planned if not calendar.is_closed(state, w.last, force)), asked)
    with receiving(job, replace(asked, first=first.first)) as deliveries:
        keep_only(workspace, deliveries)
        require_times(deliveries)
        for window in planned[planned.index(first) :]:
            log.info("== night of %s", window.last)
            try:
                outcome = night(job, deliveries, window, window == asked, force)
            except TooFewPostsError as error:  # and no champion yet to label the day
                if window == asked:
                    raise
                log.info("Skipped. %s", error)
                continue
            is_webhook_up = (is_webhook_up or window == asked) and announce(workspace)
            tidy(workspace, job.config.keep)
    return outcome


def night(
    job: Job, deliveries: list[Delivery], window: Window, is_asked_for: bool, force: bool
) -> Night:
    config, workspace, champion = job.config, job.workspace, Result.current(job.workspace)
    state = _state(champion)

    if calendar.is_closed(state, window.last, force):
        log.info("It has a good result, and later nights have followed. See --force.")
        return state.nights[window.last]

    # Gather
    layouts, notices = check_layouts(state.layouts, deliveries, window, config.feed, force)
    feed, stages = gather(job, deliveries, window)
    feed = replace(feed, notices=notices)
    identity = calendar.identity(config.model, job.sources, feed.data.digest, window)
    model = champion.summary.training.model.stage if champion else None
    if known := calendar.known_outcome(state, window.last, identity, model, is_asked_for, force):
        log.info("Already done with the same posts and settings; nothing changes.")
        return known

    # Train and judge
    stages, contest = challenge(job, stages, champion, window, force)
    outcome = Night(contest.verdict.verdict, contest.verdict.reason, identity)

    # Label, with the model that won
    if isinstance(contest, Contest):
        draft = draft_challenger(config, feed, label(job, stages), contest, champion)
    elif champion and window.last >= state.last_good_night:
        labelled = assign(workspace, stages["clean"], champion.model, config.model.device)
        draft = draft_champion(config, feed, stages | {"assign": labelled}, contest, champion)
    else:  # a later night has a good result, which stays
        if is_asked_for:
            send(f"Undersong, {window.last}: refused, and nothing published. {outcome.reason}")
        return outcome

    # Count and publish
    publish(workspace, as_night(draft, window, outcome, layouts), job.sources.contracts)
    return outcome


def challenge(
    job: Job, stages: Stages, champion: Result | None, window: Window, force: bool
) -> tuple[Stages, Contest | Refusal]:
    """Train a challenger. Returns the contest that it won, or why it is refused."""
    usual = champion.summary.training.model.training_texts if champion and not force else 0
    has_posts = window.last in stages["validate"].notes["days"]
    try:
        require_data(window.last, has_posts, stages["clean"].notes["training_texts"], usual)
        yesterday = Yesterday.of(champion, job.config, window) if champion else None
        stages = fit(job, stages, yesterday)
    except (ContractError, TooFewPostsError, TrainingError) as error:
        if not champion:
            raise
        return stages, Refusal.of(error)
    contest = judge(stages, champion, job.config.model.device)
    if contest.verdict.is_accepted:
        return stages, contest
    return stages, contest.forced() if force else Refusal(contest.verdict, contest.drift)


def _state(champion: Result | None) -> State:
    return champion.state if champion else State()
