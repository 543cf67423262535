import pytest

from undersong import InputError
from undersong.store.atomic import new_folder, point, recover
from undersong.store.locking import changing
from undersong.store.stages import reuse_or_build
from undersong.store.workspace import Workspace


def fail_after(workspace, work):
    with changing(workspace):
        work()
        raise InputError("bad input")


def test_bad_input_takes_back_a_new_workspace_but_never_a_published_result(tmp_path):
    workspace = Workspace(tmp_path / "new" / "w")

    def publish():
        with new_folder(workspace.published / "1Z"):
            pass
        point(workspace.current, workspace.published / "1Z")

    with pytest.raises(InputError):
        fail_after(workspace, lambda: reuse_or_build(workspace.stages, "a", [], lambda out: {}))
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError):
        fail_after(workspace, publish)
    assert workspace.published_result().name == "1Z"


def test_a_folder_that_a_kill_caught_being_replaced_is_whole_afterwards(tmp_path):
    for name in ("a", "a.ready", "b.ready", ".c-half"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "content").write_text(name)
    recover(tmp_path)
    found = {path.parent.name: path.read_text() for path in tmp_path.glob("*/content")}
    assert found == {"a": "a.ready", "b": "b.ready"}


def test_a_stage_follows_a_files_content(tmp_path):
    def reused(content):
        (tmp_path / "input").write_text(content)
        return reuse_or_build(tmp_path / "stages", "a", [tmp_path / "input"], lambda out: {}).reused

    assert [reused(content) for content in "aaba"] == [False, True, False, True]


@pytest.mark.parametrize("name", ["a?b", "My%20Topics"])
def test_a_path_that_mlflow_would_take_for_another_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="as a workspace"):
        fail_after(Workspace(tmp_path / name), list)


def test_a_newer_workspace_and_someone_elses_folder_are_refused(tmp_path):
    (tmp_path / "published").mkdir()
    with pytest.raises(InputError, match="not a workspace"):
        fail_after(Workspace(tmp_path), list)
    (tmp_path / "undersong-workspace.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="Upgrade"):
        fail_after(Workspace(tmp_path), list)
