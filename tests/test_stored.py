"""What a released version stored still opens. tests/pipeline/test_faults.py trains on from it."""

import json

import pandas as pd
import pytest
from stored_job import StoredJob

from undersong import InputError, TopicModel
from undersong.publishing.editing import curate, roll_back
from undersong.workspace.folder import Workspace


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
        lambda: roll_back(Workspace(job.workspace)),
    ):
        with pytest.raises(InputError, match="Upgrade"):
            opening()


@pytest.mark.parametrize("name", ["summary.json", "ledger.json", "assignments.parquet"])
def test_a_damaged_result_is_named(tmp_path, name):
    job = StoredJob(tmp_path)
    (job.workspace / "current" / name).write_text("{")
    with pytest.raises(InputError, match=f"{name} is damaged"):
        curate(Workspace(job.workspace), lambda ledger: ledger.mute([0]))
