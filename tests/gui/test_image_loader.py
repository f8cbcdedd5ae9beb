import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QSize

from tests.support.feeds import item, rss
from tests.support.images import RED, drawn, is_near, story_with
from tests.support.libraries import subscribe
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.gui.image_loader import MOST_LOADS, THUMBNAIL_BYTES, ImageLoader

SIZE = QSize(116, 84)


@pytest.fixture
def images(context):
    return ImageLoader(context)


@pytest.fixture
async def story(library, publisher):
    return replace(await story_with(library, publisher), image=publisher.serve("/p", drawn()))


async def test_a_thumbnail_is_sent_for_once_and_announced(images, story, publisher):
    heard = []
    images.ready.connect(lambda: heard.append(images.thumbnail(story, SIZE, 2.0)))
    assert images.thumbnail(story, SIZE, 2.0) is None
    assert images.thumbnail(story, SIZE, 2.0) is None
    (pixmap,) = await eventually(lambda: heard)
    assert (pixmap.size(), pixmap.devicePixelRatio()) == (QSize(232, 168), 2.0)
    assert is_near(pixmap.toImage().pixelColor(5, 5).getRgb(), RED)
    assert len(publisher.asked("/p")) == 1


async def test_cards_long_scrolled_away_are_not_fetched(images, story, publisher):
    go = threading.Event()
    publisher.serve("/p", lambda asked: go.wait(30) and Reply(drawn()))
    cards = [replace(story, image=f"{story.image}?{number}") for number in range(500)]
    for card in cards:
        images.thumbnail(card, SIZE, 1.0)
    go.set()
    await eventually(lambda: all(images.thumbnail(card, SIZE, 1.0) for card in cards[-MOST_LOADS:]))
    assert len(publisher.requests) == 1 + MOST_LOADS


async def test_memory_is_bounded_and_the_disk_has_the_rest(images, story, publisher):
    sizes = [QSize(1024, THUMBNAIL_BYTES // 4096 // 3 + number) for number in (1, 2, 3)]
    for size in sizes:
        await eventually(lambda size=size: images.thumbnail(story, size, 1.0))
    assert [bool(images.thumbnail(story, size, 1.0)) for size in sizes] == [False, True, True]
    await eventually(lambda: images.thumbnail(story, sizes[0], 1.0))
    assert len(publisher.asked("/p")) == 1


async def test_the_switch_takes_away_what_is_loaded_too(images, story, library):
    await eventually(lambda: images.thumbnail(story, SIZE, 1.0))
    heard = []
    images.ready.connect(lambda: heard.append(images.thumbnail(story, SIZE, 1.0)))
    await library.settings.change(load_pictures=False)
    assert heard == [None]
    assert not images.awaits_preview(replace(story, summary=""))


async def test_an_icon_comes_once_its_feed_has_been_read(images, library, publisher):
    publisher.serve("/favicon.ico", drawn(32, 32))
    feed = await subscribe(library, publisher.serve("/feed", rss(item("Bridge"))))
    shown = []
    images.ready.connect(lambda: shown.append(images.icon(feed.id, 16, 2.0)))
    assert images.icon(feed.id, 16, 2.0) is None
    await library.poller.refresh()
    assert (await eventually(lambda: shown and shown[-1])).width() == 32


async def test_a_preview_is_asked_for_once_however_often_its_card_is_painted(images, library, publisher):
    link = publisher.serve("/page", '<meta name="description" content="It turns.">')
    story = await story_with(library, publisher, "", link=link)
    assert images.awaits_preview(story)

    async def painted():
        images.want_preview(story)
        return (await library.stories.by_ids([story.id]))[0].summary

    assert await eventually(painted) == "It turns."
    assert len(publisher.asked("/page")) == 1


async def test_released_thumbnails_come_back_without_a_request(images, story, publisher):
    await eventually(lambda: images.thumbnail(story, SIZE, 1.0))
    images.release()
    assert images.thumbnail(story, SIZE, 1.0) is None
    await eventually(lambda: images.thumbnail(story, SIZE, 1.0))
    assert len(publisher.asked("/p")) == 1
