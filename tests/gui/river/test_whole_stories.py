"""The Whole stories layout, through the real window."""

import threading
from datetime import timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from tests.gui.river.driving import bodies_loaded, click_on, painted
from tests.support.feeds import item, rss
from tests.support.images import RED, drawn
from tests.support.libraries import follow
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.gui.article.document import ArticleDocument
from towpath.gui.river.captions import CardLink, WebLink

PARAGRAPH = "<p>" + "The lock keeper wound the paddles up and waited. " * 6 + "</p>"


@pytest.fixture
def open_stories(open_window, library, publisher, clock):
    async def opened(*bodies, **size):
        items = [
            item(f"Story {number}", clock.now() - timedelta(hours=9 * number + 1), text=body)
            for number, body in enumerate(bodies)
        ]
        await follow(library, publisher.serve("/feed", rss(*items)))
        await library.settings.change(theme="light")
        await library.settings.remember("layout.river", "whole")
        ui = await open_window(**size)
        await bodies_loaded(ui)
        return ui

    return opened


def described(ui, row):
    return ui.cards.model().index(row).data(Qt.ItemDataRole.AccessibleDescriptionRole)


def extent_of(colour, ui, row):
    """The width and height of the part of a card that has this colour."""
    image, rgb = painted(ui, row), QColor(colour).rgb()
    points = [
        (x, y)
        for x in range(0, image.width(), 4)
        for y in range(0, image.height(), 4)
        if image.pixel(x, y) == rgb
    ]
    return tuple(max(axis) - min(axis) for axis in zip(*points, strict=True))


async def test_a_short_story_is_whole_and_its_links_work(open_stories):
    ui = await open_stories(
        f'{PARAGRAPH * 3}<p>See <a href="https://locks.invalid/map">the map of locks</a>.</p>'
    )
    assert described(ui, 0).endswith("See the map of locks.")
    chosen = []
    ui.cards.url_chosen.disconnect()
    ui.cards.url_chosen.connect(chosen.append)
    click_on(ui, 0, WebLink("https://locks.invalid/map"))
    assert chosen == ["https://locks.invalid/map"]
    assert ui.actions.story_actions.story is None


@pytest.mark.parametrize(
    "body",
    [
        PARAGRAPH * 40,
        "<p>" + "word " * 9000 + "</p>",
        "<pre>" + "x\n" * 3000 + "</pre>",
        "<table>" + "<tr><td>lock</td><td>weir</td></tr>" * 500 + "</table>",
    ],
    ids=["paragraphs", "one paragraph", "code", "table"],
)
async def test_a_long_story_is_cut_and_continues_in_the_article(open_stories, body):
    ui = await open_stories(body + "<p>The end.</p>", height=1100)
    assert 500 < ui.rows[0].card.height < 1000
    assert ui.rows[0].card.body.excerpt.characterCount() < 5000
    assert "The end" not in described(ui, 0)
    assert described(ui, 0).endswith("Enter opens the rest.")
    click_on(ui, 0, CardLink.OPEN)
    assert ui.actions.story_actions.story.title == "Story 0"
    assert ui.rows[0].card.body, "the narrower river shows the text at once"


async def test_a_late_image_moves_nothing_and_takes_its_size_once_out_of_sight(open_stories, publisher):
    release = threading.Event()
    url = publisher.serve("/tall.png", lambda asked: release.wait(30) and Reply(drawn(400, 800)))
    ui = await open_stories(f'<img src="{url}"><p>Under the image.</p>', *[PARAGRAPH] * 12)
    before = [ui.cards.card_rect(row) for row in ui.cards.rows_on_screen()]
    release.set()
    width, height = await eventually(lambda: extent_of(QColor(*RED), ui, 0))
    assert height / width == pytest.approx(2, abs=0.1)
    assert [ui.cards.card_rect(row) for row in ui.cards.rows_on_screen()] == before

    ui.cards.verticalScrollBar().setValue(before[1].y() + 30)
    top = ui.top
    await eventually(lambda: ui.rows[0].card.height > 800)
    assert ui.top == top


