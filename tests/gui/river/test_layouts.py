"""What every layout does, through the real window."""

from datetime import timedelta

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QImage, QRegion
from PySide6.QtWidgets import QToolTip

from tests.gui.river.driving import bodies_loaded, click_on, painted, pixels_of, tooltip_at
from tests.gui.window_driver import Site
from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories
from tests.support.waiting import eventually
from towpath.gui.desktop import notification_text
from towpath.gui.river.captions import CardLink
from towpath.gui.river.layouts.base import INSET
from towpath.gui.river.layouts.choice import LayoutKind

WARNED = (
    "<item><guid>w</guid><link>https://social.invalid/1</link><description><![CDATA["
    "<p><strong>Content warning:</strong> heron, eating</p><hr /><p>It swallowed the eel whole.</p>"
    "]]></description></item>"
)


@pytest.fixture(params=LayoutKind)
def open_in_layout(request, open_window, library):
    async def opened(**size):
        await library.settings.change(load_pictures=False, theme="light")
        await library.settings.remember("layout.river", request.param)
        ui = await open_window(**size)
        assert ui.window.header.layout_switch.buttons[request.param].isChecked()
        return ui

    return opened


async def test_each_view_remembers_its_layout_through_a_rename_and_a_restart(
    open_window, site, library, open_library
):
    await site.start(library, 3, folder=("Local",))
    ui = await open_window()
    buttons, card_height = ui.window.header.layout_switch.buttons, ui.rows[0].card.height
    await ui.choose("Local")
    ui.click(buttons[LayoutKind.HEADLINES])
    assert ui.rows[0].card.height < card_height / 2
    assert ui.actions.commands.actions["headlines"].isChecked()
    await ui.choose("River")
    assert (ui.rows[0].card.height, buttons[LayoutKind.CARDS].isChecked()) == (card_height, True)
    ui.command("View", "Whole stories")
    await library.folders.rename((await library.folders.all())[0], "Nearby")
    await ui.quit()

    ui = await open_window(await open_library())
    assert ui.window.header.layout_switch.buttons[LayoutKind.WHOLE].isChecked()
    await ui.choose("Nearby")
    assert ui.rows[0].card.height < card_height / 2


async def test_switching_keeps_the_top_story_or_the_selected_one_and_marks_nothing(
    open_window, site, library
):
    await site.start(library, 120, apart=timedelta(hours=9))
    ui = await open_window()
    await ui.choose("Harbour Notes")
    await ui.scroll(12)
    top, passed = ui.top[0], []
    ui.cards.passed.connect(passed.extend)
    for key in "1321":
        ui.press(key)
        await ui.settle()
        assert ui.top[0] == top
    await eventually(lambda: len(ui.cards.on_screen()) > 15)
    ui.cards.select(ui.cards.rows_on_screen()[15])
    selected = ui.cards.current
    for key in "231":
        ui.press(key)
        await ui.settle()
        assert ui.cards.current.id == selected.id
        assert selected.id in [story.id for story in ui.cards.on_screen()]
    assert passed == []


@pytest.mark.parametrize(("height", "least"), [(820, 25), (2100, 70)])
async def test_headlines_fill_the_screen(open_window, site, library, height, least):
    await site.start(library, 100, apart=timedelta(hours=11))
    await library.settings.remember("view", "feed:1")
    await library.settings.remember("layout.feed:1", "headlines")
    ui = await open_window(height=height)
    room = ui.cards.viewport().rect()
    await eventually(
        lambda: sum(room.contains(ui.cards.card_rect(row)) for row in ui.cards.rows_on_screen()) >= least
    )


async def test_a_narrow_headline_gives_its_feed_and_its_whole_title_in_tooltips(
    open_window, library, publisher
):
    title = "Why Vec<u8> & old swing bridge turns again after nine long years of standing still"
    await follow(library, publisher.serve("/a", rss(item(title))))
    ui = await open_window(width=380)
    ui.press("1")
    ui.cards.viewport().repaint()
    rect = ui.cards.card_rect(0)
    assert "Vec&lt;u8&gt; &amp; old swing" in tooltip_at(ui, rect.center())
    assert "Harbour Notes" in tooltip_at(ui, rect.topLeft() + QPoint(INSET + 8, 12))
    QToolTip.hideText()


async def test_headlines_fetch_no_previews(open_window, library, publisher):
    page = publisher.serve("/page", b"<html></html>", headers={"Content-Type": "text/html"})
    await follow(library, publisher.serve("/a", rss(item("Windlass", text="", link=page))))
    await library.settings.remember("layout.river", "headlines")
    ui = await open_window()
    await eventually(lambda: publisher.asked("/favicon.ico"))
    assert publisher.asked("/page") == []
    ui.press("2")
    await eventually(lambda: publisher.asked("/page"))


async def test_repainting_two_strips_draws_them_right_and_no_card_between(
    open_in_layout, site, library, monkeypatch
):
    await site.start(library, 40)
    ui = await open_in_layout()
    ui.cards.verticalScrollBar().setValue(70)
    await bodies_loaded(ui)
    viewport, (first, *_between, last) = ui.cards.viewport(), ui.cards.rows_on_screen()[1:-1]
    strips = [QRect(0, ui.cards.card_rect(row).y() + 5, viewport.width(), 15) for row in (first, last)]
    whole = QImage(viewport.size(), QImage.Format.Format_RGB32)
    partial, drawn, kind = whole.copy(), [], type(ui.rows[first].card)
    viewport.render(whole)
    paint = kind.paint
    monkeypatch.setattr(kind, "paint", lambda card, *how: (drawn.append(card), paint(card, *how)))
    viewport.render(partial, strips[0].topLeft(), QRegion(strips[0]).united(strips[1]))
    assert last - first > 1
    assert drawn == [ui.rows[first].card, ui.rows[last].card]
    assert [partial.copy(strip) for strip in strips] == [whole.copy(strip) for strip in strips]


