from contextlib import closing
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from tests.gui.dragging import drag_and_drop
from tests.support.feeds import item, link, opml, rss
from tests.support.hubs import Hub
from tests.support.libraries import follow, titles
from tests.support.relay import RelayProcess
from tests.support.waiting import eventually
from towpath.gui.window.drops import as_import
from towpath.model.clock import SystemClock
from towpath.model.stories import View


@pytest.fixture
async def ui(open_window, site, library):
    await site.start(library, 40)
    return await open_window()


def open_title(ui):
    article = ui.actions.story_actions.article
    return article.story.title if article and article.isVisible() else None


def drop(ui, data):
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    return drag_and_drop(ui.window, QPoint(600, 300), data, actions, Qt.KeyboardModifier.ShiftModifier)


async def confirm(ui, label):
    dialog = await ui.dialog()
    ready = await eventually(
        lambda: [
            b
            for b in dialog.findChildren(QPushButton)
            if label in b.text() and b.isVisible() and b.isEnabled()
        ]
    )
    ui.click(ready[0])


async def test_reading_by_keys(ui, opened, library):
    ui.press("J", "J", "J", "K", "Return")
    assert open_title(ui) == "Story 39"
    ui.press("J", "S", "V")
    assert (open_title(ui), opened) == ("Story 38", ["https://site.invalid/story-38"])
    await eventually(lambda: titles(library, View(starred=True)))
    assert await titles(library, View(starred=True)) == ["Story 38"]
    await eventually(lambda: ui.press("Space") or open_title(ui) == "Story 37")
    ui.press("Esc")
    assert (open_title(ui), ui.cards.hasFocus(), ui.cards.current.title) == (None, True, "Story 37")


async def test_the_selection_stays_on_screen_and_starts_from_what_is_on_it(ui):
    ui.press(*"J" * 20)
    await ui.settle()
    assert ui.cards.current.title == "Story 21"
    assert ui.cards.viewport().rect().contains(ui.cards.card_rect(ui.cards.currentIndex().row()))
    ui.press("Space", "Space")
    await ui.settle()
    assert ui.cards.current not in ui.cards.on_screen()
    first = ui.cards.stories[ui.cards.first_whole_row()]
    ui.press("Down")
    assert ui.cards.current.id == first.id


async def test_two_quick_presses_of_s_cancel_out(ui, library):
    ui.press("J", "S", "S", "J", "S")
    await eventually(lambda: ui.cards.stories[1].starred)
    assert await titles(library, View(starred=True)) == ["Story 39"]


async def test_the_mouse(ui, opened):
    ui.click_card(1, button=Qt.MouseButton.MiddleButton)
    assert (opened, open_title(ui)) == (["https://site.invalid/story-39"], None)
    ui.click_card(2)
    assert open_title(ui) == "Story 38"
    ui.cards.setFocus()
    ui.pick(ui.menu_at(ui.cards.viewport(), ui.cards.card_rect(0).center()), "Share", "Copy link")
    assert QApplication.clipboard().text() == "https://site.invalid/story-40"


@pytest.mark.parametrize(
    ("width", "browsing", "reading"),
    [(1500, "sr", "sra"), (1100, "sr", "ra"), (800, "sr", "a"), (400, "r", "a")],
)
async def test_the_article_is_beside_the_river_or_in_its_place(ui, width, browsing, reading):
    def shown():
        parts = {"s": ui.sidebar, "r": ui.river, "a": ui.actions.story_actions.article}
        return "".join(name for name, part in parts.items() if part and part.isVisible())

    await ui.resize(width, 700)
    await ui.scroll(6)
    top = ui.top
    assert shown() == browsing
    ui.click_card(ui.cards.first_whole_row())
    assert shown() == reading
    ui.press("Esc")
    assert (shown(), ui.top, ui.window.width()) == (browsing, top, width)


async def test_in_a_narrow_window_the_sidebar_is_called_up_and_goes_once_used(ui):
    await ui.resize(400, 700)
    ui.click(ui.window.header.sidebar_button)
    assert (ui.sidebar.width(), ui.river.isVisible()) == (pytest.approx(400, abs=1), False)
    ui.press("Esc")
    assert (ui.sidebar.isVisible(), ui.cards.hasFocus()) == (False, True)
    ui.click(ui.window.header.sidebar_button)
    await ui.choose("Harbour Notes")
    assert (ui.window.header.title.text(), ui.sidebar.isVisible()) == ("Harbour Notes", False)


async def test_searching_takes_letters_as_text_and_escape_goes_back_to_the_same_place(ui):
    await ui.scroll(6)
    top = ui.top
    ui.press("/")
    ui.type("story 17")
    await eventually(lambda: ui.titles == ["Story 17"])
    ui.press("Esc")
    await ui.settle()
    assert (ui.top, ui.window.header.search.text(), ui.cards.hasFocus()) == (top, "", True)


async def test_down_and_the_keys_for_views_lead_from_a_box_to_the_cards(ui):
    for key in ("Down", "Ctrl+1"):
        ui.press("/")
        assert not ui.cards.hasFocus()
        ui.press(key)
        assert ui.cards.hasFocus()


@pytest.mark.parametrize("key", ["/", "J"])
async def test_a_sidebar_that_fills_the_window_gives_way_to_the_river_keys(ui, key):
    await ui.resize(400, 700)
    ui.press("F9", key)
    assert (ui.sidebar.isVisible(), QApplication.focusWidget().isVisible()) == (False, True)


