import sqlite3
import threading
from contextlib import closing

from tests.support.feeds import item, rss
from tests.support.libraries import follow, subscribe
from tests.support.publisher import Reply
from tests.support.waiting import eventually


async def test_stories_appear_while_an_import_is_still_fetching(sit, library, publisher):
    gates = {name: threading.Event() for name in ("Quick", "Slow")}
    desk = await sit()
    library.start()

    def answer(name):
        return lambda asked: gates[name].wait(60) and Reply(rss(item(name)))

    await subscribe(library, *(publisher.serve(f"/{name}", answer(name)) for name in gates))
    await eventually(lambda: desk.notice == "Fetching stories…")
    gates["Quick"].set()
    await eventually(lambda: desk.titles == ["Quick"] and desk.cards.isVisible())
    await eventually(lambda: desk.sidebar.status.checked.text() == "Checking 2 of 2…")
    assert desk.window.header.progress.isVisible()
    assert desk.cards.hasFocus()
    gates["Slow"].set()
    await eventually(lambda: len(desk.titles) == 2 and not desk.window.header.progress.isVisible())
    await eventually(lambda: desk.sidebar.status.checked.text() == "Checked just now")


async def test_offline_says_so_and_recovers(sit, library, publisher, resolver):
    resolver.offline = True
    await follow(library, *(publisher.serve("/feed", rss(item("Back")), host=f"{n}.test") for n in "abc"))
    desk = await sit()
    await eventually(lambda: desk.notice == "You are offline")
    assert desk.sidebar.status.checked.text().startswith("Offline.")
    resolver.offline = False
    desk.click(desk.river.empty.action)
    await eventually(lambda: desk.titles == ["Back"] * 3 and desk.toast == "3 new stories.")


async def test_a_failing_feed_names_the_cause_and_leads_to_its_remedies(sit, library, publisher):
    feed = await follow(library, publisher.url("/missing"))
    desk = await sit()
    await eventually(lambda: desk.notice == "This feed cannot be read")
    assert desk.river.empty.notice.advice == feed.error
    assert desk.sidebar.status.attention.text() == "1 feed needs attention"
    desk.click(desk.river.empty.action)
    assert (await desk.dialog()).windowTitle() == "Feed health"


async def test_each_empty_view_has_a_way_out(sit, site, library, publisher):
    await site.start(library, 2)
    await follow(library, publisher.serve("/quiet", rss(title="Quiet")))
    await library.folders.create(["Bare"])
    desk = await sit()
    for view, notice in (("Bare", "This folder is empty"), ("Quiet", "No stories yet")):
        await desk.choose(view)
        assert (desk.notice, desk.river.empty.action.isVisible()) == (notice, True)
    desk.press("/")
    desk.type("story 2")
    await eventually(lambda: desk.notice == "No stories match")
    desk.click(desk.river.empty.action)
    await eventually(lambda: desk.titles == ["Story 2"])
    await desk.choose("Starred")
    assert desk.notice == "Nothing starred yet"
    desk.click(desk.river.empty.action)
    await eventually(lambda: desk.titles == ["Story 2", "Story 1"])


async def test_a_store_that_cannot_be_read_says_so_and_can_be_tried_again(sit, site, library):
    await site.start(library, 2)
    desk = await sit()
    with closing(sqlite3.connect(library.profile.database, isolation_level=None)) as db:
        db.execute("ALTER TABLE stories RENAME TO elsewhere")
        await desk.choose("Harbour Notes")
        assert desk.notice == "The stories cannot be read"
        db.execute("ALTER TABLE elsewhere RENAME TO stories")
    desk.click(desk.river.empty.action)
    await eventually(lambda: desk.titles == ["Story 2", "Story 1"])
