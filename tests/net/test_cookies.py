import pytest

from tests.support.publisher import Reply
from towpath.net.cookies import with_cookies
from towpath.net.messages import Request


async def test_a_site_that_redirects_until_it_gets_its_cookie(client, publisher):
    def feed(asked):
        if asked.headers["Cookie"] == "first=1; second=2":
            return Reply("feed")
        cookie = "first=1; Path=/; Expires=Fri, 01 Jan 2100 00:00:00 GMT"
        return Reply(status=301, headers={"Location": "/check", "Set-Cookie": cookie})

    publisher.serve("/check", status=302, headers={"Location": "/feed", "Set-Cookie": "second=2"})
    url = publisher.serve("/feed", feed, host="journal.test")
    for _check in range(2):
        response = await client.fetch(Request(url))
        assert (response.body, response.head.moved_to) == (b"feed", None)
    assert [asked.headers["Cookie"] for asked in publisher.asked("/feed")] == [None, "first=1; second=2"] * 2


async def test_a_cookie_does_not_follow_a_redirect_to_another_site(client, publisher):
    headers = {"Location": publisher.serve("/b", host="other.test"), "Set-Cookie": "who=you"}
    await client.fetch(Request(publisher.serve("/a", status=302, headers=headers, host="news.test")))
    assert publisher.asked("/b")[0].headers["Cookie"] is None


@pytest.mark.parametrize(
    ("set_by", "attributes", "url", "sent"),
    [
        ("https://news.test/", "", "https://news.test/feed", True),
        ("https://news.test/", "", "https://www.news.test/", False),
        ("https://id.news.test/", "Domain=news.test", "https://www.news.test/", True),
        ("https://id.news.test/", "Domain=news.test", "https://news.test/", True),
        ("https://id.news.test/", "Domain=news.test", "https://fakenews.test/", False),
        ("https://news.test/", "Domain=other.test", "https://other.test/", False),
        ("https://news.test/", "Domain=test", "https://other.test/", False),
        ("https://news.co.uk/", "Domain=co.uk", "https://other.co.uk/", False),
        ("https://news.test/", "Secure", "http://news.test/", False),
        ("https://news.test/", "Path=/shop", "https://news.test/feed", False),
        ("https://news.test/", "Max-Age=0", "https://news.test/", False),
        ("http://nas:8080/", "", "http://nas:8080/feed", True),
    ],
)
def test_a_cookies_scope(set_by, attributes, url, sent):
    request = with_cookies(Request(url, cookies=((set_by, f"a=b; {attributes}"),)))
    assert request.headers == ({"Cookie": "a=b"} if sent else {})
