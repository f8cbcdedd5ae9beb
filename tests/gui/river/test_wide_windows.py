from datetime import timedelta

import pytest
from PySide6.QtCore import QPoint

from tests.support.libraries import follow
from tests.support.waiting import eventually


def places(ui):
    """Where the first card and the search box are in the window."""
    ui.window.header.layout().activate()
    card = ui.cards.card_rect(0).translated(ui.cards.viewport().mapTo(ui.window, QPoint()))
    return card, ui.window.header.search.mapTo(ui.window, QPoint())


@pytest.mark.parametrize(("width", "sidebar"), [(2560, True), (2560, False), (1920, True), (3441, True)])
async def test_opening_a_story_moves_neither_cards_nor_header(open_window, site, library, width, sidebar):
    await site.start(library, 20, apart=timedelta(seconds=1))
    ui = await open_window(width=width, height=1200)
    ui.window.panes.show_sidebar(sidebar)
    await eventually(lambda: sidebar or ui.river.mapTo(ui.window, QPoint()).x() == 0)
    placeholder = ui.window.placeholder
    before, room = places(ui), placeholder.geometry()
    assert placeholder.isVisible()
    ui.click_card(1)
    await eventually(placeholder.isHidden)
    assert (places(ui), ui.actions.story_actions.article.geometry()) == (before, room)

    ui.window.panes.moveSplitter(width * 3 // 5, 2)
    assert places(ui) != before
    before = places(ui)
    ui.press("Esc")
    await eventually(placeholder.isVisible)
    assert places(ui) == before


async def test_the_placeholder_can_be_resized_and_leaves_a_narrower_window(open_window, site, library):
    await site.start(library, 3)
    ui = await open_window(width=2560)
    ui.window.panes.moveSplitter(1500, 2)
    before = places(ui)
    ui.click_card(1)
    await eventually(ui.window.placeholder.isHidden)
    assert places(ui) == before
    ui.press("Esc")
    await ui.resize(1600, 800)
    assert ui.window.placeholder.isHidden()
    assert ui.river.mapTo(ui.window, QPoint()).x() + ui.river.width() == 1600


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
    positions, offers = set(), set()
    for story in list(ui.cards.stories):
        ui.actions.story_actions.open(story)
        bar = ui.actions.story_actions.article.toolbar
        await eventually(bar.isVisible)
        bar.layout().activate()
        positions.add(
            tuple(each.geometry().getRect() for each in (bar.star, bar.full_text, bar.browser, bar.share))
        )
        offers.add((bar.comments.isVisible(), bar.browser.isEnabled()))
    assert len(positions) == 1
    assert offers == {(False, True), (True, True), (False, False)}
