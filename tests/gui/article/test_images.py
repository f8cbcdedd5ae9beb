import threading

import pytest
from PySide6.QtCore import QSize, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QTextBrowser

from tests.gui.article.helpers import area_in_colour, paragraphs, point_of, scroll_to
from tests.support.images import BLUE, RED, drawn
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.formats.article.build import read_article
from towpath.gui.article.image_slots import ImageSlots
from towpath.gui.theme.colours import LIGHT


async def test_a_wide_picture_fits_the_measure_and_a_small_one_keeps_its_size(pane, show, publisher):
    wide, small = publisher.serve("/w", drawn(2000, 500)), publisher.serve("/s", drawn(100, 50, BLUE))
    await show(f'<img src="{wide}"><img src="{small}">')
    assert (await eventually(lambda: area_in_colour(pane, RED))).size() == QSize(646, 162)
    assert (await eventually(lambda: area_in_colour(pane, BLUE))).size() == QSize(100, 50)
    pane.resize(360, 600)
    assert area_in_colour(pane, RED).width() == 310


@pytest.mark.parametrize(("before", "after"), [("left", "right"), ("ימין", "שמאל")])
async def test_a_small_picture_sits_between_its_words(pane, show, publisher, before, after):
    await show(
        f'<p>{before} <img width=40 height=20 src="{publisher.serve("/p", drawn(40, 20))}"> {after}</p>'
    )
    patch = await eventually(lambda: area_in_colour(pane, RED))
    one, other = sorted(
        pane.view.viewport().mapTo(pane, point_of(pane, each)).x() for each in (before, after)
    )
    assert one < patch.left() < patch.right() < other


@pytest.mark.parametrize("below_top", [-60, 200], ids=["out of sight", "half in sight"])
async def test_a_late_picture_does_not_move_the_words_being_read(pane, show, publisher, below_top):
    go = threading.Event()
    url = publisher.serve("/p", lambda asked: go.wait(30) and Reply(drawn(646, 1500)))
    await show(f'<img src="{url}">{paragraphs(30)}')
    scroll_to(pane, "Part 0.", below_top)
    before, height = point_of(pane, "Part 2."), pane.view.document().size().height()
    go.set()
    await eventually(lambda: pane.view.document().size().height() > height + 1000)
    assert point_of(pane, "Part 2.") == before


@pytest.mark.parametrize("size", [(740, 9000), (1500, 2000), (646, 100)], ids=["strip", "portrait", "banner"])
async def test_a_late_picture_takes_its_true_shape_at_once(pane, show, publisher, clock, size):
    go = threading.Event()
    url = publisher.serve("/p", lambda asked: go.wait(30) and Reply(drawn(*size)))
    await show(f'<p>Look:</p><img src="{url}">{paragraphs(30)}')
    before = point_of(pane, "Look:")
    clock.advance(seconds=2)
    go.set()
    assert (await eventually(lambda: area_in_colour(pane, RED))).width() == 646
    (slot,) = pane.view.document().slots
    assert slot.size == QSize(646, round(646 * size[1] / size[0]))
    assert pane.findChild(ImageSlots).pixmap(slot).size() == slot.size
    assert point_of(pane, "Look:") == before


async def test_only_a_large_landscape_picture_runs_wider_than_the_text(pane, show, publisher):
    wide, tall = publisher.serve("/w", drawn(2000, 500)), publisher.serve("/t", drawn(1500, 2000, BLUE))
    pane.resize(1200, 700)
    await show(f'<img src="{wide}"><img src="{tall}">')
    await eventually(lambda: area_in_colour(pane, BLUE) and area_in_colour(pane, RED))
    landscape, portrait = area_in_colour(pane, RED), area_in_colour(pane, BLUE)
    assert (landscape.width(), portrait.width()) == (936, 646)
    assert landscape.center().x() == portrait.center().x()
    assert pane.view.horizontalScrollBar().maximum() == 0
    pane.resize(900, 700)
    assert area_in_colour(pane, RED).width() == 820


