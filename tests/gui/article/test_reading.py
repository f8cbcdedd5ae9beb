"""The reading position, the typeface and width, scripts, videos and link posts."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QFontInfo
from PySide6.QtTest import QTest

from tests.gui.article.helpers import area_in_colour, is_on_screen, paragraphs, point_of, scroll_to
from tests.support.images import RED, drawn, story_with
from tests.support.libraries import follow, stories
from tests.support.waiting import eventually
from towpath.gui.article.pane import ArticlePane
from towpath.gui.theme.colours import LIGHT


async def open_first(ui):
    ui.click_card(0)
    pane = await eventually(lambda: ui.window.findChild(ArticlePane))
    await eventually(lambda: pane.view.toPlainText() and pane.view.finished)
    return pane


async def reopen(pane, story):
    pane.clear()
    pane.show_story(story)
    await eventually(lambda: pane.view.toPlainText() and pane.view.finished)


async def test_the_position_survives_a_restart_at_another_width(
    open_window, open_library, library, publisher
):
    await story_with(library, publisher, paragraphs(90))
    ui = await open_window(library)
    scroll_to(await open_first(ui), "Part 50.")
    await ui.quit()
    pane = await open_first(await open_window(await open_library(), width=520))
    assert point_of(pane, "Part 50.").y() == pytest.approx(10, abs=12)


async def test_each_story_has_its_own_position_until_it_is_read_to_the_end(pane, show):
    first = await show(paragraphs(40), name="First")
    scroll_to(pane, "Part 20.")
    await show(paragraphs(40), name="Second")
    assert pane.view.verticalScrollBar().value() == 0
    await reopen(pane, first)
    assert is_on_screen(pane, "Part 20.")
    while pane.page_down():
        pass
    await reopen(pane, first)
    assert pane.view.verticalScrollBar().value() == 0


async def test_the_serif_face_and_the_width(pane, show, library):
    await show("<p>Prose</p><pre>listing</pre>")
    pane.resize(1400, 600)
    await library.settings.change(article_serif=True)
    faces = [QFontInfo(pane.view.document().find(each).charFormat().font()) for each in ("Prose", "listing")]
    assert (faces[0].family(), faces[1].fixedPitch()) == ("PT Serif", True)
    widths = []
    for width in ("narrow", "medium", "wide"):
        await library.settings.change(article_width=width)
        widths.append(area_in_colour(pane, LIGHT.panel).width())
    assert widths == [527, 646, 816]


@pytest.mark.parametrize("serif", [False, True])
async def test_urdu_is_set_in_one_font(pane, show, library, serif):
    if "Noto Sans Arabic" not in QFontDatabase.families():
        pytest.skip("needs the Noto fonts")
    await library.settings.change(article_serif=serif)
    await show("<p>پڑھنے</p>")
    pane.grab()
    runs = pane.view.document().lastBlock().layout().glyphRuns(0, 5)
    assert len({run.rawFont().familyName() for run in runs}) == 1


@pytest.mark.parametrize(
    ("html", "link", "watched"),
    [
        ('<video src="https://v.test/a.mp4" poster="{}"></video>', "https://a.test/", "https://v.test/a.mp4"),
        ('<a href="https://youtu.be/abc"><img src="{}"></a>', "https://a.test/", "https://youtu.be/abc"),
        ('<img src="{}">', "https://www.youtube.com/watch?v=abc", "https://www.youtube.com/watch?v=abc"),
    ],
)
async def test_the_image_of_a_video_is_a_watch_button(pane, show, publisher, opened, html, link, watched):
    await show(html.format(publisher.serve("/p.png", drawn())), link=link)
    image = await eventually(lambda: area_in_colour(pane, RED))
    assert area_in_colour(pane, LIGHT.accent).contains(image.center())
    QTest.mouseClick(
        pane.view.viewport(),
        Qt.MouseButton.LeftButton,
        pos=pane.view.viewport().mapFrom(pane, image.center()),
    )
    assert opened == [watched]


async def test_a_link_post_shows_its_other_address(pane, library, publisher, opened):
    post = {
        "id": "1",
        "url": "https://a.test/",
        "external_url": "https://other.test/essay",
        "content_text": "Good.",
    }
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "Links", "items": [post]}
    await follow(library, publisher.serve("/feed", json.dumps(feed)))
    pane.show_story((await stories(library))[0])
    await eventually(lambda: "other.test/essay" in pane.view.toPlainText())
    QTest.mouseClick(pane.view.viewport(), Qt.MouseButton.LeftButton, pos=point_of(pane, "other.test/essay"))
    assert opened == ["https://other.test/essay"]
