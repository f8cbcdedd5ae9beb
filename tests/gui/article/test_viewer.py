import base64

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from tests.gui.article.helpers import area_in_colour
from tests.support.images import BLUE, RED, animated, drawn, story_with, svg
from tests.support.waiting import eventually
from towpath.gui.article.pane import ArticlePane
from towpath.gui.viewer.dialog import ImageViewer


@pytest.fixture
def read(open_window, library, publisher):
    """Opens a story in the real window, and waits for its red picture."""

    async def read(html, **more):
        await story_with(library, publisher, html, **more)
        ui = await open_window(library)
        ui.click_card(0)
        pane = await eventually(lambda: ui.window.findChild(ArticlePane))
        await eventually(lambda: area_in_colour(pane, RED))
        return ui, pane

    return read


def click(pane, colour):
    viewport = pane.view.viewport()
    point = viewport.mapFrom(pane, area_in_colour(pane, colour).center())
    QTest.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=point)


async def viewer_of(pane, colour=RED):
    viewer = pane.findChild(ImageViewer)
    await eventually(lambda: viewer.isActiveWindow() and area_in_colour(viewer, colour))
    return viewer


async def test_zooming_panning_stepping_and_copying(read, publisher):
    one, two = publisher.serve("/1", drawn(2400, 1200)), publisher.serve("/2", drawn(300, 200, BLUE))
    ui, pane = await read(f'<img src="{one}"><img alt="<b>Gears</b>" src="{two}">')
    click(pane, RED)
    viewer = await viewer_of(pane)
    canvas, bar = viewer.canvas, viewer.canvas.horizontalScrollBar()
    assert (area_in_colour(viewer, RED).width(), bar.maximum()) == (canvas.width(), 0)
    ui.press("1")
    assert viewer.zoom.text() == "100%"
    middle = bar.value()
    assert middle == pytest.approx(bar.maximum() / 2, abs=15)
    QTest.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(300, 200))
    QTest.mouseMove(canvas.viewport(), QPoint(200, 200))
    QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(200, 200))
    ui.press("Shift+Right")
    assert bar.value() == middle + 160
    ui.press("Right")
    assert (await eventually(lambda: area_in_colour(viewer, BLUE))).width() == 300
    assert (viewer.position.text(), viewer.description.text()) == ("2 of 2", "<b>Gears</b>")
    ui.press("=", "Ctrl+C")
    assert area_in_colour(viewer, BLUE).width() == 375
    assert QGuiApplication.clipboard().image().pixelColor(0, 0).getRgb()[:3] == BLUE
    ui.press("Esc")
    assert not viewer.isVisible()
    assert pane.isVisible()


async def test_a_key_opens_it_and_a_saved_file_has_a_safe_name(read, publisher, tmp_path):
    url = publisher.serve("/.%2E%5Ccon%3Agate.exe", drawn())
    ui, pane = await read(f'<img src="{url}">')
    ui.press("I")
    viewer = await viewer_of(pane)
    ui.press("Ctrl+S")
    chooser = await eventually(lambda: viewer.findChild(QFileDialog))
    chooser.setDirectory(str(tmp_path))
    chooser.accept()
    await eventually(lambda: "Saved" in viewer.notice.text())
    assert (tmp_path / "con gate.png").read_bytes() == drawn()


async def test_linked_pictures(read, publisher, opened):
    large, page = publisher.serve("/large.png", drawn(900, 600, (0, 90, 0))), publisher.url("/page")
    small, banner = publisher.serve("/s", drawn(300, 200)), publisher.serve("/b", drawn(300, 60, BLUE))
    _ui, pane = await read(
        f'<a href="{large}"><img src="{small}"></a><a href="{page}"><img src="{banner}"></a>'
    )
    await eventually(lambda: area_in_colour(pane, BLUE))
    click(pane, BLUE)
    click(pane, RED)
    await viewer_of(pane, (0, 90, 0))
    assert opened == [page]


async def test_an_animation_plays_and_stops_on_a_click(read, publisher):
    url = publisher.serve("/a", animated([RED, BLUE], duration=[20, 600_000]))
    _ui, pane = await read(f'<img src="{url}">')
    click(pane, RED)
    await eventually(lambda: area_in_colour(pane, BLUE))
    click(pane, BLUE)
    assert area_in_colour(pane, RED)
    assert not pane.findChild(ImageViewer)


async def test_pictures_inside_the_story_need_no_request(read, publisher):
    drawing = base64.b64encode(svg(f'<rect width="40" height="20" fill="rgb{BLUE}"/>')).decode()
    _ui, pane = await read(
        f'<img src="data:image/png;base64,{base64.b64encode(drawn(200, 100)).decode()}">'
        f'<img width="300" src="data:image/svg+xml;base64,{drawing}">'
    )
    await eventually(lambda: (area := area_in_colour(pane, BLUE)) and area.width() == 300)
    for_the_icon = {"/", "/favicon.ico"}
    assert {each.path for each in publisher.requests} - for_the_icon == {"/feed-0"}
