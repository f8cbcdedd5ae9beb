from datetime import timedelta

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAccessible, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from tests.gui.article.helpers import area_in_colour, is_on_screen, paragraphs, point_of, scroll_to
from tests.support.feeds import rss
from tests.support.images import story_with
from tests.support.libraries import follow, stories
from tests.support.shared import CORPUS, needs_corpus
from tests.support.waiting import eventually
from towpath.gui.theme.colours import DARK, LIGHT
from towpath.model.stories import View

LEFT = Qt.MouseButton.LeftButton


def letters_of(pane, words):
    return pane.view.document().find(words).charFormat()


async def test_source_time_title_and_body(pane, show, clock):
    await show("<p>" + "word " * 920, name="Vec<u8> & <b>", when=clock.now() - timedelta(minutes=1))
    source, title, body = pane.view.toPlainText().split("\n")
    assert "Harbour Notes" in source
    assert "4 min read" in source
    assert (title, body[:9]) == ("Vec<u8> & <b>", "word word")


async def test_the_last_story_asked_for_is_the_one_shown(pane, library, publisher):
    slow = await story_with(library, publisher, paragraphs(2000), name="Slow")
    quick = await story_with(library, publisher, "Brief.", name="Quick")
    pane.show_story(slow)
    await eventually(lambda: "Slow" in pane.view.toPlainText())
    pane.show_story(quick)
    await eventually(lambda: not pane.page_down())
    assert pane.view.toPlainText().endswith("Quick\nBrief.")
    pane.clear()
    assert (pane.view.toPlainText(), pane.toolbar.isVisible(), pane.page_down()) == ("", False, False)


async def test_paging_shows_every_paragraph_and_then_says_so(pane, show):
    await show(paragraphs(20))
    seen = set()
    while True:
        seen |= {n for n in range(20) if is_on_screen(pane, f"Part {n}.")}
        if not pane.page_down():
            break
    assert len(seen) == 20


@pytest.mark.parametrize(("width", "measure"), [(1600, 646), (360, 310)])
async def test_the_measure_is_centred_and_fits(pane, show, width, measure):
    await show("<pre>" + "x" * 300 + "</pre>" + paragraphs(9) + "https://a.test/" + "y" * 300)
    pane.resize(width, 600)
    box = await eventually(lambda: area_in_colour(pane, LIGHT.panel))
    assert box.width() == measure
    assert box.center().x() == pytest.approx(width / 2, abs=1)
    assert pane.view.horizontalScrollBar().maximum() == 0
    assert pane.toolbar.share.geometry().right() == pytest.approx(box.right(), abs=10)


async def test_the_wheel_works_over_the_margin(pane, show):
    await show(paragraphs(20))
    pane.resize(1600, 600)
    at, keys = QPointF(5, 200), Qt.KeyboardModifier.NoModifier
    turn = QWheelEvent(
        at, at, QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, keys, Qt.ScrollPhase(0), False
    )
    QApplication.sendEvent(pane.view, turn)
    assert pane.view.verticalScrollBar().value() > 0


@pytest.mark.parametrize("count", [40, 900], ids=["ordinary", "long"])
async def test_the_scroll_position_survives_changes_of_size_theme_and_width(pane, show, library, count):
    await show(paragraphs(count))
    scroll_to(pane, "Part 25.")
    await library.settings.change(article_text_size=22, theme="dark")
    await eventually(lambda: pane.view.finished)
    assert letters_of(pane, "Part 25.").font().pixelSize() == 22
    assert letters_of(pane, "Part 25.").foreground().color().name() == DARK.text
    assert point_of(pane, "Part 25.").y() == pytest.approx(10, abs=12)
    for width in range(750, 390, -10):
        pane.resize(width, 600)
    await eventually(lambda: pane.view.document().size().width() < 400 and pane.view.finished)
    assert point_of(pane, "Part 25.").y() == pytest.approx(10, abs=12)


