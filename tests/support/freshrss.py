"""A stand-in for FreshRSS's Google Reader API, with the habits of version 1.25."""

import json
import threading
from calendar import timegm
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import feedparser
import httpx

from tests.support.publisher import Publisher, Reply

API_PATH = "/api/greader.php"
LONG_ID = "tag:google.com,2005:reader/item/"
STATE = "user/-/state/com.google/"
LABEL = "user/-/label/"
DEFAULT_LABEL = "Uncategorized"
PHP_MAX_INPUT_VARS = 1000
FIRST_ITEM_ID = 1_700_000_000_000_000  # an id is the item's arrival, in microseconds


@dataclass
class StoredFeed:
    url: str
    title: str
    site_url: str = ""
    label: str = DEFAULT_LABEL
    guids: set = field(default_factory=set)


@dataclass
class StoredItem:
    feed_id: int
    title: str
    link: str
    published: int
    html: str
    states: set = field(default_factory=set)


class FreshRss:
    """One account, with no feeds. `server.requests` has what it was asked. It fetches only from loopback."""

    def __init__(self, folder="", tls=None):
        self.user, self.password, self.token = "ada", "test-only", "ada/0123abcd"
        self.write_token = "T" * 57
        self.ids_per_page = None  # FreshRSS has no cap, but other servers have
        self.server = Publisher(tls)
        self.url, self.api_url = self.server.url(folder), self.server.url(folder + API_PATH)
        self._api_is_on = True
        self._lock = threading.RLock()
        self._http = httpx.Client(trust_env=False, verify=False)
        self.rebuild()
        calls = {
            "token": lambda fields: self.write_token + "\n",
            "subscription/list": self._list_feeds,
            "subscription/quickadd": self._quickadd,
            "subscription/edit": self._edit_feed,
            "stream/items/ids": self._list_ids,
            "stream/items/contents": self._contents,
            "edit-tag": self._edit_tag,
        }
        self.server.serve(f"{folder}{API_PATH}/accounts/ClientLogin", self._route(self._sign_in, public=True))
        for path, call in calls.items():
            self.server.serve(f"{folder}{API_PATH}/reader/api/0/{path}", self._route(call))

    def close(self):
        self.server.close()
        self._http.close()

    def refresh(self):
        """Fetch every feed, and return when that is done."""
        with self._lock:
            for feed_id, feed in self.feeds.items():
                if parsed := self._fetch(feed.url):
                    self._store_entries(feed_id, parsed)

    def prune(self, *titles):
        """Drop these items, as the server does with old ones."""
        with self._lock:
            self.items = {key: item for key, item in self.items.items() if item.title not in titles}

    def rebuild(self):
        """Lose every feed and item. Their ids are used again."""
        self.feeds, self.items = {}, {}
        self._feed_ids, self._item_ids = count(1), count(FIRST_ITEM_ID)

    def switch_off_api(self):
        self._api_is_on = False

    def _route(self, call, public=False):
        def answer(asked):
            if not self._api_is_on:
                return Reply("Service Unavailable!", 503)
            form = parse_qsl(asked.body.decode())
            fields = dict(parse_qsl(urlsplit(asked.path).query) + form[:PHP_MAX_INPUT_VARS])
            fields["i"] = [value for name, value in form if name == "i"]  # these it reads from the raw body
            signed_in = asked.headers["Authorization"] == f"GoogleLogin auth={self.token}"
            if not public and not (signed_in and fields.get("T", self.write_token) == self.write_token):
                return Reply("Unauthorized!", 401, {"Google-Bad-Token": "true"})
            with self._lock:
                result = call(fields)
            if isinstance(result, dict):
                return Reply(json.dumps(result)) if fields.get("output") == "json" else Reply(status=501)
            return result if isinstance(result, Reply) else Reply(result)

        return answer

    def _sign_in(self, fields):
        if (fields.get("Email"), fields.get("Passwd")) != (self.user, self.password):
            return Reply("Unauthorized!", 401)
        return f"SID={self.token}\nLSID=null\nAuth={self.token}\n"

    def _fetch(self, url):
        if urlsplit(url).hostname != "127.0.0.1":
            return None
        response = self._http.get(url)
        if response.next_request:
            return self._fetch(str(response.next_request.url))
        parsed = feedparser.parse(response.content)
        return parsed if response.is_success and parsed.get("version") else None

    def _store_entries(self, feed_id, parsed):
        guids = self.feeds[feed_id].guids
        for entry in reversed(parsed.entries):
            if (guid := entry.get("id") or entry.get("link")) not in guids:
                guids.add(guid)
                item_id, date = next(self._item_ids), entry.get("published_parsed")
                published = timegm(date) if date else item_id // 1_000_000
                self.items[item_id] = StoredItem(
                    feed_id,
                    entry.get("title", ""),
                    entry.get("link", ""),
                    published,
                    entry.get("summary", ""),
                )

    def _list_feeds(self, fields):
        return {
            "subscriptions": [
                {
                    "id": f"feed/{feed_id}",
                    "title": feed.title.replace("&", "＆"),
                    "categories": [{"id": LABEL + feed.label, "label": feed.label}],
                    "url": feed.url,
                    "htmlUrl": feed.site_url,
                }
                for feed_id, feed in self.feeds.items()
            ]
        }

    def _quickadd(self, fields):
        url = fields["quickadd"]
        if any(feed.url == url for feed in self.feeds.values()) or not (parsed := self._fetch(url)):
            return {"numResults": 0, "error": "Already subscribed, or not a feed"}
        feed_id = next(self._feed_ids)
        self.feeds[feed_id] = StoredFeed(url, parsed.feed.get("title", url), parsed.feed.get("link", ""))
        self._store_entries(feed_id, parsed)
        return {"numResults": 1, "query": url, "streamId": f"feed/{feed_id}"}

    def _edit_feed(self, fields):
        feed_id = int(fields["s"].removeprefix("feed/"))
        if not (feed := self.feeds.get(feed_id)):
            return Reply("Bad Request!", 400)
        if fields["ac"] == "unsubscribe":
            del self.feeds[feed_id]
            self.items = {key: item for key, item in self.items.items() if item.feed_id != feed_id}
        feed.title = fields.get("t", feed.title)
        if "a" in fields or "r" in fields:
            feed.label = fields.get("a", DEFAULT_LABEL).removeprefix(LABEL)
        return "OK"

    def _list_ids(self, fields):
        ids = [
            item_id
            for item_id, item in reversed(self.items.items())
            if (fields["s"] != STATE + "starred" or fields["s"] in item.states)  # "read" gives everything
            and (not fields["s"].startswith("feed/") or fields["s"] == f"feed/{item.feed_id}")
            and fields.get("xt") not in item.states
            and int(fields.get("ot", 0)) * 1_000_000 <= item_id < int(fields.get("c", 2**63))
        ]
        size = self.ids_per_page or int(fields.get("n", 20))
        continuation = {"continuation": str(ids[size - 1])} if len(ids) >= size else {}
        return {"itemRefs": [{"id": str(each)} for each in ids[:size]], **continuation}

    def _named_items(self, fields):
        ids = [int(each.removeprefix(LONG_ID), 10 if each.isdecimal() else 16) for each in fields["i"]]
        return {each: self.items[each] for each in ids if each in self.items}

    def _contents(self, fields):
        return {
            "items": [
                {
                    "id": f"{LONG_ID}{item_id:016x}",
                    "crawlTimeMsec": str(item_id // 1000),
                    "published": item.published,
                    "title": item.title.replace("&", "＆"),
                    "canonical": [{"href": item.link}],
                    "alternate": [{"href": item.link}],
                    "categories": [
                        STATE + "reading-list",
                        LABEL + self.feeds[item.feed_id].label,
                        *item.states,
                    ],
                    "origin": {"streamId": f"feed/{item.feed_id}"},
                    "summary": {"content": item.html},
                }
                for item_id, item in self._named_items(fields).items()
            ]
        }

    def _edit_tag(self, fields):
        for item in self._named_items(fields).values():
            item.states = (item.states | {fields.get("a")}) - {fields.get("r"), None}
        return "OK"
