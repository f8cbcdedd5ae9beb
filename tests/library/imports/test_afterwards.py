"""What the rest of the library does with what an import has brought."""

import asyncio
import json
from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.images import drawn, story_with
from tests.support.imports import import_file, kept, own_export
from tests.support.libraries import follow, stories
from tests.support.other_readers import rss_guard_4_0, run
from tests.support.publisher import Reply
from towpath.library.media import offline_images
from towpath.model.stories import View


def synced_account(folder, site):
    change = f"""UPDATE Accounts SET type = 'greader';
        UPDATE Feeds SET source = '{site}', description = '{site}';
        UPDATE Messages SET url = 'https://site.invalid/2026/about-' || title"""
    return run(rss_guard_4_0(folder), change)


def site_with(publisher, *titles):
    entry = item("Two", link="https://site.invalid/2026/about-Two")
    urls = [publisher.serve(f"/{title}", rss(entry, title=title)) for title in titles]
    links = "".join(f'<link rel="alternate" type="application/rss+xml" href="{url}">' for url in urls)
    return publisher.serve("/", f"<html><head>{links}</head><body>Hello</body></html>".encode())


@pytest.mark.parametrize("titles", [["Renamed"], ["Comments", "Canal"]])
async def test_a_feed_that_came_as_its_site_is_found_at_its_first_check(library, publisher, tmp_path, titles):
    database = synced_account(tmp_path / "theirs", site_with(publisher, *titles))
    await import_file(library, database)
    assert (await library.poller.refresh()).failed == ()
    found = await stories(library)
    assert sorted(story.title for story in found) == ["One", "Three", "Two"]
    assert {story.feed_url for story in found} == {publisher.url(f"/{titles[-1]}")}
    again = await import_file(library, database)
    assert (again.feeds.added, again.added.stories) == (0, 0)


async def test_a_choice_of_feeds_is_left_to_the_user_after_one_search(library, publisher, tmp_path):
    site = site_with(publisher, "Sport", "Weather")
    await import_file(library, synced_account(tmp_path / "theirs", site))
    for _check in range(2):
        assert [feed.url for feed, _error in (await library.poller.refresh(force=True)).failed] == [site]
    assert len(publisher.asked("/Sport")) == 1


async def test_imported_stories_are_not_watched(library, publisher, read):
    await (await read(own_export(kept("Imported", START)))).store()
    await follow(library, publisher.serve("/feed", rss(item("Fetched"))))
    assert [story.title for story in await library.stories.stored_after(0)] == ["Fetched"]


def stars_with_pictures(publisher, feed):
    return own_export(
        *(
            kept(
                f"Star {age}",
                feed=feed,
                text=f"<img src='{publisher.serve(f'/{age}', drawn())}'>",
                starred_at=(START - timedelta(days=age)).isoformat(),
            )
            for age in (3, 1, 2)
        )
    )


async def test_only_the_latest_imported_stars_get_their_pictures(library, publisher, read, monkeypatch):
    monkeypatch.setattr(offline_images, "MOST_IMPORTED", 2)
    feed = await follow(library, publisher.serve("/feed", rss()))
    await (await read(stars_with_pictures(publisher, feed.url))).store()
    await library.media.offline.catch_up()
    assert [len(publisher.asked(f"/{age}")) for age in (1, 2, 3)] == [1, 1, 0]


async def test_a_file_cannot_have_pictures_fetched_from_the_private_network(library, publisher, read):
    await (await read(stars_with_pictures(publisher, publisher.url("/feed")))).store()
    await library.media.offline.catch_up()
    assert publisher.requests == []


async def test_a_new_star_does_not_wait_for_the_pictures_of_an_import(library, publisher, read):
    own = await story_with(library, publisher, f"<img src='{publisher.serve('/own', drawn())}'>")
    await (await read(stars_with_pictures(publisher, own.feed_url))).store()
    loop = asyncio.get_running_loop()

    def star_meanwhile(_asked):
        asyncio.run_coroutine_threadsafe(library.stories.star(own.id), loop).result()
        return Reply(drawn(), 200, {})

    for age in (1, 2, 3):
        publisher.serve(f"/{age}", star_meanwhile)
    publisher.requests.clear()
    await library.media.offline.catch_up()
    assert [asked.path for asked in publisher.requests][1] == "/own"


async def test_an_undated_star_goes_by_when_it_was_fetched(library, read):
    undated = {"title": "Undated", "published": 0, "crawlTimeMsec": "1500000000000", "origin": {}}
    inoreader = json.dumps({"id": "user/1/state/com.google/starred", "items": [undated]})
    others = (kept(str(year), START.replace(year=year)) for year in (2010, 2020))
    await (await read(inoreader, own_export(*others))).store()
    assert [story.title for story in await stories(library, View(starred=True))] == [
        "2020",
        "Undated",
        "2010",
    ]


async def test_towpaths_export_brings_back_a_summary_and_a_lead_image(library, read):
    card = {"summary": "Vec<u8> & more", "image": "https://site.invalid/lead.png"}
    await (await read(own_export(kept("One", START) | card))).store()
    [story] = await stories(library, View(starred=True))
    assert {"summary": story.summary, "image": story.image} == card


async def test_short_retention_spares_imported_stars_and_the_rest_stay_removed(library, publisher, read):
    old = START - timedelta(days=400)
    url = publisher.serve("/feed", rss(item("New", START), item("Plain", old)))
    export = own_export(kept("Star", old, feed=url), kept("Plain", old, feed=url, starred=False))
    pending = await read(export, feeds=[url])
    await pending.store()
    await library.retention.choose(1)
    await library.poller.refresh()
    assert (await pending.store()).added.stories == 0
    assert [story.title for story in await stories(library)] == ["New", "Star"]
