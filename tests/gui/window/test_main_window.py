from contextlib import closing
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from tests.support.feeds import item, link, opml, rss
from tests.support.hubs import Hub
from tests.support.libraries import follow, titles
from tests.support.relay import RelayProcess
from tests.support.waiting import eventually
from towpath.gui.window.drops import as_opml
from towpath.model.clock import SystemClock
from towpath.model.stories import View


@pytest.fixture
async def desk(sit, site, library):
    await site.start(library, 40)
    return await sit()


def open_title(desk):
    article = desk.window.story_actions.article
    return article.story.title if article and article.isVisible() else None


def drop(desk, data):
    events = [
        kind(
            QPoint(600, 300),
            Qt.DropAction.CopyAction | Qt.DropAction.MoveAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.ShiftModifier,
        )
        for kind in (QDragEnterEvent, QDropEvent)
    ]
    for event in events:
        QApplication.sendEvent(desk.window, event)
    return events[-1].dropAction()


async def confirm(desk, label):
    dialog = await desk.dialog()
    ready = await eventually(
        lambda: [
            b
            for b in dialog.findChildren(QPushButton)
            if label in b.text() and b.isVisible() and b.isEnabled()
        ]
    )
    desk.click(ready[0])


async def test_reading_by_keys(desk, opened, library):
    desk.press("J", "J", "J", "K", "Return")
    assert open_title(desk) == "Story 39"
    desk.press("J", "S", "V")
    assert (open_title(desk), opened) == ("Story 38", ["https://site.invalid/story-38"])
    await eventually(lambda: titles(library, View(starred=True)))
    assert await titles(library, View(starred=True)) == ["Story 38"]
    await eventually(lambda: desk.press("Space") or open_title(desk) == "Story 37")
    desk.press("Esc")
    assert (open_title(desk), desk.cards.hasFocus(), desk.cards.current.title) == (None, True, "Story 37")


async def test_the_selection_stays_on_screen_and_starts_from_what_is_on_it(desk):
    desk.press(*"J" * 20)
    await desk.still()
    assert desk.cards.current.title == "Story 21"
    assert desk.cards.viewport().rect().contains(desk.cards.card_rect(desk.cards.currentIndex().row()))
    desk.press("Space", "Space")
    await desk.still()
    assert desk.cards.current not in desk.cards.on_screen()
    first = desk.cards.stories[desk.cards.first_whole_row()]
    desk.press("Down")
    assert desk.cards.current.id == first.id


async def test_two_quick_presses_of_s_cancel_out(desk, library):
    desk.press("J", "S", "S", "J", "S")
    await eventually(lambda: desk.cards.stories[1].starred)
    assert await titles(library, View(starred=True)) == ["Story 39"]


async def test_the_mouse(desk, opened):
    desk.click_card(1, button=Qt.MouseButton.MiddleButton)
    assert (opened, open_title(desk)) == (["https://site.invalid/story-39"], None)
    desk.click_card(2)
    assert open_title(desk) == "Story 38"
    desk.cards.setFocus()
    desk.pick(desk.menu_at(desk.cards.viewport(), desk.cards.card_rect(0).center()), "Share", "Copy link")
    assert QApplication.clipboard().text() == "https://site.invalid/story-40"


@pytest.mark.parametrize(
    ("width", "browsing", "reading"),
    [(1500, "sr", "sra"), (1100, "sr", "ra"), (800, "sr", "a"), (400, "r", "a")],
)
async def test_the_article_is_beside_the_river_or_in_its_place(desk, width, browsing, reading):
    def shown():
        parts = {"s": desk.sidebar, "r": desk.river, "a": desk.window.story_actions.article}
        return "".join(name for name, part in parts.items() if part and part.isVisible())

    await desk.resize(width, 700)
    await desk.scroll(6)
    top = desk.top
    assert shown() == browsing
    desk.click_card(desk.cards.first_whole_row())
    assert shown() == reading
    desk.press("Esc")
    assert (shown(), desk.top, desk.window.width()) == (browsing, top, width)


async def test_in_a_narrow_window_the_sidebar_is_called_up_and_goes_once_used(desk):
    await desk.resize(400, 700)
    desk.click(desk.window.header.sidebar_button)
    assert (desk.sidebar.width(), desk.river.isVisible()) == (pytest.approx(400, abs=1), False)
    desk.press("Esc")
    assert (desk.sidebar.isVisible(), desk.cards.hasFocus()) == (False, True)
    desk.click(desk.window.header.sidebar_button)
    await desk.choose("Harbour Notes")
    assert (desk.window.header.title.text(), desk.sidebar.isVisible()) == ("Harbour Notes", False)


async def test_searching_takes_letters_as_text_and_escape_goes_back_to_the_same_place(desk):
    await desk.scroll(6)
    top = desk.top
    desk.press("/")
    desk.type("story 17")
    await eventually(lambda: desk.titles == ["Story 17"])
    desk.press("Esc")
    await desk.still()
    assert (desk.top, desk.window.header.search.text(), desk.cards.hasFocus()) == (top, "", True)


async def test_down_and_the_keys_for_views_lead_from_a_box_to_the_cards(desk):
    for key in ("Down", "Ctrl+1"):
        desk.press("/")
        assert not desk.cards.hasFocus()
        desk.press(key)
        assert desk.cards.hasFocus()


