"""From a publisher, through an independent hub and a real relay, to a card in the window."""

import asyncio
from contextlib import ExitStack

import pytest

from tests.relay.desktop import feed
from tests.support.feeds import item
from tests.support.hubs import flask_hub
from tests.support.libraries import follow
from tests.support.nginx import nginx
from tests.support.publisher import Reply
from tests.support.relay import RelayProcess
from tests.support.waiting import eventually
from towpath.model.clock import SystemClock


@pytest.fixture(params=["direct", "nginx"])
def relay(request, tmp_path):
    relay = RelayProcess(tmp_path)
    with ExitStack() as stack:
        if request.param == "nginx":
            relay.public_url = stack.enter_context(nginx(f"location / {{ proxy_pass {relay.url}; }}"))
        yield stack.enter_context(relay)


@pytest.fixture
def hub(tmp_path):
    with flask_hub(tmp_path, "worker") as hub:
        yield hub


async def test_a_published_story_becomes_a_card(relay, hub, publisher, open_library, open_window):
    library = await open_library("pushed", clock=SystemClock())
    topic, items = publisher.url("/feed"), [item("Old")]

    def answer(asked):
        # A poll never sees the new story, so only a push can bring it.
        polled = asked.headers["User-Agent"].startswith("Towpath")
        return Reply(feed(hub, topic, *(items[-1:] if polled else items)), headers=hub.headers(topic))

    await library.relay.connect(await asyncio.to_thread(relay.invite))
    await follow(library, publisher.serve("/feed", answer))
    ui = await open_window(library)
    library.start()
    await eventually(lambda: asyncio.to_thread(hub.subscribers, topic))
    assert ui.titles == ["Old"]

    items.insert(0, item("The swing bridge turns"))
    await asyncio.to_thread(hub.publish, topic)
    await eventually(
        lambda: [each.title for each in ui.cards.on_screen()] == ["The swing bridge turns", "Old"]
    )
