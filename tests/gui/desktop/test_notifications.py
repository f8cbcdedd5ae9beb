from datetime import timedelta

import pytest

from tests.gui.window_driver import Site
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories
from tests.support.waiting import eventually
from towpath.model.feeds import Notify


@pytest.fixture
async def home(move_in, site, library):
    await site.start(library, 2)
    home = await move_in()
    await home.hide()
    return home


async def arrive(home, site, count):
    """Without the ten minutes that `Site.publish` takes."""
    home.library.clock.advance(seconds=30)
    site.write(count, timedelta(seconds=1))
    await check(home.library, site.feed)
    await home.let_pass(seconds=2)


async def test_one_story_shows_its_source_and_title_and_a_click_opens_it(home, site):
    await arrive(home, site, 1)
    assert home.said == [("Harbour Notes", "Story 3")]
    home.messages[0].clicked()
    await eventually(lambda: home.ui.actions.story_actions.story)
    assert home.window.isVisible() and home.ui.actions.story_actions.story.title == "Story 3"


async def test_a_burst_is_one_summary_and_a_click_goes_to_the_top_of_the_river(home, site):
    await arrive(home, site, 5)
    assert home.said == [("5 new stories from Harbour Notes", "Story 7\nStory 6\nStory 5")]
    home.messages[0].clicked()
    await eventually(lambda: home.window.isVisible() and home.ui.top[0] == "Story 7")


async def test_what_waits_for_its_quarter_of_an_hour_is_summed_up_unless_seen(home, site, library, publisher):
    other = await Site(publisher, library.clock, "Town Wire", "Wire").start(library, 1)
    await arrive(home, site, 1)
    await arrive(home, site, 2)
    await arrive(home, other, 1)
    await library.stories.mark_seen([each.id for each in await stories(library) if each.title == "Story 5"])
    await home.let_pass(minutes=13)
    assert len(home.said) == 1
    await home.let_pass(minutes=1)
    assert home.said[1:] == [("2 new stories", "Town Wire: Wire 2\nHarbour Notes: Story 4")]


@pytest.mark.parametrize(("notify", "count"), [(Notify.ALWAYS, 2), (Notify.NORMAL, 1), (Notify.NEVER, 0)])
async def test_each_feed_is_always_normal_or_never(home, site, library, notify, count):
    await library.subscriptions.configure([site.feed.id], notify=notify)
    await arrive(home, site, 1)
    await arrive(home, site, 1)
    assert len(home.said) == count


async def test_an_import_and_an_edit_are_not_news(home, library, publisher):
    feed = await follow(library, publisher.serve("/new", rss(item("First", library.clock.now()))))
    publisher.serve("/new", rss(item("First", library.clock.now(), text="Corrected.")))
    await check(library, feed)
    await home.let_pass(hours=1)
    assert home.said == []


@pytest.mark.parametrize("why", ["in front", "paused", "quiet hours"])
async def test_what_comes_at_a_bad_time_is_never_told(home, site, library, why):
    hour = library.clock.now().astimezone().hour
    if why == "in front":
        home.window.show()
        await home.ui.activate()
    elif why == "paused":
        home.ui.pick(home.tray.menu, "Pause notifications")
        await eventually(lambda: library.settings.preferences.notifications_paused)
    else:
        await library.settings.change(
            quiet_hours=True, quiet_from=hour * 60, quiet_until=(hour + 2) % 24 * 60
        )
    await arrive(home, site, 1)
    await home.hide()
    await library.settings.change(notifications_paused=False, quiet_hours=False)
    await arrive(home, site, 1)
    assert home.said == [("Harbour Notes", "Story 4")]


async def test_coming_to_the_window_drops_what_was_waiting(home, site):
    await arrive(home, site, 1)
    await arrive(home, site, 1)
    home.window.show()
    await home.ui.activate()
    await home.hide()
    await home.let_pass(hours=1)
    assert len(home.said) == 1


async def test_with_nothing_to_tell_it_waits_for_no_time(home, site, clock):
    await arrive(home, site, 1)
    await eventually(lambda: clock.alarms == [])
