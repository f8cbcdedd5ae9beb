import asyncio
import multiprocessing
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from tests.support.feeds import item, rss
from tests.support.images import BLUE, RED, colour_at, drawn, is_near, story_with
from tests.support.libraries import check, follow, stories, subscribe
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.formats.images.pixels import MOST_BYTES
from towpath.library.media.queue import LatestFirst
from towpath.logic.link_only_stories import is_link_only
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials


async def error_kind_of(work):
    with pytest.raises(TowpathError) as refusal:
        await work
    return refusal.value.kind


async def test_a_picture_is_fetched_once_even_across_a_restart(open_library, publisher):
    library, url = await open_library(), publisher.serve("/p", drawn(800, 400))
    story = await story_with(library, publisher)
    whole = await library.media.images.whole(story, url, 200)
    thumbnail = await (await open_library()).media.images.thumbnail(story, url, 116, 84)
    assert (whole.width, whole.height, thumbnail.width, thumbnail.height) == (200, 100, 116, 84)
    assert is_near(colour_at(thumbnail), RED)
    assert len(publisher.asked("/p")) == 1


async def test_a_public_feed_cannot_show_a_private_picture_by_any_road(library, publisher):
    private = publisher.serve("/p", drawn())
    await library.media.images.whole(await story_with(library, publisher), private, 100)
    story = await story_with(library, publisher, host="news.test")
    for url in (private, publisher.redirect("/hop", private, host="news.test")):
        assert await error_kind_of(library.media.images.whole(story, url, 100)) is ErrorKind.FORBIDDEN_ADDRESS
    assert len(publisher.asked("/p")) == 1


async def test_the_feeds_password_goes_only_to_its_own_origin(library, publisher, make_publisher):
    def guarded(asked):
        headers = {"WWW-Authenticate": "Basic", "Set-Cookie": "who=ann"}
        return Reply(drawn(), 200 if "Authorization" in asked.headers else 401, headers)

    story, other = await story_with(library, publisher), make_publisher()
    await library.subscriptions.set_credentials(story.feed_id, Credentials("ann", "secret"))
    assert (await library.media.images.whole(story, publisher.serve("/p", guarded), 100)).width == 100
    for url in (other.serve("/p", guarded), publisher.redirect("/hop", other.url("/p"))):
        assert await error_kind_of(library.media.images.whole(story, url, 100)) is ErrorKind.NEEDS_PASSWORD
    sent = {name.lower() for asked in other.requests for name in asked.headers}
    assert not sent & {"authorization", "cookie", "referer"}


@pytest.mark.parametrize(("status", "soon", "later"), [(404, 60, 400), (500, 1, 3)])
async def test_a_failure_is_remembered_for_a_while(library, publisher, clock, status, soon, later):
    story, url = await story_with(library, publisher), publisher.serve("/p", status=status)
    first = await error_kind_of(library.media.images.whole(story, url, 100))
    publisher.serve("/p", drawn())
    clock.advance(minutes=soon)
    assert await error_kind_of(library.media.images.whole(story, url, 100)) is first
    clock.advance(minutes=later)
    assert (await library.media.images.whole(story, url, 100)).width == 100


async def test_too_many_bytes_are_refused(library, publisher):
    url = publisher.serve("/p", lambda asked: Reply(iter([drawn(), bytes(MOST_BYTES)])))
    story = await story_with(library, publisher)
    assert await error_kind_of(library.media.images.whole(story, url, 100)) is ErrorKind.TOO_LARGE


async def test_stalled_pictures_do_not_hold_up_a_feed_on_their_host(library, publisher):
    story = await story_with(library, publisher)
    url = publisher.serve("/slow", lambda asked: publisher.closing.wait() and Reply())
    loads = [asyncio.create_task(library.media.images.whole(story, f"{url}?{n}", 9)) for n in range(80)]
    await eventually(lambda: len(publisher.requests) == 3)
    await check(library, await library.subscriptions.get(story.feed_id))
    assert [asked.path[:5] for asked in publisher.requests] == ["/feed", "/slow", "/slow", "/feed"]
    for load in loads:
        load.cancel()
    await asyncio.wait(loads)


