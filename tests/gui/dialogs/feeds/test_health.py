from datetime import timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from tests.gui.dialogs.driving import (
    closes,
    control,
    fill,
    key,
    locked,
    opened_over,
    page_naming,
    press,
    rows,
    says,
    showing,
    text_of,
)
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, subscribe, titles
from tests.support.waiting import eventually
from towpath.gui.dialogs.feeds.health import show_health


async def health_of(context, parent, count):
    dialog = show_health(context, parent)
    await eventually(lambda: len(rows(control(dialog, "Feeds"))) == count)
    return dialog


def remedies(dialog):
    buttons = showing(dialog, QPushButton)
    ordered = sorted(buttons, key=lambda each: each.mapTo(dialog, each.rect().center()).toTuple()[::-1])
    return [each.text() for each in ordered if each.text() not in ("Close", "Settings…")]


async def test_troubled_feeds_come_first_then_silent_ones(context, parent, library, publisher, clock):
    now = clock.now()
    daily = rss(*(item(f"Day {n}", now - timedelta(days=n)) for n in range(28)), title="A daily")
    quiet = rss(item("Last", now - timedelta(days=400)), title="B quiet")
    await follow(library, publisher.serve("/a", daily), publisher.serve("/b", quiet), publisher.url("/z"))
    dialog = await health_of(context, parent, 3)
    troubled, silent, well = rows(control(dialog, "Feeds"))
    assert "404" in troubled and "Silent since 6 May 2025" in silent
    assert "Next check" in well and "hourly until" in well and "7 a week" in well
    assert "3 feeds · 1 needs attention · 1 has gone quiet" in text_of(dialog)


@pytest.mark.parametrize(
    ("status", "offered"),
    [
        (404, ["Find it again…", "Check now", "Unsubscribe"]),
        (410, ["Unsubscribe", "Find it again…", "Check now"]),
        (401, ["Sign in…", "Unsubscribe"]),
    ],
)
async def test_each_trouble_offers_its_remedies_best_first(
    context, parent, library, publisher, status, offered
):
    await follow(library, publisher.serve("/feed", status=status))
    dialog = await health_of(context, parent, 1)
    await says(dialog, str(status))
    await eventually(lambda: remedies(dialog) == offered)
    key(dialog, "Return")
    assert dialog.focusWidget().text() == offered[0]


async def test_a_retry_says_how_it_went_and_keeps_the_feed_selected(context, parent, library, publisher):
    await follow(library, publisher.serve("/a", rss(title="Aardvark")), publisher.serve("/z", status=500))
    dialog = await health_of(context, parent, 2)
    await press(dialog, "Check now")
    await says(dialog, "1 feed is failing")
    publisher.serve("/z", rss(item("Back"), title="Zebra"))
    await press(dialog, "Check now")
    await says(dialog, "1 new story")
    await says(dialog, "The last check went well")
    assert "Zebra" in text_of(dialog) and control(dialog, "Feeds").currentIndex().row() == 1


async def test_a_moved_feed_is_found_again_from_its_site(context, parent, library, publisher):
    feed = await follow(library, publisher.serve("/old", rss(item("Before"))))
    publisher.serve("/old", status=404)
    publisher.serve("/", page_naming(publisher.serve("/new", rss(item("After")))))
    await check(library, feed)
    dialog = await health_of(context, parent, 1)
    await press(dialog, "Find it again…")
    await press(await opened_over(dialog), "Use this feed")
    await says(dialog, "The last check went well")
    assert (await library.subscriptions.get(feed.id)).url == publisher.url("/new")
    assert sorted(await titles(library)) == ["After", "Before"]


async def test_a_public_feed_cannot_name_a_private_site(context, parent, library, publisher, make_publisher):
    home = make_publisher()
    url = publisher.serve("/feed", rss(head=f"<link>{home.url('/')}</link>"), host="public.test")
    feed = await follow(library, url)
    publisher.serve("/feed", status=404)
    await check(library, feed)
    dialog = await health_of(context, parent, 1)
    await press(dialog, "Find it again…")
    discovery = await opened_over(dialog)
    await says(discovery, "your own network")
    key(discovery, "Return")
    await says(discovery, "your own network")
    assert home.requests == []


async def test_signing_in_keeps_only_a_password_that_works(
    context, parent, library, publisher, kept_passwords
):
    await follow(library, publisher.serve("/feed", locked(rss(item("Private")))))
    dialog = await health_of(context, parent, 1)
    await press(dialog, "Sign in…")
    asking = await opened_over(dialog)
    fill(asking, "User name", "ann")
    fill(asking, "Password", "wrong")
    key(asking, "Return")
    await says(asking, "not accepted")
    assert kept_passwords == {}
    fill(asking, "Password", "secret")
    key(asking, "Return")
    await closes(asking)
    assert await titles(library) == ["Private"] and len(kept_passwords) == 1


async def test_filtered_feeds_are_unsubscribed_together_and_come_back(context, parent, library, publisher):
    await follow(library, publisher.serve("/well", rss()), publisher.url("/a"), publisher.url("/b"))
    dialog = await health_of(context, parent, 3)
    fill(dialog, "Filter by name, address or trouble", "NOTHING found")
    key(dialog, "Return")
    key(dialog, "A", Qt.KeyboardModifier.ControlModifier)
    await press(dialog, "Unsubscribe")
    await says(dialog, "Unsubscribed from 2 feeds.")
    await says(dialog, "No feed matches")
    assert [feed.url for feed in await library.subscriptions.all()] == [publisher.url("/well")]
    await press(dialog, "Undo")
    await says(dialog, "3 feeds")


async def test_an_undo_outlives_the_dialog(context, parent, library, told):
    await subscribe(library, "https://harbour.test/feed")
    dialog = await health_of(context, parent, 1)
    await press(dialog, "Unsubscribe")
    await says(dialog, "Unsubscribed from “harbour.test”.")
    await says(dialog, "Add or import some feeds")
    key(dialog, "Escape")
    [(_words, undo)] = told
    await undo()
    assert len(await library.subscriptions.all()) == 1


async def test_a_long_list_keeps_its_place_as_feeds_change(context, parent, library):
    await subscribe(library, *(f"https://site{number:04}.test/feed" for number in range(1500)))
    dialog = await health_of(context, parent, 1500)
    view = control(dialog, "Feeds")
    for _page in range(5):
        key(dialog, "PageDown")
    title, scrolled = view.currentIndex().data(), view.verticalScrollBar().value()
    await subscribe(library, "https://aaa.test/feed")
    await says(dialog, "1,501 feeds")
    assert scrolled > 0
    assert (view.currentIndex().data(), view.verticalScrollBar().value()) == (title, scrolled)


async def test_a_hosts_wait_is_told_once_and_needs_no_attention(context, parent, library, publisher):
    await follow(library, *(publisher.serve(f"/{n}", status=429) for n in range(3)))
    dialog = await health_of(context, parent, 3)
    await says(dialog, "so 3 feeds are waiting their turn")
    assert "attention" not in text_of(dialog)
