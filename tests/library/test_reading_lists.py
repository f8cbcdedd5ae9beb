from datetime import timedelta

import pytest

from tests.support.feeds import item, rss
from tests.support.imports import import_file
from tests.support.libraries import check, follow, subscribe, titles
from tests.support.lists import Curator, include, listing, outline
from tests.support.moves import refresh_daily
from tests.support.publisher import behind_basic
from tests.support.waiting import eventually
from towpath.formats.exports.opml import read_opml
from towpath.intake.discovery.opml_lists import INCLUDE_DEPTH, MOST_PARTS
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import ScheduleReason
from towpath.model.health import Remedy


@pytest.fixture
def curator(publisher):
    return Curator(publisher)


async def filed(library):
    """Each feed that is being checked, as Folder/name."""
    paths = {each.id: each.path for each in await library.folders.all()}
    return sorted(
        "/".join((*paths.get(feed.folder_id, ()), feed.url.rpartition("/")[2]))
        for feed in await library.subscriptions.all()
        if feed.next_check
    )


async def sync(library):
    await library.reading_lists.check(force=True)
    return await filed(library)


async def state(library, url):
    return (await library.reading_lists.folder_of(url)).follows


async def test_a_folder_follows_its_list_on_a_stored_schedule(open_library, curator, publisher, clock):
    library = await open_library()
    _folder, result = await library.reading_lists.follow(curator.lists("a", "b"))
    assert (result.added, result.already_there) == (2, 0)
    assert await filed(library) == ["Blogroll/a", "Blogroll/b"]
    await library.close()

    library = await open_library()
    assert await library.reading_lists.check() == []
    clock.advance(hours=1)
    await library.reading_lists.check()
    assert [bool(each.headers["If-None-Match"]) for each in publisher.asked("/list.opml")] == [False, True]
    assert await filed(library) == ["Blogroll/a", "Blogroll/b"]

    curator.lists("b", f'<outline text="Inner">{outline(curator.feed("c"))}</outline>')
    library.start()
    clock.advance(hours=1)
    await eventually(lambda: _has(library, "c story"))
    assert await filed(library) == ["Blogroll/Inner/c", "Blogroll/b"]


async def _has(library, title):
    return title in await titles(library)


async def test_a_feed_that_leaves_keeps_its_stories_and_can_return(library, curator, publisher, clock):
    await library.reading_lists.follow(curator.lists("a", "b"))
    await library.poller.refresh()
    curator.lists("b")
    assert await sync(library) == ["Blogroll/b"]
    clock.advance(days=3)
    await library.tidy()
    await library.poller.refresh(force=True)
    assert len(publisher.asked("/a")) == 1
    assert "a story" in await titles(library)
    gone = await check(
        library, await library.subscriptions.at(curator.feed("a"))
    )  # as a check under way would
    health = await library.subscriptions.health_of(gone.id)
    assert (gone.next_check, gone.reason, health.remedies[0]) == (None, ScheduleReason.LEFT_LIST, Remedy.KEEP)
    assert "left its reading list" in health.last_event

    curator.lists("a", "b")
    assert await sync(library) == ["Blogroll/a", "Blogroll/b"]
    await library.poller.refresh()
    assert len(publisher.asked("/a")) == 3
    assert sorted(await titles(library)) == ["a story", "b story"]


WHOLE = listing(outline("http://x.test/one"), outline("http://x.test/two"))


async def test_a_bad_fetch_of_the_list_or_of_a_part_removes_nothing(library, curator, publisher):
    part = Curator(publisher, "/part.opml")
    await library.reading_lists.follow(curator.lists("a", include(part.lists("b"))))
    for path in ("/part.opml", "/list.opml"):
        for reply in (
            {"status": 500},
            {"status": 410},
            {"body": ""},
            {"body": listing()},
            {"body": "<!doctype html><html><body>Sign in to the hotel's network</body></html>"},
            {"body": WHOLE[: WHOLE.index("/>") + 2]},
            {"body": WHOLE, "headers": {"Content-Length": 9999, "Connection": "close"}},
        ):
            publisher.serve(path, **reply)
            assert await sync(library) == ["Blogroll/a", "Blogroll/b"], reply
            assert (await state(library, curator.url)).error
    curator.lists("c", include(part.url))
    assert await sync(library) == ["Blogroll/a", "Blogroll/b", "Blogroll/c"]
    assert "part.opml" in (await state(library, curator.url)).error
    part.lists("b")
    assert await sync(library) == ["Blogroll/b", "Blogroll/c"]
    assert (await state(library, curator.url)).error is None


