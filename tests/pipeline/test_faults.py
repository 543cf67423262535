"""After any fault the old result or the new one is published, whole, and the next run recovers.

`make test` runs some faults in a row. `make faults` runs each alone, on both commands.
"""

import json
import random
import shutil
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import mlflow
import pyarrow.parquet as pq
import pytest
from command import assert_refused, free_port, mlflow_server, undersong
from stored_job import StoredJob
from webhook_server import webhook

COMMANDS = ("nightly", "run")
KILLS = 50
NO_RETRIES = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}
ON_A_SMALL_DISK = """
mkdir -p small && mount -t tmpfs -o size=$(($(du -sk w | cut -f1) + $0))k tmpfs small
cp -a w/. small && mount --bind small w && "$@"; status=$?
umount w && rm -r w && cp -a small w; exit $status
"""


class Job(StoredJob):
    def __init__(self, folder):
        super().__init__(folder)
        self.stored = self.labels()
        assert self.finish(self.command("nightly", day=5)).returncode == 0
        self.old, self.new, self.seconds = self.labels(), {}, {}
        shutil.copytree(self.workspace, folder / "yesterday", symlinks=True)

    def begin(self, name):
        """Yesterday's workspace, once it is known what an unbroken command makes of it."""
        if name not in self.new:
            self.restore(self.folder / "yesterday")
            started = time.monotonic()
            with reader(self.workspace), self.started(self.command(name)) as run:
                run.wait_for_line("publish ...")
                trained = time.monotonic()
            self.new[name] = self.labels()
            self.seconds[name] = trained - started, time.monotonic() - trained
            assert self.new[name] != self.old
        self.restore(self.folder / "yesterday")
        return self.command(name)

    def assert_recovers(self, name):
        run = self.finish(self.command(name))
        assert run.returncode == 0, run.said
        assert self.labels() == self.new[name]
        assert not [*self.workspace.glob("stages/.*"), *self.workspace.glob("published/.*")]
        client = mlflow.MlflowClient(f"sqlite:///{self.workspace}/mlflow.db")
        experiment = client.get_experiment_by_name("undersong").experiment_id
        assert not client.search_runs([experiment], "status = 'RUNNING'")


@contextmanager
def reader(workspace):
    """Meanwhile, a reader finds every file, and the summary agrees with its table."""
    done, seen = threading.Event(), []

    def read():
        while not done.wait(0.01):
            result = (workspace / "current").resolve()
            try:
                posts = json.loads((result / "summary.json").read_text())["rows"]["posts"]
                seen.append(posts == pq.read_metadata(result / "assignments.parquet").num_rows)
                seen.append((result / "report.html").exists())
            except Exception:
                seen.append(False)

    thread = threading.Thread(target=read)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    assert seen
    assert all(seen)


def kill(seed, job, command):
    """Half the kills fall in publishing, which is short and changes most."""
    training, publishing = job.seconds[command[1]]
    with job.started(command) as run:
        if in_publishing := seed % 4 < 2:
            run.wait_for_line("publish ...")
        time.sleep(random.Random(seed).uniform(0, publishing if in_publishing else training))
        run.kill()


def ctrl_c_after_a_second_run_is_turned_away(job, command):
    with job.started(command) as run:
        run.wait_for_line("vocabulary ...")
        run.suspend()
        assert_refused(undersong(*command[1:]), "Another run")
        run.send_signal(signal.SIGINT)
        run.resume()
    assert run.returncode == 130


def stop_at(line, stop, job, command):
    with job.started(command) as run:
        run.wait_for_line(line)
        run.send_signal(stop)
    assert run.returncode != 0


def full_disk(spare_kilobytes, job, command):
    if subprocess.run(["sh", "-c", "unshare -rm mount -t tmpfs tmpfs /mnt"]).returncode:
        pytest.skip("a full disk needs a mount namespace")
    script = f"cd '{job.folder}'" + ON_A_SMALL_DISK
    run = job.finish(["unshare", "-rm", "sh", "-c", script, str(spare_kilobytes), *command])
    assert run.returncode == 0 or (run.returncode, "disk" in run.said) == (1, True), run.said


