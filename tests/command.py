"""Run the installed command as a user would."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import psutil

from undersong.cli.servers.child import child

COMMAND = str(Path(sys.executable).with_name("undersong"))
NO_ENCODER = ("--vectors", "cbow")


def undersong(*arguments, cwd=None, **environment):
    return subprocess.run(
        [COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | environment,
    )


def summary_of(*arguments, command=undersong, **environment):
    done = command(*arguments, "--json", **environment)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_refused(done, *phrases):
    assert done.returncode == 2, done.stderr
    assert "Traceback" not in done.stderr
    assert done.stdout == ""
    for phrase in phrases:
        assert phrase in done.stderr.splitlines()[-1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.1)
    raise AssertionError("the condition never held")


def all_ended(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server(*arguments, health, port=None, **environment):
    """A real server on loopback; yields its address."""
    port = port or free_port()
    with child([*map(str, arguments), "--host", "127.0.0.1", "--port", str(port)], environment):
        wait_for(lambda: urlopen(f"http://127.0.0.1:{port}{health}", timeout=5).status == 200)
        yield f"http://127.0.0.1:{port}"


def mlflow_server(home, port=None):
    store = [
        f"--backend-store-uri=sqlite:///{home}/mlflow.db",
        f"--artifacts-destination={home}/artifacts",
        "--workers=1",
    ]
    no_jobs = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    return server("mlflow", "server", *store, health="/health", port=port, **no_jobs)