async def test_a_body_arriving_above_does_not_move_the_story_being_read(open_stories):
    ui = await open_stories(*[PARAGRAPH * 4] * 30)
    bar = ui.cards.verticalScrollBar()
    bar.setValue(ui.rows[25].top)
    await eventually(lambda: ui.rows[22].card.body)
    row = next(row for row in range(15, 23) if ui.rows[row].card.body)
    bar.setValue(ui.rows[row].top - 200)
    where, guessed = ui.cards.card_rect(row), ui.rows[row - 1].card.height
    await eventually(lambda: ui.rows[row - 1].card.body)
    assert ui.rows[row - 1].card.height != guessed
    assert ui.cards.card_rect(row) == where


async def test_only_nearby_stories_are_held_and_scrolling_sees_them(open_stories, publisher):
    urls = [publisher.serve(f"/{number}.png", drawn(40, 30)) for number in range(40)]
    ui = await open_stories(*(f'{PARAGRAPH * 4}<img src="{url}">' for url in urls))
    await eventually(lambda: publisher.asked("/2.png"))
    assert not publisher.asked("/20.png")
    for row in range(4, 36, 4):
        ui.cards.verticalScrollBar().setValue(ui.rows[row].top)
        await bodies_loaded(ui)
    await eventually(lambda: ui.cards.stories[0].seen and not ui.rows[0].card.body)
    await eventually(lambda: len(ui.cards.findChildren(ArticleDocument)) < 15)
    assert not ui.cards.stories[-1].seen
    ui.press("2")
    await eventually(lambda: not ui.cards.findChildren(ArticleDocument))


async def test_no_image_is_requested_under_a_warning_or_with_pictures_off(open_stories, library, publisher):
    hidden, plain, off = (
        publisher.serve(f"/{name}.png", drawn(80, 60)) for name in ("hidden", "plain", "off")
    )
    ui = await open_stories(
        f'<p><strong>Content warning:</strong> eel</p><hr /><p>Swallowed whole.</p><img src="{hidden}">',
        f'<img src="{plain}">',
    )
    await eventually(lambda: extent_of(QColor(*RED), ui, 1))
    assert not publisher.asked("/hidden.png")
    click_on(ui, 0, CardLink.REVEAL)
    await eventually(lambda: extent_of(QColor(*RED), ui, 0))

    await library.settings.change(load_pictures=False)
    await eventually(lambda: not extent_of(QColor(*RED), ui, 0))
    await follow(library, publisher.serve("/b", rss(item("Off", text=f'<img src="{off}" alt="A weir">'))))
    await eventually(lambda: "Off" in ui.titles and ui.rows[ui.titles.index("Off")].card.body)
    assert described(ui, ui.titles.index("Off")) == "A weir"
    assert not publisher.asked("/off.png")


@pytest.mark.parametrize("paragraphs", [2, 40])
async def test_a_match_is_shown_even_if_it_lies_past_the_cut(open_stories, paragraphs):
    ui = await open_stories(f"{PARAGRAPH * paragraphs}<p>🦢🦢 A kingfisher passed.</p>", "Other", height=1100)
    ui.press("/")
    ui.type("kingfisher")
    await eventually(lambda: ui.titles == ["Story 0"])
    await bodies_loaded(ui)
    width, height = await eventually(lambda: extent_of(ui.context.theme.colours.match, ui, 0))
    assert 50 < width < 100
    assert height < 30


async def test_an_image_that_makes_a_story_long_does_not_cut_what_is_being_read(open_stories, publisher):
    release = threading.Event()
    url = publisher.serve("/tall.png", lambda asked: release.wait(30) and Reply(drawn(600, 3000)))
    ui = await open_stories(f'{PARAGRAPH * 7}<img src="{url}">', PARAGRAPH * 9, height=500)
    card = ui.rows[0].card
    assert not card.body.excerpt.is_cut
    uncut, read_to = card.height, card.height - 200
    ui.cards.verticalScrollBar().setValue(ui.cards.card_rect(0).y() + read_to - ui.cards.viewport().height())
    release.set()
    await eventually(lambda: card.body.excerpt.is_cut)
    assert read_to < card.height < uncut
