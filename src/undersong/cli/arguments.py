"""The commands and what each takes. It imports nothing heavy, so that `--help` answers at once."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Collection
from pathlib import Path

import undersong
from undersong.cli.flags import CommandParser, Parser, add_flags
from undersong.settings.config import SETTINGS
from undersong.settings.schema import Group

EXIT_STATUSES = (
    "Exit status: 0 done; 1 a server or training failed; 2 bad usage or input, nothing changed; "
    "3 the night's model was refused and the previous one kept."
)


def _keys(*groups: Group) -> set[str]:
    return {key for key, setting in SETTINGS.items() if setting.group in groups}


READING, SCALE, GENERAL = _keys(Group.READING), _keys(Group.SCALE), _keys(Group.GENERAL)
FITTING = _keys(Group.MODEL, Group.TRAINING, Group.GENERAL)
RUNNING = READING | FITTING | SCALE
NIGHTS = RUNNING | _keys(Group.NIGHTS)


def build_parser() -> Parser:
    parser = Parser(prog="undersong", description=undersong.__doc__, epilog=EXIT_STATUSES)
    parser.add_argument("--version", action="version", version=undersong.__version__)
    parser.set_defaults(json=False)
    commands = parser.add_subparsers(
        dest="command", required=True, metavar="COMMAND", parser_class=CommandParser
    )

    def command(
        name: str, purpose: str, keys: Collection[str], serves: bool = False
    ) -> ArgumentParser:
        """`keys` are the settings that have an effect on it. One that `serves` has no summary."""
        added = commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )
        if "text" in keys:
            added.add_argument(
                "inputs", nargs="+", metavar="INPUT", help="files, folders, globs, s3://..."
            )
        add_flags(added, keys)
        if not serves:
            added.add_argument("--json", action="store_true", help="print the summary as JSON")
        return added

    command("run", "fit one model on a feed and publish it", RUNNING)

    compare = command(
        "compare", "train a grid of models and rank them", RUNNING - _keys(Group.MODEL)
    )
    add = compare.add_argument_group("grid (lists are separated by commas or spaces)").add_argument
    add("--models", "--model", nargs="+", dest="grid_models", metavar="NAME", help="or 'all'")
    add("--embeddings", nargs="+", dest="grid_embeddings", metavar="MODE", help="default: finetune")
    add("--seeds", "--seed", nargs="+", dest="grid_seeds", metavar="N", help="default: 0")

    add = command("nightly", "retrain on a window of days, judge, and publish", NIGHTS).add_argument
    add(
        "--date",
        default=None,
        metavar="DAY",
        help="the window's last day, or 'today' for the day so far; default: yesterday",
    )
    add("--since", default=None, metavar="DAY", help="first do every night from this YYYY-MM-DD")
    add(
        "--force",
        action="store_true",
        default=False,
        help="overrule the gate and the check of changed columns, and retrain a night that was "
        "rolled back",
    )

    schedule = command("schedule", "run the nightly job on a cron schedule", NIGHTS, serves=True)
    schedule.add_argument("--cron", default="0 3 * * *", help="in --timezone; default: '0 3 * * *'")

    add = command(
        "topics", "list, rename, merge or mute the published topics", GENERAL
    ).add_argument
    add("action", nargs="?", default="list", choices=["list", "rename", "merge", "mute", "unmute"])
    add(
        "values",
        nargs="*",
        default=[],
        metavar="ID|NAME",
        help="rename ID NAME; merge INTO ID...; mute ID...",
    )

    command("rollback", "publish the previous model again", GENERAL)

    labelling = READING - {"label"} | SCALE | GENERAL
    command("assign", "label posts with the published model", labelling).add_argument(
        "--output",
        "-o",
        type=Path,
        required=True,
        metavar="FILE",
        help=".parquet, .jsonl, .csv, .tsv or .xlsx",
    )

    command(
        "inspect", "show what would be read, skipped and why", READING | {"language", "workspace"}
    )

    add = command("demo", "replay a few nights of a synthetic feed", FITTING).add_argument
    add("--posts", type=_positive, default=6000, metavar="N", help="default: 6000")
    add("--days", type=_positive, default=7, metavar="N", help="default: 7")

    ui = command("ui", "open MLflow's interface on the workspace", {"workspace"}, serves=True)
    ui.add_argument("--port", type=_positive, default=5000, help="on 127.0.0.1; default: 5000")

    add = command("datasets", "list the papers' corpora, or fetch some", ()).add_argument
    add("action", nargs="?", default="list", choices=["list", "fetch"])
    add("names", nargs="*", default=[], metavar="NAME", help="or 'all'")
    add(
        "--data",
        type=Path,
        default=Path("undersong-data"),
        metavar="DIR",
        help="where corpora are kept; default: undersong-data",
    )
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)
