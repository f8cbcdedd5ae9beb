import io
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QPainter, QPixmap

from tests.support.clock import START
from tests.support.feeds import item, link, rss
from tests.support.libraries import follow, stories, titles
from tests.support.shared import CORPUS, needs_corpus
from tests.support.waiting import eventually
from towpath.gui.river import captions, loading
from towpath.gui.river.text_lines import Lines, TextStyle
from towpath.gui.theme.badges import paint_rounded
from towpath.gui.theme.fonts import font
from towpath.gui.widgets import formatting
from towpath.model.stories import View

RED = "#ff0000"


def red_image():
    Image.new("RGB", (400, 300), RED).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def shows_red_image(ui, row):
    point = ui.cards.card_rect(row).topRight() + QPoint(-50, 40)
    colour = ui.river.grab().toImage().pixelColor(point)
    return colour.red() > 240 and colour.green() < 16


def colours_of(ui, row):
    image = ui.river.grab(ui.cards.card_rect(row)).toImage()
    return {image.pixelColor(x, y).name() for x in range(200) for y in range(image.height())}


async def test_days_have_headings_and_history_without_dates_is_undated(
    open_window, library, publisher, clock
):
    dated = [item(f"Day {n}", clock.now() - timedelta(days=n, seconds=n)) for n in (0, 1, 2, 400)]
    dated.append(item("Also day 0", clock.now() - timedelta(seconds=5)))
    await follow(library, publisher.serve("/a", rss(*dated)), publisher.serve("/b", rss(item("Timeless"))))
    ui = await open_window()
    headings = [formatting.day_heading(row.day, clock.now()) if row.heading else None for row in ui.rows]
    assert headings[:3] + headings[-1:] == ["Today", None, "Yesterday", "Undated"]
    assert headings[3].endswith("June")
    assert headings[4].endswith("May 2025")


async def test_a_screen_reader_gets_source_title_age_and_marks(open_window, library, publisher, clock):
    extra = (
        '<enclosure url="https://site.invalid/a.mp3" type="audio/mpeg"/>'
        "<itunes:duration>58:00</itunes:duration><georss:featureName>The weir</georss:featureName>"
    )
    post = "<item><description>Just a thought.</description></item>"
    await follow(
        library, publisher.serve("/a", rss(item("Episode", clock.now() - timedelta(minutes=4), extra=extra)))
    )
    await follow(library, publisher.serve("/b", rss(post, title="Field Log")))
    ui = await open_window()
    spoken = [ui.cards.model().index(row).data(Qt.ItemDataRole.AccessibleTextRole) for row in (0, 1)]
    assert spoken == [
        "Harbour Notes, Episode, 4 min ago, Unseen, 58 min, The weir",
        "Field Log, Just a thought., Undated, Unseen",
    ]
    assert [captions.age(story, clock.now()) for story in ui.cards.on_screen()] == ["4 min", ""]


async def test_a_card_is_marked_as_audio_or_video_just_when_a_search_says_so(library, publisher):
    posts = [
        item(ending, START, extra=f'<enclosure url="https://a.invalid/one.{ending}"/>')
        for ending in ("mp3", "webm", "pdf")
    ]
    await follow(library, publisher.serve("/", rss(*posts)))
    marks = {
        story.title: [badge.text for line in captions.badge_lines(story) for badge in line]
        for story in await stories(library)
    }
    assert marks == {"mp3": ["Audio"], "webm": ["Video"], "pdf": []}
    assert [await titles(library, View(query=f"has:{kind}")) for kind in ("audio", "video")] == [
        ["mp3"],
        ["webm"],
    ]


async def test_a_preview_is_fetched_only_on_screen_and_changes_no_height(
    open_window, library, publisher, clock
):
    image = publisher.serve("/red.png", red_image(), headers={"Content-Type": "image/png"})
    page = f'<html><head><meta property="og:description" content="{"Told at length. " * 30}">'
    page += f'<meta property="og:image" content="{image}"></head></html>'
    pages = [publisher.serve(f"/page/{n}", page, headers={"Content-Type": "text/html"}) for n in range(30)]
    links = [item(f"Link {n}", clock.now() - timedelta(seconds=n), text="", link=pages[n]) for n in range(30)]
    await follow(library, publisher.serve("/feed", rss(*links)))
    ui = await open_window()
    heights = [row.height for row in ui.rows]
    assert ui.cards.stories[0].summary == ""
    await eventually(lambda: all(story.summary for story in ui.cards.on_screen()))
    await eventually(lambda: shows_red_image(ui, 0))
    assert [row.height for row in ui.rows] == heights
    asked = {each.path for each in publisher.requests if each.path.startswith("/page/")}
    assert asked == {f"/page/{row}" for row in ui.cards.rows_on_screen()}

    await library.settings.change(load_pictures=False)
    assert not shows_red_image(ui, 0)


