"""The Cards layout on posts, pictures and links."""

import io
import json

import pytest
from PIL import Image
from PySide6.QtGui import QColor

from tests.gui.river.driving import click_on, painted
from tests.support.feeds import item, rss
from tests.support.libraries import follow
from tests.support.waiting import eventually
from towpath.gui.river.captions import WebLink
from towpath.gui.river.text_lines import TextStyle
from towpath.gui.theme.fonts import font

COLOURS = ("#ff0000", "#00ff00", "#0000ff")


def png(size, *colours, across=True):
    """An image in equal bands of colour."""
    bands = Image.new("RGB", (len(colours), 1) if across else (1, len(colours)))
    bands.putdata([QColor(colour).getRgb()[:3] for colour in colours])
    file = io.BytesIO()
    bands.resize(size, Image.Resampling.NEAREST).save(file, "PNG")
    return file.getvalue()


def json_feed(*items):
    numbered = [{"id": str(number), **each} for number, each in enumerate(items)]
    return json.dumps(
        {"version": "https://jsonfeed.org/version/1.1", "title": "Log", "items": numbered}
    ).encode()


def colours_on(ui, row):
    """Which of COLOURS are on the card, allowing for a thumbnail's compression."""
    image = painted(ui, row)
    found = (
        image.pixelColor(x, y).getRgb()[:3]
        for x in range(0, image.width(), 6)
        for y in range(0, image.height(), 6)
    )
    return {
        QColor(*(255 * (part > 128) for part in rgb)).name() for rgb in found if max(rgb) - min(rgb) > 230
    }


def test_line_breaks_are_kept_and_a_cut_is_shown(qapp):
    style = TextStyle(font(15), 22)
    assert style.wrap("One 🦆\nTwo\n\nThree", 300, 9) == ["One 🦆", "Two", "", "Three"]
    assert style.count_lines("One\nTwo\n\nThree", 300, 9) == 4
    assert style.wrap("One\nTwo.\nThree", 300, 2) == ["One", "Two…"]


async def test_a_short_post_is_shown_whole_with_its_line_breaks(open_window, library, publisher):
    posts = ({"content_html": "<br>".join(["A line"] * count)} for count in (1, 7))
    await follow(library, publisher.serve("/a", json_feed(*posts)))
    ui = await open_window()
    short, long = sorted(row.card.height for row in ui.rows)
    assert long - short == 6 * 22


async def test_several_pictures_make_a_strip(open_window, library, publisher):
    urls = [publisher.serve(f"/{each[1:]}.png", png((400, 300), each)) for each in COLOURS]
    post = {"content_html": "Three from the walk." + "".join(f'<img src="{url}">' for url in urls)}
    await follow(library, publisher.serve("/a", json_feed(post)))
    ui = await open_window()
    height = ui.rows[0].card.height
    await eventually(lambda: colours_on(ui, 0) == set(COLOURS))
    assert ui.rows[0].card.height == height


@pytest.mark.parametrize(
    ("size", "stated"), [((1500, 300), False), ((1500, 300), True), ((500, 2400), False)]
)
async def test_a_comic_is_shown_from_end_to_end(open_window, library, publisher, size, stated):
    url = publisher.serve("/comic.png", png(size, *COLOURS, across=size[0] > size[1]))
    attributes = f'width="{size[0]}" height="{size[1]}"' if stated else ""
    comic = {"title": "Locks", "content_html": f'<img src="{url}" {attributes}>'}
    await follow(library, publisher.serve("/a", json_feed(comic)))
    ui = await open_window()
    height = ui.rows[0].card.height
    await eventually(lambda: colours_on(ui, 0) == set(COLOURS))
    assert ui.rows[0].card.height == height < 450


async def test_a_warning_s_pictures_are_not_fetched_until_it_is_lifted(open_window, library, publisher):
    url = publisher.serve("/eel.png", png((400, 300), COLOURS[0]))
    html = f'<p><strong>Content warning:</strong> eels</p><hr /><p>Look.</p><img src="{url}">'
    await follow(library, publisher.serve("/a", json_feed({"content_html": html})))
    ui = await open_window()
    assert (colours_on(ui, 0), publisher.asked("/eel.png")) == (set(), [])
    ui.press("J", "W")
    await eventually(lambda: colours_on(ui, 0) == {COLOURS[0]})


async def test_a_bare_link_shows_its_site_and_its_comments(open_window, library, publisher, opened):
    await library.settings.change(load_pictures=False)
    page, comments = "https://www.essays.invalid/windlass", "https://forum.invalid/1"
    text = f'submitted by /u/ann <a href="{page}">[link]</a> <a href="{comments}">[comments]</a>'
    extra = f"<comments>{comments}</comments>"
    await follow(library, publisher.serve("/a", rss(item("Windlass", text=text, link=page, extra=extra))))
    ui = await open_window()
    assert ui.spoken(0).endswith(", essays.invalid, Comments")
    click_on(ui, 0, WebLink(comments))
    click_on(ui, 0, WebLink(page))
    assert (opened, ui.actions.story_actions.story) == ([comments, page], None)


async def test_a_link_post_shows_the_page_that_it_is_about(open_window, library, publisher, opened):
    page = "https://essays.invalid/windlass"
    post = {
        "title": "Windlass",
        "url": "https://log.invalid/1",
        "external_url": page,
        "content_text": "A fine essay.",
    }
    await follow(library, publisher.serve("/a", json_feed(post)))
    ui = await open_window()
    click_on(ui, 0, WebLink(page))
    assert opened == [page]
