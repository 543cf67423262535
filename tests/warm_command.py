"""Run commands one after another in one process, with one Prefect server.

Starting is nine tenths of a small command's time. Tests of starting and stopping use `command`.
"""

import gc
import io
import json
import os
import subprocess
import sys
import traceback
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from undersong.cli.main import main
from undersong.cli.servers.orchestrator import orchestrator


@contextmanager
def warm_command(prefect_home):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, __file__, prefect_home], **pipes) as process:

        def undersong(*arguments, cwd=".", **environment):
            print(json.dumps([arguments, cwd, environment], default=str), file=process.stdin)
            process.stdin.flush()
            return subprocess.CompletedProcess(arguments, *json.loads(process.stdout.readline()))

        undersong.prefect_home = prefect_home
        yield undersong


def perform(arguments, cwd, environment):
    with (
        chdir(cwd),
        patch.dict(os.environ, environment),
        redirect_stdout(io.StringIO()) as output,
        redirect_stderr(io.StringIO()) as errors,
    ):
        try:
            status = main(list(map(str, arguments)))
        except Exception:
            traceback.print_exc()
            status = 1
    return status, output.getvalue(), errors.getvalue()


if __name__ == "__main__":
    gc.set_threshold(200_000)
    with orchestrator(Path(sys.argv[1])):
        for request in sys.stdin:
            print(json.dumps(perform(*json.loads(request))), flush=True)
    os._exit(0)  # as the command does
