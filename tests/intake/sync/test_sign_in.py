from contextlib import closing

import pytest

from tests.support.freshrss import FreshRss
from tests.support.publisher import Reply
from towpath.intake.sync.sign_in import sign_in
from towpath.model.errors import ErrorKind, TowpathError

PROBE = "/reader/api/0/token"


@pytest.mark.parametrize("page", ["", "/", "/unread", "/feed/3/entries", "/i/?a=normal#top"])
async def test_the_api_is_found_from_any_page_of_the_server(http, account, page):
    session = await sign_in(http, f" {account.url}{page} ", account.user, account.password)
    assert session.api_url == account.api_url
    assert session.token not in repr(session)


@pytest.mark.parametrize("page", ["", "/i/", "/api/", "/api/greader.php", "/api/greader.php/reader/api/0"])
async def test_only_the_api_of_a_server_in_a_folder_is_sent_the_password(http, page):
    with closing(FreshRss("/apps/rss")) as server:
        await sign_in(http, server.url + page, server.user, server.password)
    posts = [asked.path for asked in server.server.requests if asked.body]
    assert posts == ["/apps/rss/api/greader.php/accounts/ClientLogin"]


async def test_a_wrong_password_says_which_one_is_wanted(http, account):
    with pytest.raises(TowpathError, match=r"API password|name and password set there") as raised:
        await sign_in(http, account.url, account.user, "wrong & ü")
    assert raised.value.kind is ErrorKind.NEEDS_PASSWORD


async def test_an_api_that_is_switched_off_says_how_to_switch_it_on(http, account):
    account.switch_off_api()
    with pytest.raises(TowpathError, match=r"Allow API access|switch on Google Reader"):
        await sign_in(http, account.url, account.user, account.password)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(status=404), "No Google Reader API"),
        (Reply("<html>Any path gives this page</html>"), "No Google Reader API"),
        (Reply(status=302, headers={"Location": "/login"}), "No Google Reader API"),
        (Reply(status=401, headers={"WWW-Authenticate": "Basic"}), "password of its own"),
        (Reply(status=502), "fault of its own"),
        (Reply(status=301, headers={"Location": f"https://other.test{PROBE}"}), "redirects to other.test"),
    ],
)
async def test_another_kind_of_server_is_named_and_sent_no_password(http, publisher, resolver, reply, words):
    for path in (PROBE, f"/api/greader.php{PROBE}"):
        publisher.serve(path, lambda asked: reply)
    with pytest.raises(TowpathError, match=words):
        await sign_in(http, publisher.url(), "ada", "secret")
    assert {asked.method for asked in publisher.requests} == {"GET"} and "other.test" not in resolver.asked


async def test_a_password_is_not_sent_in_the_clear_to_a_public_address(http, freshrss):
    with pytest.raises(TowpathError, match="needs an https address"):
        await sign_in(http, freshrss.server.url(host="sync.test"), freshrss.user, freshrss.password)
    assert freshrss.server.requests == []
