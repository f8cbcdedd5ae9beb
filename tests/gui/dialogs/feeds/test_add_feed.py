import asyncio
import threading
from dataclasses import replace

import pytest
from PySide6.QtTest import QTest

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
    text_of,
)
from tests.support.feeds import item, rss
from tests.support.libraries import follow, titles
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.gui.dialogs.feeds.add_feed import AddFeedDialog


async def test_a_feed_is_previewed_and_subscribed_by_keyboard(context, parent, library, publisher, clock):
    url = publisher.serve("/feed", rss(item("Swing bridge", clock.now()), item("Ferry times")))
    dialog, heard = AddFeedDialog(context, parent).present(), []
    dialog.subscribed.connect(heard.append)
    QTest.keyClicks(dialog.focusWidget(), url)
    key(dialog, "Return")
    await says(dialog, "Swing bridge")
    assert await library.subscriptions.all() == []
    key(dialog, "Return")
    await closes(dialog)
    assert [(feed.url, feed.title, feed.custom_title) for feed in heard] == [(url, "Harbour Notes", None)]
    assert sorted(await titles(library)) == ["Ferry times", "Swing bridge"]
    assert len(publisher.requests) == 1


async def test_half_typed_text_is_asked_of_nobody(context, parent, publisher, resolver):
    url = publisher.serve("/feed", rss(item("One")), host="harbour.test")
    dialog = AddFeedDialog(context, parent).present()
    for letter in url:
        QTest.keyClicks(dialog.focusWidget(), letter)
        await asyncio.sleep(0)
    key(dialog, "Tab")
    assert "Looking" not in text_of(dialog)
    await press(dialog, "Find")
    await says(dialog, "One")
    assert set(resolver.asked) == {"harbour.test"}
    assert [asked.path for asked in publisher.requests] == ["/feed"]


async def test_one_of_several_feeds_is_chosen_named_and_filed(context, parent, library, publisher):
    posts = publisher.serve("/posts", rss(item("A post"), title="Posts"))
    comments = publisher.serve("/comments", rss(item("A comment"), title="Comments"))
    await library.folders.create(["Local", "Harbour/Docks"])
    folder = (await library.folders.all())[1]
    dialog = AddFeedDialog(
        context, parent, publisher.serve("/", page_naming(posts, comments)), folder
    ).present()
    await says(dialog, "Choose one of 2 feeds")
    key(dialog, "Down")
    assert "A comment" in text_of(dialog) and "A post" not in text_of(dialog)
    fill(dialog, "Name", "Chatter")
    key(dialog, "Return")
    await closes(dialog)
    [feed] = await library.subscriptions.all()
    assert (feed.url, feed.title, feed.folder_id) == (comments, "Chatter", folder.id)


async def test_a_variant_is_named_in_the_choice(context, parent, library, publisher):
    # The rule for YouTube names its real host, so the library's own answer is relabelled here.
    [found] = await library.discovery.find(publisher.serve("/feed", rss(item("A film"))))

    async def both():
        return [found, replace(found, variant="Without Shorts")]

    dialog = AddFeedDialog(context, parent).present()
    dialog.search(both)
    await says(dialog, "A film")
    assert ["Without Shorts" in row for row in rows(control(dialog, "Feeds found"))] == [False, True]


@pytest.mark.parametrize(("button", "made"), [("Subscribe", [("Boats",)]), ("Cancel", [])])
async def test_a_new_folder_is_made_only_on_subscribing(context, parent, library, publisher, button, made):
    dialog = AddFeedDialog(context, parent, publisher.serve("/feed", rss())).present()
    await press(dialog, "New folder…")
    naming = await opened_over(dialog)
    fill(naming, "Name", "Boats")
    key(naming, "Return")
    await closes(naming)
    control(dialog, button).setFocus()
    key(dialog, "Return")
    await closes(dialog)
    assert [folder.path for folder in await library.folders.all()] == made
    assert len(await library.subscriptions.all()) == len(made)


