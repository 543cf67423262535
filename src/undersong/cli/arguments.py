"""The command line's grammar. It imports nothing heavy, so that `--help` answers at once."""

import json
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any, NoReturn

import undersong
from undersong.core.errors import InputError

EXIT_STATUSES = (
    "Exit status: 0 done; 1 a server or training failed; 2 bad usage or input, nothing changed; "
    "3 the night's model was refused and the previous one kept."
)


class Parser(ArgumentParser):
    """Options that are left out stay absent, so that a config file can supply them."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(argument_default=SUPPRESS, allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


class CommandParser(Parser):
    """Takes options before, between and after a command's other arguments."""

    _is_parsing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._is_parsing:  # the intermixed parser calls back here
            return super().parse_known_args(args, namespace)
        self._is_parsing = True
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._is_parsing = False


def build_parser() -> Parser:
    parser = Parser(prog="undersong", description=undersong.__doc__, epilog=EXIT_STATUSES)
    parser.add_argument("--version", action="version", version=undersong.__version__)
    commands = parser.add_subparsers(
        dest="command", required=True, metavar="COMMAND", parser_class=CommandParser
    )

    def command(name: str, purpose: str, *groups: Any) -> ArgumentParser:
        added = commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )
        for add_group in (*groups, _general):
            add_group(added)
        return added

    command("run", "fit one model on a feed and publish it", _feed, _one_model, _training, _scale)
    command("compare", "train a grid of models and rank them", _feed, _grid, _training, _scale)
    nightly = command(
        "nightly",
        "retrain on a window of days, judge, and publish",
        _feed,
        _one_model,
        _training,
        _nights,
        _scale,
    )
    nightly.add_argument(
        "--date",
        default=None,
        metavar="YYYY-MM-DD",
        help="the window's last day; default: yesterday",
    )
    nightly.add_argument(
        "--since", default=None, metavar="YYYY-MM-DD", help="first do every night from this one"
    )
    nightly.add_argument("--force", action="store_true", default=False, help="overrule the gate")
    schedule = command(
        "schedule",
        "run the nightly job on a cron schedule",
        _feed,
        _one_model,
        _training,
        _nights,
        _scale,
    )
    schedule.add_argument("--cron", default="0 3 * * *", help="in --timezone; default: '0 3 * * *'")
    topics = command("topics", "list, rename, merge or mute the published topics")
    topics.add_argument(
        "action", nargs="?", default="list", choices=["list", "rename", "merge", "mute", "unmute"]
    )
    topics.add_argument(
        "values",
        nargs="*",
        default=[],
        metavar="ID|NAME",
        help="rename ID NAME; merge INTO ID...; mute ID...",
    )
    command("rollback", "publish the previous model again")
    assign = command("assign", "label posts with the published model", _feed, _scale)
    assign.add_argument(
        "--output",
        "-o",
        type=Path,
        required=True,
        metavar="FILE",
        help=".parquet, .jsonl, .csv, .tsv or .xlsx",
    )
    command("inspect", "show what would be read, skipped and why", _feed)
    demo = command("demo", "replay a few nights of a synthetic feed", _one_model, _training)
    demo.add_argument("--posts", type=_positive, default=6000, metavar="N", help="default: 6000")
    demo.add_argument("--days", type=_positive, default=7, metavar="N", help="default: 7")
    ui = command("ui", "open MLflow's interface on the workspace")
    ui.add_argument("--port", type=_positive, default=5000, help="on 127.0.0.1; default: 5000")
    datasets = command("datasets", "list the papers' corpora, or fetch some")
    datasets.add_argument("action", nargs="?", default="list", choices=["list", "fetch"])
    datasets.add_argument("names", nargs="*", default=[], metavar="NAME", help="or 'all'")
    datasets.add_argument(
        "--data",
        type=Path,
        default=Path("undersong-data"),
        metavar="DIR",
        help="where corpora are kept; default: undersong-data",
    )
    return parser


def _general(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("general").add_argument
    add("--workspace", metavar="DIR", help="results and history; default: undersong-workspace")
    add("--config", type=Path, metavar="FILE", help="these options as TOML; flags win")
    add("--device", help="auto (a GPU if there is one), cpu, cuda, cuda:1 ...")
    add("--json", action="store_true", default=False, help="print the summary as JSON")


def _feed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="files, folders, globs, s3://..."
    )
    add = parser.add_argument_group("reading (usual column names need no option)").add_argument
    for role in ("text", "id", "time", "author", "label", "deleted"):
        add(f"--{role}", metavar="COLUMN", help=None if role == "text" else "or 'none'")
    add(
        "--timezone",
        metavar="ZONE",
        help="of calendar days and of times with no zone; default: UTC",
    )
    add("--time-format", metavar="FORMAT", help="dmy, mdy, ymd, or such as %%d/%%m/%%Y")
    add("--encoding", help="such as utf-8 or cp1252; default: detected")
    add("--format", help="delimited, json, lines, parquet or workbook; default: detected")
    add("--platform", help="x-v1, x-v2, mastodon, bluesky, reddit or none; default: detected")
    add("--separator", metavar="CHARACTER", help="or 'tab'; default: detected")
    add("--header-row", type=int, metavar="N", help="from 1, or 0 for none; default: detected")
    add("--sheet", metavar="NAME", help="default: those that hold posts")
    add("--contracts", metavar="DIR", help="suites that replace the built-in ones of the same name")


def _scale(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("large feeds").add_argument
    add(
        "--dask",
        type=_number_or_text,
        metavar="N|ADDRESS",
        help="spread the work over N local workers, or a scheduler's",
    )
    add("--partition", type=_positive, metavar="ROWS", help="rows at a time; default: 100000")


def _one_model(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("model").add_argument
    add("--model", metavar="NAME", help="default: distilled")
    add("--embeddings", metavar="MODE", help="scratch, frozen or finetune (default)")
    add("--seed", type=int, metavar="N", help="default: 0")


def _nights(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("nights (set UNDERSONG_WEBHOOK_URL for a digest)").add_argument
    add("--window", metavar="DAYS", help="calendar days to train on; default: 7d")
    add("--keep", type=_positive, metavar="N", help="published results to keep; default: 7")


def _grid(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("grid (lists are separated by commas or spaces)").add_argument
    add("--models", "--model", nargs="+", dest="grid_models", metavar="NAME", help="or 'all'")
    add("--embeddings", nargs="+", dest="grid_embeddings", metavar="MODE", help="default: finetune")
    add("--seeds", "--seed", nargs="+", dest="grid_seeds", metavar="N", help="default: 0")


def _training(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("training").add_argument
    add("--topics", type=_number_or_text, metavar="N|auto", help="default: auto")
    add(
        "--granularity",
        type=float,
        metavar="X",
        help="with auto: below 1 for fewer topics, above for more",
    )
    add("--vectors", metavar="SOURCE", help="encoder (default), cbow, a file or a gensim download")
    add(
        "--fill", metavar="RULE", help="for words without a vector: context (default), mean or zero"
    )
    add("--encoder", metavar="NAME", help="a sentence-transformers model or folder")
    add("--language", metavar="CODES", help="such as de or de,en; default: detected")
    add("--epochs", type=int, metavar="N", help="train exactly this many")
    add("--preset", metavar="NAME", help="default, or paper for a paper's exact settings")
    add(
        "--option",
        type=_option,
        action="append",
        metavar="NAME=VALUE",
        help="a model's own setting",
    )
    add("--reference", metavar="INPUT", help="outside texts for a second NPMI")
    add("--experiment", metavar="NAME", help="in MLflow; default: undersong")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _number_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, _number_or_text(value)
