import asyncio

import pytest
from PySide6.QtCore import QObject

from tests.support.waiting import eventually
from towpath.gui.runtime.reloader import Reloader
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.status import Change


async def test_an_expected_failure_is_told(context, told):
    context.run(context.library.subscriptions.at("https://nowhere.test/feed"))
    await eventually(lambda: told)
    assert told == [("You are not subscribed to https://nowhere.test/feed.", None)]


async def test_work_ends_with_its_owner(context):
    owner = QObject()
    brief, endless = context.run(asyncio.sleep(0), owner), context.run(asyncio.Event().wait(), owner)
    await brief
    owner.deleteLater()
    await eventually(endless.cancelled)


async def test_exit_cancels_work_but_waits_for_the_users_changes(context, open_library):
    endless = context.run(asyncio.Event().wait())
    context.save(context.library.settings.change(compact=True))
    await context.close()
    assert endless.cancelled()
    assert (await open_library()).settings.preferences.compact


@pytest.mark.parametrize("url", ["file:///tmp/notes.txt", "javascript:void(0)", "/tmp/notes.txt", ""])
async def test_only_web_and_mail_links_open(context, opened, told, url):
    for each in (url, "HTTPS://site.test/a%20b", "mailto:?subject=Hello"):
        context.open_url(each)
    assert opened == ["https://site.test/a%20b", "mailto:?subject=Hello"]
    assert len(told) == 1


async def test_a_burst_of_changes_is_one_reload_and_a_later_change_is_not_lost(context):
    owner, reloads, changes = QObject(), [], context.library.changes

    async def reload():
        reloads.append(1)
        if len(reloads) == 1:
            changes.announce_here(Change.FEEDS)

    Reloader(context, owner, reload, Change.FEEDS, rest=0)
    for _ in range(2000):
        changes.announce_here(Change.FEEDS, Change.SEEN)
    await eventually(lambda: len(reloads) > 1)
    assert len(reloads) == 2


async def test_a_full_disk_is_left_to_the_banner_even_once_it_has_room_again(context, told):
    async def fail(error_kind):
        raise TowpathError(error_kind, error_kind.value)

    for error_kind in (ErrorKind.UNWRITABLE, ErrorKind.FILE):
        context.run(fail(error_kind))
    await eventually(lambda: told)
    assert told == [("file", None)]


async def test_a_restart_does_not_wait_for_the_reload_under_way(context):
    owner, reloads = QObject(), []

    async def reload():
        reloads.append(asyncio.current_task())
        await asyncio.Event().wait()

    reloader = Reloader(context, owner, reload)
    reloader.request()
    await eventually(lambda: reloads)
    reloader.restart()
    await eventually(lambda: [task.cancelled() for task in reloads] == [True, False])
