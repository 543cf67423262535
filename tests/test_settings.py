import json
import shlex
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from command import assert_refused, undersong

from undersong import InputError
from undersong.cli.arguments import build_parser
from undersong.cli.servers.scheduler import require_cron
from undersong.settings.config import KEYS, Config, read_config_file
from undersong.settings.model import ModelSettings


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parse(command):
    return build_parser().parse_args(shlex.split(command))


def test_flags_win_over_the_file_and_take_their_settings_types():
    Path("c.toml").write_text('seed = 1\nkeep = 3\nmodel = "etm"\n[options]\nhidden = 8')
    settings = parse(
        "nightly f --config c.toml --seed 2 --granularity .5 --text 3 --window 4 "
        "--separator tab --option batch_norm=false"
    ).settings
    config = Config.from_settings(settings)
    assert (config.keep, config.window, config.feed.text) == (3, "4", "3")
    assert config.feed.separator == "\t"
    options = {"hidden": 8, "batch_norm": False}
    assert config.model == ModelSettings("etm", granularity=0.5, seed=2, options=options)


def test_every_setting_is_a_flag_with_help(capsys):
    with pytest.raises(SystemExit):
        parse("nightly --help")
    shown = capsys.readouterr().out
    assert [key for key in KEYS if f"  --{key.replace('_', '-')} " not in shown] == ["options"]


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("value", [True, ["a"]], ids=str)
def test_a_value_of_the_wrong_type_is_refused(key, value):
    with pytest.raises(InputError, match=f"{key!r} cannot be"):
        Config.from_settings({key: value})


def test_numpy_numbers_are_stored_as_plain_ones():
    settings = ModelSettings(n_topics=np.int64(4), granularity=np.float32(2))
    assert ModelSettings(**json.loads(json.dumps(asdict(settings)))) == settings


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("s3://bucket/texts/*.csv", "s3://bucket/texts/*.csv"),
        ("zip::s3://bucket/a.zip", "zip::s3://bucket/a.zip"),
        ("texts.csv", "{}/[a]/texts.csv"),
        ("texts/*.csv", "{}/[[]a]/texts/*.csv"),
    ],
)
def test_a_reference_may_be_an_address_or_a_glob(given, meant, tmp_path):
    Path("[a]").mkdir()
    Path("[a]/c.toml").write_text(f'reference = "{given}"')
    config = Config.from_settings(read_config_file(Path("[a]/c.toml")))
    assert config.reference == meant.format(tmp_path)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run f --workspace s3://bucket/w", "must be local folders"),
        ("run f --contracts s3://bucket/c", "must be local folders"),
        ("datasets --workspace w", "--workspace has no effect"),
        ("datasets --config c.toml", "--config has no effect"),
        ("ui --device cpu", "--device has no effect"),
        ("ui --json", "--json"),
        ("inspect f --device cpu", "--device has no effect"),
        ("assign f -o o.csv --label kind", "--label has no effect"),
        ("run f --keep 3", "--keep has no effect"),
        ("topics list 3", "takes no ids"),
        ("run f --topics 5 --granularity 2", "--granularity has no effect, since the number"),
        ("inspect f --time none --time-format dmy", "--time-format has no effect"),
        ("inspect f --format json --sheet Posts", "--sheet has no effect"),
    ],
)
def test_a_flag_that_cannot_take_effect_is_refused(command, message):
    with pytest.raises(InputError, match=message):
        parse(command)


@pytest.mark.parametrize(
    ("command", "key"),
    [
        ("demo --preset paper", "preset"),
        ("nightly f --model lsa --epochs 3", "epochs"),
        ("compare f --models lsa,kmeans-tf --epochs 3", "epochs"),
        ("run f --fill zero", "fill"),
        ("run f --vectors cbow --encoder e", "encoder"),
        ("run f --model lda --encoder e", "encoder"),
    ],
)
def test_a_flag_that_only_other_models_use_is_pointed_out(command, key, monkeypatch):
    warnings = []
    monkeypatch.setattr("undersong.cli.flags.log.warning", lambda _, key, why: warnings.append(key))
    parse(command)
    assert warnings == [key]


@pytest.mark.parametrize(
    "command",
    [
        "compare f --models lsa,etm --epochs 3 --preset paper",
        "compare f --model distilled --embeddings frozen,scratch --vectors cbow --encoder e",
        "run f --model lda --embeddings frozen --vectors glove-twitter-25 --fill zero",
        "run f --topics 5 --granularity 1",
        "inspect f --language de --platform telegram",
    ],
)
def test_a_flag_that_can_is_taken(command):
    parse(command)


def test_a_shared_file_serves_every_command_and_says_what_is_idle(monkeypatch):
    warnings = []
    monkeypatch.setattr("undersong.cli.flags.log.warning", lambda _, key, why: warnings.append(key))
    Path("c.toml").write_text('topics = 5\ngranularity = 2\nlabel = "kind"\nwindow = "3d"')
    for command in ("assign f -o o.csv", "inspect f", "topics", "ui", "run f --topics auto"):
        parse(f"{command} --config c.toml")
    assert warnings == []
    parse("run f --config c.toml")
    assert warnings == ["granularity"]


@pytest.mark.parametrize("line", ["0 3 * * *", "@daily", "30 2 * * mon-fri", "0 3 29 2 *"])
def test_cron_lines_that_prefect_runs_are_taken(line):
    require_cron(line)


@pytest.mark.parametrize("line", ["0 0 3 * * *", "0 3 30 2 *", "@reboot", "R 3 * * *", "0 3", ""])
def test_other_cron_lines_are_refused(line):
    with pytest.raises(InputError, match="not a cron schedule"):
        require_cron(line)


def test_a_refused_schedule_leaves_nothing(tmp_path):
    Path("f.txt").write_text("a post")
    refusal = undersong("schedule", "f.txt", "--cron", "0 0 3 * * *", cwd=tmp_path)
    assert_refused(refusal, "five fields")
    assert [path.name for path in tmp_path.iterdir()] == ["f.txt"]