async def test_a_host_that_limits_pictures_gets_no_more_of_them_but_its_feed_is_read(library, publisher):
    story, images = await story_with(library, publisher), library.media.images
    await error_kind_of(images.whole(story, publisher.serve("/a", status=429), 9))
    assert (
        await error_kind_of(images.whole(story, publisher.serve("/b", drawn()), 9)) is ErrorKind.RATE_LIMITED
    )
    await check(library, await library.subscriptions.get(story.feed_id))
    assert [asked.path for asked in publisher.requests] == ["/feed-0", "/a", "/feed-0"]


async def test_the_latest_to_ask_goes_first_and_one_that_leaves_takes_no_turn():
    queue, order, go = LatestFirst(1, 1), [], asyncio.Event()

    async def ask(name):
        async with queue.slot():
            order.append(name)
            await go.wait()

    tasks = {name: asyncio.create_task(ask(name)) for name in "abcd"}
    await eventually(lambda: order)
    tasks["c"].cancel()
    go.set()
    await asyncio.wait(tasks.values())
    assert order == ["a", "d", "b"]


async def test_the_switch_stops_every_request_even_those_in_the_queue(library, publisher):
    story, go = await story_with(library, publisher, "", link=publisher.url("/page")), threading.Event()
    url = publisher.serve("/slow", lambda asked: go.wait(30) and Reply(drawn()))
    loads = [asyncio.create_task(library.media.images.whole(story, f"{url}?{n}", 9)) for n in range(5)]
    await eventually(lambda: len(publisher.requests) == 3)
    await library.settings.change(load_pictures=False)
    go.set()
    await asyncio.gather(*loads, return_exceptions=True)
    await library.media.previews.fetch(story.id)
    assert await library.media.icons.of_feed(story.feed_id, 16) is None
    assert len(publisher.requests) == 3

    await library.settings.change(load_pictures=True)
    publisher.serve("/favicon.ico", drawn(32, 32))
    assert await library.media.icons.of_feed(story.feed_id, 16)
    assert await asyncio.gather(*(library.media.images.whole(story, f"{url}?{n}", 9) for n in range(5)))


async def test_closing_the_library_ends_the_picture_workers(open_library, publisher):
    before = set(multiprocessing.active_children())
    library = await open_library()
    await library.media.images.whole(await story_with(library, publisher), publisher.serve("/p", drawn()), 9)
    await library.close()
    await eventually(lambda: set(multiprocessing.active_children()) <= before, seconds=10)


def test_the_window_can_paint_before_the_heavy_libraries_load():
    script = "import sys, towpath.gui.article; print(*{'PIL', 'lxml', 'httpx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


class TestIcons:
    @pytest.fixture
    def icon_of(self, library, publisher):
        async def icon_of(own=None, host="news.test"):
            head = f"<link>{publisher.url('/site', host)}</link>"
            head += f"<atom:icon>{own}</atom:icon>" if own else ""
            story = await story_with(library, publisher, head=head, host=host)
            return lambda: library.media.icons.of_feed(story.feed_id, 16)

        return icon_of

    async def test_the_feeds_own_comes_first(self, icon_of, publisher):
        icon = await icon_of(publisher.serve("/own", drawn(64, 64, BLUE), host="news.test"))
        assert colour_at(await icon()) == BLUE
        assert not publisher.asked("/site")

    async def test_a_banner_gives_way_to_what_the_page_names(self, icon_of, publisher):
        publisher.serve("/site", '<link rel="icon" href="/named.png">')
        publisher.serve("/named.png", drawn(32, 32, BLUE))
        publisher.serve("/favicon.ico", drawn(32, 32, RED))
        icon = await icon_of(publisher.serve("/own", drawn(88, 31), host="news.test"))
        assert colour_at(await icon()) == BLUE

    async def test_a_public_page_cannot_name_a_private_icon(self, icon_of, publisher):
        publisher.serve("/site", f'<link rel="icon" href="{publisher.serve("/private", drawn(32, 32))}">')
        assert await (await icon_of(publisher.url("/private")))() is None
        assert not publisher.asked("/private")

    async def test_the_favicon_is_kept_for_long_and_outlives_a_failure(self, icon_of, publisher, clock):
        publisher.serve("/favicon.ico", drawn(32, 32, kind="ICO"))
        icon = await icon_of()
        for days, asked in ((0, 1), (29, 1), (2, 2)):
            clock.advance(days=days)
            assert colour_at(await icon()) == RED
            assert len(publisher.asked("/favicon.ico")) == asked
            publisher.serve("/favicon.ico", status=500)

    async def test_having_none_is_remembered_but_a_fault_is_not(self, icon_of, publisher, clock):
        publisher.serve("/favicon.ico", status=503)
        icon = await icon_of()
        for minutes, asked in ((0, 1), (1, 1), (5, 2), (2000, 2)):
            clock.advance(minutes=minutes)
            assert await icon() is None
            assert len(publisher.asked("/favicon.ico")) == asked
            publisher.serve("/favicon.ico", status=404)

    async def test_a_feed_never_read_is_left_alone(self, library, publisher):
        feed = await subscribe(library, publisher.url("/feed"))
        assert await library.media.icons.of_feed(feed.id, 16) is None
        assert not publisher.requests


