"""Favourites, copies, searches and rules, through the window."""

import asyncio
from datetime import timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QListView

from tests.gui.dialogs.driving import closes, control, fill, key, opened_over, pick, press, rows, says
from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow
from tests.support.libraries import titles as stored_titles
from tests.support.stores import look
from tests.support.waiting import eventually
from towpath.model.rules import RuleKind

HOUR = timedelta(hours=1)
BRIDGE = "https://paper.invalid/2026/bridge-turns-again"
HARBOUR = [
    item("Bridge", START, text="The swing bridge turns.", link=BRIDGE),
    item("Ferry", START - 2 * HOUR),
]
WIRE = [
    item("Match", START - HOUR, extra="<author>Ann Lock</author><category>Sport &amp; games</category>"),
    item("Ferryman", START - 3 * HOUR, text=f"He retires. {'It was a long time. ' * 40}He keeps a pinion."),
]
EVERYTHING = ["Bridge", "Match", "Ferry", "Ferryman"]


@pytest.fixture
async def ui(open_window, library, publisher):
    await follow(library, publisher.serve("/harbour", rss(*HARBOUR)), folder=("Local",))
    await follow(library, publisher.serve("/wire", rss(*WIRE, title="Town Wire")))
    return await open_window()


def card_menu(ui, title):
    return ui.menu_at(ui.cards.viewport(), ui.cards.card_rect(ui.titles.index(title)).center())


async def sidebar_menu(ui, title):
    await ui.choose(title)
    tree, row = ui.row(title)
    return ui.menu_at(tree.viewport(), tree.visualItemRect(row).center())


async def shows(ui, titles):
    await eventually(lambda: ui.titles == titles and ui.river.ready)


async def search(ui, text, titles):
    await ui.activate()
    ui.press("Ctrl+F")
    ui.type(text)
    await eventually(lambda: ui.river.view.query.rstrip("*") == text)
    await shows(ui, titles)


def has_dot(ui, title):
    return "unseen" in ui.row(title)[1].data(0, Qt.ItemDataRole.AccessibleDescriptionRole)


async def test_favourites_wait_until_seen_and_do_not_vanish_while_read(ui):
    await ui.choose("Favourites")
    assert (ui.notice, has_dot(ui, "Favourites")) == ("No favourites yet", False)
    ui.pick(await sidebar_menu(ui, "Local"), "Favourite")
    await eventually(lambda: has_dot(ui, "Favourites"))
    await ui.choose("Favourites")
    assert (ui.titles, "Favourite" in ui.spoken(0)) == (["Bridge", "Ferry"], True)
    await ui.activate()
    ui.press("J", "J", "O")
    await eventually(lambda: not has_dot(ui, "Favourites") and all(s.seen for s in ui.cards.on_screen()))
    assert ui.titles == ["Bridge", "Ferry"]
    await ui.choose("River")
    ui.pick(card_menu(ui, "Ferry"), "Favourite feed")
    await eventually(lambda: "the folder “Local”" in (ui.toast or ""))
    await ui.choose("Favourites")
    assert ui.notice == "You have seen everything"
    await ui.choose("River")
    ui.pick(card_menu(ui, "Match"), "Favourite feed")
    await ui.activate()
    ui.press("Ctrl+2")
    await shows(ui, ["Match", "Ferryman"])


async def test_a_feed_is_kept_out_of_the_river_and_let_back_in(ui):
    ui.pick(card_menu(ui, "Match"), "Keep out of the main river")
    await shows(ui, ["Bridge", "Ferry"])
    await eventually(lambda: ui.toast)
    ui.pick(await sidebar_menu(ui, "Town Wire"), "Feed settings")
    assert ui.titles == ["Match", "Ferryman"]
    dialog = await ui.dialog()
    pick(dialog, "Main river", "Shown")
    for name in ("Favourite", "Save"):
        await press(dialog, name)
    await closes(dialog)
    await ui.choose("River")
    assert [story.favourite for story in ui.cards.stories] == [False, True, False, True]


async def test_copies_are_a_click_away_and_a_favourites_comes_first(ui, library, publisher):
    async def copy_in(name):
        return await follow(
            library, publisher.serve(f"/{name}", rss(item(name, START, link=BRIDGE), title=name))
        )

    await copy_in("Links")
    await eventually(lambda: ui.spoken(0).endswith("Also in Links"))
    ui.click_link(0)
    await eventually(lambda: ui.actions.story_actions.story)
    assert ui.actions.story_actions.story.title == "Links"
    await library.subscriptions.configure([(await copy_in("Digest")).id], favourite=True)
    await eventually(lambda: "Favourite, Also in Digest and 1 more" in ui.spoken(0))
    ui.click_link(0)
    ui.pick(QApplication.activePopupWidget(), "Digest ♥")
    await eventually(lambda: ui.actions.story_actions.story.title == "Digest")
    assert ui.titles == EVERYTHING