@pytest.mark.parametrize("key", ["/", "J"])
async def test_a_sidebar_that_fills_the_window_gives_way_to_the_river_keys(desk, key):
    await desk.resize(400, 700)
    desk.press("F9", key)
    assert (desk.sidebar.isVisible(), QApplication.focusWidget().isVisible()) == (False, True)


async def test_the_key_for_sharing_opens_its_menu_by_the_story(desk):
    desk.press("J", "Shift+S")
    card = desk.cards.card_rect(0).translated(desk.cards.viewport().mapToGlobal(QPoint()))
    assert card.top() < QApplication.activePopupWidget().y() < card.bottom()


async def test_space_presses_a_focused_button(desk):
    desk.window.header.add.setFocus()
    desk.press("Space")
    assert (await desk.dialog()).findChild(QLineEdit)


async def test_refresh_says_what_it_found(desk, site, publisher, clock):
    desk.press("R")
    await eventually(lambda: desk.toast == "No new stories.")
    publisher.serve("/Story", rss(item("Fresh", clock.now())))
    desk.click(desk.window.header.refresh)
    await eventually(lambda: desk.toast == "1 new story." and desk.top[0] == "Fresh")


async def test_text_size_keys(desk):
    desk.press("Ctrl+=")
    await eventually(lambda: desk.context.preferences.article_text_size == 18)
    desk.press("Ctrl+0")
    await eventually(lambda: desk.context.preferences.article_text_size == 17)


async def test_no_key_has_two_meanings_and_the_manual_lists_every_single_key(desk):
    keys = [key.toString() for action in desk.window.commands.actions.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    manual = (Path(__file__).parents[3] / "docs/reading.md").read_text("utf-8")
    assert [key for key in keys if len(key) == 1 and f"`{key.lower()}`" not in manual] == []
    desk.press("?")
    assert (await desk.dialog()).windowTitle() == "Keyboard shortcuts"


async def test_a_story_without_a_link_says_so(sit, library, publisher, opened):
    await follow(library, publisher.serve("/feed", rss("<item><title>Alone</title></item>")))
    desk = await sit()
    desk.press("O")
    assert (desk.toast, opened) == ("This story has no link.", [])


async def test_the_welcome_contacts_nobody_until_a_starter_is_chosen(sit, library, resolver):
    desk = await sit()
    library.start()
    welcome = desk.river.welcome
    tick, starter = next(iter(welcome.ticks.items()))
    assert not welcome.follow_button.isEnabled()
    desk.click(tick, QPoint(10, tick.height() // 2))
    await library.poller.refresh()
    assert resolver.asked == []
    desk.click(welcome.follow_button)
    await eventually(lambda: resolver.asked and not welcome.isVisible())
    assert [feed.url for feed in await library.subscriptions.all()] == [starter.url]


async def test_an_address_pasted_into_the_welcome_is_subscribed(sit, publisher):
    desk = await sit()
    desk.river.welcome.address.setFocus()
    desk.type(publisher.serve("/feed", rss(item("First"))))
    desk.press("Return")
    await confirm(desk, "Subscribe")
    await eventually(lambda: desk.titles == ["First"] and desk.cards.isVisible())


async def test_a_dropped_opml_file_is_offered_and_never_moved(sit, library, publisher, tmp_path):
    (file := tmp_path / "my feeds.xml").write_bytes(opml(publisher.serve("/feed", rss(item("First")))))
    desk, data = await sit(), QMimeData()
    library.start()
    data.setUrls([QUrl.fromLocalFile(file)])
    assert drop(desk, data) == Qt.DropAction.CopyAction
    await confirm(desk, "Import 1")
    await eventually(lambda: desk.titles == ["First"])


async def test_a_dropped_link_is_offered_and_then_shown(desk, publisher):
    data = QMimeData()
    data.setText(publisher.serve("/other", rss(item("Elsewhere"), title="Other")))
    drop(desk, data)
    await confirm(desk, "Subscribe")
    await eventually(lambda: desk.titles == ["Elsewhere"] and desk.window.header.title.text() == "Other")


@pytest.mark.parametrize(
    ("offered", "source"),
    [
        ("missing.OPML", Path("missing.OPML")),
        ("feeds.xml", Path("feeds.xml")),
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
    assert as_opml(offered) == source


async def test_a_pushed_story_becomes_a_card_and_the_foot_says_live(sit, open_library, tmp_path):
    library = await open_library("live", clock=SystemClock())
    with RelayProcess(tmp_path) as relay, closing(Hub()) as hub:
        head = link("hub", hub.address) + link("self", hub.url("/feed"))
        await follow(library, topic := hub.serve("/feed", rss(item("Old"), head=head)))
        desk = await sit(library)
        library.start()
        await library.relay.connect(relay.invite())
        await eventually(lambda: desk.sidebar.status.push.text() == "Live: 1 feed by push")
        hub.push(topic, rss(item("Pushed"), head=head))
        await eventually(lambda: desk.titles == ["Pushed", "Old"])
    await eventually(lambda: not desk.sidebar.status.push.text().startswith("Live"))
