"""Run a module as a child process that cannot outlive its parent, even a killed one."""

import os
import runpy
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO


@contextmanager
def child(
    arguments: Sequence[str],
    environment: Mapping[str, str],
    output: IO[bytes] | None = None,
    sockets: Sequence[int] = (),
) -> Iterator[subprocess.Popen[bytes]]:
    """`arguments` are what would follow `python -m`."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *arguments],
        env=os.environ | dict(environment),
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        pass_fds=sockets,
        start_new_session=True,  # Ctrl-C is for the parent, which still needs its server
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def _end_with_parent() -> None:
    """The pipe closes however the parent ends. The group holds this process and its workers."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