async def test_a_search_highlights_and_completes_only_a_word_that_finds_nothing(ui):
    def lit_lines():
        image, match = ui.cards.grab(ui.cards.card_rect(0)).toImage(), ui.context.theme.colours.match
        lit = [any(image.pixelColor(x, y).name() == match for x in range(0, 300, 2)) for y in range(90)]
        return ["title"] * any(lit[38:54]) + ["summary"] * any(lit[62:78])

    assert lit_lines() == []
    await search(ui, "ferr", ["Ferry", "Ferryman"])
    await eventually(lambda: ui.window.search_bar.found.text() == "2 stories")
    assert lit_lines() == ["title", "summary"]
    await search(ui, "ferry", ["Ferry"])
    await search(ui, "SWING", ["Bridge"])
    assert lit_lines() == ["summary"]
    await search(ui, "pinion", ["Ferryman"])  # far past its summary
    assert lit_lines() == ["summary"]
    ui.click(ui.window.search_bar.tips)
    await says(await ui.dialog(), "ferry OR boat")


async def test_a_slow_search_never_replaces_a_newer_one(ui, library, monkeypatch):
    around, begun, let_go, shown = library.stories.around, asyncio.Event(), asyncio.Event(), []

    async def slowly(view, *rest):
        if view.query == "bridge":
            begun.set()
            await let_go.wait()
        return await around(view, *rest)

    monkeypatch.setattr(library.stories, "around", slowly)
    ui.river.filled.connect(lambda: shown.append(ui.titles))
    ui.press("/")
    ui.type("bridge")
    await begun.wait()
    ui.press("Ctrl+A")
    ui.type("match")
    await eventually(lambda: ui.river.view.query == "match")
    let_go.set()
    await shows(ui, ["Match"])
    assert ["Bridge"] not in shown


async def test_a_saved_river_from_search_to_deletion(ui, open_library, open_window):
    await ui.choose("Town Wire")
    await search(ui, "ferr", ["Ferryman"])
    ui.click(ui.window.search_bar.save)
    dialog = await ui.dialog()
    await says(dialog, "1 story matches")
    fill(dialog, "Name", "Boats")
    key(dialog, "Return")
    await eventually(lambda: ui.window.header.title.text() == "Boats")
    await shows(ui, ["Ferryman"])
    assert not ui.window.search_bar.isVisible()

    ui.pick(await sidebar_menu(ui, "Boats"), "Edit saved river")
    fill(dialog := await ui.dialog(), "Stories that match", 'ferry* OR "match')
    key(dialog, "Return")
    await shows(ui, ["Match", "Ferry", "Ferryman"])
    await search(ui, "retires", ["Ferryman"])
    ui.pick(await sidebar_menu(ui, "Boats"), "Rename")
    fill(dialog := await ui.dialog(), "Name", "Ferries")
    key(dialog, "Return")
    await eventually(lambda: ui.row("Ferries"))

    await ui.quit()
    ui = await open_window(await open_library())
    assert (ui.window.header.title.text(), len(ui.titles)) == ("Ferries", 3)
    ui.sidebar.focus_views()
    ui.press("Del")
    await shows(ui, EVERYTHING)
    await eventually(lambda: ui.row("Ferries") is None)
    ui.press("Ctrl+Z")
    await eventually(lambda: ui.row("Ferries"))


@pytest.mark.parametrize(
    ("offer", "hidden"),
    [
        ("The feed “Town Wire”", ["Match", "Ferryman"]),
        ("Stories by Ann Lock", ["Match"]),
        ("The tag “Sport & games”", ["Match"]),
        ("Words", ["Match"]),
    ],
)
async def test_a_mute_from_a_card_is_previewed_named_and_lifted(ui, library, offer, hidden):
    assert ui.row("Muted") is None
    ui.pick(card_menu(ui, "Match"), "Mute", offer)
    dialog = await ui.dialog()
    await says(dialog, f"Hides {len(hidden)} stor")
    await says(dialog, hidden[-1])
    assert ui.titles == EVERYTHING
    await press(dialog, "A week")
    await press(dialog, "Mute")
    await shows(ui, [title for title in EVERYTHING if title not in hidden])
    [rule] = await library.rules.all()
    assert rule.until == START + timedelta(weeks=1)
    await ui.choose("Muted")
    assert (ui.titles, ui.spoken(0).endswith(f"Muted by “{rule.name}”")) == (hidden, True)
    ui.click_link(0)
    await eventually(lambda: ui.notice == "Nothing is muted")
    await ui.choose("River")
    assert ui.titles == EVERYTHING
    await eventually(lambda: ui.row("Muted") is None)


