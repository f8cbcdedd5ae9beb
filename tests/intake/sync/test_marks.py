"""Seen marks and stars, against a real Miniflux and the stand-in for FreshRSS."""

import asyncio
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.feeds import item, rss
from tests.support.freshrss import FIRST_ITEM_ID
from tests.support.imports import archive, import_file, kept, own_export
from tests.support.libraries import check, follow, stories, titles, write_stored
from tests.support.lossy_proxy import LossyProxy
from tests.support.publisher import Reply
from tests.support.sync_servers import client_for
from tests.support.synced import start_syncing
from towpath.intake.sync.marks import MarkSync
from towpath.library import backups
from towpath.logic.sync.marks import MANY_UNSTARS
from towpath.model.errors import TowpathError
from towpath.model.stories import View
from towpath.model.sync_marks import MarksPlan, MarksSynced
from towpath.store.feeds import feed_settings
from towpath.store.stories import retention
from towpath.store.sync import items

NOW = datetime.fromtimestamp(FIRST_ITEM_ID / 1e6, UTC)
NAMES = ("One", "Two", "Three", "Four")
only_freshrss = pytest.mark.parametrize("account", ["freshrss"], indirect=True)


def post(name, days=1, **options):
    link = f"https://site.invalid/2023/{name.lower().replace(' ', '-')}?utm_source=rss"
    return item(name, NOW - timedelta(days=days), **{"link": link, **options})


class Desktop:
    """A library and a server that both follow one feed."""

    def __init__(self, library, account, phone, publisher, proxy):
        self.library, self.account, self.phone, self.proxy = library, account, phone, proxy
        self._publisher = publisher
        self._client = None

    def publish(self, *posts):
        return self._publisher.serve("/feed", rss(*posts))

    async def start(self, posts=None, on_server=None):
        posts = posts or [post(name) for name in NAMES]
        self.url = self.publish(*(on_server or posts))
        self.phone.subscribe(self.url)
        self.feed = await follow(self.library, self.publish(*posts))

    async def marks(self):
        services = self.library._services
        self._client = self._client or await client_for(services.client, self.proxy)
        found = {url: await self.library.subscriptions.at(url) for url in self.phone.feeds()}
        feed_ids = {each.id: found[url].id for url, each in self.phone.feeds().items()}
        return MarkSync(services, self.library.poller, self._client, feed_ids)

    async def sync(self, **answers):
        return await (await self.marks()).apply(**answers)

    async def mark(self, *titles, seen=None, starred=None):
        ids = [story.id for story in await stories(self.library) if story.title in titles]
        if seen is not None:
            await self.library.stories.mark_seen(ids, seen)
        if starred is not None:
            await self.library.stories.star_all(ids, starred)

    async def story(self, title):
        (story,) = [each for each in await stories(self.library) if each.title == title]
        return story

    async def here(self):
        """The titles that are seen, and those that are starred."""
        found = await stories(self.library)
        return {each.title for each in found if each.seen}, {each.title for each in found if each.starred}

    def there(self):
        found = self.phone.items().items()
        return {title for title, each in found if each.read}, {title for title, each in found if each.starred}

    async def prune_here(self):
        await write_stored(self.library, feed_settings.change, [self.feed.id], keep_days=5)
        [batch] = await write_stored(self.library, retention.expired, NOW)
        assert await write_stored(self.library, retention.prune, batch, NOW)


@pytest.fixture
def desk(library, account, phone, publisher, clock):
    clock.set(NOW)
    with closing(LossyProxy(account)) as proxy:
        yield Desktop(library, account, phone, publisher, proxy)


async def test_the_first_sync_is_a_union_and_its_plan_changes_nothing(desk):
    await desk.start()
    await desk.mark("One", "Two", seen=True)
    await desk.mark("One", starred=True)
    desk.phone.mark("Two", "Three", read=True, starred=True)

    plan = await (await desk.marks()).plan()
    assert plan == MarksPlan(seen_there=1, starred_there=1, seen_here=1, starred_here=2)
    assert (await desk.here(), desk.there()) == (({"One", "Two"}, {"One"}), ({"Two", "Three"},) * 2)

    assert await desk.sync() == MarksSynced(sent=2, taken=3)
    assert await desk.here() == desk.there() == ({"One", "Two", "Three"},) * 2

    contents = desk.proxy.count("contents")
    assert await desk.sync() == MarksSynced()
    assert desk.proxy.count("contents") == contents


