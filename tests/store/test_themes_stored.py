"""Older workspaces are given themes, and every change to a result keeps its tables in step."""

import json

import pandas as pd
import pytest
from stored_job import STORED, StoredJob

from undersong import TopicModel
from undersong.cli import display
from undersong.nightly.editing import curate, roll_back
from undersong.store.atomic import write_json
from undersong.store.locking import changing
from undersong.store.migration import format_2
from undersong.store.result import Result
from undersong.store.workspace import Workspace


def upgraded(job):
    with changing(workspace := Workspace(job.workspace)):
        return workspace


def test_a_model_of_format_1_has_themes_and_is_saved_with_them(tmp_path):
    model = TopicModel.load(STORED / "current/model")
    assert model.themes_.posts.sum() == model.topics_.posts.sum()
    assert model.themes_.name.is_unique
    model.save(tmp_path)
    assert json.loads((tmp_path / "model.json").read_text())["format_version"] == 2
    pd.testing.assert_frame_equal(TopicModel.load(tmp_path).themes_, model.themes_)


def test_an_older_workspace_is_listed_as_it_is():
    listing = Result(STORED / "current").listing()
    assert len(list(display.topics(listing))) == 1 + len(listing["topics"])


@pytest.mark.parametrize("version", [1, 2])
def test_an_upgrade_gives_every_result_the_themes_that_the_published_model_has(tmp_path, version):
    job = StoredJob(tmp_path)
    labels, workspace = job.labels(), Workspace(job.workspace)
    if version == 2:
        format_2.complete_results(workspace)
        write_json(workspace.marker, {"format_version": 2})
    older, current = map(job.themes, upgraded(job).result_folders())
    assert job.labels() == labels
    model = TopicModel.load(STORED / "current/model")
    assert current == model.topics_.set_index("topic").theme.to_dict()
    assert all(older[topic] == current[topic] for topic in older.keys() & current.keys())
    assert list(Result(workspace.current).table("themes").name) == list(model.themes_.name)


def test_edits_and_rollback_keep_themes_in_step(tmp_path):
    job = StoredJob(tmp_path)
    workspace = upgraded(job)
    before = job.themes()
    other = next(topic for topic in before if before[topic] != before[0] and topic > 3)
    curate(workspace, lambda ledger: ledger.merge(0, [other]))
    assert job.themes() == {topic: theme for topic, theme in before.items() if topic != other}
    roll_back(workspace)
    assert all(before.get(topic, theme) == theme for topic, theme in job.themes().items())
    job.labels()


def test_a_damaged_model_does_not_keep_its_result_from_having_themes(tmp_path):
    job = StoredJob(tmp_path)
    (job.workspace / "current/model/arrays.safetensors").write_text("cut")
    upgraded(job)
    assert job.themes()
