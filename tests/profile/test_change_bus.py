import socket

import pytest

from tests.support.waiting import eventually
from towpath.model.status import Change
from towpath.profile.change_bus import MOST_IDS, ChangeBus


def taken(watch):
    with watch.take_ids() as ids:
        return ids


@pytest.fixture
async def bus(tmp_path):
    bus = ChangeBus(tmp_path)
    bus.hear_others(lambda change, ids: bus.announce_here(change, ids=ids))
    yield bus
    await bus.close()


@pytest.fixture
def stars(bus):
    watch = bus.watch(Change.STARS)
    assert taken(watch) is None
    return watch


async def test_a_watch_collects_the_ids_of_its_own_changes(bus, stars):
    bus.announce(Change.SEEN, ids=[1])
    assert not stars.is_set()
    bus.announce(Change.STARS, ids=[2])
    bus.announce(Change.STARS, ids=[3])
    assert (stars.is_set(), taken(stars), taken(stars)) == (True, {2, 3}, set())
    bus.announce(Change.STARS)
    bus.announce(Change.STARS, ids=[4])
    assert taken(stars) is None


async def test_ids_are_not_lost_when_their_read_fails(bus, stars):
    bus.announce(Change.STARS, ids=[2])
    with pytest.raises(OSError), stars.take_ids():
        raise OSError
    assert taken(stars) == {2}


@pytest.mark.parametrize(
    ("sent", "received"),
    [
        ([7, 2**40], {7, 2**40}),
        (range(MOST_IDS), set(range(MOST_IDS))),
        (range(MOST_IDS + 1), None),
        (None, None),
    ],
)
async def test_ids_reach_another_bus_on_the_profile(tmp_path, stars, sent, received):
    ChangeBus(tmp_path).announce(Change.STARS, ids=sent)
    await eventually(stars.is_set)
    assert taken(stars) == received


@pytest.mark.parametrize("ids", [b"", b"\x001 x", b"\0-1", b"\0" + b"9" * 5000])
async def test_missing_or_malformed_ids_mean_all(tmp_path, stars, ids):
    (listener,) = tmp_path.glob("*.listener")
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.sendto(bytes([99, Change.STARS.value]) + ids, ("127.0.0.1", int(listener.stem)))
    await eventually(stars.is_set)
    assert taken(stars) is None