@pytest.mark.parametrize("reversed_", [False, True])
async def test_a_lost_answer_neither_undoes_a_mark_nor_its_reversal(desk, reversed_):
    await desk.start()
    await desk.mark("One", seen=True)
    desk.proxy.intercept = lambda asked, forward: (
        forward() and Reply(status=502) if "edit-tag" in asked.path else forward()
    )
    with pytest.raises(TowpathError):
        await desk.sync()
    assert desk.there()[0] == {"One"}
    desk.proxy.intercept = None
    await desk.mark("One", seen=not reversed_)
    await desk.sync()
    assert (await desk.here())[0] == desk.there()[0] == (set() if reversed_ else {"One"})


@only_freshrss
async def test_a_mark_that_the_server_ignored_is_sent_again(desk):
    await desk.start()
    await desk.mark("One", starred=True)
    desk.proxy.intercept = lambda asked, forward: Reply("OK") if "edit-tag" in asked.path else forward()
    assert await desk.sync() == MarksSynced()
    desk.proxy.intercept = None
    await desk.sync()
    assert await desk.here() == desk.there() == (set(), {"One"})


@only_freshrss
async def test_a_mark_that_is_reversed_while_it_is_being_sent_stays_reversed(desk):
    await desk.start()
    await desk.mark("One", starred=True)
    loop = asyncio.get_running_loop()

    def unstar_meanwhile(asked, forward):
        if "edit-tag" in asked.path:
            asyncio.run_coroutine_threadsafe(desk.mark("One", starred=False), loop).result()
        return forward()

    desk.proxy.intercept = unstar_meanwhile
    await desk.sync()
    await desk.sync()
    assert await desk.here() == desk.there() == (set(), set())


async def test_a_mark_waits_until_the_server_has_the_story(desk):
    await desk.start([post("One"), post("Two")], on_server=[post("Two")])
    await desk.mark("One", seen=True, starred=True)
    await desk.sync()
    desk.account.refresh()
    await desk.sync()
    assert desk.there() == ({"One"}, {"One"})


async def test_pruning_a_dropped_feed_and_a_rebuild_remove_nothing(desk):
    await desk.start()
    await desk.mark("One", "Two", starred=True)
    await desk.sync()
    for lose in (
        lambda: desk.account.prune("One"),
        lambda: desk.phone.unsubscribe(desk.url),
        lambda: desk.phone.subscribe(desk.url),
        desk.account.rebuild,
        lambda: desk.phone.subscribe(desk.url),
    ):
        lose()
        await desk.sync()
        assert await desk.here() == (set(), {"One", "Two"})
        assert len(await stories(desk.library)) == 4
    assert desk.there() == (set(), {"One", "Two"})


@only_freshrss
@pytest.mark.parametrize("order", [NAMES, NAMES[::-1]])
async def test_a_server_rebuilt_between_two_syncs_gets_the_marks_back(desk, order):
    await desk.start()
    await desk.mark("One", "Two", seen=True)
    await desk.mark("One", starred=True)
    await desk.sync()
    desk.account.rebuild()
    desk.phone.subscribe(desk.publish(*map(post, order)))
    await desk.sync()
    assert await desk.here() == desk.there() == ({"One", "Two"}, {"One"})


@only_freshrss
async def test_an_id_that_has_gone_to_another_item_takes_no_star_away(desk):
    await desk.start()
    await desk.mark("One", starred=True)
    await desk.sync()
    desk.account.rebuild()
    desk.phone.subscribe(desk.publish(*map(post, NAMES[::-1])))
    await desk.sync()
    assert await desk.here() == desk.there() == (set(), {"One"})