async def test_compact_cards_are_shorter_and_the_theme_applies_at_once(open_window, site, library):
    await site.start(library, 30)
    ui = await open_window()
    comfortable = len(ui.cards.on_screen())
    ui.command("View", "Compact cards")
    await eventually(lambda: len(ui.cards.on_screen()) > comfortable * 1.2)
    ui.command("View", "Theme", "Dark")
    await eventually(lambda: {"#16191c", "#e6e8ea"} <= colours_of(ui, 0))


async def test_an_opened_story_dims(open_window, site, library):
    await site.start(library, 3)
    ui, ink = await open_window(), "#1c2024"
    assert ink in colours_of(ui, 0)
    ui.press("J", "O", "J")
    await eventually(lambda: ink not in colours_of(ui, 0))
    assert ink in colours_of(ui, 2)


async def test_older_stories_load_at_the_foot_of_a_feed(open_window, library, publisher, clock):
    archive = publisher.serve("/old", rss(item("Older", clock.now() - timedelta(days=30))))
    await follow(
        library, publisher.serve("/feed", rss(item("Newer", clock.now()), head=link("prev-archive", archive)))
    )
    ui = await open_window()
    assert not ui.river.footer.older.isVisible()
    await ui.choose("Harbour Notes")
    ui.click(ui.river.footer.older)
    await eventually(lambda: ui.titles == ["Newer", "Older"] and not ui.river.footer.older.isVisible())
    assert ui.toast == "Loaded 1 older story."


@needs_corpus
async def test_every_card_of_the_corpus_is_painted_in_a_narrow_window(open_window, library, publisher):
    await library.settings.change(load_pictures=False)
    await follow(
        library,
        *(publisher.serve(f"/{each.name}", each.read_bytes()) for each in (CORPUS / "feeds").iterdir()),
    )
    ui, painted = await open_window(width=400, height=2000), {}
    bar = ui.cards.verticalScrollBar()
    while True:
        ui.cards.viewport().repaint()
        painted |= {story.id: story.fold.stories if story.fold else 0 for story in ui.cards.on_screen()}
        if bar.value() == bar.maximum() and not ui.cards.loaded.more_below:
            break
        bar.setValue(bar.value() + 1800)
        await eventually(lambda: bar.value() < bar.maximum() or not ui.cards.loaded.more_below)
    assert (
        len(painted) + sum(painted.values()) == len(await library.stories.older(View(), limit=10_000)) > 1000
    )
    assert all(row.card.height < (200 if row.card.story.title else 400) for row in ui.rows)


WORDS = st.lists(
    st.sampled_from(["a", "harbour", "W" * 40, "שלום", "港口的老桥", "🎉", "👨‍👩‍👧", "é"]),
    min_size=1,
    max_size=40,
)


@given(WORDS, st.integers(150, 700), st.integers(1, 4))
def test_wrapped_lines_fit_and_lose_nothing_before_the_ellipsis(qapp, chosen, width, most):
    type_, text = TextStyle(font(14), 20), " ".join(chosen)[:400].strip()
    lines = type_.wrap(text, width, most)
    assert 1 <= len(lines) <= type_.count_lines(text, width, most) <= most
    assert max(Lines([line], type_).width for line in lines) <= width + 2
    kept, whole = "".join(lines).replace(" ", ""), text.replace(" ", "")
    assert kept == whole or whole.startswith(kept.partition("…")[0].rstrip("\u200d"))


def test_an_ellipsis_follows_its_word_without_a_gap(qapp):
    type_ = TextStyle(font(14), 20)
    endings = {type_.wrap("The lock, the weir and the mill", width, 1)[0][-2:] for width in range(40, 160)}
    assert {"k…", "e…"} <= endings
    assert not {" …", ",…"} & endings


async def test_a_picture_that_cannot_be_had_leaves_a_frame(open_window, library, publisher):
    extra = f'<media:thumbnail url="{publisher.url("/gone.png")}"/>'
    await follow(library, publisher.serve("/feed", rss(item("Story", extra=extra))))
    ui = await open_window()
    await eventually(lambda: publisher.asked("/gone.png"))
    point = ui.cards.card_rect(0).topRight() + QPoint(-30, 30)
    assert ui.river.grab().toImage().pixelColor(point).name() == ui.context.theme.colours.hover


