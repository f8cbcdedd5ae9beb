from contextlib import closing
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gui.dialogs.driving import (
    control,
    fill,
    key,
    opened_over,
    press,
    rows,
    says,
    text_of,
)
from tests.support.feeds import item, link, rss
from tests.support.hubs import Hub
from tests.support.libraries import follow
from tests.support.relay import RelayProcess
from tests.support.waiting import eventually
from towpath.gui.dialogs.preferences.dialog import show_preferences
from towpath.gui.dialogs.preferences.share_services import checked_template
from towpath.model.clock import SystemClock
from towpath.model.errors import TowpathError
from towpath.model.preferences import Preferences, ShareService
from towpath.model.status import RelayConnectionState


async def test_reading_preferences_apply_at_once_and_last(context, parent, open_library):
    dialog = show_preferences(context, parent)
    for name in ("Dark", "Compact", "Unseen counts", "Load pictures"):
        await press(dialog, name)
    control(dialog, "Article text size").setFocus()
    key(dialog, "Up")
    wanted = Preferences("dark", compact=True, show_counts=True, load_pictures=False, article_text_size=18)
    await eventually(lambda: context.preferences == wanted and context.theme.dark)
    await context.close()
    assert (await open_library()).settings.preferences == wanted


async def test_tab_and_the_arrows_work_a_row_of_choices(context, parent, library):
    await library.settings.change(theme="light")
    dialog = show_preferences(context, parent)
    await eventually(dialog.isActiveWindow)
    key(dialog, "Tab")
    assert dialog.focusWidget().text() == "Light"
    key(dialog, "Right")
    await eventually(lambda: context.preferences.theme == "dark")
    key(dialog, "Tab")
    assert dialog.focusWidget().text() == "Comfortable"


async def test_a_change_made_elsewhere_is_shown(context, parent, library):
    dialog = show_preferences(context, parent)
    await library.settings.change(article_text_size=22, compact=True)
    assert control(dialog, "Article text size").value() == 22
    assert control(dialog, "Compact").isChecked()


async def test_asking_again_turns_the_page_of_the_same_dialog(context, parent):
    dialog = show_preferences(context, parent)
    assert show_preferences(context, parent, "push") is dialog
    await says(dialog, "None of your feeds offers push")


async def test_a_proxy_applies_only_when_entered_and_valid(context, parent, kept_passwords):
    dialog = show_preferences(context, parent, "network")
    await press(dialog, "Use a proxy of my own")
    fill(dialog, "Proxy address", "ftp://proxy.test")
    key(dialog, "Return")
    await says(dialog, "A proxy address looks like")
    fill(dialog, "Proxy address", "ann:secret@proxy.test:1080")
    key(dialog, "Tab")
    await says(dialog, "Not in use yet")
    assert context.preferences.proxy is None
    await press(dialog, "Use")
    await says(dialog, "is using this proxy")
    assert control(dialog, "Proxy address").text() == "http://proxy.test:1080"
    assert context.preferences.proxy == "http://proxy.test:1080"
    await press(dialog, "Follow the system’s settings")
    await eventually(lambda: context.preferences.proxy is None)


async def test_a_share_service_is_added_edited_removed_and_put_back(context, parent):
    async def services_are(*wanted):
        await eventually(lambda: context.preferences.share_services == wanted)

    dialog = show_preferences(context, parent, "sharing")
    await press(dialog, "Add a service…")
    asking = await opened_over(dialog)
    key(asking, "Return")
    await says(asking, "Give the service a name")
    fill(asking, "Name", "Pins")
    fill(asking, "Address", "https://pins.test/add")
    key(asking, "Return")
    await says(asking, "Put {url} where")
    fill(asking, "Address", template := "https://pins.test/add?u={url}")
    key(asking, "Return")
    await services_are(ShareService("Pins", template))
    await press(dialog, "Edit…")
    asking = await opened_over(dialog)
    fill(asking, "Name", "Board")
    key(asking, "Return")
    await eventually(lambda: rows(control(dialog, "Share services")) == [f"Board, {template}"])
    await press(dialog, "Remove")
    await services_are()
    await press(dialog, "Undo")
    await services_are(ShareService("Board", template))


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        (" https://a.test/?u={url}&t={title}\n", "https://a.test/?u={url}&t={title}"),
        ("https://a.test/?u=%7Burl%7D&t={TITLE}", "https://a.test/?u={url}&t={title}"),
        ("mailto:me@a.test?body={url}", "mailto:me@a.test?body={url}"),
    ],
)
def test_templates_are_taken_as_people_paste_them(typed, kept):
    assert checked_template(typed) == kept


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "{url}",
        "file:///{url}",
        "a.test/?u={url}",
        "https://{url}",
        "https://a.test{url}",
        "https:///{url}",
        "https://a.test/{url}{link}",
        "https://a.test/{title}",
    ],
)
def test_other_templates_are_refused(typed):
    with pytest.raises(TowpathError):
        checked_template(typed)


@given(st.lists(st.sampled_from(["https://", "mailto:", "file:", "a.test", "{url}", "{title}", *"/?#@:. {"])))
def test_a_story_never_decides_where_a_template_leads(parts):
    try:
        template = checked_template("https://" + "".join(parts))
    except TowpathError:
        return
    one, other = (urlsplit(template.format(url=each, title=each)) for each in ("one", "other"))
    assert one.hostname and one[:2] == other[:2]


async def test_pairing_from_nothing_to_live_and_back(make_context, open_library, tmp_path):
    library = await open_library(clock=SystemClock())
    with RelayProcess(tmp_path) as relay, closing(Hub()) as hub:
        head = link("hub", hub.address) + link("self", hub.url("/feed"))
        await follow(library, hub.serve("/feed", rss(item("One"), head=head)), hub.serve("/plain", rss()))
        library.start()
        dialog = show_preferences(make_context(library), None, "push")
        await says(dialog, "1 of your feeds offers push")
        assert "How to get a relay" in text_of(dialog) and "What a relay learns" in text_of(dialog)
        fill(dialog, "Pairing link", relay.url)
        key(dialog, "Return")
        await says(dialog, "That is not a pairing link")
        fill(dialog, "Pairing link", relay.invite())
        key(dialog, "Return")
        await says(dialog, "Connected: 1 feed is live")
        relay.kill()
        await says(dialog, "The relay is away")
        relay.start()
        await press(dialog, "Disconnect")
        await says(dialog, "Disconnected. Your feeds")
        assert (await eventually(lambda: control(dialog, "Pairing link"))).text() == ""
        assert (await library.relay.status()).connection is RelayConnectionState.UNPAIRED
