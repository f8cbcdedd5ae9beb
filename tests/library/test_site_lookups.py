"""Finding feeds on stand-ins for YouTube, Apple Podcasts, Substack, Bluesky and Reddit."""

import json

import pytest

from tests.support import tls
from tests.support.errors import raises
from tests.support.feeds import rss
from tests.support.publisher import Reply
from towpath.model.errors import ErrorKind
from towpath.net.ssrf_guard import Address

CHANNEL = "UC" + "a" * 22
CHANNEL_FEED = f"https://www.youtube.com/feeds/videos.xml?channel_id={CHANNEL}"
HOSTS = ("youtube.com", "*.youtube.com", "*.apple.com", "apple.co", "substack.com", "*.substack.com")


@pytest.fixture
def sites(make_publisher):
    server, trust = tls.contexts(*HOSTS, "bsky.app", "www.reddit.com", "shows.test")
    return make_publisher(tls=server), trust


@pytest.fixture
def web(sites):
    return sites[0]


@pytest.fixture
async def find(open_library, sites, web):
    async def everything_here(host, port):
        return [Address("127.0.0.1", on_private_network=host == "router.test", port=web.port)]

    async def find(pasted):
        return [each.url for each in await library.discovery.find(pasted)]

    library = await open_library(resolver=everything_here, tls=sites[1])
    return find


def youtube_in_europe(web, accepted_cookie):
    def channel(asked):
        if asked.headers["Host"] == "youtube.com":
            return Reply(status=301, headers={"Location": f"https://www.youtube.com{asked.path}"})
        if asked.headers["Cookie"] != accepted_cookie:
            return Reply(status=302, headers={"Location": "https://consent.youtube.com/m?continue=x&gl=DE"})
        return Reply(f'<html><script>{{"externalId":"{CHANNEL}"}}</script></html>')

    for path in ("/@mr.beast", "/c/maker", f"/channel/{CHANNEL}"):
        web.serve(path, channel)
    web.serve("/m", "<html><title>Before you continue to YouTube</title></html>")
    web.serve("/feeds/videos.xml", rss())


@pytest.mark.parametrize("pasted", ["@mr.beast", "youtube.com/@mr.beast", "https://m.youtube.com/c/maker"])
async def test_youtubes_consent_is_declined_on_pages_only(find, web, pasted):
    youtube_in_europe(web, "SOCS=CAE=")
    assert (await find(pasted))[0] == CHANNEL_FEED
    assert {asked.headers["Cookie"] for asked in web.requests if "/feeds/" in asked.path} == {None}


async def test_a_consent_page_that_stays_is_explained_and_not_searched(find, web):
    youtube_in_europe(web, "another")
    with raises(ErrorKind.NOT_POSSIBLE, "youtube.com/channel/"):
        await find("www.youtube.com/@mr.beast")
    assert len(web.requests) == 2
    assert (await find(f"www.youtube.com/channel/{CHANNEL}"))[0] == CHANNEL_FEED


async def test_a_handle_that_youtube_lacks_is_looked_for_on_bluesky(find, web):
    web.serve("/profile/ann.photography/rss", rss())
    assert await find("@ann.photography") == ["https://bsky.app/profile/ann.photography/rss"]


def apple_lists(web, **show):
    answer = {"resultCount": 1, "results": [{"wrapperType": "track", "kind": "podcast", **show}]}
    headers = {"Content-Type": "text/javascript; charset=utf-8"}
    web.serve("/lookup?id=123", "\n\n\n" + json.dumps(answer), headers=headers)


@pytest.mark.parametrize(
    "pasted",
    [
        "https://podcasts.apple.com/gb/podcast/id10t-caf%C3%A9/id123?i=1000456",
        "podcasts.apple.com/podcast/id123",
        "https://itunes.apple.com/us/podcast/locks/id123?mt=2",
        "apple.co/short",
    ],
)
async def test_apple_podcasts(find, web, pasted):
    apple_lists(web, feedUrl="https://shows.test/locks")
    web.redirect("/short", "https://podcasts.apple.com/podcast/id123")
    web.serve("/podcast/id123", "<html></html>")
    web.serve("/locks", rss())
    assert await find(pasted) == ["https://shows.test/locks"]


@pytest.mark.parametrize(
    ("show", "kind"),
    [
        ({}, ErrorKind.WEB_PAGE),
        ({"feedUrl": 7}, ErrorKind.WEB_PAGE),
        ({"feedUrl": "file:///feed"}, ErrorKind.WEB_PAGE),
        ({"feedUrl": "https://router.test/"}, ErrorKind.FORBIDDEN_ADDRESS),
    ],
)
async def test_a_podcast_without_a_public_feed(find, web, show, kind):
    apple_lists(web, **show)
    with raises(kind):
        await find("podcasts.apple.com/podcast/id123")
    assert len(web.requests) == 1


async def test_a_substack_handle_gives_its_publications(find, web):
    profile = {
        "handle": "ann",
        "publicationUsers": [{"publication": {"subdomain": name}} for name in ("boats", "locks")],
        "primaryPublication": {"subdomain": "locks"},
        "subscriptions": [{"publication": {"subdomain": "anothers"}}],
    }
    web.serve("/api/v1/user/ann/public_profile", json.dumps(profile))
    web.serve("/feed", rss())
    assert await find("substack.com/@ann/notes") == [
        f"https://{name}.substack.com/feed" for name in ("locks", "boats")
    ]


async def test_an_api_that_answers_with_a_page(find, web):
    web.serve("/api/v1/user/ann/public_profile", "<html></html>")
    with raises(ErrorKind.MALFORMED, "substack.com"):
        await find("substack.com/@ann")


async def test_a_reddit_search(find, web):
    feed = "/r/canals/search/.rss?q=locks&restrict_sr=1&sort=new"
    web.serve("/r/canals/search/", status=403)
    web.serve(feed, rss())
    pasted = "https://www.reddit.com/r/canals/search/?q=locks&restrict_sr=1&sort=new"
    assert await find(pasted) == [f"https://www.reddit.com{feed}"]


async def test_a_reddit_share_link_gives_its_posts_comments(find, web):
    post = "/r/canals/comments/1a/a_lock/"
    web.redirect("/r/canals/s/Ab1", f"{post}?share_id=x&utm_source=share")
    web.serve(post, status=403)
    web.serve(f"{post}.rss", rss())
    assert await find("www.reddit.com/r/canals/s/Ab1") == [f"https://www.reddit.com{post}.rss"]
