"""Run a command, print its result, and turn its failure into one message and an exit status."""

import errno
import gc
import json
import logging
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from typing import NoReturn

from undersong.cli.arguments import build_parser
from undersong.core.errors import InputError, ServiceError, TrainingError
from undersong.core.progress import log
from undersong.nightly.webhook import reporting_failure

FAILED, BAD_INPUT, REFUSED, INTERRUPTED = 1, 2, 3, 130
DISK_FULL = "The disk is full. Free some space and run again: finished stages are kept."


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    _show_progress()
    try:
        with reporting_failure() if "nightly" in words[:1] else nullcontext():
            arguments = build_parser().parse_args(words)
            from undersong.cli.commands import COMMANDS

            perform, describe = COMMANDS[arguments.command]
            with redirect_stdout(sys.stderr):  # standard output is for the result alone
                result = perform(arguments)
    except (InputError, ServiceError, TrainingError, OSError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        if sample := getattr(error, "sample", ""):
            print(sample, file=sys.stderr)
        print(f"undersong: {DISK_FULL if is_full else error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except KeyboardInterrupt:
        print("undersong: stopped. Run it again to resume.", file=sys.stderr)
        return INTERRUPTED
    print(json.dumps(result, indent=2) if arguments.json else "\n".join(describe(result)))
    return REFUSED if result.get("night", {}).get("verdict") == "refused" else 0


def run_and_exit() -> NoReturn:
    """Skip exit hooks: torch's take a second, and Prefect's wait for a server that is gone."""
    gc.set_threshold(200_000)  # collecting while libraries load takes a third of the start-up
    # Threads that spin between steps make training ten times slower on a machine with other work.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    try:
        status = main()
        sys.stdout.flush()
    except BrokenPipeError:
        status = FAILED
    except Exception:
        traceback.print_exc()
        status = FAILED
    os._exit(status)


def _show_progress() -> None:
    log.handlers = [logging.StreamHandler(sys.stderr)]
    log.setLevel(logging.INFO)
    log.propagate = False