def test_no_part_of_a_list_passes_for_the_whole():
    body = listing(outline("http://x.test/1"), f"<outline text='F'>{outline('http://x.test/2')}</outline>")
    for length in range(body.index("</body>")):
        with pytest.raises(TowpathError):
            read_opml(body[:length].encode())


async def test_a_list_that_cannot_be_read_is_not_followed(library, publisher):
    with pytest.raises(TowpathError, match="names no feeds"):
        await library.reading_lists.follow(publisher.serve("/empty", listing()))
    assert await library.folders.all() == []


async def test_includes_are_followed_once_each_even_when_the_list_has_not_changed(
    library, curator, publisher
):
    part = Curator(publisher, "/part.opml")
    part.lists("b", include(curator.url), include("part.opml"))
    await library.reading_lists.follow(curator.lists("a", include("part.opml", "Friends"), include(part.url)))
    assert await filed(library) == ["Blogroll/Friends/b", "Blogroll/a"]
    assert [len(publisher.asked(path)) for path in ("/list.opml", "/part.opml")] == [1, 1]
    part.lists("c", include(curator.url))
    assert await sync(library) == ["Blogroll/Friends/c", "Blogroll/a"]
    assert (await state(library, curator.url)).error is None


async def test_includes_are_bounded(library, curator, publisher):
    for depth in range(1, INCLUDE_DEPTH + 2):
        Curator(publisher, f"/deep-{depth}").lists(f"f{depth}", include(f"deep-{depth + 1}"))
    _folder, result = await library.reading_lists.follow(curator.lists(include("deep-1")))
    assert result.added == INCLUDE_DEPTH
    assert "deep" in (await state(library, curator.url)).error
    publisher.requests.clear()
    curator.lists(*(include(f"wide-{number}") for number in range(3 * MOST_PARTS)))
    assert len(await sync(library)) == INCLUDE_DEPTH
    assert len(publisher.requests) == MOST_PARTS


async def test_a_public_list_leads_to_nothing_private(library, publisher, make_publisher):
    home = make_publisher()
    inside, public = Curator(home), Curator(publisher, host="lists.test")
    public.lists("a", outline(inside.feed("secret")), include(inside.lists("b")))
    # Not even by way of a private list that includes it.
    await library.reading_lists.follow(Curator(publisher, "/mine.opml").lists("mine", include(public.url)))
    failed = (await library.poller.refresh()).failed
    assert [error.kind for _feed, error in failed] == [ErrorKind.FORBIDDEN_ADDRESS]
    assert home.requests == []
    assert sorted(await titles(library)) == ["a story", "mine story"]


async def test_a_list_opens_no_firehose_and_follows_no_other(library, curator):
    ours = 'xmlns:t="urn:towpath:opml"'
    curator.lists(
        f'<outline {ours} text="F" t:follows="http://x.test/">'
        '<outline xmlUrl="http://x.test/a" t:filter=""/></outline>'
    )
    await library.reading_lists.follow(curator.url)
    assert [feed.filter for feed in await library.subscriptions.all()] == [None]
    assert [bool(each.follows) for each in await library.folders.all()] == [True, False]


async def test_feeds_that_are_not_the_lists_alone_are_neither_moved_nor_dropped(library, curator, publisher):
    other = Curator(publisher, "/other.opml")
    await subscribe(library, curator.feed("own"))
    await library.reading_lists.follow(curator.lists("own", "shared", "refiled", "kept", "stays"))
    await library.reading_lists.follow(other.lists("shared", "theirs"))
    refiled = await library.subscriptions.at(curator.feed("refiled"))
    await library.subscriptions.configure([refiled.id], folder_id=None)
    await library.discovery.subscribe((await library.discovery.find(curator.feed("kept")))[0])
    everything = ["Blogroll 2/theirs", "Blogroll/kept", "Blogroll/shared", "Blogroll/stays", "own", "refiled"]
    curator.lists("stays")
    assert await sync(library) == everything
    other.lists("theirs")
    await sync(library)
    assert await sync(library) == [each for each in everything if each != "Blogroll/shared"]


async def test_what_the_user_unsubscribed_from_stays_away(library, curator, clock):
    await subscribe(library, curator.feed("once-own"))
    await library.reading_lists.follow(
        curator.lists("a", "b", "unticked"), declined=[curator.feed("unticked")]
    )
    unwanted = [await library.subscriptions.at(curator.feed(name)) for name in ("a", "once-own")]
    await library.subscriptions.unsubscribe(feed.id for feed in unwanted)
    curator.lists("b")
    await sync(library)
    clock.advance(days=2)
    await library.tidy()
    await library.reading_lists.follow(curator.lists("a", "b", "unticked", "once-own"))
    assert await sync(library) == ["Blogroll/b"]


