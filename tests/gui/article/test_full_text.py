import json
import shutil
import threading

import pytest

from tests.gui.article.helpers import area_in_colour
from tests.gui.dialogs.driving import closes, pick, press
from tests.support.articles import TEASER, page
from tests.support.images import RED, drawn, story_with
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.gui.article.image_slots import ImageSlots
from towpath.gui.article.pane import ArticlePane


async def shows(ui, words):
    pane = await eventually(lambda: ui.window.findChild(ArticlePane))
    await eventually(lambda: words in pane.view.toPlainText())
    return pane


async def test_f_fetches_the_article_and_switches_between_the_texts(open_window, library, publisher):
    link = publisher.serve("/page", page(f"<img src='{publisher.serve('/p', drawn())}'>"))
    await story_with(library, publisher, TEASER, link=link)
    ui = await open_window()
    ui.press("F")
    pane = await shows(ui, "pinion")
    await eventually(lambda: area_in_colour(pane, RED))
    assert pane.view.toPlainText().count("Swing bridge") == 1
    assert (pane.toolbar.full_text.isChecked(), pane.notice.isVisible()) == (True, False)

    ui.press("Esc", "Return")
    await shows(ui, "pinion")
    ui.press("F")
    await shows(ui, TEASER)
    ui.press("Esc", "Return")
    await shows(ui, TEASER)
    assert not pane.toolbar.full_text.isChecked()
    ui.click(pane.toolbar.full_text)
    await shows(ui, "pinion")
    assert len(publisher.asked("/page")) == 1


async def test_a_paywall_is_reported_and_the_feeds_text_stays(open_window, library, publisher, told):
    locked = page(head="<meta property='article:content_tier' content='locked'>")
    await story_with(library, publisher, TEASER, link=publisher.serve("/page", locked))
    ui = await open_window()
    ui.press("F")
    pane = await shows(ui, TEASER)
    await eventually(lambda: "subscribers" in pane.notice.text())
    assert TEASER in pane.view.toPlainText()
    assert (pane.notice.isVisible(), pane.toolbar.full_text.isChecked(), told) == (True, False, [])


async def test_a_slow_article_never_lands_under_another_story(open_window, library, publisher, clock):
    answer = threading.Event()
    link = publisher.serve("/page", lambda _asked: answer.wait(30) and Reply(page()))
    await story_with(library, publisher, "Brief.", name="Older", when=clock.now())
    clock.advance(hours=1)
    slow = await story_with(library, publisher, TEASER, link=link, when=clock.now())
    ui = await open_window()
    ui.press("F")
    pane = await shows(ui, TEASER)
    await eventually(lambda: "Fetching" in pane.notice.text() and publisher.asked("/page"))
    ui.press("J")
    await shows(ui, "Brief.")
    answer.set()
    await eventually(lambda: library.media.full_texts.of([slow.id]))
    assert (pane.view.toPlainText().endswith("Brief."), pane.notice.isVisible()) == (True, False)
    ui.press("K")
    await shows(ui, "pinion")


async def test_a_feed_set_to_full_text_opens_with_it_and_a_public_page_cannot_reach_the_private_network(
    open_window, library, publisher, make_publisher
):
    home = make_publisher()
    link = publisher.serve("/page", page(f"<img src='{home.serve('/p', drawn())}'>"), host="news.test")
    story = await story_with(library, publisher, TEASER, link=link)
    ui = await open_window()
    await ui.choose("Harbour Notes")
    ui.command("Feeds", "Feed settings")
    dialog = await ui.dialog()
    pick(dialog, "Full text", "For each story")
    await press(dialog, "Save")
    await closes(dialog)
    assert (await library.subscriptions.get(story.feed_id)).full_text
    ui.click_card(0)
    pane = await shows(ui, "pinion")
    slots = pane.findChild(ImageSlots)
    await eventually(lambda: slots.fallback_text(pane.view.document().slots[0]))
    assert home.requests == []


async def test_a_starred_story_reads_offline(open_window, open_library, library, publisher):
    await story_with(library, publisher, f"{TEASER}<img src='{publisher.serve('/p', drawn())}'>")
    ui = await open_window()
    library.start()
    ui.press("S")
    await eventually(lambda: len(list(library.profile.starred.glob("*/" + "?" * 40))) == 2)  # and its note
    await ui.quit()
    shutil.rmtree(library.profile.cache, ignore_errors=True)
    publisher.routes.clear()
    ui = await open_window(await open_library())
    await ui.choose("Starred")
    ui.click_card(0)
    pane = await shows(ui, TEASER)
    await eventually(lambda: area_in_colour(pane, RED))


@pytest.mark.parametrize(("label", "suffix"), [("As bookmarks", "html"), ("As JSON", "json")])
async def test_exporting_from_the_file_menu(open_window, library, publisher, tmp_path, label, suffix):
    story = await story_with(library, publisher)
    await library.stories.star(story.id)
    ui = await open_window()
    ui.command("File", "Export kept stories", label)
    chooser = await ui.dialog()
    chooser.focusWidget().setText(str(tmp_path / "stars"))
    chooser.accept()
    await eventually(lambda: ui.toast == "Exported 1 kept story.")
    written = (tmp_path / f"stars.{suffix}").read_text(encoding="utf-8")
    assert (
        json.loads(written)["items"][0]["url"] == story.link
        if suffix == "json"
        else f'HREF="{story.link}"' in written
    )