def cut_off_stages_and_model(job, command):
    stop_at("evaluate ...", signal.SIGKILL, job, command)
    for pattern in (
        "stages/*/*.parquet",
        "stages/*/*/*",
        "deliveries/*/*.parquet",
        "current/model/arrays.safetensors",
    ):
        for file in job.workspace.glob(pattern):
            file.write_bytes(file.read_bytes()[:100])
    output = job.folder / "out.csv"
    assert_refused(undersong("assign", job.feed, "--workspace", job.workspace, "-o", output), "run")
    kill(1, job, command)  # in publishing, by when the model is restored


def server_is_down(variable, job, command):
    run = job.finish(command, **{variable: f"http://127.0.0.1:{free_port()}/api"}, **NO_RETRIES)
    assert (run.returncode, variable in run.said) == (1, True), run.said


def prefect_goes_down(job, command):
    with job.started(command) as run:
        run.wait_for_line("validate ...")
        run.children()[0].kill()
    assert (run.returncode, "Prefect" in run.said) == (1, True), run.said


def mlflow_goes_down(job, command):
    with ExitStack() as servers:
        address = servers.enter_context(mlflow_server(job.folder))
        with job.started(command, MLFLOW_TRACKING_URI=address, **NO_RETRIES) as run:
            run.wait_for_line("publish ...")
            servers.close()
    assert (run.returncode, "MLflow" in run.said) == (1, True), run.said


FAULTS = {
    "ctrl-c and two runs": ctrl_c_after_a_second_run_is_turned_away,
    "ctrl-c in publishing": partial(stop_at, "publish ...", signal.SIGINT),
    "sigterm": partial(stop_at, "train ...", signal.SIGTERM),
    "cut-off files": cut_off_stages_and_model,
    "mlflow is down": partial(server_is_down, "MLFLOW_TRACKING_URI"),
    "prefect is down": partial(server_is_down, "PREFECT_API_URL"),
    "mlflow goes down": mlflow_goes_down,
    "prefect goes down": prefect_goes_down,
} | {f"{spare} kB free": partial(full_disk, spare) for spare in (0, 300, 1500, 3000)}
EACH_ALONE = [
    *(
        pytest.param(name, fault, id=f"{name}, {label}")
        for label, fault in FAULTS.items()
        for name in COMMANDS
    ),
    *(
        pytest.param(COMMANDS[seed % 2], partial(kill, seed), id=f"kill {seed}")
        for seed in range(KILLS)
    ),
]


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("faults"))


def test_the_stored_workspace_goes_on_under_its_ids(job):
    before, after = job.stored[0], job.old[0]
    kept = [before[post] == after[post] for post in before.keys() & after.keys()]
    assert sum(kept) > len(kept) / 2 > 50


def test_faults_in_a_row(job):
    command = job.begin("nightly")
    for label in ("prefect is down", "ctrl-c and two runs", "cut-off files"):
        FAULTS[label](job, command)
        assert job.labels() in (job.old, job.new["nightly"])
    job.assert_recovers("nightly")


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "fault"), EACH_ALONE)
def test_a_fault_alone(job, name, fault):
    fault(job, job.begin(name))
    assert job.labels() in (job.old, job.new[name])
    job.assert_recovers(name)


@pytest.mark.thorough
def test_a_short_outage_of_mlflow_is_waited_out(job):
    command, port = job.begin("run"), free_port()
    with job.started(command, MLFLOW_TRACKING_URI=f"http://127.0.0.1:{port}") as run:
        run.wait_for_line("publish ...")
        with mlflow_server(job.folder, port):
            assert run.wait() == 0
    assert job.labels() == job.new["run"]


@pytest.mark.thorough
def test_a_digest_that_a_crash_held_back_is_sent_once_by_the_next_run(job):
    command, yesterday = job.begin("nightly"), (job.workspace / "current").resolve()
    with job.started(command) as run:
        while (job.workspace / "current").resolve() == yesterday:
            time.sleep(0.001)
        run.kill()
    with webhook() as (address, received):
        for _ in range(2):
            job.finish(command, UNDERSONG_WEBHOOK_URL=address)
    assert len(received) == 1