async def test_the_key_for_sharing_opens_its_menu_by_the_story(ui):
    ui.press("J", "Shift+S")
    card = ui.cards.card_rect(0).translated(ui.cards.viewport().mapToGlobal(QPoint()))
    assert card.top() < QApplication.activePopupWidget().y() < card.bottom()


async def test_space_presses_a_focused_button(ui):
    ui.window.header.add.setFocus()
    ui.press("Space")
    assert (await ui.dialog()).findChild(QLineEdit)


async def test_refresh_says_what_it_found(ui, site, publisher, clock):
    ui.press("R")
    await eventually(lambda: ui.toast == "No new stories.")
    publisher.serve("/Story", rss(item("Fresh", clock.now())))
    ui.click(ui.window.header.refresh)
    await eventually(lambda: ui.toast == "1 new story." and ui.top[0] == "Fresh")


async def test_text_size_keys(ui):
    ui.press("Ctrl+=")
    await eventually(lambda: ui.context.preferences.article_text_size == 18)
    ui.press("Ctrl+0")
    await eventually(lambda: ui.context.preferences.article_text_size == 17)


async def test_no_key_has_two_meanings_and_the_manual_lists_every_single_key(ui):
    keys = [key.toString() for action in ui.actions.commands.actions.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    manual = (Path(__file__).parents[3] / "docs/reading.md").read_text("utf-8")
    assert [key for key in keys if len(key) == 1 and f"`{key.lower()}`" not in manual] == []
    ui.press("?")
    assert (await ui.dialog()).windowTitle() == "Keyboard shortcuts"


async def test_a_story_without_a_link_says_so(open_window, library, publisher, opened):
    await follow(library, publisher.serve("/feed", rss("<item><title>Alone</title></item>")))
    ui = await open_window()
    ui.press("O")
    assert (ui.toast, opened) == ("This story has no link.", [])


async def test_the_welcome_contacts_nobody_until_a_starter_is_chosen(open_window, library, resolver):
    ui = await open_window()
    library.start()
    welcome = ui.river.welcome
    tick, starter = next(iter(welcome.ticks.items()))
    assert not welcome.follow_button.isEnabled()
    ui.click(tick, QPoint(10, tick.height() // 2))
    await library.poller.refresh()
    assert resolver.asked == []
    ui.click(welcome.follow_button)
    await eventually(lambda: resolver.asked and not welcome.isVisible())
    assert [feed.url for feed in await library.subscriptions.all()] == [starter.url]


async def test_an_address_pasted_into_the_welcome_is_subscribed(open_window, publisher):
    ui = await open_window()
    ui.river.welcome.address.setFocus()
    ui.type(publisher.serve("/feed", rss(item("First"))))
    ui.press("Return")
    await confirm(ui, "Subscribe")
    await eventually(lambda: ui.titles == ["First"] and ui.cards.isVisible())


async def test_a_dropped_opml_file_is_offered_and_never_moved(open_window, library, publisher, tmp_path):
    (file := tmp_path / "my feeds.xml").write_bytes(opml(publisher.serve("/feed", rss(item("First")))))
    ui, data = await open_window(), QMimeData()
    library.start()
    data.setUrls([QUrl.fromLocalFile(file)])
    assert drop(ui, data) == Qt.DropAction.CopyAction
    await confirm(ui, "Import 1")
    await eventually(lambda: ui.titles == ["First"])


async def test_a_dropped_link_is_offered_and_then_shown(ui, publisher):
    data = QMimeData()
    data.setText(publisher.serve("/other", rss(item("Elsewhere"), title="Other")))
    drop(ui, data)
    await confirm(ui, "Subscribe")
    await eventually(lambda: ui.titles == ["Elsewhere"] and ui.window.header.title.text() == "Other")


@pytest.mark.parametrize(
    ("offered", "source"),
    [
        ("missing.OPML", Path("missing.OPML")),
        ("feeds.xml", Path("feeds.xml")),
        ("starred.json", Path("starred.json")),
        ("https://site.test/feed.json", None),
        ("file:///tmp/my%20feeds.opml", Path("/tmp/my feeds.opml")),
        ("https://site.test/list.opml?x=1", "https://site.test/list.opml?x=1"),
        ("https://site.test/feed.xml", None),
        ("site.test/feed.xml", None),
        ("feed://site.test/rss", None),
        ("site.test/" + "a" * 5000, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_telling_a_list_from_an_address(offered, source):
    assert as_import(offered) == source


async def test_a_pushed_story_becomes_a_card_and_the_foot_says_live(open_window, open_library, tmp_path):
    library = await open_library("live", clock=SystemClock())
    with RelayProcess(tmp_path) as relay, closing(Hub()) as hub:
        head = link("hub", hub.address) + link("self", hub.url("/feed"))
        await follow(library, topic := hub.serve("/feed", rss(item("Old"), head=head)))
        ui = await open_window(library)
        library.start()
        await library.relay.connect(relay.invite())
        await eventually(lambda: ui.sidebar.status.push.text() == "Live: 1 feed by push")
        hub.push(topic, rss(item("Pushed"), head=head))
        await eventually(lambda: ui.titles == ["Pushed", "Old"])
    await eventually(lambda: not ui.sidebar.status.push.text().startswith("Live"))
