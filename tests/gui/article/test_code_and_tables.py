import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollBar, QToolButton

from tests.gui.article.helpers import paragraphs, point_of, scroll_to
from tests.support.waiting import eventually
from towpath.gui.theme.colours import DARK, LIGHT

LONG_LINE = "start " + "and so on " * 30 + "finish"
WIDE_CODE = f"<pre>{LONG_LINE}\nsecond</pre>"
WIDE_TABLE = f"<table><tr><th>start{'<th>Something' * 14}<th>finish<tr><td>second{'<td>1' * 15}</table>"
either = pytest.mark.parametrize("wide", [WIDE_CODE, WIDE_TABLE], ids=["code", "table"])


def visible(pane, kind):
    return [each for each in pane.view.viewport().findChildren(kind) if each.isVisible()]


def turn_wheel(pane, at, x=0, y=0, keys=Qt.KeyboardModifier.NoModifier):
    at, none = QPointF(at), Qt.MouseButton.NoButton
    turn = QWheelEvent(at, at, QPoint(), QPoint(x, y), none, keys, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(pane.view.viewport(), turn)


def colour_of(pane, words):
    cursor = pane.view.document().find(words)
    start = cursor.selectionStart() - cursor.block().position()
    found = [each for each in cursor.block().layout().formats() if each.start == start]
    return found and found[0].format.foreground().color().name()


@either
async def test_it_keeps_its_lines_and_scrolls_without_the_article(pane, show, wide):
    await show(f"<p>Before</p>{wide}<p>After</p>{paragraphs(9)}")
    still = [point_of(pane, each) for each in ("Before", "After")]
    right = pane.view.laid_out.measure + 20
    assert point_of(pane, "finish").y() == point_of(pane, "start").y()
    assert point_of(pane, "finish").x() > right
    turn_wheel(pane, point_of(pane, "second"), x=-12000)
    assert point_of(pane, "second").x() <= 20 < point_of(pane, "finish").x() < right
    assert [point_of(pane, each) for each in ("Before", "After")] == still


@either
async def test_shift_with_the_wheel_and_the_arrow_keys_scroll_it_too(pane, show, wide):
    await show(wide + paragraphs(9))
    start, unmoved = point_of(pane, "start"), point_of(pane, "finish")
    turn_wheel(pane, start, y=-120, keys=Qt.KeyboardModifier.ShiftModifier)
    turned = point_of(pane, "finish")
    QTest.keyClick(pane.view, Qt.Key.Key_Right)
    assert point_of(pane, "finish").x() < turned.x() < unmoved.x()
    turn_wheel(pane, start, y=-120)
    assert point_of(pane, "start").y() < start.y()


@either
async def test_nothing_is_painted_beside_the_column(pane, show, wide):
    await show(wide)
    (bar,) = visible(pane, QScrollBar)
    bar.setValue(bar.maximum() // 2)
    shot, right = pane.view.viewport().grab().toImage(), pane.view.laid_out.measure + 21
    beside = [*range(19), *range(right, shot.width())]
    assert {shot.pixelColor(x, y).name() for x in beside for y in range(300)} == {LIGHT.page}


async def test_what_fits_has_no_scroll_bar(pane, show):
    await show("<pre>short</pre><table><tr><th>a<th>b<tr><td>c<td>d</table>")
    assert visible(pane, QScrollBar) == []


async def test_a_wide_table_in_hebrew_starts_at_its_right_end(pane, show):
    await show(f"<table><tr><th>ראשון{'<th>באמצעהטבלה' * 14}<th>אחרון<tr>{'<td>1' * 16}</table>")
    assert point_of(pane, "אחרון").x() < 0 < point_of(pane, "ראשון").x() < pane.view.laid_out.measure + 20


async def test_the_pieces_of_a_long_table_line_up_and_scroll_together(pane, show):
    rows = "".join(f"<tr><td>{'long' * (n // 20)}<td>row{n}.{'<td>Something' * 12}" for n in range(45))
    await show(f"<table>{rows}</table>")
    visible(pane, QScrollBar)[0].setValue(50)
    lefts = set()
    for n in (10, 44):
        scroll_to(pane, f"row{n}.")
        lefts.add(point_of(pane, f"row{n}.").x())
    assert len(lefts) == 1
    assert visible(pane, QScrollBar)[0].value() == 50


async def test_the_copy_button_copies_a_long_listing_whole(pane, show):
    code = "\n".join(f"\tline {n}  \n" for n in range(100)) + "x" * 9000
    await show(f"<pre>{code}</pre>")
    (copy,) = visible(pane, QToolButton)
    QTest.mouseClick(copy, Qt.MouseButton.LeftButton)
    assert QApplication.clipboard().text() == code


async def test_code_is_coloured_in_both_themes_where_its_language_is_named(pane, show, library):
    code = "x = 1\n" * 70 + 'y = "🌉" or None  # remark'
    await show(f'<pre>import plain</pre><pre><code class="language-python">{code}</code></pre>')
    scroll_to(pane, "# remark")
    await eventually(lambda: colour_of(pane, "# remark") == LIGHT.muted)
    assert (colour_of(pane, "None"), colour_of(pane, "import plain")) == (LIGHT.warning, [])
    await library.settings.change(theme="dark")
    await eventually(lambda: colour_of(pane, "None") == DARK.warning)


async def test_a_table_wraps_its_cells_rather_than_hide_its_last_column(pane, show):
    await show(f"<table><tr>{'<th>Kept by the harbour office' * 5}<tr>{'<td>Open on most days' * 4}<td>Last")
    assert visible(pane, QScrollBar) == []
    assert point_of(pane, "Last").x() < pane.view.laid_out.measure
