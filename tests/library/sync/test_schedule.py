import asyncio
from datetime import timedelta

import pytest

from tests.support.libraries import follow
from tests.support.synced import connect, serve_feed, start_syncing, story_named
from tests.support.waiting import eventually
from towpath.model.status import SyncState


@pytest.fixture
def account(freshrss):
    return freshrss


@pytest.fixture
async def running(library, account, publisher, clock):
    await follow(library, serve_feed(publisher, clock, "Harbour", "Low tide"))
    await start_syncing(library, account)
    clock.advance(hours=1)
    task = asyncio.create_task(library.sync.schedule.run_forever())
    await next_sync_in(clock, minutes=5)
    yield
    task.cancel()
    await asyncio.wait([task])


async def next_sync_in(clock, **span):
    await eventually(lambda: clock.now() + timedelta(**span) in clock.alarms)


async def test_it_syncs_at_start_every_few_minutes_and_on_waking(running, library, phone, clock):
    assert (await library.sync.status()).synced_at == clock.now()
    for starred, span in ((True, {"minutes": 5}), (False, {"hours": 9})):
        phone.mark("Low tide", starred=starred)
        clock.advance(**span)
        await next_sync_in(clock, seconds=30)  # a mark that is taken is a change like any other
        assert (await story_named(library, "Low tide")).starred is starred


async def test_a_mark_goes_soon_and_syncs_keep_their_distance(running, library, phone, clock):
    story = await story_named(library, "Low tide")
    clock.advance(minutes=1)
    await library.stories.mark_seen([story.id])
    await next_sync_in(clock, seconds=10)
    clock.advance(seconds=10)
    await next_sync_in(clock, minutes=5)
    assert phone.items()["Low tide"].read
    library.sync.schedule.soon()
    await next_sync_in(clock, seconds=30)


async def test_failures_back_off_and_marks_wait_for_the_server(running, library, account, phone, clock):
    routes, account.server.routes = account.server.routes, {}
    await library.stories.star_all([(await story_named(library, "Low tide")).id], True)
    for minutes in (1, 2, 4):
        clock.advance(minutes=3)
        await next_sync_in(clock, minutes=minutes)
    status = await library.sync.status()
    assert status.state is SyncState.FAILED and "404" in status.error
    account.server.routes = routes
    clock.advance(minutes=1)
    library.catch_up()
    await next_sync_in(clock, minutes=5)
    assert phone.items()["Low tide"].starred and (await library.sync.status()).error is None


async def test_nothing_runs_by_itself_before_the_first_sync(library, account):
    await connect(library, account)
    account.server.requests.clear()
    await library.sync.attempt()
    await library.sync.before_notifying()
    assert not account.server.requests
