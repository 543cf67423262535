from dataclasses import replace
from datetime import datetime
from typing import Any

from prefect.runtime import flow_run

from undersong.core.errors import ContractError, TooFewPostsError, TrainingError
from undersong.core.progress import log
from undersong.flows.steps import Job, fit, gather, label, receiving, starting
from undersong.nightly import calendar
from undersong.nightly.gate import NOT_HELD, Contest, Refusal, require_data
from undersong.nightly.layouts import check_layouts, require_times
from undersong.nightly.webhook import reporting_failure, send
from undersong.settings.config import Config
from undersong.store.deliveries import Delivery, keep_only
from undersong.store.result import Result
from undersong.store.stages import Stages
from undersong.store.state import Night, State
from undersong.tables.parts import frames
from undersong.tasks.draft import as_day_so_far, as_night, draft_challenger, draft_champion
from undersong.tasks.gather import cleaned_posts
from undersong.tasks.judge import judge
from undersong.tasks.label import assign
from undersong.tasks.publish import announce, mend_alias, mend_model, publish, tidy
from undersong.tasks.stage import plain_flow
from undersong.tasks.stories import with_stories
from undersong.tasks.train import Yesterday
from undersong.trends.window import TODAY, Window, arrived_until, windows


@plain_flow("undersong-nightly")
def nightly(
    inputs: list[str],
    settings: dict[str, Any] | None = None,
    date: str | None = None,
    since: str | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Retrain, judge and publish each night from `since` to `date`, by default just yesterday.

    The `date` "today" publishes the part of the day that has arrived, and trains nothing.
    """
    with reporting_failure():
        config = Config.from_settings(settings or {})
        now, zone = flow_run.scheduled_start_time, config.feed.timezone
        planned = windows(date, since, config.window, zone, now)
        with starting(inputs, config) as job:
            outcome = run_nights(job, planned, force, now if date == TODAY else None)
            summary = Result(job.workspace.published_result()).summary
    asked = {"date": planned[-1].last, "verdict": outcome.verdict, "reason": outcome.reason}
    return summary.released(workspace=str(config.workspace)).to_json() | {"night": asked}


def run_nights(job: Job, planned: list[Window], force: bool, now: datetime | None) -> Night:
    """Returns the outcome of the last. With `now`, the last is a day that is not over."""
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
            try:
                if now and window == asked:
                    outcome = day_so_far(job, deliveries, window, now, force)
                else:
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
    log.info("== night of %s", window.last)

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

    # Find stories, count and publish
    draft = as_night(draft, window, outcome, layouts)
    draft = with_stories(workspace, stages, draft, champion, config.model.device)
    publish(workspace, draft, job.sources.contracts)
    return outcome


def day_so_far(
    job: Job, deliveries: list[Delivery], window: Window, now: datetime, force: bool
) -> Night:
    config, workspace, champion = job.config, job.workspace, Result.current(job.workspace)
    log.info("== %s so far", window.last)

    known = _state(champion).layouts
    layouts, notices = check_layouts(known, deliveries, window, config.feed, force)
    feed, stages = gather(job, deliveries, window)
    times = (posts["time"] for posts in frames(cleaned_posts(stages), "time"))
    until = arrived_until(times, window, now)
    feed = replace(feed, notices=notices, until=until.isoformat() if until else None)

    if not champion:  # there is no model to keep yet
        stages, contest = challenge(job, stages, None, window, force)
        assert isinstance(contest, Contest)
        draft = draft_challenger(config, feed, label(job, stages), contest, None)
    elif not until:
        return Night("accepted", "None of its posts has arrived yet.")
    elif calendar.is_same_part_of_day(champion.summary.feed, feed):
        log.info("No post has arrived since the last run; nothing changes.")
        return Night("accepted", champion.summary.work.gate.reason)
    else:
        labelled = assign(workspace, stages["clean"], champion.model, config.model.device)
        draft = draft_champion(config, feed, stages | {"assign": labelled}, NOT_HELD, champion)

    draft = as_day_so_far(draft, window, champion, layouts)
    draft = with_stories(workspace, stages, draft, champion, config.model.device)
    publish(workspace, draft, job.sources.contracts)
    return Night("accepted", draft.summary.work.gate.reason)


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
