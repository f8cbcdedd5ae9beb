"""Favourites, copies, searches and rules, through the window."""

import asyncio
from datetime import timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QListView

from tests.gui.dialogs.driving import closes, control, fill, key, opened_over, press, rows, says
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
async def desk(sit, library, publisher):
    await follow(library, publisher.serve("/harbour", rss(*HARBOUR)), folder=("Local",))
    await follow(library, publisher.serve("/wire", rss(*WIRE, title="Town Wire")))
    return await sit()


def card_menu(desk, title):
    return desk.menu_at(desk.cards.viewport(), desk.cards.card_rect(desk.titles.index(title)).center())


async def sidebar_menu(desk, title):
    await desk.choose(title)
    tree, row = desk.row(title)
    return desk.menu_at(tree.viewport(), tree.visualItemRect(row).center())


async def shows(desk, titles):
    await eventually(lambda: desk.titles == titles and desk.river.ready)


async def search(desk, text, titles):
    await desk.activate()
    desk.press("Ctrl+F")
    desk.type(text)
    await eventually(lambda: desk.river.view.query.rstrip("*") == text)
    await shows(desk, titles)


def has_dot(desk, title):
    return "unseen" in desk.row(title)[1].data(0, Qt.ItemDataRole.AccessibleDescriptionRole)


async def test_favourites_wait_until_seen_and_do_not_vanish_while_read(desk):
    await desk.choose("Favourites")
    assert (desk.notice, has_dot(desk, "Favourites")) == ("No favourites yet", False)
    desk.pick(await sidebar_menu(desk, "Local"), "Favourite")
    await eventually(lambda: has_dot(desk, "Favourites"))
    await desk.choose("Favourites")
    assert (desk.titles, "Favourite" in desk.spoken(0)) == (["Bridge", "Ferry"], True)
    await desk.activate()
    desk.press("J", "J", "O")
    await eventually(lambda: not has_dot(desk, "Favourites") and all(s.seen for s in desk.cards.on_screen()))
    assert desk.titles == ["Bridge", "Ferry"]
    await desk.choose("River")
    desk.pick(card_menu(desk, "Ferry"), "Favourite feed")
    await eventually(lambda: "the folder “Local”" in (desk.toast or ""))
    await desk.choose("Favourites")
    assert desk.notice == "You have seen everything"
    await desk.choose("River")
    desk.pick(card_menu(desk, "Match"), "Favourite feed")
    await desk.activate()
    desk.press("Ctrl+2")
    await shows(desk, ["Match", "Ferryman"])


async def test_a_feed_is_kept_out_of_the_river_and_let_back_in(desk):
    desk.pick(card_menu(desk, "Match"), "Keep out of the main river")
    await shows(desk, ["Bridge", "Ferry"])
    await eventually(lambda: desk.toast)
    desk.pick(await sidebar_menu(desk, "Town Wire"), "Feed settings")
    assert desk.titles == ["Match", "Ferryman"]
    dialog = await desk.dialog()
    for name in ("Keep out of the main river", "Favourite", "Save"):
        await press(dialog, name)
    await closes(dialog)
    await desk.choose("River")
    assert [story.favourite for story in desk.cards.stories] == [False, True, False, True]


async def test_copies_are_a_click_away_and_a_favourites_comes_first(desk, library, publisher):
    async def copy_in(name):
        return await follow(
            library, publisher.serve(f"/{name}", rss(item(name, START, link=BRIDGE), title=name))
        )

    await copy_in("Links")
    await eventually(lambda: desk.spoken(0).endswith("Also in Links"))
    desk.click_link(0)
    await eventually(lambda: desk.window.story_actions.story)
    assert desk.window.story_actions.story.title == "Links"
    await library.subscriptions.configure([(await copy_in("Digest")).id], favourite=True)
    await eventually(lambda: "Favourite, Also in Digest and 1 more" in desk.spoken(0))
    desk.click_link(0)
    desk.pick(QApplication.activePopupWidget(), "Digest ♥")
    await eventually(lambda: desk.window.story_actions.story.title == "Digest")
    assert desk.titles == EVERYTHING


