from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence, QMouseEvent, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.article.helpers import choose, is_on_screen, items, open_menu, paragraphs, point_of, scroll_to
from tests.support.waiting import eventually
from towpath.formats.article.build import read_article
from towpath.gui.article.share_menu import share_menu
from towpath.model.preferences import ShareService

LEFT = Qt.MouseButton.LeftButton
LINK = (
    '<p>Ask at the <a href="https://bank.test@harbour.test/office?a=1&amp;b=2">harbour office</a> first.</p>'
)


def move(pane, point, held=Qt.MouseButton.NoButton):
    """QTest.mouseMove would spin a second event loop inside the test's task."""
    at, keys = QPointF(point), Qt.KeyboardModifier.NoModifier
    event = QMouseEvent(QEvent.Type.MouseMove, at, at, Qt.MouseButton.NoButton, held, keys)
    QApplication.sendEvent(pane.view.viewport(), event)


def click(pane, point):
    QTest.mouseClick(pane.view.viewport(), LEFT, pos=point)


async def test_a_link_shows_its_true_target_and_opens(pane, show, opened):
    await show(LINK)
    move(pane, point_of(pane, "harbour office"))
    await eventually(pane.view.target.isVisible)
    assert pane.view.target.text() == "https://harbour.test/office?a=1&b=2"
    click(pane, point_of(pane, "harbour office"))
    assert opened == ["https://bank.test@harbour.test/office?a=1&b=2"]
    move(pane, point_of(pane, "first"))
    await eventually(pane.view.target.isHidden)


async def test_selecting_a_links_words_does_not_open_it(pane, show, opened):
    await show(LINK)
    viewport, start = pane.view.viewport(), point_of(pane, "harbour office")
    QTest.mousePress(viewport, LEFT, pos=start)
    move(pane, start + QPoint(30, 0), LEFT)
    QTest.mouseRelease(viewport, LEFT, pos=start + QPoint(30, 0))
    assert pane.view.textCursor().hasSelection()
    assert opened == []


@pytest.mark.parametrize("address", ["file:///tmp/x", "javascript:x()", "qrc:/x", "x.html", "ssh://a.test"])
async def test_other_links_do_not_open_even_if_the_cleaner_let_them_by(pane, show, opened, told, address):
    pane.view.show_article(await show(), read_article(f'<a href="{address}">the link</a>'))
    click(pane, point_of(pane, "the link"))
    assert (opened, told[0][0]) == ([], "Towpath opens only web and mail links.")
    assert pane.view.source().isEmpty()


async def test_tab_and_enter_follow_a_link_and_otherwise_enter_is_the_windows(pane, show, opened):
    await show(LINK)
    windows = []
    QShortcut(QKeySequence("Return"), pane).activated.connect(lambda: windows.append(True))
    await eventually(pane.view.hasFocus)
    QTest.keyClick(pane.view, Qt.Key.Key_Return)
    assert (len(windows), opened) == (1, [])
    QTest.keyClick(pane.view, Qt.Key.Key_Tab)
    assert pane.view.target.isVisible()
    QTest.keyClick(pane.view, Qt.Key.Key_Return)
    assert (len(windows), len(opened)) == (1, 1)
    QTest.keyClick(pane.view, Qt.Key.Key_Tab)
    assert not pane.view.hasFocus()


async def test_shift_tab_goes_back_a_link(pane, show, opened):
    await show('<p>See <a href="https://a.test/">one</a> or <a href="https://b.test/">other</a>.</p>')
    for key in (Qt.Key.Key_Tab, Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Return):
        QTest.keyClick(pane.view, key)
    assert opened == ["https://a.test/"]


@pytest.mark.parametrize("way_back", [' <a href="#ref">↩</a>', ""], ids=["the author's", "ours"])
async def test_a_footnote_at_the_end_leads_back_to_its_reference(pane, show, opened, way_back):
    await show(
        f'<p>Claim<a id="ref" href="#né">[1]</a></p>{paragraphs(40)}<ol><li id="né">Proof{way_back}</ol>'
    )
    scroll_to(pane, "Proof")
    assert is_on_screen(pane, "Proof")
    assert not is_on_screen(pane, "Claim")
    click(pane, point_of(pane, "↩") + QPoint(4, 0))
    assert is_on_screen(pane, "Claim")
    assert opened == []


async def test_the_whole_of_a_video_card_is_a_link(pane, show, opened, resolver):
    await show('<iframe title="First swing" src="https://www.youtube.com/embed/abc"></iframe>')
    click(pane, point_of(pane, "First swing") + QPoint(400, 0))
    assert opened == ["https://www.youtube.com/watch?v=abc"]
    assert "www.youtube.com" not in resolver.asked


async def test_the_context_menu_is_ours(pane, show):
    await show(LINK)
    at = point_of(pane, "harbour office")
    QApplication.sendEvent(pane.view.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    assert items(open_menu()) == [
        "Open link",
        "Copy link address",
        "Select all",
        "Open story in browser",
        "Share",
    ]
    choose(open_menu(), "Copy link address")
    assert QApplication.clipboard().text().endswith("harbour.test/office?a=1&b=2")


async def test_copied_code_is_plain_with_real_line_ends(pane, show):
    await show('<img src="https://a.invalid/p"><pre>if a:\n    b</pre>')
    pane.view.selectAll()
    pane.view.copy()
    assert QApplication.clipboard().text().endswith("Swing bridge\n\nif a:\n    b")
    assert not QApplication.clipboard().mimeData().hasHtml()


async def test_share(pane, show, library, opened):
    await show(name="Fish & [chips]", link="https://a.test/?a=1&b=2")
    services = (
        ShareService("R&D", "https://save.test/?u={url}&t={title}"),
        ShareService("Odd", "file:///{url}"),
    )
    await library.settings.change(share_services=services)
    copied = []
    for text in ["Copy link", "Copy as Markdown", "Send by email", "R&&D", "Odd"]:
        QTest.mouseClick(pane.toolbar.share, LEFT)
        assert len(items(open_menu())) == 5
        choose(open_menu(), text)
        copied.append(QApplication.clipboard().text())
    assert copied[:2] == ["https://a.test/?a=1&b=2", r"[Fish \& \[chips\]](https://a.test/?a=1&b=2)"]
    title, url = "Fish%20%26%20%5Bchips%5D", "https%3A%2F%2Fa.test%2F%3Fa%3D1%26b%3D2"
    assert opened == [f"mailto:?subject={title}&body={url}", f"https://save.test/?u={url}&t={title}"]


async def test_there_is_nothing_to_share_without_a_link(pane, show, context):
    menu = share_menu(context, replace(await show(), link=None), pane)
    assert [action.isEnabled() for action in menu.actions()] == [False] * 3


async def test_every_share_service_is_given_the_link_of_the_story(pane, show, context, library, opened):
    services = tuple(ShareService(name, f"https://{name}.test/?u={{url}}") for name in ("one", "two"))
    await library.settings.change(share_services=services)
    story = await show(link="https://a.test/")
    share_menu(context, story, pane).actions()[-1].trigger()
    assert opened == ["https://two.test/?u=https%3A%2F%2Fa.test%2F"]
    assert not any(
        each.isEnabled() for each in share_menu(context, replace(story, link=None), pane).actions()
    )
