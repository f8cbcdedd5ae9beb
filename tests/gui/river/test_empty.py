import sqlite3
import threading
from contextlib import closing

from tests.support.feeds import item, rss
from tests.support.libraries import follow, subscribe
from tests.support.publisher import Reply
from tests.support.waiting import eventually


async def test_stories_appear_while_an_import_is_still_fetching(open_window, library, publisher):
    gates = {name: threading.Event() for name in ("Quick", "Slow")}
    ui = await open_window()
    library.start()

    def answer(name):
        return lambda asked: gates[name].wait(60) and Reply(rss(item(name)))

    await subscribe(library, *(publisher.serve(f"/{name}", answer(name)) for name in gates))
    await eventually(lambda: ui.notice == "Fetching stories…")
    gates["Quick"].set()
    await eventually(lambda: ui.titles == ["Quick"] and ui.cards.isVisible())
    await eventually(lambda: ui.sidebar.status.checked.text() == "Checking 2 of 2…")
    assert ui.window.header.progress.isVisible()
    assert ui.cards.hasFocus()
    gates["Slow"].set()
    await eventually(lambda: len(ui.titles) == 2 and not ui.window.header.progress.isVisible())
    await eventually(lambda: ui.sidebar.status.checked.text() == "Checked just now")


async def test_offline_says_so_and_recovers(open_window, library, publisher, resolver):
    resolver.offline = True
    await follow(library, *(publisher.serve("/feed", rss(item("Back")), host=f"{n}.test") for n in "abc"))
    ui = await open_window()
    await eventually(lambda: ui.notice == "You are offline")
    assert ui.sidebar.status.checked.text().startswith("Offline.")
    resolver.offline = False
    ui.click(ui.river.empty.action)
    await eventually(lambda: ui.titles == ["Back"] * 3 and ui.toast == "3 new stories.")


async def test_a_failing_feed_names_the_cause_and_leads_to_its_remedies(open_window, library, publisher):
    feed = await follow(library, publisher.url("/missing"))
    ui = await open_window()
    await eventually(lambda: ui.notice == "This feed cannot be read")
    assert ui.river.empty.notice.advice == feed.error
    assert ui.sidebar.status.attention.text() == "1 feed needs attention"
    ui.click(ui.river.empty.action)
    assert (await ui.dialog()).windowTitle() == "Feed health"


async def test_each_empty_view_has_a_way_out(open_window, site, library, publisher):
    await site.start(library, 2)
    await follow(library, publisher.serve("/quiet", rss(title="Quiet")))
    await library.folders.create(["Bare"])
    ui = await open_window()
    for view, notice in (("Bare", "This folder is empty"), ("Quiet", "No stories yet")):
        await ui.choose(view)
        assert (ui.notice, ui.river.empty.action.isVisible()) == (notice, True)
    ui.press("/")
    ui.type("story 2")
    await eventually(lambda: ui.notice == "No stories match")
    ui.click(ui.river.empty.action)
    await eventually(lambda: ui.titles == ["Story 2"])
    await ui.choose("Starred")
    assert ui.notice == "Nothing starred yet"
    ui.click(ui.river.empty.action)
    await eventually(lambda: ui.titles == ["Story 2", "Story 1"])


async def test_a_store_that_cannot_be_read_says_so_and_can_be_tried_again(open_window, site, library):
    await site.start(library, 2)
    ui = await open_window()
    with closing(sqlite3.connect(library.profile.database, isolation_level=None)) as db:
        db.execute("ALTER TABLE stories RENAME TO elsewhere")
        await ui.choose("Harbour Notes")
        assert ui.notice == "The stories cannot be read"
        db.execute("ALTER TABLE elsewhere RENAME TO stories")
    ui.click(ui.river.empty.action)
    await eventually(lambda: ui.titles == ["Story 2", "Story 1"])
