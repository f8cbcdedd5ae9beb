import json

import pytest

from towpath.formats.google_reader import LONG_ID_PREFIX, item_id, read_feeds, read_items, read_token
from towpath.model.sync import ServerFeed


@pytest.mark.parametrize(
    ("short", "digits"),
    [
        ("16", "0000000000000010"),
        ("1700000000000000", "00060a24181e4000"),
        ("-2", "fffffffffffffffe"),
        ("5e1f00000000000000000123", "5e1f00000000000000000123"),
    ],
)
def test_both_forms_of_an_id_give_the_same_digits(short, digits):
    assert item_id(short) == item_id(LONG_ID_PREFIX + digits) == digits


def test_a_feed_may_have_its_url_only_in_its_id():
    feed = {"id": "feed/https://site.invalid/rss", "categories": [{"id": "user/7/label/Air"}]}
    assert read_feeds(json.dumps({"subscriptions": [feed]}).encode()) == [
        ServerFeed("feed/https://site.invalid/rss", "https://site.invalid/rss", folder_name="Air")
    ]


def test_a_label_is_no_state_and_a_bad_detail_does_not_lose_the_item():
    states = ["user/7/state/com.google/starred", "user/7/label/x/state/com.google/read"]
    item = {
        "id": "1",
        "origin": {"streamId": "feed/1"},
        "categories": states,
        "title": "\ud83d",
        "published": 10**20,
    }
    (found,) = read_items(json.dumps({"items": [item]}).encode())
    assert (found.starred, found.read, found.published, found.title) == (True, False, None, "?")


def test_the_token_is_its_own_line():
    assert read_token(b"SID=a\r\nAuth=ada/1=\r\n") == "ada/1="
    assert read_token(b"<a href='?Auth=1'>") is None
