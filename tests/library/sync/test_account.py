import asyncio
import logging
import os
from contextlib import closing

import pytest

from tests.support.freshrss import FreshRss
from tests.support.keyrings import working_keyring
from tests.support.libraries import follow, stories
from tests.support.phone import Phone
from tests.support.synced import connect, serve_feed, start_syncing, story_named
from towpath.library import backups
from towpath.library.sync.preview import Answers
from towpath.model.errors import TowpathError
from towpath.model.feeds import Privacy
from towpath.model.status import SyncState


@pytest.fixture
def account(freshrss):
    return freshrss


@pytest.fixture
async def feed(library, publisher, clock):
    return await follow(library, serve_feed(publisher, clock, "Harbour", "Low tide", "High tide"))


async def state(library):
    return (await library.sync.status()).state


async def test_nothing_changes_until_the_first_sync_is_agreed(
    library, account, phone, feed, publisher, clock
):
    phone.subscribe(serve_feed(publisher, clock, "Town", "Market"))
    await connect(library, account)
    preview = await library.sync.preview()
    assert (preview.first, preview.here[0], preview.there[0]) == (True, "Add 1 feed", "Add 1 feed")
    with pytest.raises(TowpathError, match="first sync"):
        await library.sync.run()
    assert await state(library) is SyncState.NEW
    assert len(phone.feeds()) == len(await library.subscriptions.all()) == 1

    await library.sync.run(Answers())
    assert await state(library) is SyncState.SYNCED
    assert len(phone.feeds()) == len(await library.subscriptions.all()) == 2


async def test_secrets_reach_no_database_backup_or_log(library, account, feed, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    with working_keyring() as keyring:
        assert await connect(library, account)
        await library.sync.run(yes=True)
        await library.backups.write(tmp_path / "whole.towpath")
        await library.backups.ensure_daily()
        files = {each: each.read_bytes() for each in tmp_path.rglob("*") if each.is_file()}
        token_file = library.profile.sync_account
        assert [each for each in files if account.token.encode() in files[each]] == [token_file]
        assert not [each for each in files if account.password.encode() in files[each]]
        assert account.token not in caplog.text and account.password not in caplog.text
        assert os.name == "nt" or token_file.stat().st_mode & 0o077 == 0
        with pytest.raises(TowpathError, match="cannot be written over"):
            await library.backups.write(token_file)

        await connect(library, account)
        assert len(keyring.entries) == 1
        await library.sync.disconnect()
        assert not keyring.entries and not token_file.exists()
    assert await state(library) is SyncState.OFF and len(await stories(library)) == 2


async def test_an_expired_token_is_renewed_from_the_keyring(library, open_library, account, feed):
    with working_keyring():
        await start_syncing(library, account)
        account.token = "ada/renewed"
        await (await open_library()).sync.run()
    await (await open_library()).sync.run()  # with no keyring, so by the saved token


async def test_without_a_keyring_an_expired_token_asks_for_the_password(library, open_library, account, feed):
    assert not await connect(library, account)
    await library.sync.run(yes=True)
    account.token = "ada/renewed"
    restarted = await open_library()
    await restarted.sync.attempt()
    assert await state(restarted) is SyncState.SIGNED_OUT
    await connect(restarted, account)
    assert await state(restarted) is SyncState.SYNCED  # the same account, so there is no second first sync


async def test_a_wrong_password_leaves_the_account_as_it_was(library, account, feed):
    await start_syncing(library, account)
    with pytest.raises(TowpathError, match="refused"):
        await library.sync.connect(account.url, account.user, "mistyped")
    await library.sync.run()


async def test_another_account_starts_afresh_and_removes_nothing(library, account, feed):
    await library.stories.star_all([(await story_named(library, "Low tide")).id], True)
    await start_syncing(library, account)
    with closing(FreshRss()) as other, closing(Phone(other)) as phone:
        await connect(library, other)
        assert await state(library) is SyncState.NEW
        await library.sync.run(yes=True)
        assert phone.items()["Low tide"].starred
    assert (await story_named(library, "Low tide")).starred


async def test_after_a_restore_the_next_sync_is_a_first_one(
    open_library, account, phone, publisher, clock, tmp_path
):
    library = await open_library("restored")
    await follow(library, serve_feed(publisher, clock, "Harbour", "Low tide"))
    await library.stories.star_all([(await story_named(library, "Low tide")).id], True)
    await start_syncing(library, account)
    await library.backups.write(tmp_path / "backup")
    await library.close()
    phone.mark("Low tide", starred=False)
    await backups.restore(library.profile, tmp_path / "backup", clock.now())
    library = await open_library("restored")
    assert await state(library) is SyncState.NEW
    await library.sync.run(yes=True)
    assert (await story_named(library, "Low tide")).starred


async def test_yes_sends_no_secret_feed_but_a_tick_does(library, account, phone, feed):
    await library.subscriptions.configure([feed.id], privacy=Privacy.PRIVATE)
    await start_syncing(library, account)
    assert not phone.feeds()
    assert [each.id for each in (await library.sync.preview()).secret_feeds] == [feed.id]
    await library.sync.run(Answers(frozenset([feed.id])))
    assert list(phone.feeds()) == [feed.url]


@pytest.mark.parametrize("follow_server", [True, False])
async def test_an_emptied_server_is_a_question(library, account, phone, publisher, clock, follow_server):
    urls = [serve_feed(publisher, clock, name, f"{name} news") for name in ("Harbour", "Town")]
    await follow(library, *urls)
    await start_syncing(library, account)
    for url in urls:
        phone.unsubscribe(url)
    (question,) = (await library.sync.run()).questions
    assert "Harbour" in question.text
    assert await state(library) is SyncState.ASKING and len(await library.subscriptions.all()) == 2
    await library.sync.run(Answers(follow={question: follow_server}))
    assert await state(library) is SyncState.SYNCED
    assert len(phone.feeds()) == len(await library.subscriptions.all()) == (0 if follow_server else 2)


async def test_syncs_that_start_together_take_turns(library, open_library, account, feed):
    await connect(library, account)
    other_process = await open_library()
    await asyncio.gather(*(each.sync.run(yes=True) for each in (library, other_process, library)))
    assert sum("quickadd" in asked.path for asked in account.server.requests) == 1