async def test_a_search_highlights_and_completes_only_a_word_that_finds_nothing(desk):
    def lit_lines():
        image, match = desk.cards.grab(desk.cards.card_rect(0)).toImage(), desk.context.theme.colours.match
        lit = [any(image.pixelColor(x, y).name() == match for x in range(0, 300, 2)) for y in range(90)]
        return ["title"] * any(lit[38:54]) + ["summary"] * any(lit[62:78])

    assert lit_lines() == []
    await search(desk, "ferr", ["Ferry", "Ferryman"])
    await eventually(lambda: desk.window.search_bar.found.text() == "2 stories")
    assert lit_lines() == ["title", "summary"]
    await search(desk, "ferry", ["Ferry"])
    await search(desk, "SWING", ["Bridge"])
    assert lit_lines() == ["summary"]
    await search(desk, "pinion", ["Ferryman"])  # far past its summary
    assert lit_lines() == ["summary"]
    desk.click(desk.window.search_bar.tips)
    await says(await desk.dialog(), "ferry OR boat")


async def test_a_slow_search_never_replaces_a_newer_one(desk, library, monkeypatch):
    around, begun, let_go, shown = library.stories.around, asyncio.Event(), asyncio.Event(), []

    async def slowly(view, *rest):
        if view.query == "bridge":
            begun.set()
            await let_go.wait()
        return await around(view, *rest)

    monkeypatch.setattr(library.stories, "around", slowly)
    desk.river.filled.connect(lambda: shown.append(desk.titles))
    desk.press("/")
    desk.type("bridge")
    await begun.wait()
    desk.press("Ctrl+A")
    desk.type("match")
    await eventually(lambda: desk.river.view.query == "match")
    let_go.set()
    await shows(desk, ["Match"])
    assert ["Bridge"] not in shown


async def test_a_saved_river_from_search_to_deletion(desk, open_library, sit):
    await desk.choose("Town Wire")
    await search(desk, "ferr", ["Ferryman"])
    desk.click(desk.window.search_bar.save)
    dialog = await desk.dialog()
    await says(dialog, "1 story matches")
    fill(dialog, "Name", "Boats")
    key(dialog, "Return")
    await eventually(lambda: desk.window.header.title.text() == "Boats")
    await shows(desk, ["Ferryman"])
    assert not desk.window.search_bar.isVisible()

    desk.pick(await sidebar_menu(desk, "Boats"), "Edit saved river")
    fill(dialog := await desk.dialog(), "Stories that match", 'ferry* OR "match')
    key(dialog, "Return")
    await shows(desk, ["Match", "Ferry", "Ferryman"])
    await search(desk, "retires", ["Ferryman"])
    desk.pick(await sidebar_menu(desk, "Boats"), "Rename")
    fill(dialog := await desk.dialog(), "Name", "Ferries")
    key(dialog, "Return")
    await eventually(lambda: desk.row("Ferries"))

    await desk.quit()
    desk = await sit(await open_library())
    assert (desk.window.header.title.text(), len(desk.titles)) == ("Ferries", 3)
    desk.sidebar.focus_views()
    desk.press("Del")
    await shows(desk, EVERYTHING)
    await eventually(lambda: desk.row("Ferries") is None)
    desk.press("Ctrl+Z")
    await eventually(lambda: desk.row("Ferries"))


@pytest.mark.parametrize(
    ("offer", "hidden"),
    [
        ("The feed “Town Wire”", ["Match", "Ferryman"]),
        ("Stories by Ann Lock", ["Match"]),
        ("The tag “Sport & games”", ["Match"]),
        ("Words", ["Match"]),
    ],
)
async def test_a_mute_from_a_card_is_previewed_named_and_lifted(desk, library, offer, hidden):
    assert desk.row("Muted") is None
    desk.pick(card_menu(desk, "Match"), "Mute", offer)
    dialog = await desk.dialog()
    await says(dialog, f"Hides {len(hidden)} stor")
    await says(dialog, hidden[-1])
    assert desk.titles == EVERYTHING
    await press(dialog, "A week")
    await press(dialog, "Mute")
    await shows(desk, [title for title in EVERYTHING if title not in hidden])
    [rule] = await library.rules.all()
    assert rule.until == START + timedelta(weeks=1)
    await desk.choose("Muted")
    assert (desk.titles, desk.spoken(0).endswith(f"Muted by “{rule.name}”")) == (hidden, True)
    desk.click_link(0)
    await eventually(lambda: desk.notice == "Nothing is muted")
    await desk.choose("River")
    assert desk.titles == EVERYTHING
    await eventually(lambda: desk.row("Muted") is None)


