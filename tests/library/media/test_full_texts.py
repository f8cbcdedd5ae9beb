import asyncio
from datetime import timedelta

import pytest

from tests.support.articles import TEASER, page
from tests.support.feeds import item, rss
from tests.support.images import drawn, story_with
from tests.support.libraries import check, stories, subscribe, titles
from tests.support.waiting import eventually
from towpath.library.media.full_texts import RETRIES, SPACING
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import View


async def test_it_is_stored_and_searchable_beside_the_feeds_text(library, publisher):
    story = await story_with(library, publisher, TEASER, link=publisher.serve("/page", page()))
    await library.settings.change(load_pictures=False)
    texts = library.media.full_texts
    one, other = await asyncio.gather(texts.fetch(story.id), texts.fetch(story.id))
    assert "pinion" in one.html
    assert len(publisher.asked("/page")) == 1
    assert await titles(library, View(query="pinion")) == ["Swing bridge"]

    for reply, said in (
        ({"status": 403}, "refused"),
        ({"body": page(sentences=["Gone."])}, "no more than"),
        ({"body": b"%PDF-1.4", "headers": {"Content-Type": "application/pdf"}}, "not to a web page"),
    ):
        publisher.serve("/page", **reply)
        with pytest.raises(TowpathError, match=said):
            await texts.fetch(story.id)
    assert await texts.of([story.id]) == {story.id: other}
    assert await library.stories.bodies([story.id]) == {story.id: f"<p>{TEASER}</p>"}


async def test_the_guard_applies_to_the_page_and_to_its_pictures(library, publisher, make_publisher):
    home = make_publisher()
    public = await story_with(library, publisher, link=home.serve("/page", page()), host="news.test")
    with pytest.raises(TowpathError) as refused:
        await library.media.full_texts.fetch(public.id)
    assert refused.value.kind is ErrorKind.FORBIDDEN_ADDRESS

    link = publisher.serve("/page", page(f"<img src='{home.serve('/a.png', drawn())}'>"), host="news.test")
    private = await story_with(library, publisher, link=link)
    assert "a.png" in (await library.media.full_texts.fetch(private.id)).html
    await library.stories.star(private.id)
    await library.media.offline.catch_up()
    assert home.requests == []


class Teasing:
    """A feed that is set to full text, with an archive that it had before."""

    def __init__(self, publisher, clock):
        self._publisher, self._clock, self._items = publisher, clock, []

    async def start(self, library):
        self.feed = await subscribe(library, self._write("old-1", "old-2"))
        await library.subscriptions.configure([self.feed.id], full_text=True)
        await library.poller.refresh()
        return self

    async def publish(self, library, *names):
        self._clock.advance(minutes=1)
        self._write(*names)
        await check(library, self.feed)

    def asked(self):
        return [each.path[1:] for each in self._publisher.requests if each.path != "/feed"]

    def _write(self, *names):
        for name in names:
            link = self._publisher.serve(f"/{name}", page())
            self._items.insert(0, item(name, self._clock.now(), text=TEASER, link=link))
        return self._publisher.serve("/feed", rss(*self._items))


async def test_new_stories_get_theirs_a_page_at_a_time_even_after_a_restart(open_library, publisher, clock):
    library = await open_library()
    site = await Teasing(publisher, clock).start(library)
    await site.publish(library, "one", "two")
    await library.close()

    library = await open_library()
    library.start()
    await eventually(lambda: clock.now() + SPACING in clock.alarms)
    assert site.asked() == ["two"]
    clock.set(clock.now() + SPACING)
    await eventually(lambda: _found(library, ["two", "one"]))
    await site.publish(library, "three")
    clock.set(clock.now() + SPACING)
    await eventually(lambda: _found(library, ["three", "two", "one"]))
    assert site.asked() == ["two", "one", "three"]


async def _found(library, wanted):
    return await titles(library, View(query="pinion")) == wanted


@pytest.mark.parametrize(("status", "attempts"), [(404, 1), (500, 1 + len(RETRIES))])
async def test_it_does_not_try_for_ever(library, publisher, clock, status, attempts):
    site = await Teasing(publisher, clock).start(library)
    await site.publish(library, "one")
    publisher.serve("/one", status=status)
    for _day in range(7):
        assert await library.media.full_texts.catch_up() == 0
        await library.media.full_texts.catch_up()
        clock.advance(days=1)
    assert site.asked() == ["one"] * attempts
    newest, older, _oldest = await stories(library)
    assert [await library.media.full_texts.is_owed(each.id) for each in (newest, older)] == [False, True]


async def test_a_site_that_asks_for_a_pause_gets_it_and_keeps_its_feed(library, publisher, clock):
    site = await Teasing(publisher, clock).start(library)
    await site.publish(library, "one", "two")
    publisher.serve("/two", status=429, headers={"Retry-After": "3600"})
    catching_up = asyncio.create_task(library.media.full_texts.catch_up())
    await eventually(lambda: clock.now() + SPACING in clock.alarms)
    clock.set(clock.now() + SPACING)
    assert (await catching_up, site.asked()) == (0, ["two"])
    assert (await library.poller.refresh(force=True)).checked == 1
    await library.subscriptions.configure([site.feed.id], full_text=False)
    clock.set(clock.now() + timedelta(hours=2))
    await library.media.full_texts.catch_up()
    assert site.asked() == ["two"]
