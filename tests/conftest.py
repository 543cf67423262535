import os

# Tests run side by side, and a thread pool that spins on a busy core is many times slower.
os.environ.setdefault("OMP_NUM_THREADS", "1")
for name in ("PREFECT_API_URL", "MLFLOW_TRACKING_URI"):
    os.environ.pop(name, None)

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

from undersong import TopicModel  # noqa: E402
from undersong.datasets.synthetic import synthetic_feed  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def feed():
    return synthetic_feed(posts=1200, days=7)


@pytest.fixture(scope="session")
def fitted(feed):
    return TopicModel().fit(feed.text)


def pytest_collection_modifyitems(items):
    """The long files first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name != "pipeline")
