"""A library and its backups, written by a released version and opened by this one."""

import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from tests.support.errors import raises
from tests.support.feeds import item
from tests.support.libraries import stories, titles
from tests.support.stores import assert_sound, look, overwrite, place_of
from towpath.library import backups
from towpath.model.backups import BackupKind
from towpath.model.errors import ErrorKind
from towpath.model.feeds import Notify, Privacy
from towpath.model.stories import View
from towpath.profile.paths import Profile
from towpath.store.schema import MIGRATIONS, format_1

STARRED = {"Swing bridge", "Lock gates", "Kept after leaving"}


async def described(library, story_ids):
    """Those stories, in the shape in which the release described them."""
    ids = list(map(int, story_ids))
    bodies, full_texts = await library.stories.bodies(ids), await library.media.full_texts.of(ids)
    return {
        str(each.id): {
            "title": each.title,
            "link": each.link,
            "summary": each.summary,
            "html": bodies[each.id],
            "full_text": full_texts[each.id].html if each.id in full_texts else None,
            "enclosures": [enclosure.url for enclosure in each.enclosures],
            "categories": list(each.categories),
            "marks": [each.seen, each.opened, each.starred],
        }
        for each in await library.stories.by_ids(ids)
    }


async def assert_has_what_the_user_made(library, written):
    """All that even a daily backup holds."""
    folders = {each.id: each for each in await library.folders.all()}
    paths = {folder_id: list(each.path) for folder_id, each in folders.items()}
    feeds = await library.subscriptions.all()
    assert {each.url: [each.title, paths.get(each.folder_id)] for each in feeds} == written["feeds"]
    assert [[each.kind, each.name, each.query] for each in await library.rules.all()] == written["rules"]
    assert [each.name for each in folders.values() if each.follows] == ["Blogroll"]
    assert [each.filter for each in feeds if each.filter] == ["canal"]
    notes, paid = (next(each for each in feeds if each.title == title) for title in ("My notes", "Paid"))
    assert (notes.favourite, notes.notify, notes.interval.seconds) == (True, Notify.ALWAYS, 7200)
    assert (paid.privacy, paid.apart) == (Privacy.PRIVATE, True)
    assert (library.settings.preferences.compact, library.settings.preferences.theme) == (True, "dark")

    assert set(await titles(library, View(starred=True))) == STARRED
    starred = {key: each for key, each in written["stories"].items() if each["title"] in STARRED}
    assert await described(library, starred) == starred
    await library.rebuilds.finish()  # as the window and the command line do
    assert await titles(library, View(query="pinion")) == ["Swing bridge"]  # a word of its full text


async def assert_whole(library, written):
    await assert_has_what_the_user_made(library, written)
    assert await described(library, written["stories"]) == written["stories"]
    assert [each.id for each in await stories(library, View())] == written["river"]
    assert await titles(library, View(muted=True)) == ["Crypto barge"]
    assert await titles(library, View(query="lodz naive")) == ["Fresh naïve Łódź 運河"]


async def refresh(library):
    """Returns how many stories are new, and the titles of those that would notify."""
    last = await library.stories.last_stored()
    done = await library.poller.refresh(force=True)
    assert (done.checked, done.failed) == (6, ())
    news, _last = await library.stories.news_since(last)
    return done.new_stories, [each.story.title for each in news]


def schema_of(file):
    return look(file, "SELECT type, name, sql FROM sqlite_schema ORDER BY name")


def test_format_1_is_as_it_was_released():
    assert MIGRATIONS[0] == (format_1.TABLES,)
    assert sha256(format_1.TABLES.encode()).hexdigest() == (
        "db6a3105a6fe1b79385a7a39d6cff0bb68e1642037745ce1c9d69c1157471407"
    )


async def test_an_upgraded_schema_equals_a_fresh_one(profile, open_library):
    upgraded, fresh = await open_library(), await open_library("fresh")
    assert schema_of(upgraded.profile.database) == schema_of(fresh.profile.database)
    assert look(profile.database, "PRAGMA user_version") == [(len(MIGRATIONS),)]