class TestPreviews:
    PAGE = '<meta property="og:description" content="It turns."><meta property="og:image" content="{}">'

    async def previewed(self, library, story):
        await library.media.previews.fetch(story.id)
        return (await library.stories.by_ids([story.id]))[0]

    @pytest.mark.parametrize(
        ("title", "summary", "bare"),
        [
            ("Bridge", "", True),
            ("Bridge", "Comments", True),
            ("The bridge turns", "The Bridge Turns.", True),
            (
                "Bridge",
                "Article URL: https://a.test/x Comments URL: https://b.test Points: 12 # Comments: 3",
                True,
            ),
            ("Bridge", "submitted by /u/ann_w [link] [comments]", True),
            (None, "https://a.test/x", True),
            ("Bridge", "It turns.", False),
            ("Bridge", "桥转了", False),
            ("Bridge", "🎉", False),
            (None, "42", False),
        ],
    )
    def test_what_is_a_bare_link(self, title, summary, bare):
        assert is_link_only(summary, title) is bare

    async def test_a_bare_link_gets_its_summary_and_picture_once(self, library, publisher):
        link = publisher.serve("/page", self.PAGE.format("/p.png"), headers={"Content-Type": "text/html"})
        story = await story_with(library, publisher, f'<a href="{link}">Comments</a>', link=link)
        assert not library.media.previews.wanted(replace(story, summary="Words of its own."))
        after = await self.previewed(library, story)
        assert (after.summary, after.image) == ("It turns.", publisher.url("/p.png"))
        await self.previewed(library, story)
        assert len(publisher.asked("/page")) == 1

    async def test_a_refusal_is_final_but_a_fault_is_tried_again_later(self, library, publisher, clock):
        story = await story_with(library, publisher, "", link=publisher.serve("/page", status=502))
        assert not (await self.previewed(library, story)).previewed
        assert not library.media.previews.wanted(story)
        publisher.serve("/page", status=403)
        clock.advance(minutes=5)
        assert (await self.previewed(library, story)).previewed

    async def test_what_is_no_page_is_not_downloaded(self, library, publisher):
        def endless(kind):
            return lambda asked: Reply(iter(publisher.closing.wait, True), headers={"Content-Type": kind})

        film, photo = publisher.serve("/f", endless("video/mp4")), publisher.serve("/p", endless("image/png"))
        feed = rss(item("Film", text="", link=film), item("Photo", text="", link=photo))
        await follow(library, publisher.serve("/feed", feed))
        after = [await self.previewed(library, story) for story in await stories(library)]
        assert {(each.previewed, each.image) for each in after} == {(True, None), (True, photo)}

    async def test_a_public_feeds_link_is_guarded(self, library, publisher):
        story = await story_with(library, publisher, "", link=publisher.serve("/page", "x"), host="news.test")
        assert (await self.previewed(library, story)).previewed
        assert not publisher.asked("/page")

    async def test_a_public_page_does_not_borrow_a_private_feeds_trust(self, library, publisher):
        link = publisher.serve("/page", self.PAGE.format(publisher.url("/private")), host="news.test")
        after = await self.previewed(library, await story_with(library, publisher, "", link=link))
        assert (after.summary, after.image) == ("It turns.", None)
        assert not publisher.asked("/private")
