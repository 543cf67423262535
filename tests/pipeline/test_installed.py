"""The package as users install it, away from the checkout."""

import shutil
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from command import NO_ENCODER

ROOT = Path(__file__).parents[2]


def call(*command, cwd=None):
    return subprocess.run(
        list(map(str, command)), cwd=cwd, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source") / "undersong"
    shutil.copytree(
        ROOT,
        copy,
        symlinks=True,
        ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "undersong-*"),
    )
    call("git", "init", "-q", cwd=copy)
    call("git", "add", ".", cwd=copy)
    call(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-qm",
        "Copy",
        cwd=copy,
    )
    return copy


def test_the_wheel_holds_every_source_file(repository, tmp_path):
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
    shipped = {
        name
        for name in zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
        if ".dist-info" not in name
    }
    tracked = call(
        "git", "ls-files", "src", "flows", "tasks", "data_contracts", cwd=repository
    ).split()
    assert shipped == {
        name.removeprefix("src/") if name.startswith("src/") else f"undersong/{name}"
        for name in tracked
        if not (repository / name).is_symlink()
    }


def test_installed_from_a_git_url_it_runs_the_main_job(repository, tmp_path):
    """pip builds a wheel and installs that. Only the dependencies are borrowed."""
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    (next(tmp_path.glob("venv/lib/*/site-packages")) / "borrowed.pth").write_text(
        site.getsitepackages()[0]
    )
    python = tmp_path / "venv/bin/python"
    call(
        python,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        f"git+{repository.as_uri()}",
    )
    assert str(tmp_path) in call(
        python, "-c", "import undersong.flows as f; print(f.__file__)", cwd=tmp_path
    )
    assert "pothole" in call(
        tmp_path / "venv/bin/undersong",
        "demo",
        "--posts",
        900,
        "--days",
        2,
        *NO_ENCODER,
        cwd=tmp_path,
    )
    assert (tmp_path / "undersong-demo/current/report.html").exists()
