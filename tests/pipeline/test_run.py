"""The main job through the command, with its own Prefect server and MLflow store."""

import json
import sqlite3
import subprocess
import sys
from urllib.request import urlopen

import mlflow
import pandas as pd
import psutil
import pytest
from command import (
    COMMAND,
    all_ended,
    assert_refused,
    free_port,
    summary_of,
    undersong,
    wait_for,
)

from undersong import TopicModel

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)> "
PREDICT = """
import json, sys, mlflow, pandas
mlflow.set_tracking_uri(sys.argv[1])
model, texts = mlflow.pyfunc.load_model(sys.argv[2]), json.load(sys.stdin)
table = pandas.DataFrame({"id": 1, "text": texts})
print([model.predict(posts).topic.tolist() for posts in (texts, table)])
"""
TASKS = {
    "ingest",
    "validate",
    "clean",
    "lemmatise",
    "stories",
    "vocabulary",
    "assign",
    "mend_model",
    "train",
    "evaluate",
    "judge",
    "draft_challenger",
    "erase",
    "publish",
    "read",
}


@pytest.fixture(scope="module")
def messy(feed, tmp_path_factory):
    """The feed with ten repeats and three bad rows."""
    path = tmp_path_factory.mktemp("feed") / "feed.csv"
    marked = feed.assign(text=MARKUP + feed.text)
    bad = f"1,yesterday,ann,text,\n2,2026-03-02,ann,{'long ' * 11_000},\n3,cut off\n"
    path.write_text(pd.concat([marked, marked[:10]]).to_csv(index=False) + bad)
    return path


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("run") / "my work"


@pytest.fixture(scope="module")
def first(messy, workspace):
    return summary_of("run", messy, "--workspace", workspace)


def test_every_row_is_accounted_for(first, feed, workspace):
    no_text = int(feed.label.isna().sum())
    assert first["rows"] == {
        "read": 1213, "quarantined": 3, "duplicates": 10, "excluded": 13,
        "deleted": 0, "skipped": 0, "outside_window": 0,
        "posts": 1200, "assigned": 1200 - no_text, "unassigned": no_text,
    }  # fmt: skip
    quarantine = pd.read_parquet(workspace / "current/quarantine.parquet")
    assert dict(zip(quarantine.line, quarantine.reason, strict=True)) == {
        1212: "unreadable time",
        1213: "breaks the rule: a post has at most 50,000 characters",
        1214: "wrong number of fields",
    }


def test_the_flow_publishes_what_the_estimator_finds(first, feed, fitted, workspace):
    assignments, topics, trends = (
        pd.read_parquet(workspace / f"current/{name}.parquet")
        for name in ("assignments", "topics", "trends")
    )
    assert assignments.id.tolist() == feed.id.tolist()
    assert assignments.topic.tolist() == fitted.labels_.tolist()
    assert topics.name.tolist() == fitted.topics_.name.tolist()
    assert assignments.theme.tolist() == fitted.assign(feed.text).theme.tolist()
    themes = pd.read_parquet(workspace / "current/themes.parquet")
    assert themes[["theme", "name", "posts"]].equals(fitted.themes_[["theme", "name", "posts"]])
    assert topics.keywords.map(list).tolist() == fitted.topics_.keywords.tolist()
    assert topics.keywords.explode().str.startswith("#").any()
    assert trends.groupby("topic").posts.sum().tolist() == topics.posts.tolist()
    assert trends.date.nunique() == 7
    assert min(first["metrics"][name] for name in ("nmi", "purity", "diversity")) > 0.8
    assert (
        TopicModel.load(workspace / "current/model").predict(feed.text).tolist()
        == fitted.labels_.tolist()
    )


def test_posts_stay_text_in_the_report(first, workspace):
    report = (workspace / "current/report.html").read_text()
    assert "alert(1)" in report
    assert "<script>alert" not in report
    assert "<img src=x" not in report


def test_mlflow_has_the_run_and_a_model_that_predicts(first, feed, fitted, workspace):
    uri = f"sqlite:///{workspace}/mlflow.db"
    run = mlflow.MlflowClient(uri).get_run(first["mlflow_run_id"])
    assert run.info.status == "FINISHED"
    assert run.data.params["model"] == "distilled"
    assert run.data.metrics["npmi"] == first["metrics"]["npmi"]
    assert run.data.metrics["coverage_tokens"] == 1
    assert run.inputs.dataset_inputs[0].dataset.digest == first["data"]["digest"]
    texts = [*feed.text[:200], None]
    output = subprocess.check_output(
        [sys.executable, "-c", PREDICT, uri, f"runs:/{run.info.run_id}/model"],
        input=json.dumps(texts),
        text=True,
        cwd=workspace.parent,
    )
    assert json.loads(output) == [[*fitted.labels_[:200].tolist(), -1]] * 2
    assert not [path for path in workspace.rglob("*") if path.suffix in (".pkl", ".pickle", ".pt")]


