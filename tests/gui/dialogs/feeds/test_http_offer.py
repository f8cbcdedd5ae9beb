from tests.gui.dialogs.driving import control, fill, key, press, says
from tests.support.feeds import item, rss
from towpath.gui.dialogs.feeds.add_feed import AddFeedDialog

OFFER = "Try without encryption"


async def test_http_is_tried_only_when_the_user_agrees(context, parent, publisher):
    url = publisher.serve("/", rss(item("Swing bridge")), host="news.test")
    dialog = AddFeedDialog(context, parent, url.removeprefix("http://")).present()
    await says(dialog, "only http")
    key(dialog, "Return")  # which tries https again
    await says(dialog, "only http")
    assert publisher.requests == []
    await press(dialog, OFFER)
    await says(dialog, "Swing bridge")
    assert (dialog.address.text(), control(dialog, OFFER)) == (url, None)


async def test_the_offer_goes_with_its_address(context, parent, publisher):
    dialog = AddFeedDialog(context, parent, f"news.test:{publisher.port}").present()
    await says(dialog, "only http")
    assert control(dialog, OFFER)
    fill(dialog, "Address", "other.test")
    assert control(dialog, OFFER) is None
