import pytest

from tests.gui.dialogs.driving import closes, fill, key, opened_over, press, says
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow
from tests.support.moves import addresses, refresh_daily
from towpath.gui.dialogs.feeds.health import show_health
from towpath.gui.dialogs.feeds.repair_feed import ChangeUrlDialog
from towpath.model.rules import RuleKind


@pytest.fixture
async def old(library, publisher):
    urls = [publisher.serve(f"/{name.lower()}", rss(item(name), title=name)) for name in ("Old", "New")]
    return await follow(library, *urls)


@pytest.fixture
async def proposal(context, parent, library, publisher, clock, old):
    """Feed health, once /old has redirected to /new for a week."""
    await library.rules.add(RuleKind.MUTE, "feed:New", "Quiet")
    publisher.redirect("/old", "/new")
    await refresh_daily(library, clock, days=7)
    dialog = show_health(context, parent)
    await says(dialog, "For a week it has redirected to “New”")
    await says(dialog, "1 needs attention")
    return dialog


@pytest.mark.parametrize(
    ("answer", "said", "left"), [("Merge", "now one", ["/new"]), ("Cancel", "2 feeds", ["/new", "/old"])]
)
async def test_a_merge_is_explained_before_it_happens(library, proposal, answer, said, left):
    await press(proposal, "Merge…")
    question = await opened_over(proposal)
    await says(question, "The mute “Quiet” covers only one of them")
    assert question.focusWidget().text() == "Cancel"
    await press(question, answer)
    await closes(question)
    await says(proposal, said)
    assert await addresses(library) == left


async def test_a_declined_merge_needs_no_more_attention(library, proposal, old):
    await press(proposal, "Keep both")
    await says(proposal, "The two are kept separate")
    assert not (await library.subscriptions.health_of(old.id)).merge_proposed


async def test_a_pending_move_can_be_accepted_at_once(context, parent, library, publisher):
    feed = await follow(library, publisher.serve("/old", rss(item("A"))))
    publisher.redirect("/old", publisher.serve("/new", rss(item("A"))))
    await check(library, feed)
    dialog = show_health(context, parent)
    await says(dialog, "becomes its address once that has lasted for a week")
    await press(dialog, "Use new address")
    await says(dialog, "The address is changed")
    assert await addresses(library) == ["/new"]


async def test_changing_an_address_to_another_feeds_asks_first(context, parent, library, publisher, old):
    dialog = ChangeUrlDialog(context, parent, old, from_site=False).present()
    fill(dialog, "Address", publisher.url("/new"))
    key(dialog, "Return")
    await press(dialog, "Use this feed")
    question = await opened_over(dialog)
    assert await addresses(library) == ["/new", "/old"]
    await press(question, "Merge")
    await closes(dialog)
    assert await addresses(library) == ["/new"]