@pytest.mark.parametrize("labels", [("Mute", "The feed “Town Wire”"), ("Keep out of the main river",)])
async def test_a_story_just_seen_does_not_linger_once_its_feed_is_hidden(ui, labels):
    ui.press("U")
    await ui.settle()
    ui.press("J", "J", "O")
    await eventually(lambda: ui.cards.stories[1].seen)
    ui.pick(card_menu(ui, "Match"), *labels)
    if "Mute" in labels:
        await press(await ui.dialog(), "Mute")
    await eventually(lambda: "Match" not in ui.titles and "Ferry" in ui.titles)


async def test_a_mute_that_runs_out_gives_its_stories_back(ui, library, clock):
    await search(ui, "bridge", ["Bridge"])
    ui.click(ui.window.search_bar.mute)
    await press(dialog := await ui.dialog(), "A day")
    await press(dialog, "Mute")
    await shows(ui, EVERYTHING[1:])
    library.start()
    await eventually(lambda: START + 24 * HOUR in clock.alarms)
    clock.advance(days=1)
    await shows(ui, EVERYTHING)


async def test_an_alert_is_made_from_a_search_and_managed_with_the_other_rules(ui, library, publisher):
    await library.rules.add(RuleKind.MUTE, "match", "No sport")
    await search(ui, "flood OR storm ", [])
    ui.click(ui.window.search_bar.alert)
    await press(dialog := await ui.dialog(), "Save")
    await closes(dialog)
    last = await library.stories.last_stored()
    wire = await library.subscriptions.at(publisher.serve("/wire", rss(item("Storm"))))
    await check(library, wire)
    assert [news.alert for news in (await library.stories.news_since(last))[0]] == ["flood OR storm"]

    ui.command("Edit", "Rules")
    await press(dialog := await ui.dialog(), "Mutes")
    listed = dialog.findChild(QListView)
    await eventually(lambda: rows(listed) == ["No sport, match, For good"])
    await press(dialog, "Edit…")
    await says(editor := await opened_over(dialog), "Hides 1 story")
    fill(editor, "Stories that match", " ")
    assert not control(editor, "Save").isEnabled()
    key(editor, "Escape")
    await press(dialog, "Alerts")
    await press(dialog, "Delete")
    await eventually(lambda: rows(listed) == [])
    await press(dialog, "Undo")
    await eventually(lambda: rows(listed) == ["flood OR storm, Notifies when a new story matches"])


async def test_the_search_index_is_rebuilt(ui, library):
    look(library.profile.database, "INSERT INTO search (search) VALUES ('delete-all')")
    await search(ui, "swing", [])
    ui.command("Edit", "Rebuild search index")
    await shows(ui, ["Bridge"])


async def test_a_feed_stays_muted_under_another_name_and_address(ui, library, publisher):
    ui.pick(card_menu(ui, "Match"), "Mute", "The feed “Town Wire”")
    await press(await ui.dialog(), "Mute")
    await shows(ui, ["Bridge", "Ferry"])
    [rule] = await library.rules.all()
    wire = next(feed for feed in await library.subscriptions.all() if feed.title == "Town Wire")
    await library.subscriptions.rename(wire.id, "Gossip")
    moved = publisher.serve("/gossip", rss(*WIRE))
    publisher.redirect("/wire", moved)
    await check(library, wire)
    await library.subscriptions.moves.accept(wire.id, moved)
    assert (await check(library, wire)).url == moved
    assert (rule.name, await stored_titles(library)) == ("Town Wire", ["Bridge", "Ferry"])


async def test_a_cards_menu_says_what_it_will_do(ui):
    for starring, seeing, state in (("Star", "Mark as seen", True), ("Unstar", "Mark as unseen", False)):
        ui.pick(card_menu(ui, "Match"), f"{starring}\tS")
        await eventually(lambda state=state: ui.cards.current.starred is state)
        ui.pick(card_menu(ui, "Match"), f"{seeing}\tM")
        await eventually(lambda state=state: ui.cards.current.seen is state)
