import asyncio
import stat
from datetime import timedelta

import pytest

from tests.support.clock import START, ManualClock
from tests.support.errors import raises
from tests.support.feeds import opml
from tests.support.libraries import read_stored, stories, titles, write_stored
from tests.support.stores import assert_sound, furnish, look, overwrite, place_of
from tests.support.waiting import eventually
from towpath.intake.push import pairing
from towpath.library import backups
from towpath.library.maintenance import BACKUP_DEBOUNCE
from towpath.model.backups import BackupContents, BackupKind
from towpath.model.errors import ErrorKind
from towpath.model.stories import View
from towpath.profile.image_cache import ImageCache
from towpath.profile.paths import Profile
from towpath.store import schema
from towpath.store.backup import introspection, restore
from towpath.store.backup.write_backups import DAYS_KEPT, add
from towpath.store.db import locks, settings
from towpath.store.opening import open_database
from towpath.store.stories import mutations


async def everything(library):
    stored = await stories(library)
    return (
        stored,
        await library.stories.bodies(story.id for story in stored),
        await library.subscriptions.all(),
        await library.folders.all(),
        await library.rules.all(),
        library.settings.preferences,
    )


@pytest.fixture
async def file(library, publisher, tmp_path):
    await furnish(library, publisher)
    await library.backups.write(tmp_path / "mine.towpath")
    return tmp_path / "mine.towpath"


async def test_the_commands_move_a_profile_without_its_secrets(
    library, open_library, publisher, towpath, tmp_path
):
    await furnish(library, publisher)
    pairing.save(library.profile, pairing.Paired("https://relay.test", "secret-token"))
    await write_stored(library, settings.put, "relay.cursor", "7")
    file = tmp_path / "my #1 100%? é.towpath"
    assert "1 feed and 5 stories (1 starred)" in towpath("backup", str(file)).stderr
    assert b"secret-token" not in file.read_bytes()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    before = file.read_bytes()

    assert "Restored 1 feed" in type(towpath)(tmp_path / "new")("restore", str(file)).stderr
    moved = await open_library("new")
    assert await everything(moved) == await everything(library)
    assert await read_stored(moved, settings.get, "relay.cursor") is None
    assert look(moved.profile.database, "PRAGMA auto_vacuum") == [(2,)]
    assert file.read_bytes() == before
    assert_sound(moved.profile.database)


async def test_the_pictures_of_stars_travel_too_and_land_nowhere_else(file, library, clock, tmp_path):
    ImageCache(library.profile.starred / "4", clock).put("a picture", b"its bytes")
    await library.backups.write(file)
    look(file, "INSERT INTO luggage VALUES ('../stray', x'00')")
    moved = Profile.at(tmp_path / "new")
    await backups.restore(moved, file, START)
    assert ImageCache(moved.starred / "4", clock).get("a picture").body == b"its bytes"
    assert not (moved.data / "stray").exists()
    assert not look(moved.database, "SELECT * FROM sqlite_schema WHERE name = 'luggage'")


async def test_a_restore_can_be_taken_back(file, library, open_library):
    await library.subscriptions.rename(1, "Since")
    since = await everything(library)
    await library.close()
    restored = await backups.restore(library.profile, file, START)
    assert look(library.profile.database, "SELECT custom_title FROM feeds") == [(None,)]
    await backups.restore(library.profile, restored.replaced, START)
    assert await everything(await open_library()) == since
    assert [each.kind for each in await backups.kept(library.profile)].count(BackupKind.BEFORE_RESTORE) == 2


async def test_a_restore_is_refused_while_the_profile_is_open(file, library, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0)
    await library.subscriptions.rename(1, "Since")
    with raises(ErrorKind.NOT_POSSIBLE, "has this profile open"):
        await backups.restore(library.profile, file, START)
    assert look(library.profile.database, "SELECT custom_title FROM feeds") == [("Since",)]


SPOILT = {
    "missing": (lambda file: file.unlink(), ErrorKind.FILE),
    "empty": (lambda file: file.write_bytes(b""), ErrorKind.WRONG_FORMAT),
    "OPML": (lambda file: file.write_bytes(opml("http://a.test/") * 9), ErrorKind.WRONG_FORMAT),
    "another program's": (lambda file: look(file, "DROP TABLE rules"), ErrorKind.WRONG_FORMAT),
    "cut short": (lambda file: file.write_bytes(file.read_bytes()[:-9000]), ErrorKind.MALFORMED),
    "a bad page": (lambda file: overwrite(file, place_of(file, "twin_keys")), ErrorKind.MALFORMED),
    "a bad text": (lambda file: overwrite(file, place_of(file, "bodies") + 8176, 4), ErrorKind.MALFORMED),
    "newer": (lambda file: look(file, "PRAGMA user_version = 99"), ErrorKind.STORE),
}


async def test_a_bad_file_changes_nothing(file, library):
    await library.close()
    good, before = file.read_bytes(), library.profile.database.read_bytes()
    for spoil, error_kind in SPOILT.values():
        file.write_bytes(good)
        spoil(file)
        with raises(error_kind):
            await backups.restore(library.profile, file, START)
        assert library.profile.database.read_bytes() == before


