"""Details, footnotes and content warnings, which open where they stand."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.gui.article.helpers import is_on_screen, paragraphs, point_of, scroll_to
from tests.support.images import drawn
from tests.support.waiting import eventually

TABLE = "<table><tr><th>a<th>b<tr><td>c<td>Cell</table>"


def click(pane, words, beside=0):
    at = point_of(pane, words) + QPoint(beside, 0)
    QTest.mouseClick(pane.view.viewport(), Qt.MouseButton.LeftButton, pos=at)


def text(pane):
    return pane.view.toPlainText()


@pytest.mark.parametrize("before", ["", TABLE, "<hr>", "<pre>x\ny</pre>", "<ol><li>one<li>two</ol>"])
async def test_details_open_and_close_without_moving(pane, show, before):
    details = f"<details><summary>Spoiler</summary>Inside<pre>code</pre>{TABLE}</details>"
    await show(f"{paragraphs(20)}{before}{details}<p>After</p>{paragraphs(60, 20)}")
    scroll_to(pane, "Spoiler", 200)
    closed, places = text(pane), [point_of(pane, each) for each in ("Part 19.", "Spoiler", "After")]
    assert "Inside" not in closed
    click(pane, "Spoiler")
    assert is_on_screen(pane, "Inside")
    assert point_of(pane, "Spoiler") == places[1]
    click(pane, "Spoiler", beside=400)
    await eventually(lambda: pane.view.finished)
    assert text(pane) == closed
    assert [point_of(pane, each) for each in ("Part 19.", "Spoiler", "After")] == places


async def test_details_nest_and_stay_open_through_a_change_of_theme(pane, show, library):
    await show("<details open><summary>Outer</summary>Middle<details>Inner</details></details>")
    assert text(pane).endswith("Outer\nMiddle\nDetails")
    for key in (Qt.Key.Key_Tab, Qt.Key.Key_Tab, Qt.Key.Key_Return):
        QTest.keyClick(pane.view, key)
    await library.settings.change(theme="dark")
    assert text(pane).endswith("Outer\nMiddle\nDetails\nInner")
    click(pane, "Outer")
    assert text(pane).endswith("Outer")


async def test_a_link_into_closed_details_opens_them(pane, show):
    await show(f'<a href="#in">See below</a>{paragraphs(30)}<details><p id="in">Inside</p></details>')
    click(pane, "See below")
    await eventually(lambda: "Inside" in text(pane) and is_on_screen(pane, "Inside"))


async def test_a_footnote_opens_under_its_paragraph(pane, show):
    notes = '<ol><li id="n"><p>Proof</p><p>More <a href="#r">↩</a></p><li>Other</ol>'
    await show(f'<p>Claim<a id="r" href="#n">[1]</a></p>{paragraphs(30)}{notes}')
    closed = text(pane)
    click(pane, "[1]")
    assert "Claim[1]\nProof\nMore \nPart 0." in text(pane)
    assert is_on_screen(pane, "Claim")
    click(pane, "[1]")
    await eventually(lambda: text(pane) == closed)


async def test_the_footnote_of_a_long_paragraph_comes_into_view(pane, show):
    await show(f'<p>Claim<a href="#n">[1]</a> {"and so on " * 400}</p>{paragraphs(9)}<p id="n">Proof</p>')
    click(pane, "[1]")
    assert is_on_screen(pane, "Proof")
    assert not is_on_screen(pane, "Part 8.")


async def test_a_content_warning_hides_text_and_images_until_clicked(pane, show, publisher):
    warning = "<p><strong>Content warning:</strong> Spoilers</p><hr>"
    await show(f'{warning}<p>The ending</p><img src="{publisher.serve("/p.png", drawn())}">')
    assert text(pane).endswith("Content warning: Spoilers")
    pane.find_bar.present()
    pane.find_bar.box.setText("ending")
    assert (pane.find_bar.count.text(), pane.view.laid_out.slots) == ("No matches", [])
    click(pane, "Spoilers")
    assert "Content warning: Spoilers\nThe ending" in text(pane)
    assert text(pane).count("Spoilers") == 1
    await eventually(lambda: publisher.asked("/p.png") and pane.find_bar.count.text() == "1 of 1")