@pytest.mark.parametrize(("text", "on_the_right"), [("Qt: שלום עולם", True), ("שלום means hello", False)])
def test_right_to_left_text_stands_on_the_right(qapp, text, on_the_right):
    page = QPixmap(400, 20)
    page.fill()
    with QPainter(page) as painter:
        Lines([text], TextStyle(font(14), 20), 400).paint(painter, 0, 0, "#000000")
    image = page.toImage()
    inked = {x > 200 for x in range(400) for y in range(20) if image.pixelColor(x, y).name() != "#ffffff"}
    assert inked == {on_the_right}


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_a_thumbnail_is_whole_and_upright_at_any_scale(qapp, ratio):
    image, page = QPixmap(int(40 * ratio), int(40 * ratio)), QPixmap(int(100 * ratio), int(100 * ratio))
    for each in (image, page):
        each.fill()
        each.setDevicePixelRatio(ratio)
    with QPainter(image) as painter:
        painter.fillRect(0, 0, 20, 20, RED)
    with QPainter(page) as painter:
        paint_rounded(painter, QRect(13, 27, 40, 40), image, 4)
    painted = page.toImage()
    spots = [(17, 31), (30, 44), (36, 44), (30, 50), (50, 62)]
    assert [painted.pixelColor(int(x * ratio), int(y * ratio)).name() == RED for x, y in spots] == [
        1,
        1,
        0,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("seconds", "said"), [(20, "just now"), (150, "2 min ago"), (7300, "2 h ago"), (90_000, "1 day ago")]
)
def test_ages_in_words(seconds, said):
    assert formatting.ago(START - timedelta(seconds=seconds), START) == said


@pytest.mark.parametrize(
    ("seconds", "said"), [(45, "45 s"), (3480, "58 min"), (3599, "1 h"), (4320, "1 h 12 min")]
)
def test_durations_in_words(seconds, said):
    assert formatting.duration(seconds) == said


async def test_painting_only_what_changed_leaves_the_screen_as_painting_it_all_would(
    open_window, library, publisher, clock
):
    image = publisher.serve("/red.png", red_image(), headers={"Content-Type": "image/png"})
    text = f'<p>{"Told at length. " * 30}</p><img src="{image}">'
    stories = [item(f"Story {n}", clock.now() - timedelta(seconds=n), text=text) for n in range(30)]
    await follow(library, publisher.serve("/feed", rss(*stories)))
    ui = await open_window()
    viewport, bar = ui.cards.viewport(), ui.cards.verticalScrollBar()

    def is_up_to_date():
        area = viewport.rect().translated(viewport.mapTo(ui.window, QPoint()))
        on_screen = ui.window.screen().grabWindow(ui.window.winId()).copy(area).toImage()
        return on_screen == ui.window.grab(area).toImage().convertToFormat(on_screen.format())

    await eventually(lambda: shows_red_image(ui, 0) and is_up_to_date())
    bar.setValue(333)
    await eventually(is_up_to_date)
    await library.stories.star(ui.cards.on_screen()[1].id, True)
    await library.stories.mark_opened(ui.cards.on_screen()[2].id)
    await eventually(lambda: ui.cards.on_screen()[1].starred and ui.cards.on_screen()[2].opened)
    await library.stories.mark_opened(ui.cards.on_screen()[3].id)
    await eventually(lambda: ui.cards.on_screen()[3].opened)
    await eventually(is_up_to_date)


async def test_the_screen_is_right_after_pages_have_come_and_gone(open_window, site, library):
    await site.start(library, 3 * loading.PAGE)
    await library.settings.remember("view", "feed:1")
    await library.settings.change(load_pictures=False)
    ui = await open_window()
    cards, window, first = ui.cards, ui.window, ui.titles[0]
    area = QRect(cards.viewport().mapTo(window, QPoint()), cards.viewport().size())

    def as_it_should_be():
        on_screen = window.screen().grabWindow(window.winId()).copy(area).toImage()
        return on_screen == window.grab(area).toImage().convertToFormat(on_screen.format())

    while first in ui.titles:
        cards.verticalScrollBar().setValue(cards.verticalScrollBar().value() + 500)
        await eventually(lambda: not loading.runs_short(cards.loaded, cards.rows_on_screen().start))
        await eventually(as_it_should_be)