async def test_a_backup_never_lands_on_the_library(library, tmp_path):
    (tmp_path / "link").symlink_to(library.profile.database)
    for file in (library.profile.database, tmp_path / "link", tmp_path):
        with raises(ErrorKind.NOT_POSSIBLE):
            await library.backups.write(file)
    with raises(ErrorKind.FILE):
        await library.backups.write(tmp_path / "nowhere" / "copy")


async def test_the_daily_backup_holds_what_cannot_be_fetched_again(library, open_library, publisher):
    await furnish(library, publisher)
    (star,) = await stories(library, View(query="is:starred"))
    await write_stored(library, mutations.save_full_text, star.id, "<p>Unabridged</p>")
    before = await everything(library)
    await library.close()
    (daily,) = await backups.kept(library.profile)
    assert await backups.describe(daily.file) == BackupContents(
        feeds=1, stories=1, stars=1, other_kept=0, partial=True
    )

    await backups.restore(library.profile, daily.file, START)
    restored = await open_library()
    assert await stories(restored) == await stories(restored, View(query="unabridged")) == [star]
    assert await restored.stories.bodies([star.id]) == {star.id: before[1][star.id]}
    assert (await everything(restored))[3:] == before[3:]
    await restored.poller.refresh()
    assert await titles(restored) == [story.title for story in before[0]]
    assert all(story.history for story in await stories(restored))
    assert_sound(restored.profile.database)


async def test_one_a_day_is_kept_for_a_fortnight_of_use(library, publisher, clock):
    await furnish(library, publisher)
    for day in range(DAYS_KEPT + 2):
        for name in ("Morning", "Evening"):
            await library.subscriptions.rename(1, f"{name} {day}")
            await library.backups.ensure_daily()
        clock.advance(days=3)
    names = [
        look(each.file, "SELECT custom_title FROM feeds") for each in await backups.kept(library.profile)
    ]
    assert names == [[(f"Evening {day}",)] for day in range(DAYS_KEPT + 1, 1, -1)]


async def test_a_running_library_backs_up_after_a_change_and_otherwise_sets_no_timer(
    library, publisher, clock
):
    await furnish(library, publisher)
    await library.subscriptions.configure([1], interval=timedelta(days=7))
    library.start()
    await eventually(lambda: not library.backups.behind and clock.alarms)
    assert min(clock.alarms) > START + timedelta(days=1)
    await library.stories.star(1)
    await eventually(lambda: START + BACKUP_DEBOUNCE in clock.alarms)
    clock.set(START + BACKUP_DEBOUNCE)
    await eventually(lambda: not library.backups.behind)
    assert [(await backups.describe(each.file)).stars for each in await backups.kept(library.profile)] == [2]


async def test_a_command_that_only_fetches_takes_the_days_backup_once(open_library, publisher, clock):
    library = await open_library()
    await furnish(library, publisher)
    await library.close()
    for hours in (24, 1):
        clock.advance(hours=hours)
        library = await open_library()
        await library.poller.refresh(force=True)
        await library.close()
    assert [each.taken for each in await backups.kept(library.profile)] == [START + timedelta(days=1), START]


LATER = """
CREATE TABLE lists (id INTEGER PRIMARY KEY, "order" TEXT); INSERT INTO lists VALUES (1, 'kept');
CREATE TABLE remarks (about REFERENCES stories); INSERT INTO remarks SELECT id FROM stories;
"""


async def test_a_later_schema_is_backed_up_first_and_needs_no_word_to_the_backups(file, library, monkeypatch):
    await library.close()
    profile, migrations = library.profile, (*schema.MIGRATIONS, (LATER,))
    for module in (introspection, restore):
        monkeypatch.setattr(module, "MIGRATIONS", migrations)
    db = await open_database(profile, ManualClock(START + timedelta(days=1)), migrations)
    await db.long_read(add, profile, BackupKind.DAILY, START + timedelta(days=2))
    await db.close()
    daily, before, _earlier = await backups.kept(profile)
    assert look(daily.file, "SELECT * FROM lists, (SELECT count(*) FROM remarks)") == [(1, "kept", 1)]
    assert before.kind is BackupKind.BEFORE_UPGRADE
    assert look(before.file, "SELECT count(*), user_version FROM stories, pragma_user_version") == [
        (5, len(schema.MIGRATIONS))
    ]
    await backups.restore(profile, before.file, START)
    assert look(profile.database, "SELECT count(*) FROM remarks") == [(5,)]


async def test_there_is_no_upgrade_without_its_backup(tmp_path):
    profile, clock = Profile.at(tmp_path), ManualClock()
    await (await open_database(profile, clock)).close()
    await asyncio.to_thread(profile.backups.touch)
    with raises(ErrorKind.FILE, "backup cannot be written"):
        await open_database(profile, clock, (*schema.MIGRATIONS, (LATER,)))
    assert look(profile.database, "PRAGMA user_version") == [(len(schema.MIGRATIONS),)]
