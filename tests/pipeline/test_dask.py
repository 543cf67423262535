"""A real scheduler and two workers on loopback give what one process gives."""

import os
import signal
import sqlite3
import subprocess
import time
from contextlib import ExitStack, suppress

import pandas as pd
import psutil
import pytest
from command import COMMAND, NO_ENCODER, all_ended, free_port, summary_of, undersong, wait_for
from distributed import Client

from undersong import TopicModel
from undersong.cli.servers.child import child

GRID = ("--models", "lsa,etm", "--topics", 8, "--epochs", 2, *NO_ENCODER)


@pytest.fixture(scope="module")
def cluster():
    """One worker claims a GPU, which is only a label."""
    address = f"tcp://127.0.0.1:{free_port()}"
    quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["dask", "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"]
    with ExitStack() as stack:
        for arguments in (
            ["dask", "scheduler", "--host", address],
            [*worker, "--name", "gpu", "--resources", "GPU=1"],
            [*worker, "--name", "cpu"],
        ):
            stack.enter_context(child([*arguments, *quiet], {}))
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, 60)
        client.get_task_stream()  # the scheduler records tasks from the first request on
        yield client


@pytest.fixture(scope="module")
def inbox(feed, tmp_path_factory):
    """Two deliveries that overlap."""
    folder = tmp_path_factory.mktemp("inbox")
    feed[:700].to_csv(folder / "a.csv", index=False)
    feed[600:].to_parquet(folder / "b.parquet")
    return folder


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("shared") / "w"


@pytest.fixture(scope="module")
def alone(feed):
    return TopicModel(vectors="cbow").fit(feed.text).assign(feed.text)


def workers_of(cluster, job):
    names = cluster.run(lambda dask_worker: dask_worker.name)
    return {names[task["worker"]] for task in cluster.get_task_stream() if job in task["key"]}


def test_a_grid_trains_where_the_gpu_is(cluster, feed, inbox, workspace, warm):
    place = ("--workspace", workspace, "--partition", 400, "--dask", cluster.scheduler.address)
    result = summary_of("compare", inbox, *GRID, *place, command=warm)
    assert workers_of(cluster, "try_variant") == {"gpu"}
    assert workers_of(cluster, "_part") == {"gpu", "cpu"}
    with sqlite3.connect(warm.prefect_home / "prefect.db") as database:
        query = "select 1 from task_run where name like 'clean_part%' and state_type = 'COMPLETED'"
        wait_for(lambda: database.execute(query).fetchall(), 20)
    runs = pd.read_parquet(f"{result['folder']}/runs.parquet").set_index("model")
    for name in ("lsa", "etm"):
        model = TopicModel(name, 8, vectors="cbow", epochs=2).fit(feed.text)
        right = pd.crosstab(feed.label, model.labels_).max().sum()
        assert runs.purity[name] == right / feed.label.count()


def test_a_run_outlives_a_worker_that_is_killed_in_a_task(cluster, inbox, workspace, alone):
    options = ["--workspace", workspace, "--partition", "300", *NO_ENCODER]
    pids = cluster.run(os.getpid)
    with subprocess.Popen([COMMAND, "run", inbox, *options, "--dask", cluster.scheduler.address]):

        def frozen_in_a_task():
            for worker, tasks in cluster.processing().items():
                if tasks:
                    os.kill(pids[worker], signal.SIGSTOP)
                    if cluster.processing()[worker]:
                        return pids[worker]
                    os.kill(pids[worker], signal.SIGCONT)

        os.kill(wait_for(frozen_in_a_task), signal.SIGKILL)
    published = pd.read_parquet(workspace / "current/assignments.parquet")
    pd.testing.assert_frame_equal(
        published[["topic", "confidence"]], alone[["topic", "confidence"]]
    )
    assert len(cluster.nthreads()) == 1


def test_local_workers_stay_on_loopback_and_end_with_the_command(inbox, workspace, alone, tmp_path):
    options = ["--workspace", workspace, "--partition", "500", "-o", tmp_path / "out.parquet"]
    with psutil.Popen([COMMAND, "assign", inbox, *options, "--dask", "1"]) as run:
        family, hosts = {run}, set()
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family |= set(run.children(recursive=True))
                hosts |= {link.laddr.ip for member in family for link in member.net_connections()}
            time.sleep(0.2)
    assert hosts == {"127.0.0.1"}
    assert pd.read_parquet(tmp_path / "out.parquet").topic.tolist() == alone.topic.tolist()
    wait_for(lambda: all_ended(family), 10)


@pytest.mark.thorough
def test_a_scheduler_that_is_down_is_named(inbox, tmp_path):
    done = undersong("run", inbox, "--dask", f"tcp://127.0.0.1:{free_port()}", cwd=tmp_path)
    assert (done.returncode, "Dask scheduler" in done.stderr) == (1, True)
    assert "Traceback" not in done.stderr
