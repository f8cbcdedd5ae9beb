import socket

import pytest

from tests.support import tls
from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.imports import import_file
from tests.support.libraries import follow, titles
from towpath.model.errors import ErrorKind, HttpsFailed, TowpathError


def page(*feeds):
    links = "".join(f'<link rel="alternate" type="application/rss+xml" href="{url}">' for url in feeds)
    return f"<!doctype html><html><head>{links}</head><body>Words</body></html>"


async def found(library, pasted):
    return [each.url for each in await library.discovery.find(pasted)]


async def test_subscribing_costs_one_request(library, publisher):
    [feed] = await library.discovery.find(publisher.serve("/", rss(item("A"))))
    assert (feed.title, [entry.title for entry in feed.recent]) == ("Harbour Notes", ["A"])
    subscribed = await library.discovery.subscribe(feed, ["News", "Local"])
    assert (await titles(library), len(publisher.requests), subscribed.already_there) == (["A"], 1, False)
    [again] = await library.discovery.find(feed.url)
    assert again.subscribed
    assert (await library.discovery.subscribe(again)).already_there


@pytest.mark.parametrize("pasted", [" feed://{host}/a ", "feed:http://{host}/a", "http://{host}/2026/story"])
async def test_what_people_paste(library, publisher, pasted):
    publisher.serve("/", page("/a"))
    publisher.serve("/2026/story", page())
    url = publisher.serve("/a", rss(), host="news.test")
    assert await found(library, pasted.format(host=f"news.test:{publisher.port}")) == [url]


async def test_several_feeds_are_offered_and_broken_ones_left_out(library, publisher):
    urls = [publisher.serve(path, rss()) for path in ("/a", "/b")]
    publisher.redirect("/same", "/a")
    assert await found(library, publisher.serve("/", page("/a", "/missing", "/same", "/b"))) == urls


async def test_the_usual_addresses_are_the_last_resort(library, publisher):
    with raises(ErrorKind.WEB_PAGE, "no feed"):
        await found(library, publisher.serve("/", page()))
    url = publisher.serve("/index.xml", rss())
    assert await found(library, publisher.url("/")) == [url]


async def test_a_public_page_cannot_lead_to_a_private_feed(library, publisher):
    with raises(ErrorKind.FORBIDDEN_ADDRESS):
        await found(library, publisher.serve("/", page(publisher.serve("/inner", rss())), host="news.test"))
    assert publisher.asked("/inner") == []


CHANNEL = "UC" + "a" * 22
VIDEOS = "https://www.youtube.com/feeds/videos.xml"


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        (
            "www.youtube.com/@maker",
            [f"{VIDEOS}?channel_id={CHANNEL}", f"{VIDEOS}?playlist_id=UULF{CHANNEL[2:]}"],
        ),
        ("https://www.youtube.com/playlist?list=PL1", [f"{VIDEOS}?playlist_id=PL1"]),
        ("@ann@example.social", ["https://example.social/@ann.rss"]),
        ("r/canals", ["https://www.reddit.com/r/canals/.rss"]),
        (
            "github.com/ann/locks",
            [f"https://github.com/ann/locks/{kind}.atom" for kind in ("releases", "tags", "commits")],
        ),
    ],
)
async def test_site_rules_lead_to_feeds_even_where_the_page_is_refused(big_sites, pasted, expected):
    library, publisher = big_sites
    for path in ("/@maker", "/playlist"):
        publisher.serve(path, f'<html><script>{{"externalId":"{CHANNEL}"}}</script></html>')
    publisher.serve("/r/canals/", status=403)
    for url in expected:
        publisher.serve("/" + url.split("/", 3)[3].partition("?")[0], rss())
    assert (await found(library, pasted))[: len(expected)] == expected


async def test_a_lost_feed_is_found_again_from_its_site(library, publisher):
    site = publisher.serve("/site", page("/new"))
    feed = await follow(library, publisher.serve("/old", rss(item("A"), head=f"<link>{site}</link>")))
    publisher.serve("/old", status=410)
    await library.poller.refresh(force=True)
    url = publisher.serve("/new", rss(item("B"), item("A")))
    moved = (await library.discovery.replace(feed.id, (await library.discovery.find_again(feed))[0])).feed
    assert (moved.id, moved.url, moved.error, await titles(library)) == (feed.id, url, None, ["B", "A"])


@pytest.mark.parametrize("site_host", [None, "127.0.0.1", "localhost"])
async def test_a_private_feed_that_never_loaded_is_found_again(library, publisher, tmp_path, site_host):
    publisher.serve("/", page(url := publisher.serve("/new", rss())))
    site = f'htmlUrl="{publisher.url(host=site_host)}"' if site_host else ""
    file = tmp_path / "feeds.opml"
    file.write_text(f'<opml><body><outline xmlUrl="{publisher.url("/old")}" {site}/></body></opml>')
    await import_file(library, file)
    await library.poller.refresh(force=True)
    [feed] = await library.subscriptions.all()
    [again] = await library.discovery.find_again(feed)
    moved = (await library.discovery.replace(feed.id, again)).feed
    assert (moved.url, moved.error) == (url, None)


async def test_a_public_feeds_site_cannot_be_private(library, publisher, resolver):
    site = publisher.serve("/router", page())
    feed = await follow(library, publisher.serve("/", rss(head=f"<link>{site}</link>"), host="news.test"))
    resolver.private.add("news.test")
    with raises(ErrorKind.FORBIDDEN_ADDRESS):
        await library.discovery.find_again(feed)
    assert publisher.asked("/router") == []


async def test_http_is_offered_for_a_bare_domain_but_not_tried(library, publisher, make_publisher):
    anothers_certificate = make_publisher(tls=tls.contexts("host.test")[0])
    for port in (publisher.port, anothers_certificate.port):
        with pytest.raises(HttpsFailed) as caught:
            await found(library, f"news.test:{port}/a")
        assert caught.value.http_url == f"http://news.test:{port}/a"
    assert publisher.requests == []


@pytest.mark.parametrize("pasted", ["https://{host}", "ann:secret@{host}"])
async def test_http_is_not_offered_for_https_or_with_a_password(library, publisher, pasted):
    with pytest.raises(TowpathError) as caught:
        await found(library, pasted.format(host=f"news.test:{publisher.port}"))
    assert not isinstance(caught.value, HttpsFailed)


async def test_dead_name_servers_are_told_from_being_offline(open_library, publisher, resolver):
    async def dns(host, port):
        if host == "lapsed.test":
            raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
        return await resolver(host, port)

    library = await open_library(resolver=dns)
    await follow(library, publisher.serve("/", rss(), host="well.test"))
    with raises(ErrorKind.NO_SUCH_HOST, "name servers"):
        await found(library, "lapsed.test")
    resolver.offline = True
    await library.poller.refresh(force=True)  # which closes idle connections
    with raises(ErrorKind.OFFLINE, "online"):
        await found(library, "lapsed.test")
