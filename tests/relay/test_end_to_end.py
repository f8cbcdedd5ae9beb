"""Real processes from hub to `towpath watch`. Polls never see pushed stories, which could hide a loss."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import HTTPException

import pytest

from tests.relay.desktop import Desktop, feed, wait_for
from tests.support.feeds import item
from tests.support.hubs import flask_hub
from tests.support.nginx import nginx
from tests.support.publisher import Reply
from tests.support.relay import RelayProcess

# The inner of two keeps X-Accel-Buffering to itself, so the outer holds the stream back.
PROXIES = {"direct": 0, "nginx": 1, "an nginx that buffers": 2}


@pytest.fixture
def desktop(tmp_path):
    with Desktop(tmp_path) as desktop:
        yield desktop


@pytest.fixture
def topic(hub):
    return hub.serve("/feed", feed(hub, hub.url("/feed"), item("Old")))


@pytest.mark.parametrize("route", PROXIES)
def test_a_published_story_reaches_the_app_through_flask_websub(tmp_path, desktop, publisher, route):
    relay, topic, items = RelayProcess(tmp_path), publisher.url("/feed"), [item("Old")]
    access_log = tmp_path / "access.log"
    with ExitStack() as stack:
        for _hop in range(PROXIES[route]):
            block = f"access_log {access_log}; location / {{ proxy_pass {relay.public_url}; }}"
            relay.public_url = stack.enter_context(nginx(block))
        stack.enter_context(relay)
        hub = stack.enter_context(flask_hub(tmp_path, "worker"))

        def answer(asked):
            polled = asked.headers["User-Agent"].startswith("Towpath")
            return Reply(feed(hub, topic, *(items[:1] if polled else items)), headers=hub.headers(topic))

        publisher.serve("/feed", answer)
        desktop.follow(relay, topic)
        wait_for(lambda: hub.subscribers(topic))
        for title in ("First", "Second"):
            items.append(item(title))
            hub.publish(topic)
            wait_for(lambda title=title: title in desktop.printed)
        if PROXIES[route]:
            # One-shot commands poll with wait=0; only the fallback waits.
            assert ("/v1/poll?wait=25" in access_log.read_text()) == ("buffers" in route)
    assert sorted(desktop.stored()) == ["First", "Old", "Second"]


def test_the_app_registers_again_with_a_wiped_relay(tmp_path, desktop, hub, topic):
    with RelayProcess(tmp_path) as relay:
        desktop.follow(relay, topic)
        before = hub.subscribers[topic].callback
        hub.serve("/feed", feed(hub, topic, item("Old"), item("Never pushed")))
        relay.wipe()
        wait_for(lambda: hub.subscribers[topic].callback != before)
        assert hub.push(topic, feed(hub, topic, item("Pushed"))) == 200
        wait_for(lambda: desktop.printed.keys() >= {"Never pushed", "Pushed"})


def test_no_acknowledged_push_is_lost_or_doubled_when_both_sides_are_killed(tmp_path, desktop, hub, topic):
    chance, pushes = random.Random(4), 1000
    relay_kills, app_kills = (set(chance.sample(range(10, pushes - 10), 6)) for _ in range(2))

    def acknowledged(title, **options):
        with suppress(OSError, HTTPException):
            return hub.push(topic, feed(hub, topic, item(title)), **options) == 200

    def restart_app():
        desktop.kill()
        desktop.watch()

    def after(seconds, action):
        time.sleep(seconds)  # so that the kill lands in the middle of some push
        action()

    with (
        RelayProcess(tmp_path) as relay,
        ThreadPoolExecutor(1) as relay_killer,
        ThreadPoolExecutor(1) as app_killer,
    ):
        desktop.follow(relay, topic)
        kills = []
        for n in range(pushes):
            if n % 10 == 0:
                wait_for(lambda n=n: acknowledged(f"Forged {n}", secret="guess"))
            printed = len(desktop.printed)
            wait_for(lambda n=n: acknowledged(f"Story {n}"))  # a hub tries again until it gets a 2xx
            if n in relay_kills:
                kills.append(relay_killer.submit(after, chance.uniform(0, 0.03), relay.restart))
            if n in app_kills:
                # Killing an app that is still starting would prove little.
                wait_for(
                    lambda n=n, had=printed: len(desktop.printed) > had or f"Story {n}" in desktop.stored()
                )
                kills.append(app_killer.submit(after, chance.uniform(0, 0.03), restart_app))
        for kill in kills:
            kill.result()
        wait_for(lambda: f"Story {pushes - 1}" in desktop.stored())
    assert Counter(desktop.stored()) == Counter(["Old", *(f"Story {n}" for n in range(pushes))])
