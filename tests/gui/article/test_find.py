import pytest
from PySide6.QtWidgets import QScrollBar

from tests.gui.article.helpers import is_on_screen, paragraphs, point_of
from tests.support.images import story_with
from tests.support.waiting import eventually
from towpath.gui.article.pane import ArticlePane


@pytest.fixture
def read(open_window, library, publisher):
    async def read(html, search=""):
        await story_with(library, publisher, html)
        ui = await open_window(library)
        if search:
            ui.press("/")
            ui.type(search)
            ui.press("Return")
            await ui.settle()
        ui.click_card(0)
        pane = await eventually(lambda: ui.window.findChild(ArticlePane))
        await eventually(lambda: pane.view.toPlainText() and pane.view.finished)
        return ui, pane

    return read


def highlighted(pane):
    selections = pane.view.extraSelections()
    return [each.cursor.selectedText() for each in selections]


async def test_it_finds_in_text_code_tables_and_closed_details(read):
    ui, pane = await read(
        f"<p>🌉 Otter1</p>{paragraphs(15)}<pre>{'far ' * 90}otter2</pre>{paragraphs(15)}"
        f"<table><tr>{'<th>Something' * 14}<tr>{'<td>1' * 13}<td>OTTER3</table>{paragraphs(15)}"
        "<details><summary>More</summary><details>ot<b>ter</b>4</details></details>"
    )
    ui.press("Ctrl+F")
    ui.type("otter")
    for number in (1, 2, 3, 4, 1):
        await eventually(lambda: not pane.view.seeking)
        assert pane.find_bar.count.text() == f"{number} of 4"
        assert is_on_screen(pane, f"otter{number}")
        assert point_of(pane, f"otter{number}").x() < pane.view.laid_out.measure + 20
        await eventually(lambda: {each.lower() for each in highlighted(pane)} == {"otter"})
        ui.press("Return")
    ui.press("Shift+Return", "Shift+Return")
    assert pane.find_bar.count.text() == "4 of 4"


@pytest.mark.parametrize(
    ("typed", "count"), [("it's a", "1 of 1"), ("[a-z]", "No matches"), ("^\\(", "1 of 1")]
)
async def test_typed_text_is_literal_but_for_spaces_and_quotes(read, typed, count):
    ui, pane = await read("<p>It’s&nbsp;a ^\\( sign</p>")
    ui.press("Ctrl+F")
    ui.type(typed)
    assert pane.find_bar.count.text() == count


async def test_escape_closes_the_bar_first_and_ctrl_f_then_searches_the_river(read):
    ui, pane = await read("<p>An otter</p>")
    ui.press("Ctrl+F")
    ui.type("otter")
    ui.press("Esc")
    assert (pane.find_bar.isVisible(), pane.view.hasFocus(), highlighted(pane)) == (False, True, [])
    ui.press("Esc", "Ctrl+F")
    assert (pane.isVisible(), ui.window.header.search.hasFocus()) == (False, True)


async def test_highlights_come_back_when_details_are_closed_and_opened(read):
    ui, pane = await read("<details open><summary>An otter</summary>Another otter</details>", search="otter")
    for count in (2, 1, 2):
        await eventually(lambda count=count: highlighted(pane) == ["otter"] * count)
        ui.click(pane.view.viewport(), point_of(pane, "An otter"))


async def test_the_matches_of_a_search_are_highlighted(read):
    _ui, pane = await read("<p>An Otter, not otters, at the café</p>", search="otter cafe swing -heron")
    await eventually(lambda: highlighted(pane) == ["Swing", "Otter", "café"])


async def test_a_search_opens_the_details_that_hold_its_matches(read):
    _ui, pane = await read(
        "<details><summary>Birds</summary>A heron</details>"
        "<details><summary>Beasts</summary><details>An otter</details></details>",
        search="otter",
    )
    await eventually(lambda: highlighted(pane) == ["otter"])
    assert "heron" not in pane.view.toPlainText()


async def test_the_highlights_in_a_huge_row_follow_the_screen(read):
    cell = "The otter dives again. " * 80
    row = f"{f'<td>{cell}' * 12}<td>Otter {cell} OTTER"
    _ui, pane = await read(f"<table><tr>{'<th>Name' * 13}<tr>{row}</table>", search="otter")
    await eventually(lambda: 20 < len(highlighted(pane)) < 200)
    (sideways,) = (each for each in pane.view.viewport().findChildren(QScrollBar) if each.isVisible())
    for bar, word in ((sideways, "Otter"), (pane.view.verticalScrollBar(), "OTTER")):
        assert word not in highlighted(pane)
        bar.setValue(bar.maximum())
        await eventually(lambda word=word: word in highlighted(pane))
