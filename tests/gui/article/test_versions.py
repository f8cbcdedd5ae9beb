import pytest

from tests.gui.article.helpers import choose, items, open_menu
from tests.support.editing import AUDIO, TEXT, Edited
from tests.support.waiting import eventually
from towpath.gui.article.enclosures import EnclosureRow
from towpath.gui.article.pane import ArticlePane


async def shows(pane, words):
    await eventually(lambda: words in pane.view.toPlainText())


def files(pane):
    return sum(row.isVisible() for row in pane.findChildren(EnclosureRow))


async def test_the_newer_version_can_be_read_and_kept(pane, library, publisher):
    post, bar = await Edited.follow(library, publisher, extra=AUDIO), pane.version_bar
    await library.stories.star(post.id)
    pane.show_story(await post.story())
    await shows(pane, TEXT)
    assert not bar.isVisible()

    await post.edit("Withdrawn.", title="Correction")
    await eventually(bar.isVisible)
    assert "since you starred it" in bar.words.text()
    assert (TEXT in pane.view.toPlainText(), files(pane), bar.keep.isVisible()) == (True, 1, False)

    bar.switch.click()
    await shows(pane, "Correction\nWithdrawn.")
    assert (files(pane), (await post.story()).title) == (0, "Swing bridge")
    bar.switch.click()
    await shows(pane, f"Swing bridge\n{TEXT}")

    bar.switch.click()
    bar.keep.click()
    await eventually(lambda: bar.switch.text() == "Read an earlier version")
    assert await post.texts() == ([TEXT], "Withdrawn.", None)
    await shows(pane, "Withdrawn.")


async def test_a_menu_leads_to_earlier_versions_and_the_star_keeps_one(pane, library, publisher):
    post, bar = await Edited.follow(library, publisher), pane.version_bar
    await post.edit("Only for subscribers, who can sign in.")
    await post.edit("[removed]")
    pane.show_story(await post.story())
    await shows(pane, "[removed]")
    bar.switch.click()
    assert items(open_menu()) == ["Read an earlier version (7 words)", "Read an earlier version (34 words)"]
    choose(open_menu(), items(open_menu())[1])
    await shows(pane, TEXT)

    pane.toolbar.star.click()
    await eventually(lambda: "since you starred it" in bar.words.text())
    assert (await post.texts())[1:] == (TEXT, "[removed]")

    other = await Edited.follow(library, publisher, "Never edited.", path="/other")
    pane.show_story(await other.story())
    await shows(pane, "Never edited.")
    assert not bar.isVisible()


@pytest.mark.parametrize("keys", [["S"], ["Shift+N", "X", "Esc"]], ids=["star", "note"])
async def test_a_star_or_a_note_keeps_the_text_on_the_page_after_an_edit(
    open_window, library, publisher, keys
):
    post = await Edited.follow(library, publisher)
    ui = await open_window()
    ui.press("Return")
    pane = await eventually(lambda: ui.window.findChild(ArticlePane))
    await shows(pane, TEXT)
    await post.edit(f"{TEXT} Updated.")
    await eventually(lambda: "Updated." in pane.texts.versions.current.html)
    assert not pane.version_bar.isVisible()

    ui.press(*keys)
    await eventually(pane.version_bar.isVisible)
    assert await post.texts() == ([], TEXT, f"{TEXT} Updated.")
