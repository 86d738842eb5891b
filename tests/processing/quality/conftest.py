import pytest
from threadpoolctl import threadpool_limits

from tests.processing.quality.world import World


@pytest.fixture(autouse=True)
def _database_and_one_thread(db):
    with threadpool_limits(1):
        yield


@pytest.fixture
def world():
    return World()