@pytest.mark.parametrize("we_learn_first", [True, False])
async def test_a_feed_that_has_moved_is_still_one_feed(library, curator, publisher, clock, we_learn_first):
    await library.reading_lists.follow(curator.lists("old"))
    await library.poller.refresh()
    new = publisher.serve("/new", rss(item("old story")))
    publisher.redirect("/old", new)
    if we_learn_first:
        await refresh_daily(library, clock, days=7)
        publisher.serve("/list.opml", listing(outline(publisher.url("/old"), "Renamed")))
        assert await sync(library) == ["Blogroll/new"]
    curator.lists(outline(new))
    await sync(library)
    await refresh_daily(library, clock, days=7)
    assert await sync(library) == ["Blogroll/new"]
    assert (len(await library.subscriptions.all()), await titles(library)) == (1, ["old story"])


@pytest.mark.parametrize(("own", "listed"), [("/new", "/old"), ("/old", "/new")])
async def test_a_redirect_does_not_hand_the_users_feed_to_a_list(library, curator, publisher, own, listed):
    for path in ("/old", "/new"):
        publisher.serve(path, rss(item("Story")))
    await follow(library, publisher.url(own))
    publisher.redirect("/old", publisher.url("/new"))
    await library.reading_lists.follow(curator.lists("a", outline(publisher.url(listed), "Theirs")))
    await library.poller.refresh(force=True)
    moving = await library.subscriptions.at(publisher.url("/old"))
    await library.subscriptions.moves.accept(moving.id, moving.moving_to, merge=True)
    curator.lists("a")
    assert await sync(library) == ["Blogroll/a", "new"]
    assert [feed.title for feed in await library.subscriptions.all()] == ["a", "Harbour Notes"]


async def test_stopping_leaves_the_feeds_and_deleting_the_folder_can_be_undone(library, curator, publisher):
    folder, _result = await library.reading_lists.follow(curator.lists("a", "b"), ["News", "Theirs"])
    undo = await library.folders.delete(folder.id)
    assert await library.reading_lists.check(force=True) == []
    await undo()
    curator.lists("a", "c")
    assert await sync(library) == ["News/Theirs/a", "News/Theirs/c"]
    await library.reading_lists.stop(await state(library, curator.url))
    await library.tidy()
    curator.lists("d")
    assert await sync(library) == ["News/Theirs/a", "News/Theirs/c"]
    await library.reading_lists.follow(curator.url)
    assert await sync(library) == ["Blogroll/d", "News/Theirs/a", "News/Theirs/c"]


async def test_it_survives_export_and_import(open_library, curator, tmp_path):
    first, second = await open_library("first"), await open_library("second")
    await subscribe(first, curator.feed("own"), folder=("Theirs",))
    await first.reading_lists.follow(curator.lists("a", "b", "own", "no"), ["Theirs"], [curator.feed("no")])
    await first.opml.export_to(tmp_path / "mine.opml")
    for _twice in range(2):
        await import_file(second, tmp_path / "mine.opml")
    curator.lists("b", "c", "no")
    await second.reading_lists.check()
    assert await filed(second) == ["Theirs/b", "Theirs/c", "Theirs/own"]


async def test_passwords_work_and_stay_out_of_the_profile(library, publisher):
    def with_password(url):
        return url.replace("://", "://ann:opensesame@")

    feed = publisher.serve("/a", behind_basic("ann", "opensesame", rss(item("Story"))))
    url = publisher.serve("/list", behind_basic("ann", "opensesame", listing(outline(with_password(feed)))))
    await library.reading_lists.follow(with_password(url))
    assert [each.error for each in await library.reading_lists.check(force=True)] == [None]
    await library.poller.refresh()
    assert await titles(library) == ["Story"]
    written = [file.read_bytes() for file in library.profile.data.glob("library.sqlite*")]
    assert not any(b"opensesame" in each for each in [*written, await library.opml.export()])


async def test_failures_back_off_and_a_pause_is_obeyed(library, curator, publisher, clock):
    await library.reading_lists.follow(curator.lists("a"))
    publisher.serve("/list.opml", status=500)
    waits = []
    for _failure in range(7):
        await sync(library)
        waits.append(((await state(library, curator.url)).next_check - clock.now()) / timedelta(minutes=15))
    assert waits == [1, 2, 4, 8, 16, 24, 24]
    publisher.serve("/list.opml", status=429, headers={"Retry-After": "600"})
    publisher.requests.clear()
    await sync(library)
    await sync(library)
    assert len(publisher.requests) == 1
