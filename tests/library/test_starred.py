import errno
import io
import json
import shutil

import pytest
from lxml import etree

from tests.support.articles import page
from tests.support.feeds import rss
from tests.support.images import BLUE, RED, colour_at, drawn, is_near, story_with
from tests.support.libraries import export_of, follow, stories
from tests.support.stores import daily_items
from tests.support.waiting import eventually
from towpath.formats.feeds.parse import parse_feed
from towpath.library import starred
from towpath.library.media.offline_images import RETRIES
from towpath.model.errors import TowpathError
from towpath.store.views import kept_stories


async def test_pictures_outlive_the_cache_and_the_site_until_unstarred(open_library, publisher):
    library = await open_library()
    red, blue = publisher.serve("/red", drawn()), publisher.serve("/blue", drawn(colour=BLUE))
    link = publisher.serve("/page", page(f"<img src='{blue}'>"))
    story = await story_with(library, publisher, f"<img src='{red}'>", link=link)
    await library.stories.star(story.id)
    await library.media.offline.catch_up()
    await library.media.full_texts.fetch(story.id)
    await library.media.offline.catch_up()
    await library.subscriptions.unsubscribe([story.feed_id])
    await library.close()
    shutil.rmtree(library.profile.cache, ignore_errors=True)
    publisher.routes.clear()

    library = await open_library()
    await library.media.offline.catch_up()
    images = library.media.images
    assert is_near(colour_at(await images.whole(story, blue, 100)), BLUE)
    assert is_near(colour_at(await images.thumbnail(story, red, 40, 30)), RED)
    assert [len(publisher.asked(path)) for path in ("/red", "/blue")] == [1, 1]

    library.start()
    await library.stories.star(story.id, False)
    await eventually(lambda: not any(library.profile.starred.iterdir()))
    assert is_near(colour_at(await images.whole(story, blue, 100)), BLUE)  # in case it was a slip
    shutil.rmtree(library.profile.cache)
    with pytest.raises(TowpathError):
        await images.whole(story, blue, 100)


async def test_nothing_is_fetched_while_pictures_are_off(library, publisher):
    story = await story_with(library, publisher, f"<img src='{publisher.serve('/red', drawn())}'>")
    await library.settings.change(load_pictures=False)
    await library.stories.star(story.id)
    assert await library.media.offline.catch_up() is None
    assert publisher.asked("/red") == []
    library.start()
    await library.settings.change(load_pictures=True)
    await eventually(lambda: publisher.asked("/red"))


async def test_a_picture_that_fails_is_tried_again_but_not_for_ever(open_library, publisher, clock):
    library = await open_library()
    urls = [publisher.serve("/busy", status=500), publisher.serve("/red", drawn())]
    story = await story_with(library, publisher, "".join(f"<img src='{url}'>" for url in urls))
    await library.stories.star(story.id)
    for _attempt in range(len(RETRIES) + 3):
        clock.set(await library.media.offline.catch_up() or clock.now())
    await (await open_library()).media.offline.catch_up()
    assert [len(publisher.asked(path)) for path in ("/busy", "/red")] == [1 + len(RETRIES), 1]


async def test_the_exports(library, publisher):
    name, link = 'Tides <b> & "ferries" — 渡船', publisher.serve("/page", page()) + '?a=1&b="2"'
    first = await story_with(library, publisher, name=name, link=link, extra="<category>Sea, sky</category>")
    publisher.serve("/page", page(title=name))
    await library.media.full_texts.fetch(first.id)
    await story_with(library, publisher, name="Not starred")
    await follow(library, publisher.serve("/log", rss("<item><description>Swifts.</description></item>")))
    for story in await stories(library):
        await library.stories.star(story.id, story.title != "Not starred")

    bookmarks = await library.starred.export(output := io.BytesIO(), as_json=False)
    [mark] = etree.HTML(output.getvalue()).iter("a")
    assert (mark.text, mark.get("href"), mark.get("tags")) == (first.title, first.link, "Sea  sky")
    assert "1 has no link" in bookmarks.in_words()

    content = await export_of(library, as_json=True)
    entries = {each.title: each for each in parse_feed(content, "http://x.test/", None).entries}
    assert "pinion" in entries[first.title].content_html
    assert entries[None].content_html == "<p>Swifts.</p>"
    assert ["feed_html" in each["_towpath"] for each in json.loads(content)["items"]].count(True) == 1


@pytest.mark.parametrize("as_json", [True, False])
async def test_an_export_writes_each_batch_before_it_reads_the_next(library, publisher, monkeypatch, as_json):
    await follow(library, publisher.serve("/days", rss(*daily_items(5))))
    await library.stories.star_all(story.id for story in await stories(library))
    whole = await export_of(library, as_json=as_json)
    output, written, with_texts = io.BytesIO(), [], kept_stories.with_texts

    def noting_progress(db, story_ids):
        written.append(output.tell())
        return with_texts(db, story_ids)

    monkeypatch.setattr(starred, "STORIES_AT_ONCE", 2)
    monkeypatch.setattr(kept_stories, "with_texts", noting_progress)
    assert (await library.starred.export(output, as_json=as_json)).stories == 5
    assert output.getvalue() == whole
    assert len(written) == 3 and written[0] < written[1] < written[2]


async def test_a_full_output_is_no_fault_of_the_library(library):
    class Full(io.BytesIO):
        def writelines(self, lines):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(TowpathError, match="export cannot be written: No space"):
        await library.starred.export(Full(), as_json=True)
    assert json.loads(await export_of(library, as_json=True))["items"] == []