async def test_a_profile_opens_whole(written, open_library):
    library = await open_library()
    await assert_whole(library, written)
    assert_sound(library.profile.database)


async def test_a_refresh_brings_nothing_back_and_notifies_of_nothing(
    written, open_library, serve_again, clock
):
    publisher, library = serve_again(written), await open_library()
    clock.advance(days=1)
    assert await refresh(library) == (0, [])
    await assert_whole(library, written)

    # Now every entry has to be parsed and recognised, since its markup has changed.
    for path, body in written["served"].items():
        publisher.serve(path, body.replace("</item>", "<unknown/></item>"))
    assert await refresh(library) == (0, [])
    await assert_whole(library, written)

    newer = item("Really new", clock.now())
    publisher.serve("/odd", written["served"]["/odd"].replace("<item>", newer + "<item>", 1))
    assert await refresh(library) == (1, ["Really new"])


async def test_a_whole_backup_is_restored(written, open_library, serve_again, tmp_path, clock):
    await backups.restore(Profile.at(tmp_path / "other"), tmp_path / "whole.towpath", clock.now())
    serve_again(written)
    library = await open_library("other")
    await assert_whole(library, written)
    assert await refresh(library) == (0, [])


async def test_a_daily_backup_is_restored(written, profile, open_library, serve_again, tmp_path, clock):
    [daily] = await backups.kept(profile)
    restored = await backups.restore(Profile.at(tmp_path / "other"), daily.file, clock.now())
    assert (restored.contents.partial, restored.contents.stars) == (True, len(STARRED))
    serve_again(written)
    library = await open_library("other")
    await assert_has_what_the_user_made(library, written)
    _history, notified = await refresh(library)
    assert notified == []
    assert (await titles(library)).count("Lock gates") == 1
    assert_sound(library.profile.database)


async def test_the_backup_from_before_the_upgrade_takes_the_release_back(
    release, written, profile, open_library
):
    await (await open_library()).close()
    towpath = ("-m", "towpath", "--profile", profile.data)
    assert "newer Towpath" in release.python(*towpath, "river", status=1).stderr
    [before] = [each for each in await backups.kept(profile) if each.kind is BackupKind.BEFORE_UPGRADE]
    release.python(*towpath, "restore", before.file)
    await assert_whole(await open_library(), written)


@pytest.mark.parametrize("table", ["stories", "feeds"])
@pytest.mark.parametrize("upgraded", [False, True], ids=["before the upgrade", "after the upgrade"])
async def test_damage_is_rescued_from_the_releases_backups(
    written, profile, open_library, clock, table, upgraded
):
    if upgraded:
        await (await open_library()).close()
        for each in await backups.kept(profile):
            if look(each.file, "PRAGMA user_version") == [(len(MIGRATIONS),)]:
                each.file.unlink()
    overwrite(profile.database, place_of(profile.database, table))
    if not upgraded:
        with raises(ErrorKind.DAMAGED):
            await open_library()
    await backups.restore(profile, None, clock.now())
    await assert_has_what_the_user_made(await open_library(), written)
    assert_sound(profile.database)
    assert look(profile.database, "SELECT kind FROM feeds WHERE filter IS NOT NULL") == [("firehose",)]


@pytest.mark.parametrize(
    "loss",
    [
        "DELETE FROM folders WHERE name = 'Canals'",
        "DELETE FROM feeds WHERE custom_title = 'My notes'",
        "DELETE FROM identities WHERE id IN (SELECT id FROM stories WHERE starred)",
        "DELETE FROM bodies WHERE id IN (SELECT id FROM stories WHERE starred)",
        "DELETE FROM stories WHERE NOT starred",
        "DELETE FROM reading_lists",
    ],
)
async def test_missing_rows_cost_neither_the_upgrade_nor_a_star(profile, open_library, loss):
    with closing(sqlite3.connect(profile.database)) as db, db:
        assert db.execute(loss).rowcount
    library = await open_library()
    assert set(await titles(library, View(starred=True))) == STARRED
    assert look(profile.database, "PRAGMA foreign_key_check") == []
