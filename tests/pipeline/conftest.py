import pytest
from warm_command import warm_command


@pytest.fixture(scope="session")
def warm(tmp_path_factory):
    with warm_command(tmp_path_factory.mktemp("prefect")) as undersong:
        yield undersong