@only_freshrss
@pytest.mark.parametrize("emptied", ["starred", "xt=", "ids"])
async def test_a_list_that_is_wrongly_empty_changes_no_mark(desk, emptied):
    await desk.start()
    await desk.mark("One", "Two", starred=True)
    await desk.sync()
    await desk.mark("Two", starred=False)
    desk.proxy.intercept = lambda asked, forward: (
        Reply('{"itemRefs": []}') if emptied in asked.path else forward()
    )
    await desk.sync()
    assert await desk.here() == (set(), {"One"})
    desk.proxy.intercept = None
    await desk.sync()
    assert await desk.here() == desk.there() == (set(), {"One"})


@only_freshrss
@pytest.mark.parametrize("follow_unstars", [True, False])
async def test_many_unstars_wait_for_an_answer(desk, follow_unstars):
    names = {f"Post {number}" for number in range(MANY_UNSTARS + 1)}
    await desk.start([post(name) for name in names])
    await desk.mark(*names, starred=True)
    await desk.sync()
    desk.phone.mark(*names, starred=False)
    desk.phone.mark("Post 1", read=True)
    assert await desk.sync() == MarksSynced(taken=1, unstars_held=len(names))
    assert (await desk.here(), desk.there()) == (({"Post 1"}, names), ({"Post 1"}, set()))
    assert (await desk.sync(follow_unstars=follow_unstars)).unstars_held == 0
    assert await desk.here() == desk.there() == ({"Post 1"}, set() if follow_unstars else names)


async def test_the_feed_is_fetched_before_the_servers_text_is_used(desk):
    await desk.start([post("One")])
    desk.publish(post("Two"), post("One"))
    desk.account.refresh()
    desk.phone.mark("Two", read=True)
    assert await desk.sync() == MarksSynced(taken=1)
    assert await desk.here() == ({"Two"}, set())


async def test_what_only_the_server_has_is_stored_cleaned_and_claimed_later(desk):
    hostile = '<p onclick="steal()">Kept</p><script>steal()</script><a href="javascript:steal()">.</a>'
    await desk.start(
        [post("One")], on_server=[post("Two", 2, text=hostile), post("Three", 3), post("Four", 4)]
    )
    desk.phone.mark("Two", starred=True)
    desk.phone.mark("Three", read=True)
    last = await desk.library.stories.last_stored()
    assert await desk.sync() == MarksSynced(stored=3)
    assert await desk.here() == desk.there() == ({"Three"}, {"Two"})
    assert (await desk.library.stories.news_since(last))[0] == []
    two = await desk.story("Two")
    body = (await desk.library.stories.bodies([two.id]))[two.id]
    assert "Kept" in body and "steal" not in body

    desk.publish(post("One"), post("Two", 2, text="Kept, in full"), post("Three", 3, text="Other words"))
    await check(desk.library, desk.feed)
    await write_stored(desk.library, items.forget)
    assert await desk.sync() == MarksSynced()
    assert len(await stories(desk.library)) == 4
    assert (await desk.story("Three")).summary == "Other words"
    versions = await desk.library.stories.versions(two.id)
    assert (versions.current.html, versions.newer.summary) == (body, "Kept, in full")
    assert await desk.here() == ({"Three"}, {"Two"})


async def test_a_pruned_story_returns_only_for_a_star(desk):
    posts = [post("One"), post("Two", 10), post("Three", 11)]
    await desk.start(posts, on_server=posts)
    await desk.sync()
    await desk.prune_here()
    await write_stored(desk.library, items.forget)
    assert await desk.sync() == MarksSynced()

    desk.phone.mark("Two", starred=True)
    assert await desk.sync() == MarksSynced(stored=1)
    desk.publish(post("New"), *posts)
    await check(desk.library, desk.feed)
    assert sorted(story.title for story in await stories(desk.library)) == ["New", "One", "Two"]
    assert await desk.sync() == MarksSynced()
    assert await desk.here() == desk.there() == (set(), {"Two"})


@only_freshrss
async def test_an_unstar_is_sent_even_if_retention_has_taken_the_story(desk):
    await desk.start([post("One"), post("Two", 10)])
    await desk.mark("Two", starred=True)
    await desk.sync()
    await desk.mark("Two", starred=False)
    await desk.prune_here()
    assert await desk.sync() == MarksSynced(sent=1)
    assert desk.there() == (set(), set())


