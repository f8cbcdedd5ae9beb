import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.clock import ManualClock
from tests.support.publisher import Publisher
from tests.support.resolver import StandInResolver

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Neither the tests nor the programs they start may touch the developer's keyring or proxy.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]
os.environ["no_proxy"] = "nowhere.invalid"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture
def resolver():
    return StandInResolver()


@pytest.fixture
def make_publisher():
    started = []

    def make(**options):
        started.append(Publisher(**options))
        return started[-1]

    yield make
    for publisher in started:
        publisher.close()


@pytest.fixture
def publisher(make_publisher):
    return make_publisher()
