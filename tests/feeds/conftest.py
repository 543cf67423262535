import pytest

from undersong.core.progress import log


@pytest.fixture(autouse=True)
def _keep_the_log(monkeypatch):
    """`main`, called in this process, points the log at one test's standard error."""
    for name in ("handlers", "level", "propagate"):
        monkeypatch.setattr(log, name, getattr(log, name))
