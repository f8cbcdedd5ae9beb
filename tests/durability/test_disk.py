"""A full disk and a read-only profile."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.disks import files_limited_to, small_disk
from tests.support.errors import raises
from tests.support.feeds import item, link, rss
from tests.support.hubs import Hub
from tests.support.libraries import follow, stories, subscribe, titles
from tests.support.relay import RelayProcess
from tests.support.stores import assert_sound, daily_items, furnish
from tests.support.waiting import eventually
from towpath.library.maintenance import WRITE_RETRY
from towpath.model.errors import ErrorKind
from towpath.model.status import Change, RelayConnectionState
from towpath.model.stories import View

RIVER = ["Day 0", "Day 1", "Day 3", "Day 4"]


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "profile") as disk:
        yield disk


async def waits_again(clock):
    await eventually(lambda: clock.now() + WRITE_RETRY in clock.alarms)


async def next_trial(clock):
    await waits_again(clock)
    clock.set(clock.now() + WRITE_RETRY)


@pytest.mark.parametrize("ended", ["cleanly", "in a crash"])
@pytest.mark.parametrize(("spoil", "cause"), [("fill", "full"), ("protect", "read-only")])
async def test_it_opens_reads_and_recovers(disk, open_library, publisher, clock, spoil, cause, ended):
    elsewhere = await open_library("elsewhere")
    await furnish(elsewhere, publisher)
    if ended == "cleanly":
        await elsewhere.close()
    for file in elsewhere.profile.data.glob("library.sqlite*"):
        if not file.name.endswith("shm") or spoil == "protect":
            await asyncio.to_thread(subprocess.run, ["cp", file, disk.folder], check=True)
    getattr(disk, spoil)()
    clock.advance(days=2)
    publisher.serve("/days", rss(item("Late", clock.now()), *daily_items(5)))

    library = await open_library()
    library.start()
    assert cause in str(library.write_error)
    assert await titles(library) == RIVER
    assert await titles(library, View(query="is:starred day")) == ["Day 1"]
    await library.backups.write(elsewhere.profile.data / "copy")
    for change in (library.stories.star(1), library.poller.refresh(force=True)):
        with raises(ErrorKind.UNWRITABLE, cause):
            await change
    for _ in range(3):
        await next_trial(clock)
    await waits_again(clock)
    assert len(publisher.requests) == 1

    disk.mend()
    await next_trial(clock)
    await eventually(lambda: library.stories.older(View(query="late")))
    await library.stories.star(1)
    assert library.write_error is None
    assert_sound(library.profile.database)


async def test_a_disk_that_fills_up_stops_the_polling_and_blames_no_feed(disk, library, publisher, clock):
    await furnish(library, publisher)
    heard = []
    library.changes.listen(
        lambda change: heard.append(library.write_error) if change is Change.STORE else None
    )
    urls = [publisher.serve(f"/{n}", rss(*daily_items(10, f"Feed{n}", words=400))) for n in range(30)]
    await subscribe(library, *urls)
    disk.fill(leaving=200_000)
    library.start()
    await eventually(lambda: library.write_error and not library.poller.progress.total)
    asked = len(publisher.requests)
    for _ in range(20):
        await next_trial(clock)
    await waits_again(clock)
    assert len(publisher.requests) == asked < len(urls)
    assert set(RIVER) <= set(await titles(library))
    assert not any(feed.error for feed in await library.subscriptions.all())

    disk.mend()
    await next_trial(clock)

    async def complete():
        return len(await stories(library)) == len(RIVER) + 300

    await eventually(complete)
    assert [fault and fault.kind for fault in heard] == [ErrorKind.UNWRITABLE, None]
    assert_sound(library.profile.database)


async def test_a_push_waits_at_the_relay_until_there_is_room(disk, library, clock, tmp_path, request):
    hub = Hub()
    request.addfinalizer(hub.close)
    topic = hub.serve(
        "/feed", rss(item("Old"), head=link("hub", hub.address) + link("self", hub.url("/feed")))
    )
    with RelayProcess(tmp_path) as relay:
        await follow(library, topic)
        await library.relay.connect(relay.invite())
        library.start()

        async def live():
            status = await library.relay.status()
            return status.live and status.connection is RelayConnectionState.CONNECTED

        await eventually(live)
        disk.fill()
        hub.push(topic, rss(*daily_items(1, words=20_000)))
        await eventually(lambda: library.write_error)
        disk.mend()
        await next_trial(clock)
        await eventually(lambda: library.stories.older(View(query="title:day")))


async def test_a_quota_is_met_in_the_same_way(library, publisher):
    await furnish(library, publisher)
    publisher.serve("/days", rss(*daily_items(200, words=400)))
    with files_limited_to(2**20):
        with raises(ErrorKind.UNWRITABLE, "full"):
            await library.poller.refresh(force=True)
        assert await titles(library) == RIVER
    assert (await library.poller.refresh(force=True)).new_stories == 195


async def test_the_command_line_reads_and_says_why_it_cannot_write(disk, library, publisher, towpath):
    await furnish(library, publisher)
    await library.close()
    disk.fill()
    read = towpath("river")
    assert "Day 1" in read.stdout and "disk is full" in read.stderr
    assert "disk is full" in towpath("refresh", "--force", status=1).stderr
    assert "disk is full" in towpath("backup", str(disk.folder / "copy"), status=1).stderr
    assert not list(disk.folder.glob("*.part"))


WITHOUT_PERMISSION = """
import asyncio, os, pathlib, sys
from towpath.library.library import Library
from towpath.model.stories import View
from towpath.model.errors import TowpathError

def permit(mode):
    for file in list(folder.parent.glob(sys.argv[2])):
        file.chmod(mode | 0o100 * file.is_dir())

async def main():
    library = await Library.open(folder)
    await library.build_the_rest()  # imports every part now, since the other user may not read Python's files
    await library.close()
    if os.getuid() == 0:
        for file in (folder, *folder.rglob("*")):
            os.chown(file, 65534, 65534)
        os.setuid(65534)
    permit(0o400)
    library = await Library.open(folder)
    print(len(await library.stories.older(View())))
    try:
        await library.stories.star(1)
    except TowpathError as error:
        print(error)
    permit(0o600)
    await library.stories.star(1)
    print(len(await library.stories.older(View(starred=True))))
    await library.close()

folder = pathlib.Path(sys.argv[1])
asyncio.run(main())
"""


@pytest.mark.skipif(os.name != "posix", reason="permissions differ")
@pytest.mark.parametrize("locked", ["profile", "profile/library.sqlite", "profile/**/*"])
async def test_a_profile_without_permission_to_write(library, publisher, locked):
    await furnish(library, publisher)
    await library.close()
    with tempfile.TemporaryDirectory() as place:  # pytest's own folder is shut to other users
        os.chmod(place, 0o755)  # noqa: PTH101
        folder = shutil.copytree(library.profile.data, Path(place, "profile"))
        command = [sys.executable, "-c", WITHOUT_PERMISSION, folder, locked]
        done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    said = f"Nothing can be saved in {folder}, because it is read-only."
    assert (done.stdout.splitlines(), done.stderr) == (["4", said, "2"], "")
