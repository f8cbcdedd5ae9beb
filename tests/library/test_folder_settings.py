"""Feeds and subfolders inherit a folder's settings, unless they have their own."""

import random
import sqlite3
from contextlib import closing

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, read_stored, titles
from towpath.library import backups
from towpath.model.documents import ListedFeed
from towpath.model.feeds import EffectiveSettings, Notify
from towpath.model.stories import View
from towpath.store.db.migrations import migrate
from towpath.store.feeds import feed_settings, feeds, folders
from towpath.store.schema import MIGRATIONS
from towpath.store.stories import full_texts

CHOSEN = EffectiveSettings(apart=True, full_text=True, notify=Notify.ALWAYS)


@pytest.fixture
def db():
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.row_factory = sqlite3.Row
        yield db


@pytest.fixture
async def feed(library, publisher):
    return await follow(library, publisher.serve("/", rss(item("One"))), folder=("News", "Local"))


@pytest.fixture
async def news(library, feed):
    """The id of the outer folder, which has chosen every setting."""
    folder_id = await library.folders.create(["News"])
    await library.folders.configure(folder_id, **CHOSEN._asdict())
    return folder_id


@pytest.mark.parametrize("seed", range(5))
def test_the_nearest_choice_applies(db, seed):
    migrate(db, MIGRATIONS)
    choose, wanted = random.Random(seed).choice, {(): EffectiveSettings()}

    def choices(inherited):
        options = {"apart": [True, False], "full_text": [True, False], "notify": list(Notify)}
        chosen = {name: choose([None, None, *values]) for name, values in options.items()}
        return chosen, inherited._replace(**{name: each for name, each in chosen.items() if each is not None})

    for number in range(30):
        path = (*choose(list(wanted)), str(number))
        chosen, wanted[path] = choices(wanted[path[:-1]])
        folders.configure(db, folders.ensure(db, path), **chosen)
    of_feeds = {}
    for path, inherited in wanted.items():
        listed = ListedFeed(f"https://a.invalid/{len(of_feeds)}", folder=path)
        feed_id, _new = feeds.add(db, listed, may_reach_private_network=False, now=START, due=START)
        chosen, of_feeds[feed_id] = choices(inherited)
        feed_settings.change(db, [feed_id], **chosen)
    del wanted[()]
    assert {each.path: each.effective for each in folders.all_folders(db)} == wanted
    assert {each.id: each.effective for each in feeds.all_feeds(db)} == of_feeds
    assert set(feeds.left_out(db, apart_too=True)) == {each for each in of_feeds if of_feeds[each].apart}


def test_after_the_upgrade_only_what_was_not_the_default_is_a_feeds_own_choice(db):
    migrate(db, MIGRATIONS[:1])
    db.executemany(
        "INSERT INTO feeds (url, apart, full_text, notify, trusted, added_at) VALUES (?, ?, ?, ?, 1, 0)",
        [("http://a.test/", 0, 0, "normal"), ("http://b.test/", 1, 1, "never")],
    )
    migrate(db, MIGRATIONS)
    chosen = [(feed.apart, feed.full_text, feed.notify) for feed in feeds.all_feeds(db)]
    assert chosen == [(None, None, None), (True, True, Notify.NEVER)]


async def test_the_river_notifications_and_full_text_follow_the_folder(library, publisher, feed, news):
    async def publish(title):
        last = await library.stories.last_stored()
        publisher.serve("/", rss(item(title), item("One")))
        await check(library, feed)
        notified, _last = await library.stories.news_since(last)
        queued = any(each.story_id > last for each in await read_stored(library, full_texts.waiting))
        return title in await titles(library, View()), queued, [each.urgent for each in notified]

    assert await publish("Two") == (False, True, [True])
    assert await titles(library, View(folder_id=news)) == ["Two", "One"]
    await library.subscriptions.configure([feed.id], apart=False, full_text=False, notify=Notify.NORMAL)
    assert await publish("Three") == (True, False, [False])


async def test_a_folder_that_moves_out_stops_inheriting(library, feed, news):
    await library.folders.move((await library.folders.all())[1], None)
    assert (await library.subscriptions.get(feed.id)).effective == EffectiveSettings()


async def test_undoing_a_folders_deletion_restores_its_settings(library, feed, news):
    undo = await library.folders.delete(news)
    await undo()
    assert (await library.subscriptions.get(feed.id)).effective == CHOSEN


@pytest.mark.parametrize("daily", [False, True])
async def test_backups_hold_them(library, open_library, tmp_path, feed, news, daily):
    await library.backups.write(tmp_path / "whole")
    await library.close()
    file = (await backups.kept(library.profile))[0].file if daily else tmp_path / "whole"
    profile = (other := await open_library("other")).profile
    await other.close()
    await backups.restore(profile, file, START)
    [restored] = await (await open_library("other")).subscriptions.all()
    assert (restored.effective, restored.apart) == (CHOSEN, None)
