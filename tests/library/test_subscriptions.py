from datetime import timedelta

from tests.support import tls
from tests.support.clock import START
from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories, subscribe, titles
from towpath.model.errors import ErrorKind
from towpath.model.health import Remedy
from towpath.model.stories import PlaceRange, View


async def test_starred_stories_outlive_their_feed(library, publisher, clock):
    feed = await follow(library, publisher.serve("/", rss(item("Kept"), item("Other"))))
    await library.stories.star((await stories(library))[0].id)
    await library.subscriptions.unsubscribe([feed.id])
    clock.advance(days=2)
    await library.tidy()
    assert (await titles(library), await titles(library, View(starred=True))) == ([], ["Kept"])
    assert (await library.poller.refresh(force=True)).checked == 0
    await follow(library, feed.url)
    assert {(story.title, story.starred) for story in await stories(library)} == {
        ("Kept", True),
        ("Other", False),
    }


async def test_deleting_a_folder_can_be_undone(library, publisher):
    feed = await follow(library, publisher.serve("/", rss(item("A"))), folder=("News", "Local"))
    await library.folders.create(["News", "Empty"])
    paths = [folder.path for folder in await library.folders.all()]
    undo = await library.folders.delete((await library.folders.all())[0].id)
    assert (await library.folders.all(), await titles(library)) == ([], [])
    await undo()
    folders = await library.folders.all()
    assert [folder.path for folder in folders] == paths
    assert await titles(library, View(folder_id=folders[-1].id)) == ["A"]
    assert (await library.subscriptions.get(feed.id)).next_check == feed.next_check


async def test_folders_cannot_loop_or_clash(library):
    inner = await library.folders.create(["A", "B"])
    await library.folders.create(["C"])
    outer = (await library.folders.all())[0]
    with raises(ErrorKind.NOT_POSSIBLE, "inside itself"):
        await library.folders.move(outer, inner)
    with raises(ErrorKind.NOT_POSSIBLE, "already"):
        await library.folders.rename(outer, "C")


async def test_mark_all_seen_spares_newer_stories_and_undoes_only_itself(library, publisher):
    feed = await follow(library, publisher.serve("/", rss(*map(item, "CBA"))))
    _newest, middle, oldest = await stories(library)
    await library.stories.mark_seen([oldest.id])
    undo = await library.stories.mark_all_seen(View(), PlaceRange(middle.place, oldest.place))
    assert await library.stories.unseen_counts() == {feed.id: 1}
    await undo()
    assert await titles(library, View(only_unseen=True)) == ["C", "B"]


async def test_each_trouble_reads_differently_and_offers_its_remedy(library, make_publisher):
    publisher, untrusted = make_publisher(), make_publisher(tls=tls.contexts("127.0.0.1")[0])
    remedies = {
        publisher.serve("/404", status=404): Remedy.FIND_AGAIN,
        publisher.serve("/410", status=410): Remedy.UNSUBSCRIBE,
        publisher.serve("/401", status=401): Remedy.SIGN_IN,
        publisher.serve("/wall", status=403, headers={"cf-mitigated": "challenge"}): Remedy.FIND_AGAIN,
        publisher.serve("/xml", "<rss><channel>"): Remedy.RETRY,
        untrusted.url(): Remedy.RETRY,
    }
    await follow(library, publisher.serve("/", rss(title="0 first by name")), *remedies)
    *troubled, well = await library.subscriptions.health()
    assert {each.feed.url: each.remedies[0] for each in troubled} == remedies
    assert len({each.last_event for each in troubled}) == len(remedies)
    assert well.remedies == ()


async def test_stories_a_week_and_silence(library, publisher):
    for name, newest, gap in (("daily", 0, 1), ("stopped", 90, 1), ("yearly", 90, 365)):
        items = [item(f"{name} {n}", START - timedelta(days=newest + n * gap)) for n in range(30)]
        await subscribe(library, publisher.serve(f"/{name}", rss(*items, title=name)))
    await library.poller.refresh()
    report = [
        (each.feed.title, each.stories_a_week, each.silent) for each in await library.subscriptions.health()
    ]
    assert report == [("stopped", 0, True), ("daily", 7, False), ("yearly", 0, False)]
