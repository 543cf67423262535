"""What a released version stored still opens. tests/pipeline/test_faults.py trains on from it."""

import json

import pandas as pd
import pytest
from stored_job import StoredJob

from undersong import InputError, TopicModel
from undersong.cli.assigning import assign_files
from undersong.nightly.editing import curate, roll_back
from undersong.nightly.publishing import mend_model
from undersong.nightly.retention import prune
from undersong.settings.config import Config
from undersong.store.workspace import Workspace


def test_its_model_gives_its_labels_and_it_can_be_rolled_back(tmp_path):
    job = StoredJob(tmp_path)
    job.labels()
    summary = roll_back(Workspace(job.workspace))
    assert summary["date"] == "2026-03-03"
    assert pd.read_parquet(job.workspace / "current/assignments.parquet").time.max().day == 3
    job.labels()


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
    monkeypatch.setattr("undersong.nightly.publishing.write_report", lambda *_: 1 / 0)
    roll_back(Workspace(job.workspace))
    assert "Undersong, 2026-03-03" in (job.workspace / "current/report.html").read_text()


def test_a_damaged_old_result_does_not_stop_retention(tmp_path):
    job = StoredJob(tmp_path)
    (job.workspace / "stages").mkdir()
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
