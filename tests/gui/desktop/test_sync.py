import pytest

from tests.gui.dialogs.driving import closes, control, fill, opened_over, press, says
from tests.support.libraries import check, follow
from tests.support.synced import serve_feed, start_syncing, story_named
from tests.support.waiting import eventually
from towpath.model.feeds import Privacy


@pytest.fixture
def account(freshrss):
    return freshrss


async def sign_in(dialog, account, password):
    await says(dialog, "Server")
    for name, text in (("Server", account.url), ("User name", account.user), ("Password", password)):
        fill(dialog, name, text)
    await press(dialog, "Sign in")


async def test_from_the_welcome_page_to_a_synced_river(open_window, account, phone, publisher, clock):
    phone.subscribe(serve_feed(publisher, clock, "Town", "Market"))
    ui = await open_window()
    ui.window.river.welcome.sync_button.click()
    preferences = await ui.dialog()
    await sign_in(preferences, account, "mistyped")
    await says(preferences, "API password")
    await sign_in(preferences, account, account.password)
    review = await opened_over(preferences)
    await says(review, "Add 1 feed")
    await press(review, "Sync")
    await says(preferences, "Synced just now")
    await eventually(lambda: ui.window.sidebar.status.sync.text() == "Synced just now")
    await eventually(lambda: ui.titles == ["Market"])
    await press(preferences, "Disconnect")
    await eventually(ui.window.sidebar.status.sync.isHidden)


async def test_only_the_ticked_secret_feed_is_sent(open_window, library, account, phone, publisher, clock):
    feeds = [await follow(library, serve_feed(publisher, clock, name, name)) for name in ("R&D", "Letters")]
    await library.subscriptions.configure([each.id for each in feeds], privacy=Privacy.PRIVATE)
    await library.sync.connect(account.url, account.user, account.password)
    ui = await open_window()
    foot = ui.window.sidebar.status.sync
    await eventually(lambda: foot.text() == "Review the first sync")
    foot.click()
    review = await ui.dialog()
    await press(review, "R&&D")
    await press(review, "Sync")
    await closes(review)
    assert list(phone.feeds()) == [feeds[0].url]


async def test_the_foot_leads_to_a_question_and_says_why_a_sync_failed(
    open_window, library, account, phone, publisher, clock
):
    urls = [serve_feed(publisher, clock, name, name) for name in ("Harbour", "Town")]
    await follow(library, *urls)
    await start_syncing(library, account)
    for url in urls:
        phone.unsubscribe(url)
    ui = await open_window()
    status = ui.window.sidebar.status
    await library.sync.attempt()
    await eventually(lambda: status.sync.text() == "Sync has a question")
    status.sync.click()
    review = await ui.dialog()
    await says(review, "2 feeds")
    assert control(review, "Keep them").isChecked()
    await press(review, "Sync")
    await closes(review)
    assert len(phone.feeds()) == 2

    account.switch_off_api()
    await library.sync.attempt()
    await eventually(lambda: status.sync_error.isVisible() and "switched off" in status.sync_error.text())


async def test_what_was_read_on_the_phone_does_not_notify(move_in, library, account, phone, publisher, clock):
    feed = await follow(library, serve_feed(publisher, clock, "Harbour", "Low tide"))
    await start_syncing(library, account)
    home = await move_in()
    await home.hide()
    clock.advance(minutes=20)
    serve_feed(publisher, clock, "Harbour", "Read in bed", "Not yet read")
    account.refresh()
    phone.mark("Read in bed", read=True)
    await check(library, feed)
    await home.let_pass(seconds=2)
    await eventually(lambda: home.said)
    assert home.said == [("Harbour", "Not yet read")]


async def test_coming_back_to_the_window_syncs(move_in, library, account, phone, publisher, clock):
    await follow(library, serve_feed(publisher, clock, "Harbour", "Low tide"))
    await start_syncing(library, account)
    home = await move_in()
    await home.hide()
    clock.advance(minutes=1)
    home.window.context.run(library.sync.schedule.run_forever())

    async def synced():
        return (await library.sync.status()).synced_at == clock.now()

    await eventually(synced)
    phone.mark("Low tide", starred=True)
    await eventually(lambda: any((each - clock.now()).total_seconds() == 300 for each in clock.alarms))
    clock.advance(minutes=1)
    home.window.show()
    await home.ui.activate()
    await eventually(synced)
    assert (await story_named(library, "Low tide")).starred