@pytest.mark.parametrize("labels", [("Mute", "The feed “Town Wire”"), ("Keep out of the main river",)])
async def test_a_story_just_seen_does_not_linger_once_its_feed_is_hidden(desk, labels):
    desk.press("U")
    await desk.still()
    desk.press("J", "J", "O")
    await eventually(lambda: desk.cards.stories[1].seen)
    desk.pick(card_menu(desk, "Match"), *labels)
    if "Mute" in labels:
        await press(await desk.dialog(), "Mute")
    await eventually(lambda: "Match" not in desk.titles and "Ferry" in desk.titles)


async def test_a_mute_that_runs_out_gives_its_stories_back(desk, library, clock):
    await search(desk, "bridge", ["Bridge"])
    desk.click(desk.window.search_bar.mute)
    await press(dialog := await desk.dialog(), "A day")
    await press(dialog, "Mute")
    await shows(desk, EVERYTHING[1:])
    library.start()
    await eventually(lambda: START + 24 * HOUR in clock.alarms)
    clock.advance(days=1)
    await shows(desk, EVERYTHING)


async def test_an_alert_is_made_from_a_search_and_managed_with_the_other_rules(desk, library, publisher):
    await library.rules.add(RuleKind.MUTE, "match", "No sport")
    await search(desk, "flood OR storm ", [])
    desk.click(desk.window.search_bar.alert)
    await press(dialog := await desk.dialog(), "Save")
    await closes(dialog)
    last = await library.stories.last_stored()
    wire = await library.subscriptions.at(publisher.serve("/wire", rss(item("Storm"))))
    await check(library, wire)
    assert [news.alert for news in (await library.stories.news_since(last))[0]] == ["flood OR storm"]

    desk.command("Edit", "Rules")
    await press(dialog := await desk.dialog(), "Mutes")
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


async def test_the_search_index_is_rebuilt(desk, library):
    look(library.profile.database, "INSERT INTO search (search) VALUES ('delete-all')")
    await search(desk, "swing", [])
    desk.command("Edit", "Rebuild search index")
    await shows(desk, ["Bridge"])


async def test_a_feed_stays_muted_under_another_name_and_address(desk, library, publisher):
    desk.pick(card_menu(desk, "Match"), "Mute", "The feed “Town Wire”")
    await press(await desk.dialog(), "Mute")
    await shows(desk, ["Bridge", "Ferry"])
    [rule] = await library.rules.all()
    wire = next(feed for feed in await library.subscriptions.all() if feed.title == "Town Wire")
    await library.subscriptions.rename(wire.id, "Gossip")
    moved = publisher.serve("/gossip", rss(*WIRE))
    publisher.redirect("/wire", moved)
    await check(library, wire)
    await library.subscriptions.moves.accept(wire.id, moved)
    assert (await check(library, wire)).url == moved
    assert (rule.name, await stored_titles(library)) == ("Town Wire", ["Bridge", "Ferry"])


async def test_a_cards_menu_says_what_it_will_do(desk):
    for starring, seeing, state in (("Star", "Mark as seen", True), ("Unstar", "Mark as unseen", False)):
        desk.pick(card_menu(desk, "Match"), f"{starring}\tS")
        await eventually(lambda state=state: desk.cards.current.starred is state)
        desk.pick(card_menu(desk, "Match"), f"{seeing}\tM")
        await eventually(lambda state=state: desk.cards.current.seen is state)
