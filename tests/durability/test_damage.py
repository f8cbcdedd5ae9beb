import random

import pytest

from tests.support.clock import START
from tests.support.errors import raises
from tests.support.libraries import stories, titles
from tests.support.stores import PAGE, assert_sound, furnish, overwrite, place_of
from towpath.library import backups
from towpath.model.errors import ErrorKind
from towpath.model.stories import View
from towpath.profile.paths import Profile

COUNT = 200
RIVER = [f"Day {day}" for day in range(COUNT) if day != 2]


@pytest.fixture
async def profile(library, publisher):
    """Closed, with a daily backup."""
    await furnish(library, publisher, COUNT)
    await library.close()
    return library.profile


async def assert_whole_after_a_refresh(library):
    assert "Day 1" in await titles(library, View(starred=True))
    assert [folder.name for folder in await library.folders.all()] == ["Canals", "Locks"]
    assert library.settings.preferences.compact
    await library.poller.refresh(force=True)
    assert await titles(library) == RIVER
    assert all((await library.stories.bodies(story.id for story in await stories(library))).values())
    assert_sound(library.profile.database)


async def test_the_command_line_sets_it_aside_and_names_the_way_back(profile, towpath, open_library):
    overwrite(profile.database, 0, 200)
    spoilt = profile.database.read_bytes()
    for _ in range(2):
        said = towpath("river", status=1).stderr
        assert str(profile.damaged) in said and "towpath restore --rescue" in said
    (daily,) = towpath("restore", "--list").stdout.splitlines()
    said = towpath("restore", daily).stderr
    (aside,) = profile.data.glob("damaged-*")
    assert str(aside) in said
    assert (aside / "library.sqlite").read_bytes() == spoilt
    await assert_whole_after_a_refresh(await open_library())


@pytest.mark.parametrize("lose", [lambda file: file.unlink(), lambda file: file.write_bytes(b"")])
async def test_a_library_that_has_vanished_is_not_quietly_begun_again(profile, open_library, lose):
    lose(profile.database)
    with raises(ErrorKind.DAMAGED, "missing or empty"):
        await open_library()
    await backups.restore(profile, None, START)
    await assert_whole_after_a_refresh(await open_library())


@pytest.mark.parametrize("within_a_text", [False, True])
async def test_damage_met_later_stops_the_writing_and_little_is_lost(profile, open_library, within_a_text):
    at = place_of(profile.database, "bodies", leaf=1)
    overwrite(profile.database, *((at + PAGE - 20, 4) if within_a_text else (at, PAGE)))
    library = await open_library()
    await library.stories.star(COUNT)  # since the last backup
    with raises(ErrorKind.DAMAGED):
        await library.stories.bodies(range(COUNT))
    assert library.write_error.kind is ErrorKind.DAMAGED
    assert await titles(library) == RIVER
    for refused in (library.stories.star(1), library.poller.refresh(), open_library()):
        with raises(ErrorKind.DAMAGED):
            await refused
    assert profile.database.exists()  # not from under a process that has it open
    await library.close()

    restored = await backups.restore(profile, None, START)
    assert (restored.contents.stories, restored.contents.stars) == (COUNT, 2)
    assert (restored.replaced / "library.sqlite").exists()
    await assert_whole_after_a_refresh(await open_library())


async def test_a_rescue_of_damage_anywhere_keeps_the_users_own(profile, open_library, tmp_path):
    good, chance = profile.database.read_bytes(), random.Random(8)
    places = [place_of(profile.database, table) for table in ("feeds", "folders", "settings", "identities")]
    places += [place_of(profile.database, "stories", -1), chance.randrange(len(good) // PAGE) * PAGE, None]
    mid_page = len(good) * 3 // 4 // PAGE * PAGE + PAGE // 2
    for number, at in enumerate(places):
        copy = Profile.at(tmp_path / str(number))
        copy.damaged.mkdir(parents=True)
        copy.backups.symlink_to(profile.backups)
        copy.database.write_bytes(good if at is not None else good[:mid_page])
        if at is not None:
            overwrite(copy.database, at)
        await backups.restore(copy, None, START)
        assert_sound(copy.database)
        library = await open_library(str(number))
        assert await titles(library, View(starred=True, folder_id=1)) == ["Day 1"]
        assert library.settings.preferences.compact
        await library.poller.refresh()
        assert set(await titles(library)) == set(RIVER)


async def test_with_nothing_to_go_on_a_rescue_begins_afresh(open_library, tmp_path):
    profile = Profile.at(tmp_path / "profile")
    profile.create()
    for content in (b"first" * 999, b"second" * 999):
        profile.database.write_bytes(content)
        await backups.restore(profile, None, START)
    assert await titles(await open_library()) == []
    assert {file.read_bytes()[:5] for file in profile.data.glob("damaged-*/library.sqlite")} == {
        b"first",
        b"secon",
    }


async def test_a_sound_library_is_not_rescued(profile):
    with raises(ErrorKind.NOT_POSSIBLE, "not damaged"):
        await backups.restore(profile, None, START)


async def test_a_library_put_back_by_hand_is_taken(profile, open_library):
    good = profile.database.read_bytes()
    overwrite(profile.database, 0)
    with raises(ErrorKind.DAMAGED):
        await open_library()
    profile.database.write_bytes(good)
    assert await titles(await open_library()) == RIVER
    assert list(profile.data.glob("damaged-*/library.sqlite"))
