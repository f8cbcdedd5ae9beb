"""A feed's settings are saved together, and merged when two feeds become one."""

from dataclasses import asdict, fields, replace
from datetime import timedelta

import pytest

from tests.support.errors import raises
from tests.support.libraries import subscribe, write_stored
from towpath.model.errors import ErrorKind
from towpath.model.feeds import FeedSettings, Notify, Privacy, SettingsChanges
from towpath.store import feed_merges
from towpath.store.feeds import feed_settings, feeds

CHOSEN = FeedSettings(
    custom_title="Mine",
    interval=timedelta(minutes=100),
    keep_days=0,
    favourite=True,
    apart=True,
    full_text=True,
    notify=Notify.NEVER,
    privacy=Privacy.PRIVATE,
)


@pytest.fixture
async def pair(library):
    await subscribe(library, "https://a.invalid/", "https://b.invalid/")
    return [feed.id for feed in await library.subscriptions.all()]


def test_every_setting_can_be_changed():
    assert SettingsChanges.__annotations__ == {field.name: field.type for field in fields(FeedSettings)}


async def test_settings_are_read_back_as_saved_and_other_feeds_keep_theirs(library, pair):
    db = library._services.db
    await db.write(feed_settings.save, pair[0], CHOSEN)
    await library.subscriptions.configure(pair[:1], apart=False)
    assert [await db.read(feed_settings.load, each) for each in pair] == [
        replace(CHOSEN, apart=False),
        FeedSettings(),
    ]


async def test_one_refused_setting_leaves_all_unsaved(library, pair):
    before = await library.subscriptions.all()
    with raises(ErrorKind.NOT_POSSIBLE, "Only a firehose"):
        await library.subscriptions.configure(
            pair, folder_path=["New"], **asdict(replace(CHOSEN, filter="x"))
        )
    assert (await library.subscriptions.all(), await library.folders.all()) == (before, [])


@pytest.mark.parametrize("chosen_for", [0, 1])
async def test_a_merge_has_what_was_chosen_for_either_feed(library, pair, chosen_for):
    db = library._services.db
    await db.write(feed_settings.save, pair[chosen_for], CHOSEN)
    await db.write(feed_merges.absorb, *pair)
    assert await db.read(feed_settings.load, pair[0]) == CHOSEN


async def test_a_feed_from_a_reading_list_gives_up_only_its_name_and_folder_in_a_merge(library, pair):
    folder_id = await library.folders.create(["Listed"])

    def merge(db):
        list_id = db.execute(
            "INSERT INTO reading_lists (url, trusted, next_check) VALUES ('', 0, 0)"
        ).lastrowid
        feeds.set_reading_list(db, pair[1], list_id)
        feed_settings.save(db, pair[1], replace(CHOSEN, folder_id=folder_id))
        feed_merges.absorb(db, *pair)
        return feed_settings.load(db, pair[0])

    assert await write_stored(library, merge) == replace(CHOSEN, custom_title=None)
