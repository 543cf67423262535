"""What a released version stored still opens. tests/pipeline/test_faults.py trains on from it."""

import json
import os
import shutil
from contextlib import suppress
from itertools import count

import pandas as pd
import pytest
from searching import files_with
from stored_job import STORED, StoredJob

from undersong import InputError, TopicModel
from undersong.cli.assigning import assign_files
from undersong.nightly.editing import curate, roll_back
from undersong.nightly.upkeep import mend_model, prune
from undersong.settings.config import Config
from undersong.store.locking import changing
from undersong.store.workspace import Workspace


def test_its_model_gives_its_labels_and_it_can_be_rolled_back(tmp_path):
    job = StoredJob(tmp_path)
    job.labels()
    summary = roll_back(Workspace(job.workspace))
    assert summary.feed.date == "2026-03-03"
    assert pd.read_parquet(job.workspace / "current/assignments.parquet").time.max().day == 3
    job.labels()


def upgrade(job):
    with changing(Workspace(job.workspace)):
        pass


def contents(workspace):
    files = (path for path in workspace.rglob("[!.]*") if path.is_file())
    return {path.relative_to(workspace): path.read_bytes() for path in files}


def test_an_edit_upgrades_it_with_its_ids_names_merges_mutes_and_trends(tmp_path):
    job = StoredJob(tmp_path)
    labels = job.labels()
    curate(Workspace(job.workspace), lambda ledger: ledger.mute([3]))
    assert Workspace(job.workspace).format_version() == 3
    assert job.labels() == labels
    for name in ("assignments", "topics", "trends", "ledger"):
        before, after = (
            pd.read_parquet(w / f"current/{name}.parquet") for w in (STORED, job.workspace)
        )
        pd.testing.assert_frame_equal(after.iloc[:, : before.shape[1]], before)


def test_an_upgrade_that_is_killed_at_any_step_is_finished_by_the_next_run(tmp_path, monkeypatch):
    job = StoredJob(tmp_path)
    upgrade(job)
    unbroken, replace = contents(job.workspace), os.replace
    for last in count():
        job.restore(STORED)
        steps = count()

        def dying(*paths, steps=steps, last=last):
            return replace(*paths) if next(steps) < last else exit()

        with monkeypatch.context() as patched, suppress(SystemExit):
            patched.setattr(os, "replace", dying)
            upgrade(job)
            break
        job.labels()
        upgrade(job)
        assert contents(job.workspace) == unbroken
    assert last > 10


def test_an_upgrade_takes_quotes_out_of_mlflow_and_deleted_posts_out_of_older_results(tmp_path):
    job = StoredJob(tmp_path)
    older, current = Workspace(job.workspace).result_folders()
    artifacts = job.workspace / "mlartifacts/run/artifacts"
    shutil.copytree(
        older, artifacts, ignore=lambda _, names: set(names) - {"topics.parquet", "report.html"}
    )
    posts = pd.read_parquet(current / "assignments.parquet")
    quoted = pd.read_parquet(older / "topics.parquet").examples[0][0]
    gone = posts.text.str.contains(quoted, regex=False)
    posts[~gone].to_parquet(current / "assignments.parquet")
    posts[gone][["id"]].to_parquet(current / "deleted.parquet")
    assert artifacts / "topics.parquet" in files_with(artifacts, quoted)
    upgrade(job)
    assert not files_with(older, quoted) + files_with(artifacts, quoted)
    assert pd.read_parquet(artifacts / "topics.parquet").name.notna().all()


def test_a_newer_model_is_refused_and_never_replaced(tmp_path):
    job = StoredJob(tmp_path)
    description = job.workspace / "current/model/model.json"
    description.write_text(json.dumps({"format_version": 99}))
    for opening in (
        lambda: TopicModel.load(description.parent),
        lambda: mend_model(Workspace(job.workspace)),
    ):
        with pytest.raises(InputError, match="Upgrade"):
            opening()


@pytest.mark.parametrize("name", ["summary.json", "ledger.json", "assignments.parquet"])
def test_a_damaged_result_is_named(tmp_path, name):
    job = StoredJob(tmp_path)
    (job.workspace / "current" / name).write_text("{")
    with pytest.raises(InputError, match=f"{name} is damaged"):
        curate(Workspace(job.workspace), lambda ledger: ledger.mute([0]))


def test_rollback_is_the_way_out_of_a_damaged_model_that_mlflow_lacks(tmp_path):
    job = StoredJob(tmp_path)
    (job.workspace / "current/model/arrays.safetensors").write_text("cut")
    with pytest.raises(InputError, match="undersong rollback"):
        mend_model(Workspace(job.workspace))
    roll_back(Workspace(job.workspace))
    job.labels()


def test_a_report_that_fails_does_not_stop_publishing(tmp_path, monkeypatch):
    job = StoredJob(tmp_path)
    monkeypatch.setattr("undersong.nightly.publishing.write_reports", lambda *_: 1 / 0)
    roll_back(Workspace(job.workspace))
    assert "Undersong, 2026-03-03" in (job.workspace / "current/report.html").read_text()


def test_a_damaged_old_result_does_not_stop_retention(tmp_path):
    job = StoredJob(tmp_path)
    upgrade(job)
    oldest = min((job.workspace / "published").iterdir())
    (oldest / "summary.json").write_text("{")
    prune(Workspace(job.workspace), keep=1)
    assert oldest.exists()


@pytest.mark.parametrize("name", ["model.json", "arrays.safetensors"])
def test_assign_names_a_model_that_lacks_a_file(tmp_path, name):
    job = StoredJob(tmp_path)
    (job.workspace / "current/model" / name).unlink()
    config = Config.from_settings({"workspace": str(job.workspace)})
    with pytest.raises(InputError, match="does not hold a whole Undersong model"):
        assign_files([str(job.feed)], tmp_path / "out.csv", config)
