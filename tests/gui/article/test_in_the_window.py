from tests.gui.article.helpers import area_in_colour, is_on_screen, paragraphs
from tests.support.images import RED, drawn, story_with
from tests.support.waiting import eventually
from towpath.gui.article.pane import ArticlePane


async def test_from_a_bare_link_to_its_picture_and_out_by_the_keys(open_window, library, publisher, opened):
    publisher.serve("/p.png", drawn())
    page = '<meta property="og:description" content="It turns."><meta property="og:image" content="/p.png">'
    story = await story_with(library, publisher, "Comments", link=publisher.serve("/page", page))
    ui = await open_window(library)
    await eventually(lambda: ui.cards.stories[0].summary == "It turns.")
    ui.click_card(0)
    pane = await eventually(lambda: ui.window.findChild(ArticlePane))
    await eventually(lambda: area_in_colour(pane, RED))
    ui.press("S")
    await eventually(pane.toolbar.star.isChecked)
    pane.setFocus()
    ui.press("Tab", "Return")
    assert opened == [story.link]
    ui.click(pane.toolbar.back)
    await eventually(lambda: not pane.isVisible())
    assert len(publisher.asked("/page")) == 1


async def test_space_reads_to_the_end_and_goes_on(open_window, library, publisher, clock):
    await story_with(library, publisher, "Brief.", name="Older", when=clock.now())
    clock.advance(hours=1)
    await story_with(library, publisher, paragraphs(15) + "Last words", name="Newer", when=clock.now())
    ui = await open_window(library)
    ui.click_card(0)
    pane = await eventually(lambda: ui.window.findChild(ArticlePane))
    await eventually(lambda: "Last words" in pane.view.toPlainText())
    for _press in range(10):
        at_the_end = is_on_screen(pane, "Last words")
        ui.press("Space")
        if pane.story.title == "Older":
            break
    assert at_the_end
    await eventually(lambda: pane.view.toPlainText().endswith("Brief."))