async def test_unseen_seen_and_opened_look_different_at_one_height(open_in_layout, site, library):
    await site.start(library, 1)
    ui = await open_in_layout()
    colours, story, looks = ui.context.theme.colours, ui.cards.stories[0], []

    def look():
        image = painted(ui, 0)
        looks.append(
            (image.height(), pixels_of(colours.accent, image, INSET), pixels_of(colours.text, image))
        )

    await bodies_loaded(ui)
    look()
    assert "Unseen" in ui.spoken(0)
    await library.stories.mark_seen([story.id])
    await eventually(lambda: "Unseen" not in ui.spoken(0))
    look()
    await library.stories.mark_opened(story.id)
    await eventually(lambda: "Opened" in ui.spoken(0))
    look()
    heights, dots, ink = zip(*looks, strict=True)
    assert len(set(heights)) == 1
    assert [bool(dot) for dot in dots] == [True, False, False]
    assert ink[0] > ink[1] > ink[2]


async def test_a_fold_opens_by_a_click_and_closes_by_key(open_in_layout, site, library, publisher, clock):
    await Site(publisher, clock, "Town Wire", "Wire").start(library, 25)
    await site.start(library, 1, apart=timedelta(hours=1))
    ui = await open_in_layout()
    assert ui.spoken(1).endswith("23 more from Town Wire")
    click_on(ui, 1, CardLink.FOLD)
    await eventually(lambda: len(ui.titles) == 26)
    ui.press("Left")
    await eventually(lambda: len(ui.titles) == 3)


async def test_the_fullest_duplicate_is_shown_and_leads_to_the_other(
    open_in_layout, library, publisher, clock
):
    for name, text in ("Links", ""), ("Essays", "The windlass is older than the canals. " * 3):
        await follow(
            library,
            publisher.serve(
                f"/{name}", rss(item("A history of the windlass", clock.now(), text=text), title=name)
            ),
        )
    await library.settings.remember("only-unseen", True)
    ui = await open_in_layout()
    (card,) = ui.cards.stories
    assert (card.feed_title, ui.spoken(0).endswith("Also in Links")) == ("Essays", True)
    click_on(ui, 0, CardLink.DUPLICATES)
    assert (await eventually(lambda: ui.actions.story_actions.story)).feed_title == "Links"
    await eventually(lambda: ui.cards.stories[0].seen)
    assert [(story.id, story.place) for story in ui.cards.stories] == [(card.id, card.place)]


@pytest.mark.parametrize("word", ["ferry", "timetable"])
async def test_a_match_in_the_title_or_the_text_is_highlighted(open_in_layout, library, publisher, word):
    await follow(
        library, publisher.serve("/a", rss(item("Winter ferry", text="A new timetable."), item("Lock")))
    )
    ui = await open_in_layout()
    ui.press("/")
    ui.type(word)
    await eventually(lambda: ui.titles == ["Winter ferry"])
    await eventually(lambda: pixels_of(ui.context.theme.colours.match, painted(ui, 0)))


async def test_the_keys_step_star_and_open(open_in_layout, site, library):
    await site.start(library, 3, apart=timedelta(hours=20))
    ui = await open_in_layout()
    ui.press("J", "Down", "J", "K", "S")
    await eventually(lambda: ui.spoken(1).endswith("Starred"))
    ui.press("Return")
    assert ui.actions.story_actions.story.title == "Story 2"


async def test_a_content_warning_hides_the_text_until_it_is_lifted(open_in_layout, library, publisher):
    await follow(library, publisher.serve("/a", rss(WARNED)))
    ui = await open_in_layout()

    def said():
        index, roles = ui.cards.model().index(0), Qt.ItemDataRole
        texts = [
            index.data(role)
            for role in (roles.DisplayRole, roles.AccessibleTextRole, roles.AccessibleDescriptionRole)
        ]
        return " ".join([*texts, tooltip_at(ui, ui.cards.card_rect(0).center())])

    ui.press("/")
    ui.type("eel")
    await eventually(lambda: ui.river.view.query == "eel" and ui.river.ready)
    ui.cards.setFocus()
    hidden = painted(ui, 0)
    assert "Content warning: heron, eating" in ui.spoken(0)
    assert "eel" not in said()
    assert not pixels_of(ui.context.theme.colours.match, hidden)
    click_on(ui, 0, CardLink.REVEAL)
    assert "swallowed the eel" in ui.spoken(0)
    await eventually(lambda: pixels_of(ui.context.theme.colours.match, painted(ui, 0)))
    assert ui.actions.story_actions.story is None
    ui.press("W")
    assert "eel" not in said()
    ui.press("W")
    assert "eel" in said()


async def test_a_notification_gives_only_the_content_warning(library, publisher):
    await follow(library, publisher.serve("/a", rss(WARNED)))
    (story,) = await stories(library)
    assert notification_text.headline(story, 200) == "Content warning: heron, eating"
