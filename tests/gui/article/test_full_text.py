import json
import shutil
import threading

import pytest

from tests.gui.article.helpers import area_in_colour
from tests.gui.dialogs.driving import closes, press
from tests.support.articles import TEASER, page
from tests.support.pictures import RED, drawn, story_with
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.gui.article.image_slots import ImageSlots
from towpath.gui.article.pane import ArticlePane


async def shows(desk, words):
    pane = await eventually(lambda: desk.window.findChild(ArticlePane))
    await eventually(lambda: words in pane.view.toPlainText())
    return pane


async def test_f_fetches_the_article_and_switches_between_the_texts(sit, library, publisher):
    link = publisher.serve("/page", page(f"<img src='{publisher.serve('/p', drawn())}'>"))
    await story_with(library, publisher, TEASER, link=link)
    desk = await sit()
    desk.press("F")
    pane = await shows(desk, "pinion")
    await eventually(lambda: area_in_colour(pane, RED))
    assert pane.view.toPlainText().count("Swing bridge") == 1
    assert (pane.top_row.full_text.isChecked(), pane.notice.isVisible()) == (True, False)

    desk.press("Esc", "Return")
    await shows(desk, "pinion")
    desk.press("F")
    await shows(desk, TEASER)
    desk.press("Esc", "Return")
    await shows(desk, TEASER)
    assert not pane.top_row.full_text.isChecked()
    desk.click(pane.top_row.full_text)
    await shows(desk, "pinion")
    assert len(publisher.asked("/page")) == 1


async def test_a_paywall_is_reported_and_the_feeds_text_stays(sit, library, publisher, told):
    locked = page(head="<meta property='article:content_tier' content='locked'>")
    await story_with(library, publisher, TEASER, link=publisher.serve("/page", locked))
    desk = await sit()
    desk.press("F")
    pane = await shows(desk, TEASER)
    await eventually(lambda: "subscribers" in pane.notice.text())
    assert TEASER in pane.view.toPlainText()
    assert (pane.notice.isVisible(), pane.top_row.full_text.isChecked(), told) == (True, False, [])


async def test_a_slow_article_never_lands_under_another_story(sit, library, publisher, clock):
    answer = threading.Event()
    link = publisher.serve("/page", lambda _asked: answer.wait(30) and Reply(page()))
    await story_with(library, publisher, "Brief.", name="Older", when=clock.now())
    clock.advance(hours=1)
    slow = await story_with(library, publisher, TEASER, link=link, when=clock.now())
    desk = await sit()
    desk.press("F")
    pane = await shows(desk, TEASER)
    await eventually(lambda: "Fetching" in pane.notice.text() and publisher.asked("/page"))
    desk.press("J")
    await shows(desk, "Brief.")
    answer.set()
    await eventually(lambda: library.media.full_texts.of([slow.id]))
    assert (pane.view.toPlainText().endswith("Brief."), pane.notice.isVisible()) == (True, False)
    desk.press("K")
    await shows(desk, "pinion")


async def test_a_feed_set_to_full_text_opens_with_it_and_a_public_page_cannot_reach_the_private_network(
    sit, library, publisher, make_publisher
):
    home = make_publisher()
    link = publisher.serve("/page", page(f"<img src='{home.serve('/p', drawn())}'>"), host="news.test")
    story = await story_with(library, publisher, TEASER, link=link)
    desk = await sit()
    await desk.choose("Harbour Notes")
    desk.command("Feeds", "Feed settings")
    dialog = await desk.dialog()
    await press(dialog, "Fetch the full text of each new story")
    await press(dialog, "Save")
    await closes(dialog)
    assert (await library.subscriptions.get(story.feed_id)).full_text
    desk.click_card(0)
    pane = await shows(desk, "pinion")
    slots = pane.findChild(ImageSlots)
    await eventually(lambda: slots.fallback_text(pane.view.document().slots[0]))
    assert home.requests == []


async def test_a_starred_story_reads_offline(sit, open_library, library, publisher):
    await story_with(library, publisher, f"{TEASER}<img src='{publisher.serve('/p', drawn())}'>")
    desk = await sit()
    library.start()
    desk.press("S")
    await eventually(lambda: len(list(library.profile.starred.glob("*/" + "?" * 40))) == 2)  # and its note
    await desk.quit()
    shutil.rmtree(library.profile.cache, ignore_errors=True)
    publisher.routes.clear()
    desk = await sit(await open_library())
    await desk.choose("Starred")
    desk.click_card(0)
    pane = await shows(desk, TEASER)
    await eventually(lambda: area_in_colour(pane, RED))


@pytest.mark.parametrize(("label", "suffix"), [("As bookmarks", "html"), ("As JSON", "json")])
async def test_exporting_from_the_file_menu(sit, library, publisher, tmp_path, label, suffix):
    story = await story_with(library, publisher)
    await library.stories.star(story.id)
    desk = await sit()
    desk.command("File", "Export starred stories", label)
    chooser = await desk.dialog()
    chooser.focusWidget().setText(str(tmp_path / "stars"))
    chooser.accept()
    await eventually(lambda: desk.toast == "Exported 1 starred story.")
    written = (tmp_path / f"stars.{suffix}").read_text(encoding="utf-8")
    assert (
        json.loads(written)["items"][0]["url"] == story.link
        if suffix == "json"
        else f'HREF="{story.link}"' in written
    )
