import os
import sys
from multiprocessing import forkserver

import pytest
from hypothesis import HealthCheck, settings

from tests.support import tls
from tests.support.clock import ManualClock
from tests.support.publisher import Publisher
from tests.support.resolver import StandInResolver
from towpath import workers
from towpath.library.library import Library
from towpath.net.ssrf_guard import Address

pytest_plugins = ["tests.support.sync_servers"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Neither the tests nor the programs they start may touch the developer's keyring, desktop or proxy.
os.environ["DBUS_SESSION_BUS_ADDRESS"] = "disabled:"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]
os.environ["no_proxy"] = "nowhere.invalid"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

PRELOADED = [
    "towpath.workers",
    "towpath.intake.jobs",
    "towpath.library.media.jobs",
    "towpath.formats.feeds.parse",
    "towpath.formats.article.build",
    "towpath.formats.images.decode",
]


@pytest.fixture(scope="session", autouse=True)
def forked_workers():
    """Forks workers from a process that has imported the parsers, which saves a third of the suite's time.

    They do not see a test's environment variables. Programs that tests start use Towpath's own method.
    """
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "linux":
            patch.setattr(workers, "START_METHOD", "forkserver")
            forkserver.set_forkserver_preload(PRELOADED)
            forkserver.ensure_running()
        yield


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


@pytest.fixture
async def open_library(tmp_path, clock, resolver):
    """Opens the test's profile. Opening it again stands for a restart, or for a second process."""
    opened = []

    async def open_(name="profile", **options):
        opened.append(
            await Library.open(tmp_path / name, **{"clock": clock, "resolver": resolver, **options})
        )
        return opened[-1]

    yield open_
    for library in opened:
        await library.close()


@pytest.fixture
async def library(open_library):
    return await open_library()


@pytest.fixture
def open_big_sites(open_library, make_publisher):
    """Opens a library for which every name and port leads to one server on loopback. Returns the two."""
    names = ("www.youtube.com", "github.com", "example.social", "www.reddit.com", "old.reddit.com")
    server, trust = tls.contexts(*names)
    publisher = make_publisher(tls=server)

    async def everything_here(host, port):
        return [Address("127.0.0.1", on_private_network=False, port=publisher.port)]

    async def open_():
        return await open_library(resolver=everything_here, tls=trust), publisher

    return open_


@pytest.fixture
async def big_sites(open_big_sites):
    return await open_big_sites()
