import pytest
from PySide6.QtGui import QAccessible, QColor, QGuiApplication

from tests.gui.article.helpers import paragraphs, point_of, scroll_to
from tests.support.waiting import eventually
from towpath.formats.article.blocks import InlineStyle

POWER = "<math><msup><mn>2</mn><mn>10</mn></msup></math>"


@pytest.fixture
def typeset(pane, show):
    """Shows a story, waits for its formulas, and returns its spans."""

    def spans():
        return [span for placed in pane.view.document().placed for span in placed.block.all_spans]

    async def typeset(html):
        await show(html)
        await eventually(
            lambda: pane.view.finished and all(each.formula.drawing for each in spans() if each.formula)
        )
        return spans()

    return typeset


def ink(pane, start, end):
    """The pixels painted between two positions of a line, as (y, colour)."""
    cursor, edges = pane.view.textCursor(), []
    for position in (start, end):
        cursor.setPosition(position)
        edges.append(pane.view.cursorRect(cursor))
    shot, line = pane.view.viewport().grab().toImage(), pane.view.document().line_at(start).toAlignedRect()
    page = shot.pixelColor(0, 0)
    return [
        (y, colour)
        for x in range(edges[0].left() + 1, edges[1].left())
        for y in range(line.top(), line.bottom() + 1)
        if abs((colour := shot.pixelColor(x, y)).lightness() - page.lightness()) > 60
    ]


@pytest.mark.parametrize(("theme", "size"), [("light", 17), ("dark", 28)])
async def test_a_formula_has_the_colour_and_baseline_of_the_text(
    pane, typeset, library, context, theme, size
):
    await library.settings.change(theme=theme, article_text_size=size)
    await typeset(r"<p>EEE \(\mathbf{E}\) beside \(\frac{1}{\frac{2}{y}}\)</p>")
    start = pane.view.document().find("EEE").selectionStart()
    letters, formula = ink(pane, start, start + 3), ink(pane, start + 4, start + 6)
    assert max(y for y, _colour in formula) == max(y for y, _colour in letters)
    assert min(y for y, _colour in formula) == pytest.approx(min(y for y, _colour in letters), abs=2)
    assert QColor(context.theme.colours.text) in [colour for _y, colour in formula]


async def test_copying_and_the_screen_reader_get_text(pane, typeset):
    spans = await typeset(rf"<p>There are {POWER} lambs, and \(\frac{{3}}{{4}}\) are white.</p>")
    assert [span.text for span in spans if span.formula] == ["2¹⁰", "3/4"]
    pane.view.selectAll()
    pane.view.copy()
    sentence = "There are 2¹⁰ lambs, and 3/4 are white."
    assert sentence in QGuiApplication.clipboard().text()
    spoken = QAccessible.queryAccessibleInterface(pane.view).text(QAccessible.Text.Value)
    assert sentence in spoken.replace("\ufffc", "")


async def test_one_that_cannot_be_set_shows_its_source(pane, typeset):
    spans = await typeset(r"<p>Good \(x^2\), bad \(\nosuch{x}\), $5 or $10, <code>$$a=b$$</code></p>")
    assert [span.text for span in spans if span.formula] == ["x²"]
    assert [span.text for span in spans if InlineStyle.CODE in span.styles] == [r"\(\nosuch{x}\)", "$$a=b$$"]
    assert "$5 or $10" in pane.view.toPlainText()


async def test_a_long_formula_shrinks_to_the_column(pane, typeset):
    await typeset("<p>$$" + "+".join(f"x_{{{n}}}" for n in range(20)) + "$$</p>")
    for width in (760, 400):
        pane.resize(width, 600)
        document = pane.view.document()
        line = document.findBlock(document.placed[-1].position).layout().lineAt(0)
        assert line.naturalTextWidth() == pytest.approx(document.measure, abs=10)
        assert pane.view.horizontalScrollBar().maximum() == 0


async def test_the_line_being_read_stays_when_formulas_arrive(pane, show):
    await show(r"<p>\[\sum_{i=1}^n i\]</p>" * 5 + paragraphs(30))
    scroll_to(pane, "Part 9.")
    before, document = point_of(pane, "Part 9."), pane.view.document()
    await eventually(lambda: pane.view.document() is not document and pane.view.finished)
    assert point_of(pane, "Part 9.") == before
