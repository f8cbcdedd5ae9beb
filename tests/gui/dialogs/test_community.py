"""Shared copies, private feeds and firehoses in the dialogs."""

from tests.gui.dialogs.driving import closes, control, fill, press, says, text_of
from tests.support.feeds import item, rss
from tests.support.firehose import Firehose, marker
from tests.support.libraries import follow
from tests.support.relay import RelayProcess
from tests.support.waiting import eventually
from towpath.gui.dialogs.feeds.add_feed import AddFeedDialog
from towpath.gui.dialogs.feeds.feed_settings import FeedSettingsDialog
from towpath.gui.dialogs.preferences.dialog import show_preferences
from towpath.model.feeds import Privacy


async def test_sharing_is_off_until_ticked_and_a_feed_can_be_added_as_private(
    context, parent, library, publisher, tmp_path
):
    with RelayProcess(tmp_path, "--share-copies") as relay:
        await follow(library, publisher.serve("/shared", rss(item("A"))))
        await library.relay.connect(relay.invite())
        library.start()
        adding = AddFeedDialog(context, parent, publisher.serve("/own", rss(item("B")))).present()
        await press(adding, "Private")
        await press(adding, "Subscribe")
        await closes(adding)
        dialog = show_preferences(context, parent, "push")
        await says(dialog, "The relay will learn the addresses")
        assert not control(dialog, "Use the relay’s shared copies").isChecked()
        await press(dialog, "Use the relay’s shared copies")
        await says(dialog, "It watches 1 feed for you.")
        assert (await library.subscriptions.at(publisher.url("/own"))).privacy is Privacy.PRIVATE


async def test_a_feed_is_marked_private_in_its_settings(context, parent, library, publisher):
    feed = await follow(library, publisher.serve("/", rss(item("A"))))
    dialog = FeedSettingsDialog(context, parent, feed).present()
    await press(dialog, "Private")
    assert "Keep only" not in text_of(dialog)
    await press(dialog, "Save")
    await closes(dialog)
    assert (await library.subscriptions.get(feed.id)).privacy is Privacy.PRIVATE


async def test_a_feed_with_a_key_says_why_it_has_no_push_and_can_be_made_public(
    context, parent, library, publisher
):
    feed = await follow(library, publisher.serve("/?token=abc", rss(item("A"))))
    dialog = FeedSettingsDialog(context, parent, feed).present()
    await says(dialog, "Off: its address seems to hold a secret key")
    await press(dialog, "Public")
    await says(dialog, "may learn its whole address")
    await press(dialog, "Save")
    await closes(dialog)
    assert (await library.subscriptions.get(feed.id)).privacy is Privacy.PUBLIC


async def test_a_firehose_is_added_with_a_filter_and_shows_its_gaps(context, parent, library, publisher):
    hose = Firehose(publisher)
    dialog = AddFeedDialog(context, parent, hose.url).present()
    await says(dialog, "Say which to keep")
    await press(dialog, "Subscribe")
    await says(dialog, "It needs a filter")
    fill(dialog, "Keep only entries that match", "lock")
    await press(dialog, "Subscribe")
    await closes(dialog)
    library.start()
    await eventually(lambda: len(hose.connections) == 2)
    hose.send(marker(1_800_000_000), b'<sorryTooSlow youMissed="3"/>')
    feed = await library.subscriptions.at(hose.url)
    dialog = FeedSettingsDialog(context, parent, feed).present()
    await says(dialog, "3 entries were missed")
    assert control(dialog, "Keep only entries that match").text() == "lock"
    fill(dialog, "Keep only entries that match", "weir")
    await press(dialog, "Save")
    await closes(dialog)
    assert (await library.subscriptions.get(feed.id)).filter == "weir"
