from datetime import timedelta

import pytest
from PySide6.QtCore import QPoint

from tests.support.libraries import follow
from tests.support.waiting import eventually


def first_card(ui):
    rect = ui.cards.card_rect(0)
    return rect.translated(ui.cards.viewport().mapTo(ui.window, QPoint()))


@pytest.mark.parametrize(("width", "sidebar"), [(2560, True), (2560, False), (1920, True), (3441, True)])
async def test_opening_a_story_moves_no_card(open_window, site, library, width, sidebar):
    await site.start(library, 20, apart=timedelta(seconds=1))
    ui = await open_window(width=width, height=1200)
    ui.window.panes.show_sidebar(sidebar)
    await eventually(lambda: sidebar or ui.river.width() == width)
    before = first_card(ui)
    ui.click_card(1)
    await eventually(lambda: ui.river.width() < width * 0.6)
    assert first_card(ui) == before

    ui.window.panes.moveSplitter(width * 3 // 5, 2)
    before = first_card(ui)
    ui.press("Esc")
    await eventually(lambda: ui.river.width() > width * 0.8)
    assert first_card(ui) == before


@pytest.mark.parametrize("width", [420, 1240, 2560])
async def test_the_buttons_over_an_article_keep_their_places(open_window, library, publisher, width):
    feed = """<rss version="2.0"><channel><title>Harbour Notes</title>
        <item><title>Plain</title><link>https://a.example/1</link><description>One</description></item>
        <item><title>Discussed</title><link>https://a.example/2</link><description>Two</description>
            <comments>https://a.example/2/comments</comments></item>
        <item><title>No link</title><description>Three</description></item>
    </channel></rss>"""
    await library.settings.change(load_pictures=False)
    await follow(library, publisher.serve("/feed", feed.encode()))
    ui = await open_window(width=width)
    await library.stories.star(ui.cards.stories[1].id)
    await eventually(lambda: ui.cards.stories[1].starred)
    places, offers = set(), set()
    for story in list(ui.cards.stories):
        ui.actions.story_actions.open(story)
        bar = ui.actions.story_actions.article.toolbar
        await eventually(bar.isVisible)
        bar.layout().activate()
        places.add(
            tuple(each.geometry().getRect() for each in (bar.star, bar.full_text, bar.browser, bar.share))
        )
        offers.add((bar.comments.isVisible(), bar.browser.isEnabled()))
    assert len(places) == 1
    assert offers == {(False, True), (True, True), (False, False)}
