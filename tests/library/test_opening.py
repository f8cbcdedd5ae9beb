"""The HTTP client is built on first use, and what was stored must apply to its very first request."""

from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.libraries import follow
from tests.support.publisher import Reply
from towpath.model.errors import ErrorKind
from towpath.net.messages import Request


async def test_the_first_request_goes_through_the_stored_proxy(library, open_library, publisher):
    await library.settings.change(proxy=f"127.0.0.1:{publisher.port}")
    await follow(await open_library(), "http://news.test/feed")
    assert publisher.requests[0].headers["Host"] == "news.test"


async def test_a_proxy_chosen_later_applies_too(library, publisher, make_publisher):
    await follow(library, publisher.serve("/", rss(item("A"))))
    proxy = make_publisher()
    await library.settings.change(proxy=f"127.0.0.1:{proxy.port}")
    await follow(library, "http://news.test/feed")
    assert proxy.requests[0].headers["Host"] == "news.test"


async def test_the_first_request_respects_a_stored_pause(library, open_library, publisher):
    url = publisher.serve("/", lambda asked: Reply("Too Many Requests", 429, {"Retry-After": "3600"}))
    await follow(library, url)
    restarted = await open_library()
    with raises(ErrorKind.RATE_LIMITED):
        await restarted._services.client.fetch(Request(url))
    assert len(publisher.requests) == 1
