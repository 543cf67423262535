"""Bad usage or input: one message, status 2, nothing changed."""

import subprocess
import sys

import pytest
from command import assert_refused, undersong

from undersong.cli.arguments import build_parser


@pytest.fixture
def folder(feed, tmp_path):
    feed[:300].to_csv(tmp_path / "feed.csv", index=False)
    feed[:5].to_csv(tmp_path / "few.csv", index=False)
    (tmp_path / "typo.toml").write_text("topcs = 3")
    (tmp_path / "thin.txt").write_text("bus 1 2\nrent 3 4\n")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run absent.csv", "no file or folder absent.csv"),
        ("run feed.csv --model berttopic", "Unknown model"),
        ("run feed.csv --topics many", "number of topics"),
        ("run feed.csv --colour red", "--colour"),
        ("run feed.csv --config typo.toml", "Did you mean 'topics'"),
        ("run feed.csv --timezone Mars/Base", "time zone"),
        ("run feed.csv --vectors absent.vec", "vector source"),
        ("run feed.csv --workspace feed.csv", "as a workspace"),
        ("run feed.csv", "could not be fetched"),
        ("compare feed.csv --models etm,nope", "Unknown model"),
        ("compare feed.csv --models etm --seeds x", "seed"),
        ("assign feed.csv --output out.csv", "Nothing is published"),
        ("ui", "no runs"),
        ("datasets fetch nope", "Unknown corpus"),
    ],
)
def test_refusal(folder, command, message):
    before = set(folder.rglob("*"))
    no_hub = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "no-models")}
    assert_refused(undersong(*command.split(), cwd=folder, **no_hub), message)
    assert set(folder.rglob("*")) == before


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run feed.csv --text body", "no column 'body'"),
        ("run few.csv", "Too few posts"),
        ("run feed.csv --vectors thin.txt", "Commonest missing words"),
    ],
)
def test_refusal_within_a_flow(folder, command, message, warm):
    before = set(folder.rglob("*"))
    done = warm(*command.split(), cwd=folder)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert set(folder.rglob("*")) == before


def test_help_and_early_checks_load_nothing_heavy():
    script = (
        "import sys, undersong.cli.main, undersong.cli.commands;"
        "print({'numpy', 'pandas', 'torch', 'prefect', 'mlflow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "command",
    [
        "topics merge 1 2 --workspace w",
        "topics --workspace w merge 1 2",
        "topics merge --workspace w 1 2",
    ],
)
def test_options_may_stand_anywhere(command):
    parsed = build_parser().parse_args(command.split())
    assert (parsed.action, parsed.values, parsed.workspace) == ("merge", ["1", "2"], "w")