async def test_a_feed_that_is_already_there_is_shown_and_left_as_it_is(context, parent, library, publisher):
    feed = await follow(library, publisher.serve("/feed", rss(item("One"))), folder=("Local",))
    dialog, heard = AddFeedDialog(context, parent, feed.url).present(), []
    dialog.subscribed.connect(heard.append)
    await says(dialog, "already subscribed")
    await press(dialog, "Show feed")
    await closes(dialog)
    assert [(each.id, each.folder_id) for each in heard] == [(feed.id, feed.folder_id)]


async def sign_in(dialog, password):
    fill(dialog, "User name", "ann")
    fill(dialog, "Password", password)
    key(dialog, "Return")


async def test_a_password_is_asked_for_and_no_keyring_is_said(context, parent, library, publisher):
    dialog = AddFeedDialog(context, parent, publisher.serve("/feed", locked(rss(item("Private"))))).present()
    await says(dialog, "asks for a name and password")
    await sign_in(dialog, "wrong")
    await says(dialog, "not accepted")
    await sign_in(dialog, "secret")
    await press(dialog, "Subscribe")
    await says(dialog, "only until you quit")
    assert await titles(library) == ["Private"]
    key(dialog, "Return")
    await closes(dialog)


async def test_with_a_keyring_there_is_nothing_more_to_say(context, parent, publisher, kept_passwords):
    dialog = AddFeedDialog(context, parent, publisher.serve("/feed", locked(rss()))).present()
    await says(dialog, "asks for a name and password")
    await sign_in(dialog, "secret")
    await press(dialog, "Subscribe")
    await closes(dialog)
    assert len(kept_passwords) == 1


async def test_a_password_does_not_follow_an_edited_address(context, parent, publisher, make_publisher):
    other = make_publisher()
    dialog = AddFeedDialog(context, parent, publisher.serve("/feed", locked(rss(item("Private"))))).present()
    await says(dialog, "asks for a name and password")
    await sign_in(dialog, "secret")
    await says(dialog, "Private")
    fill(dialog, "Address", other.serve("/feed", locked(rss())))
    assert not control(dialog, "Subscribe").isEnabled()
    key(dialog, "Return")
    await says(dialog, "asks for a name and password")
    assert [asked.headers.get("Authorization") for asked in other.requests] == [None]


async def test_a_stopped_search_never_shows_its_answer(context, parent, publisher):
    release = threading.Event()
    slow = publisher.serve("/slow", lambda asked: release.wait(30) and Reply(rss(item("Late"))))
    dialog = AddFeedDialog(context, parent, slow).present()
    await eventually(lambda: publisher.requests)
    await press(dialog, "Stop")
    assert "Looking" not in text_of(dialog)
    release.set()
    await context.library.discovery.find(slow)  # by now the first answer would have been read too
    assert "Late" not in text_of(dialog)
    assert control(dialog, "Find").isEnabled()


@pytest.mark.parametrize(
    ("path", "cause", "advice"),
    [("/missing", "404", "Check the address"), ("/page", "no feed could be found", "Look on the site")],
)
async def test_a_failure_names_its_cause_and_the_next_step(context, parent, publisher, path, cause, advice):
    publisher.serve("/page", page_naming())
    dialog = AddFeedDialog(context, parent, publisher.url(path)).present()
    await says(dialog, cause)
    assert advice in text_of(dialog)
    assert not control(dialog, "Subscribe").isEnabled()


async def test_closing_does_not_break_off_a_subscription(context, parent, library, publisher, told):
    url = publisher.serve("/feed", locked(rss(item("Private")))).replace("//", "//ann:secret@")
    dialog = AddFeedDialog(context, parent, url).present()
    await press(dialog, "Subscribe")
    key(dialog, "Escape")
    await eventually(lambda: told)
    assert "no keyring" in told[0][0]
    assert await titles(library) == ["Private"]
