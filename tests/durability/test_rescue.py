"""Damage that SQLite does not notice, and rescues that must not bring back the wrong things."""

from tests.support.errors import raises
from tests.support.feeds import rss
from tests.support.libraries import follow, stories, titles
from tests.support.stores import daily_items, furnish, look, overwrite, place_of
from towpath.library import backups
from towpath.model.errors import ErrorKind
from towpath.model.stories import View
from towpath.store.backup.write_backups import owed


async def test_a_changed_bit_in_a_body_spoils_no_backup_and_is_mended(
    open_library, publisher, clock, tmp_path
):
    library = await open_library()
    await furnish(library, publisher)
    await library.close()
    profile, good = library.profile, await backups.kept(library.profile)
    [(packed,)] = look(profile.database, "SELECT html FROM bodies JOIN stories USING (id) WHERE starred")
    stored = bytearray(profile.database.read_bytes())
    stored[stored.index(packed) + len(packed) // 2] ^= 1
    profile.database.write_bytes(stored)

    clock.advance(days=1)
    library = await open_library()
    with raises(ErrorKind.DAMAGED):
        await library.backups.write(tmp_path / "whole.towpath")
    await library.close()
    assert await backups.kept(profile) == good
    await backups.restore(profile, None, clock.now())
    assert look(profile.database, "SELECT html FROM bodies JOIN stories USING (id) WHERE starred") == [
        (packed,)
    ]


async def test_a_rescue_takes_nothing_from_a_library_that_was_replaced(
    open_library, publisher, clock, tmp_path
):
    old, new = await open_library("old"), await open_library("new")
    for library, name in ((old, "mine"), (new, "trial")):
        await follow(library, publisher.serve(f"/{name}", rss(*daily_items(5, name))))
    await old.backups.write(tmp_path / "moved.towpath")
    await new.close()
    clock.advance(minutes=5)
    await backups.restore(new.profile, tmp_path / "moved.towpath", clock.now())
    new = await open_library("new")
    await new.backups.ensure_daily()
    await new.close()

    overwrite(new.profile.database, place_of(new.profile.database, "feeds"))
    await backups.restore(new.profile, None, clock.now())
    assert [feed.url for feed in await (await open_library("new")).subscriptions.all()] == [
        publisher.url("/mine")
    ]


async def test_a_rescue_fetches_what_was_lost_but_not_what_was_pruned(open_library, publisher, clock):
    library = await open_library()
    await follow(library, publisher.serve("/", rss(*daily_items(200))))
    await library.retention.choose(120)
    kept = await titles(library)
    await library.close()
    overwrite(library.profile.database, place_of(library.profile.database, "stories", leaf=2))
    await backups.restore(library.profile, None, clock.now())
    library = await open_library()
    assert len(await titles(library)) < len(kept)
    await library.poller.refresh(force=True)
    assert await titles(library) == kept


async def test_a_backup_that_quitting_cut_short_is_taken_at_the_next_start(open_library, publisher):
    library = await open_library()
    await furnish(library, publisher)
    await library.backups.ensure_daily()
    await library.stories.star((await stories(library))[0].id)
    owed(library.profile).touch()
    restarted = await open_library()
    await restarted.backups.ensure_daily()
    [daily] = await backups.kept(library.profile)
    assert (
        (await backups.describe(daily.file)).stars == len(await stories(restarted, View(starred=True))) == 2
    )