async def test_a_dense_screen_gets_twice_the_pixels(pane, show, publisher, monkeypatch):
    monkeypatch.setattr(pane.view, "devicePixelRatioF", lambda: 2.0)
    await show(f'<img src="{publisher.serve("/p", drawn(2000, 500))}">')
    image_slots, (slot,) = pane.findChild(ImageSlots), pane.view.document().slots
    assert (await eventually(lambda: image_slots.pixmap(slot))).width() == 2 * 646


async def test_pictures_far_down_wait_until_they_are_near(pane, show, publisher):
    near, far = publisher.serve("/near", drawn()), publisher.serve("/far", drawn(colour=BLUE))
    await show(f'<img src="{near}">{paragraphs(60)}<p>Last words</p><img src="{far}">')
    await eventually(lambda: area_in_colour(pane, RED))
    assert not publisher.asked("/far")
    scroll_to(pane, "Last words")
    await eventually(lambda: area_in_colour(pane, BLUE))


async def test_a_tracking_pixel_leaves_no_hole(pane, show, publisher):
    await show(f'<p>One</p><p>Two</p><img src="{publisher.serve("/p", drawn(1, 1))}"><p>Three</p>')
    usual = point_of(pane, "Two").y() - point_of(pane, "One").y()
    await eventually(lambda: point_of(pane, "Three").y() - point_of(pane, "Two").y() < 100)
    assert point_of(pane, "Three").y() - point_of(pane, "Two").y() == pytest.approx(usual, abs=10)
    assert area_in_colour(pane, RED) is None


async def test_a_missing_picture_shrinks_to_its_description(pane, show, publisher):
    await show(f'<img alt="The gears" src="{publisher.url("/gone")}">')
    assert area_in_colour(pane, LIGHT.panel).height() > 300
    await eventually(lambda: area_in_colour(pane, LIGHT.panel).height() < 60)


async def test_the_switch_applies_at_once(pane, show, publisher, library):
    await library.settings.change(load_pictures=False)
    await show(f'<img alt="The gears" src="{publisher.serve("/p", drawn())}">')
    assert area_in_colour(pane, LIGHT.panel).height() < 60
    assert len(publisher.requests) == 1
    await library.settings.change(load_pictures=True)
    await eventually(lambda: area_in_colour(pane, RED))
    await library.settings.change(load_pictures=False)
    assert area_in_colour(pane, RED) is None


async def test_a_picture_that_the_feed_attaches_is_shown(pane, show, publisher):
    await show(extra=f'<enclosure url="{publisher.serve("/p", drawn())}" type="image/png"/>')
    await eventually(lambda: area_in_colour(pane, RED))


class TestNothingIsLoadedByQt:
    @pytest.fixture
    def file(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "red.png").write_bytes(drawn())
        return tmp_path / "red.png"

    @pytest.mark.parametrize(
        "html",
        [
            '<img src="{uri}">',
            '<img src="{path}">',
            '<img src="red.png">',
            '<p style="background-image: url({uri})">words</p>',
            '<table background="{uri}"><tr><td>a<td>b<tr><td>c<td>d</table>',
        ],
    )
    async def test_markup_that_makes_a_stock_browser_read_a_file(self, pane, show, file, html):
        html = html.format(uri=file.as_uri(), path=file)
        stock = QTextBrowser()
        stock.setHtml(html)
        stock.show()
        assert area_in_colour(stock, RED)
        pane.view.show_article(await show(), read_article(html))  # as if the cleaner had let it by
        assert area_in_colour(pane, RED) is None

    async def test_the_page_answers_every_request_with_a_blank(self, pane, show, file):
        await show()
        built_in = "qrc:/qt-project.org/styles/commonstyle/images/file-32.png"
        for name in (file.as_uri(), "red.png", built_in):
            kind = QTextDocument.ResourceType.ImageResource
            assert pane.view.document().resource(kind, QUrl(name)).size() == QSize(1, 1)
