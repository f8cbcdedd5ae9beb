"""An imported story and its publisher's entry are one story, whichever comes first."""

from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.imports import bookmarks, kept, miniflux_export, own_export
from tests.support.libraries import check, follow, stories, subscribe, titles
from towpath.model.stories import View

STARRED = View(starred=True, with_duplicates=True)
ARTICLE = " ".join(f"word{number}" for number in range(200))


def ago(days):
    return START - timedelta(days=days, minutes=7)


async def by_title(library, view=None):
    found = await stories(library, view)
    assert len({story.title for story in found}) == len(found)
    return {story.title: story for story in found}


@pytest.mark.parametrize("first", ["import", "fetch"])
async def test_each_kind_of_identity_gives_one_story(library, publisher, read, first):
    guid = "https://site.invalid/?p=77"
    url = publisher.serve(
        "/feed",
        rss(
            item("By guid", ago(1)),
            item("By link", ago(2), link="https://site.invalid/2026/by-link?utm_source=rss"),
            item("By hash", ago(3)).replace("by-hash</guid>", f"{guid}</guid>"),
            item("Without feed", ago(4)),
            item("Bookmarked", ago(5)),
            item("Undated"),
            item("Other address", ago(6)),
            item("Not starred", ago(7)),
        ),
    )
    exports = (
        own_export(
            kept("Old headline", ago(1), feed=url, guid="by-guid", link="https://old.invalid/1"),
            kept("By link!", ago(9), feed=url, guid=None, link="https://site.invalid/2026/by-link"),
            kept("Without feed", ago(4)),
            kept("Undated", ago(30), feed=url, guid=None),
            kept("Other address", ago(6), feed="https://site.invalid/atom", guid=None),
        ),
        miniflux_export(url, guid, title="By hash", link="https://proxy.invalid/9", when=ago(20)),
        bookmarks("http://www.site.invalid/bookmarked"),
    )
    await subscribe(library, url)
    if first == "fetch":
        await library.poller.refresh()
    pending = await read(*exports)
    outcome = await pending.store()
    await library.poller.refresh()

    there = 7 if first == "fetch" else 0
    assert (pending.preview.already_there, outcome.already_there) == (there, there)
    assert (outcome.added.stories, outcome.added.starred) == (7 - there, 7)
    river, starred = await by_title(library), await by_title(library, STARRED)
    assert len(river) == 8
    assert starred.keys() == river.keys() - {"Not starred"}
    assert all(story.history and story.feed_url == url for story in starred.values())
    assert (await library.stories.news_since(0))[0] == []
    for story in river.values():
        versions = await library.stories.versions(story.id)
        assert (versions.earlier, versions.newer) == ((), None)


@pytest.mark.parametrize("first", ["import", "fetch"])
async def test_a_star_shows_the_fuller_text(library, publisher, read, first):
    url = publisher.serve(
        "/feed",
        rss(
            item("Scraped", ago(1), text="word0 word1"),
            item("Grown", ago(2), text=ARTICLE),
            item("Described", ago(3), text=ARTICLE),
            item("Bare", ago(4), text=""),
        ),
    )
    await subscribe(library, url)
    if first == "fetch":
        await library.poller.refresh()
    export = own_export(
        kept("Scraped", ago(1), feed=url, text=ARTICLE),
        kept("Grown", ago(2), feed=url, text="word0 word1"),
        kept("Described", ago(3), feed=url, text="Worth a look"),
        kept("Bare", ago(4), feed=url, text="Since emptied"),
    )
    await (await read(export)).store()
    await library.poller.refresh()

    found = {
        name: await library.stories.versions(each.id) for name, each in (await by_title(library)).items()
    }
    for name, text in {"Scraped": ARTICLE, "Grown": ARTICLE, "Bare": "Since emptied"}.items():
        assert [text in version.html for version in found[name].all] == [True]
    assert ARTICLE in found["Described"].all[-1].html
    assert first == "fetch" or "Worth a look" in found["Described"].current.html
    assert set(await titles(library, View(query="word199"))) >= {"Scraped", "Grown"}


async def test_the_next_post_of_a_series_is_news(library, publisher, read, clock):
    link = "https://site.invalid/word-of-the-day"
    url = publisher.serve("/feed", rss(item("Other", ago(2))))
    feed = await follow(library, url)
    await (await read(own_export(kept("Word", ago(40), feed=url, guid="w1", link=link, text="Lock")))).store()
    last = await library.stories.last_stored()

    publisher.serve("/feed", rss(item("Word", START, link=link, text="Weir"), item("Other", ago(2))))
    await check(library, feed)

    assert await titles(library) == ["Word", "Other", "Word"]
    assert [news.story.summary for news in (await library.stories.news_since(last))[0]] == ["Weir"]


async def test_a_star_waits_for_its_feed_to_be_followed(library, publisher, read, clock):
    url = publisher.serve("/feed", rss(item("Listed", ago(1)), item("Fresh", ago(0))))
    export = own_export(
        kept("Listed", ago(1), feed=url, feed_title="Harbour"),
        kept("Older", ago(400), feed=url, starred=False, labels=["Boats"]),
        kept("Only read", ago(2), feed=url, starred=False, seen=True),
    )
    outcome = await (await read(export)).store()
    clock.advance(days=3)
    await library.tidy()
    await library.poller.refresh(force=True)

    assert (outcome.added.stories, outcome.left_out) == (2, 1)
    assert (await library.subscriptions.all(), publisher.requests, await titles(library)) == ([], [], [])
    assert [(each.title, each.feed_title) for each in await stories(library, STARRED)] == [
        ("Listed", "Harbour")
    ]

    await follow(library, url)
    found = await stories(library)
    assert [(each.title, each.kept) for each in found] == [
        ("Fresh", False),
        ("Listed", True),
        ("Older", True),
    ]
    assert all(story.history for story in found)


async def test_stars_without_a_feed_join_a_library_that_is_imported_later(library, read):
    url = "https://site.invalid/feed"
    await (await read(own_export(kept("Locks", ago(9))), bookmarks("https://site.invalid/weirs"))).store()
    assert {story.feed_title for story in await stories(library, STARRED)} == {"Imported"}

    history = [kept(name, ago(9), feed=url, starred=False, seen=True) for name in ("Locks", "Weirs")]
    await (await read(own_export(*history), feeds=[url])).store()

    assert [(each.starred, each.seen, each.feed_url) for each in await stories(library)] == [
        (True, True, url)
    ] * 2


async def test_a_link_to_a_front_page_needs_more_to_agree(library, publisher, read):
    home = "https://site.invalid/"
    await follow(library, publisher.serve("/feed", rss(item("Episode", ago(1), link=home))))

    await (await read(own_export(kept("Episode", ago(1), link=home)), bookmarks(home))).store()

    starred = await by_title(library, STARRED)
    assert {title: story.feed_title for title, story in starred.items()} == {
        "Episode": "Harbour Notes",
        "Saved page": "Imported",
    }


async def test_the_preview_expects_the_listed_feeds_to_be_followed(library, publisher, read):
    await follow(library, publisher.serve("/feed", rss(item("Locks", ago(1)))))
    other = "https://other.invalid/feed"
    episode = kept("", feed=other, link="", text="", guid="e1") | {"attachments": [{"url": f"{other}.mp3"}]}
    pending = await read(own_export(kept("Locks", ago(1), feed=other), episode), feeds=[other])

    outcome = await pending.store()
    assert (pending.preview.already_there, outcome.already_there, outcome.added.stories) == (0, 0, 2)
