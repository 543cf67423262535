"""Put the stages together as the draft of a result, with the new model or with the champion."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime

import pandas as pd
from prefect.runtime import flow_run

from undersong.core.errors import DamageError
from undersong.nightly import calendar
from undersong.nightly.gate import Contest, Refusal
from undersong.nightly.publishing import Draft, renumbered
from undersong.settings.config import Config
from undersong.store.deliveries import Delivery
from undersong.store.result import MODEL_FILES, Result
from undersong.store.stages import Stages
from undersong.store.state import Layout, Night, State
from undersong.store.summary import (
    Data,
    Feed,
    Model,
    Release,
    Rows,
    StageUse,
    Summary,
    Training,
    Verdict,
    Work,
)
from undersong.tables.parts import frames, parts_of
from undersong.tasks.label import assigned_posts
from undersong.tasks.stage import plain_task
from undersong.topics import storage
from undersong.topics.ledger import Ledger
from undersong.topics.matching import advance, id_retention
from undersong.topics.scoring import Metrics, score_assignments
from undersong.trends.table import days_before
from undersong.trends.window import Window, period


def describe_feed(
    deliveries: Sequence[Delivery], stages: Stages, window: Window | None, zone: str
) -> Feed:
    validated, notices = stages["validate"].notes, []
    rows = Rows(**validated["rows"])
    if window:
        read = sum(delivery.notes["rows"] for delivery in deliveries)
        marked = sum(delivery.notices for delivery in deliveries)
        outside = read - rows.read - marked
        rows = replace(rows, read=read, deleted=rows.deleted + marked, outside_window=outside)
    else:
        window = period(validated["days"], zone, datetime.now(UTC))
    if window and (strays := [day for day in validated["days"] if day > window.last]):
        notices.append(f"Left out of the trends as stray dates: {', '.join(sorted(strays)[:5])}.")
    return Feed(
        window.last if window else None,
        (window.first, window.last) if window else None,
        zone,
        Data([delivery.notes for delivery in deliveries], validated["digest"]),
        rows,
        validated["quarantine"],
        notices,
    )


@plain_task
def draft_challenger(
    config: Config, feed: Feed, stages: Stages, contest: Contest, champion: Result | None
) -> Draft:
    """Give the new model's topics their ids."""
    trained, drift = stages["train"], dict(contest.drift)
    labeller = storage.load_once(trained / "model", config.model.device)
    earlier = champion.ledger if champion else Ledger()
    ledger = advance(
        earlier, labeller.topics, labeller.vocabulary, contest.before, contest.after, feed.date
    )
    posts = renumbered(assigned_posts(stages), dict(enumerate(map(ledger.shown_as, ledger.rows))))
    state = State()
    if champion:
        drift["id_retention"] = None
        with suppress(DamageError):  # one figure is not worth a night
            drift["id_retention"] = id_retention(champion.parts("assignments"), posts)
        shares_a_file = not _files(feed).isdisjoint(_files(champion.summary.feed))
        ledger = ledger.after(earlier, shares_a_file or drift["id_retention"] is not None)
        is_same_model = champion.summary.training.model.stage == trained.folder.name
        state = replace(
            champion.state,
            previous=champion.state.previous if is_same_model else champion.last_with_posts,
            stands_in_for=None,
            last_whole=None,
            has_all_links=True,
            is_history=not champion.state.nights,  # unless this is a night too
        )
    model = Model(
        trained.folder.name,
        feed.date,
        trained.notes["encoder"],
        stages["lemmatise"].notes["languages"],
        stages["clean"].notes["training_texts"],
    )
    summary = Summary(
        feed,
        Training(asdict(config.model), model, stages["vocabulary"].notes["coverage"]),
        _work(stages, contest.verdict, stages["evaluate"].notes["metrics"], drift),
        Release("run", config.experiment, flow_run.id),
    )
    files = {name: s / name for s in stages.values() for name in MODEL_FILES if (s / name).exists()}
    quarantine = parts_of(stages["validate"] / "quarantine")
    losses = trained.notes["history"]
    return Draft(
        summary,
        state,
        ledger,
        labeller,
        posts,
        quarantine,
        files,
        _reported(champion),
        losses=losses,
    )


@plain_task
def draft_champion(
    config: Config, feed: Feed, stages: Stages, refusal: Refusal, champion: Result
) -> Draft:
    """The posts of a refused night or of a day so far, labelled by the model that stays."""
    posts, before = assigned_posts(stages), champion.summary
    scores = score_assignments(frames(posts, "label", "topic"))
    work = _work(stages, refusal.verdict, scores and before.work.metrics | scores, refusal.drift)
    release = Release("nightly", config.experiment, flow_run.id, before.release.mlflow_model_uri)
    return Draft(
        Summary(feed, before.training, work, release),
        replace(
            champion.state,
            stands_in_for=champion.last_with_posts if refusal.lacks_posts else None,
            last_whole=None,
            has_all_links=True,
        ),
        champion.ledger.unchanged(),
        storage.load_once(champion.model, config.model.device),
        posts,
        parts_of(stages["validate"] / "quarantine"),
        champion.files(*MODEL_FILES),
        _reported(champion),
    )


def as_night(draft: Draft, window: Window, outcome: Night, layouts: list[Layout]) -> Draft:
    """A night is entered in the calendar, and shows the days that were reported before it."""
    outcome = replace(outcome, model=draft.summary.training.model.stage)
    state = replace(
        calendar.with_night(draft.state, window.last, outcome), layouts=layouts, is_history=True
    )
    return _after_earlier_days(replace(draft, state=state), window)


def as_day_so_far(
    draft: Draft, window: Window, champion: Result | None, layouts: list[Layout]
) -> Draft:
    """It is not in the calendar or the history, and changes nothing about a rollback."""
    state = replace(draft.state, layouts=layouts, is_history=False)
    if champion:
        last_whole = champion.state.last_whole or champion.name
        state = replace(state, stands_in_for=champion.state.stands_in_for, last_whole=last_whole)
    return _after_earlier_days(replace(draft, state=state), window)


def _after_earlier_days(draft: Draft, window: Window) -> Draft:
    draft = replace(draft, summary=draft.summary.released(command="nightly"))
    if draft.reported is None:
        return draft
    return replace(
        draft, earlier_days=days_before(draft.reported, window.last, draft.ledger.set_aside)
    )


def _files(feed: Feed) -> set[tuple[str, int]]:
    return {(file["path"], file["rows"]) for file in feed.data.files if file.get("with_text")}


def _reported(champion: Result | None) -> pd.DataFrame | None:
    return champion.table("reported") if champion else None


def _work(stages: Stages, verdict: Verdict, metrics: Metrics, drift: Metrics) -> Work:
    contracts = [rule for stage in stages.values() for rule in stage.notes.get("contracts", [])]
    uses = {name: StageUse(s.seconds, s.reused, s.folder.name) for name, s in stages.items()}
    return Work(verdict, metrics, drift, contracts, uses)