async def test_the_first_sync_reads_old_items_only_as_far_back_as_stories_need(desk, clock):
    clock.advance(days=40)
    await desk.start([post("One", 0.5), post("Two", 0.2)], on_server=[post("One", 0.5), post("Two", 0.2)])
    desk.phone.mark("One", "Two", read=True)
    await desk.mark("One", "Two", seen=True)
    assert await desk.sync() == MarksSynced()
    assert desk.proxy.count("contents") == 0

    await desk.mark("One", starred=True)
    await desk.sync()
    assert desk.there() == ({"One", "Two"}, {"One"})


async def test_duplicates_follow_each_other_without_flapping(desk, publisher):
    text = "The harbour wall was mended on Tuesday, after the longest winter that anyone here can remember."
    await desk.start([post("The harbour wall is mended", text=text)])
    url = publisher.serve(
        "/planet",
        rss(
            post("Planet: the harbour wall is mended", text=text, link=(await stories(desk.library))[0].link)
        ),
    )
    desk.phone.subscribe(url)
    await follow(desk.library, url)
    both = set(desk.phone.items())
    for read in (True, False):
        desk.phone.mark("The harbour wall is mended", read=read)
        await desk.sync()
        assert (await desk.here())[0] == desk.there()[0] == (both if read else set())
        assert await desk.sync() == MarksSynced()


@only_freshrss
async def test_a_withdrawn_story_does_not_return_from_the_server(desk):
    await desk.start([post("One"), post("Two")])
    await desk.sync()
    desk.publish(post("One"), f'<at:deleted-entry ref="two" when="{NOW.isoformat()}"/>')
    await check(desk.library, desk.feed)
    assert await desk.sync() == MarksSynced()
    assert [story.title for story in await stories(desk.library)] == ["One"]


@only_freshrss
async def test_of_an_unsubscribed_feed_only_stars_are_stored(desk):
    await desk.start([post("One")], on_server=[post("Two"), post("Three")])
    desk.phone.mark("Two", starred=True)
    marks = await desk.marks()
    await desk.library.subscriptions.unsubscribe([desk.feed.id])
    assert await marks.apply() == MarksSynced(stored=1)
    assert await titles(desk.library, View(starred=True)) == ["Two"]


@only_freshrss
async def test_a_new_unread_item_that_the_publisher_no_longer_lists_is_news(desk):
    await desk.start([post("One")])
    await desk.sync()
    last = await desk.library.stories.last_stored()
    desk.publish(post("Unread", -0.1), post("Read", -0.1))
    desk.account.refresh()
    desk.publish(post("One"))
    desk.phone.mark("Read", read=True)
    assert await desk.sync() == MarksSynced(stored=2)
    assert [news.story.title for news in (await desk.library.stories.news_since(last))[0]] == ["Unread"]


@only_freshrss
async def test_after_a_restore_the_marks_of_both_sides_are_united(desk, open_library, tmp_path):
    await desk.start()
    await desk.mark("One", starred=True)
    await start_syncing(desk.library, desk.account)
    await desk.library.backups.write(tmp_path / "backup")
    await desk.mark("One", starred=False)
    await desk.mark("Two", seen=True, starred=True)
    await desk.library.sync.run()
    await desk.library.close()

    await backups.restore(desk.library.profile, tmp_path / "backup", NOW)
    desk.library = await open_library()
    await desk.library.sync.run(yes=True)
    assert await desk.here() == desk.there() == ({"Two"}, {"One", "Two"})


@only_freshrss
async def test_the_first_sync_after_an_import_sends_its_marks_and_loses_none(desk, tmp_path):
    await desk.start(posts=[post("Two")], on_server=[post("One"), post("Two")])
    link, when = "https://site.invalid/2023/one", NOW - timedelta(days=1)
    export = own_export(
        kept("One", when, feed=desk.url, link=link, seen=True), kept("Gone", when, feed=desk.url)
    )
    await import_file(desk.library, archive(tmp_path / "stars.zip", export))
    for _sync in range(2):
        await desk.sync()
    assert sorted(await titles(desk.library)) == ["Gone", "One", "Two"]
    assert (await desk.here(), desk.there()) == (({"One"}, {"One", "Gone"}), ({"One"}, {"One"}))