def test_prefect_recorded_every_task_and_no_post(first, workspace):
    with sqlite3.connect(workspace / "prefect/prefect.db") as database:
        query = "select name, state_type from task_run where flow_run_id = ?"
        tasks = database.execute(query, [first["prefect_flow_run_id"]]).fetchall()
        assert {(name.split("-")[0], state) for name, state in tasks} == {
            (name, "COMPLETED") for name in TASKS
        }
        assert "pothole" not in "".join(database.iterdump())


def test_only_stages_whose_inputs_changed_run_again(first, messy, workspace, tmp_path, warm):
    def rebuilt(*options):
        summary = summary_of("run", messy, "--workspace", workspace, *options, command=warm)
        return {name for name, stage in summary["stages"].items() if not stage["reused"]}

    (tmp_path / "c.toml").write_text('topics = 3\nmodel = "kmeans-sentence"')
    assert rebuilt("--config", tmp_path / "c.toml", "--topics", 5) == {
        "train",
        "assign",
        "evaluate",
    }
    assert len(pd.read_parquet(workspace / "current/topics.parquet")) == 5
    for stage in workspace.glob("stages/evaluate-*/metrics.parquet"):
        stage.write_bytes(b"cut")
    assert rebuilt() == {"evaluate"}


def test_assign_agrees_with_the_published_labels(first, messy, workspace, tmp_path):
    summary_of("assign", messy, "--workspace", workspace, "--output", tmp_path / "out.parquet")
    labelled = pd.read_parquet(tmp_path / "out.parquet")
    published = pd.read_parquet(workspace / "current/assignments.parquet")
    pd.testing.assert_frame_equal(
        labelled[["id", "topic", "confidence"]][:1200], published[["id", "topic", "confidence"]]
    )
    assert labelled.status[1200:].tolist() == ["unreadable", "no_known_words", "unreadable"]
    assert_refused(
        undersong("assign", messy, "--workspace", workspace, "--output", messy), "replace"
    )


def test_inspect_tells_what_a_run_would_read(first, messy, tmp_path):
    seen = summary_of("inspect", messy, cwd=tmp_path)
    assert seen["rows"].items() <= first["rows"].items()
    assert seen["files"][0]["columns"]["time"] == "created_at"
    assert not list(tmp_path.iterdir())


def test_an_edit_prints_its_topics_and_nothing_else(first, workspace):
    done = undersong("topics", "rename", 0, "Ours", "--workspace", workspace)
    assert (done.stderr, "Ours" in done.stdout) == ("", True)


def test_a_broken_output_contract_changes_nothing(first, messy, workspace, tmp_path, warm):
    rule = {"type": "expect_table_row_count_to_be_between", "kwargs": {"max_value": 2}}
    (tmp_path / "topics.json").write_text(json.dumps({"expectations": [rule]}))
    before = (workspace / "current").resolve(), set(workspace.glob("*/*-*"))
    assert_refused(
        warm("run", messy, "--workspace", workspace, "--contracts", tmp_path),
        "topics contract is broken",
    )
    assert (workspace / "current").resolve() == before[0]
    assert set(workspace.glob("stages/*")) <= before[1]


def test_ui_serves_the_run_on_loopback_and_ends_with_the_command(first, workspace):
    port = free_port()
    with subprocess.Popen([COMMAND, "ui", "--workspace", workspace, "--port", str(port)]) as ui:
        try:
            address = (
                f"http://127.0.0.1:{port}/api/2.0/mlflow/runs/get?run_id={first['mlflow_run_id']}"
            )
            assert (
                wait_for(lambda: json.load(urlopen(address)))["run"]["info"]["status"] == "FINISHED"
            )
            servers = psutil.Process(ui.pid).children(recursive=True)
            assert {c.laddr.ip for server in servers for c in server.net_connections()} == {
                "127.0.0.1"
            }
        finally:
            ui.kill()
    wait_for(lambda: all_ended(servers), 10)


def test_the_embedded_server_rests_while_the_flow_works(tmp_path):
    script = f"""
import os, pathlib, time, psutil
from undersong.cli.servers.orchestrator import orchestrator, require_server
with orchestrator(pathlib.Path({str(tmp_path)!r})):
    require_server()
    print(psutil.Process().children()[0].cpu_percent(interval=2), flush=True)
"""
    assert float(subprocess.check_output([sys.executable, "-c", script])) < 25