async def test_a_huge_story_is_laid_out_in_batches(pane, library, publisher):
    pane.show_story(await story_with(library, publisher, paragraphs(6000)))
    await eventually(lambda: "Part 0." in pane.view.toPlainText())
    assert not pane.view.finished
    await eventually(lambda: pane.view.finished)
    assert pane.view.toPlainText().endswith("too long to show in full.\nRead it at site.invalid")


async def test_right_to_left_text_starts_at_the_right(pane, show):
    await show("<p>שלום עולם</p><p>Hello world</p><table><tr><th>אחת<th>שתיים<tr><td>א<td>ב</table>")
    assert point_of(pane, "Hello").x() < 100 < 550 < point_of(pane, "שלום").x()
    assert point_of(pane, "שתיים").x() < point_of(pane, "אחת").x()


async def test_the_star_works_both_ways(pane, show, library):
    story = await show()
    QTest.mouseClick(pane.toolbar.star, LEFT)

    async def starred():
        return (await library.stories.by_ids([story.id]))[0].starred

    await eventually(starred)
    await library.stories.star(story.id, False)
    await eventually(lambda: not pane.toolbar.star.isChecked())


async def test_the_toolbar(pane, show, opened, library, publisher):
    story = await show(extra="<comments>https://talk.test/1</comments>")
    backs = []
    pane.back.connect(lambda: backs.append(True))
    for each in (pane.toolbar.back, pane.toolbar.comments, pane.toolbar.browser):
        QTest.mouseClick(each, LEFT)
    assert (backs, opened) == ([True], ["https://talk.test/1", story.link])
    feed = await follow(library, publisher.serve("/bare", rss("<item><title>No link</title></item>")))
    pane.show_story((await stories(library, View(feed_id=feed.id)))[0])
    visible = [each for each in pane.findChildren(QAbstractButton) if each.isVisible()]
    assert {each.text().strip(): each.isEnabled() for each in visible} == {
        "Back": True,
        "Star": True,
        "Label": True,
        "Note": True,
        "Full text": False,
        "Open in browser": False,
        "Share": False,
    }


async def test_every_control_has_a_name_even_as_an_icon(pane, show):
    await show(extra='<enclosure url="https://a.test/a.mp3" type="audio/mpeg"/>')
    pane.resize(300, 600)
    controls = [pane.view, *(each for each in pane.findChildren(QAbstractButton) if each.isVisible())]
    names = {QAccessible.queryAccessibleInterface(each).text(QAccessible.Text.Name) for each in controls}
    assert pane.toolbar.share.text() == ""
    assert names == {
        "Story",
        "Back",
        "Star",
        "Note",
        "Full text",
        "Open in browser",
        "Share",
        "Play",
        "Download",
    }


async def test_a_bare_link_shows_its_preview_when_it_comes(pane, show, publisher):
    await show("", link=publisher.serve("/page", '<meta name="description" content="It <turns>.">'))
    await eventually(lambda: pane.view.toPlainText().endswith("It <turns>.\nRead it at 127.0.0.1"))


async def test_a_story_with_nothing_says_so(pane, library, publisher):
    await follow(library, publisher.serve("/feed", rss("<item><title>Alone</title></item>")))
    pane.show_story((await stories(library))[0])
    await eventually(lambda: "gives no text" in pane.view.toPlainText())


@needs_corpus
@pytest.mark.qt_log_ignore("OpenType support missing", "This plugin does not support")
async def test_real_stories_fit_a_narrow_pane(pane, library, publisher):
    files = sorted((CORPUS / "feeds").iterdir())[::3]
    await follow(
        library, *(publisher.serve(f"/{n}", f.read_bytes(), host="a.test") for n, f in enumerate(files))
    )
    pane.resize(380, 600)
    one_of_each = {story.feed_id: story for story in await stories(library)}
    for story in one_of_each.values():
        pane.clear()
        pane.show_story(story)
        await eventually(lambda: pane.view.toPlainText() and pane.view.finished)
        pane.grab()
        assert pane.view.horizontalScrollBar().maximum() == 0, story.title
    assert len(one_of_each) > 20
