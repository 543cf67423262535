"""Real Prefect and MLflow servers on loopback, a worker, a schedule and a served model."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from urllib.request import Request, urlopen

import pandas as pd
import pytest
import yaml
from command import NO_ENCODER, mlflow_server, server, undersong, wait_for

from undersong.cli.servers.child import child

DEPLOYMENTS = Path(__file__).parents[2] / "deployments"


def post(address, content):
    return json.load(
        urlopen(
            Request(address, json.dumps(content).encode(), {"Content-Type": "application/json"})
        )
    )


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    home = tmp_path_factory.mktemp("team")
    prefect = {"PREFECT_HOME": str(home), "PREFECT_SERVER_UI_ENABLED": "false"}
    with (
        server("prefect", "server", "start", health="/api/health", **prefect) as prefect_address,
        mlflow_server(home) as mlflow_address,
    ):
        yield prefect | {
            "PREFECT_API_URL": f"{prefect_address}/api",
            "MLFLOW_TRACKING_URI": mlflow_address,
        }


@pytest.fixture
def recent(feed, tmp_path):
    """A scheduled run does yesterday, and midnight may pass meanwhile."""
    shift = datetime.now(UTC).date() - feed.created_at.max().date()
    feed.assign(created_at=feed.created_at + shift).to_parquet(tmp_path / "feed.parquet")
    return tmp_path / "feed.parquet"


def test_a_worker_runs_the_deployment_and_the_champion_is_served(team, recent, tmp_path):
    def prefect(*arguments):
        command = [sys.executable, "-m", "prefect", "--no-prompt", *arguments]
        subprocess.run(command, env=os.environ | team, cwd=tmp_path, check=True)

    deployments = yaml.safe_load((DEPLOYMENTS / "prefect.yaml").read_text())
    deployments["deployments"][0]["parameters"] = {
        "inputs": [str(recent)],
        "settings": {"workspace": str(tmp_path / "w"), "vectors": "cbow"},
    }
    (tmp_path / "prefect.yaml").write_text(yaml.safe_dump(deployments))
    prefect("work-pool", "create", "undersong", "--type", "process")
    prefect("deploy", "--name", "nightly")
    prefect("deployment", "run", "undersong-nightly/nightly")
    prefect("worker", "start", "--pool", "undersong", "--run-once")
    published = pd.read_parquet(tmp_path / "w/current/assignments.parquet").query("topic >= 0")[:50]
    assert not (tmp_path / "w/mlflow.db").exists()

    assert (
        undersong(
            "topics",
            "rename",
            published.topic.iloc[0],
            "Ours",
            "--workspace",
            tmp_path / "w",
            **team,
        ).returncode
        == 0
    )
    serve = [
        "mlflow",
        "models",
        "serve",
        "-m",
        "models:/undersong@champion",
        "--env-manager",
        "local",
    ]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with server(*serve, health="/ping", PATH=path, **team) as address:
        for request in (
            {"inputs": published.text.tolist()},
            {"dataframe_records": published[["id", "text"]].to_dict("records")},
        ):
            answers = post(f"{address}/invocations", request)["predictions"]
            assert [answer["topic"] for answer in answers] == published.topic.tolist()
            assert answers[0]["name"] == "Ours"


def test_schedule_serves_the_flow_on_a_cron_in_a_zone(team, recent, tmp_path):
    api = team["PREFECT_API_URL"]
    options = [
        "--cron",
        "30 2 29 2 *",
        "--timezone",
        "Etc/UTC",
        "--experiment",
        "scheduled",
        "--workspace",
        str(tmp_path / "w"),
    ]
    with child(
        ["undersong", "schedule", str(recent), *options, *NO_ENCODER],
        team | {"PREFECT_RUNNER_POLL_FREQUENCY": "1"},
    ):
        deployment = wait_for(
            lambda: json.load(urlopen(f"{api}/deployments/name/undersong-nightly/scheduled"))
        )
        assert (
            deployment["schedules"][0]["schedule"].items()
            >= {"cron": "30 2 29 2 *", "timezone": "Etc/UTC"}.items()
        )
        run = wait_for(lambda: post(f"{api}/deployments/{deployment['id']}/create_flow_run", {}))
        wait_for(lambda: json.load(urlopen(f"{api}/flow_runs/{run['id']}"))["end_time"], 240)
    assert (
        json.loads((tmp_path / "w/current/summary.json").read_text())["prefect_flow_run_id"]
        == run["id"]
    )
