"""A scripted phone app: a Google Reader client that shares no code with Towpath's. The methods block."""

from typing import NamedTuple

import httpx

STATE = "user/-/state/com.google/"


class PhoneFeed(NamedTuple):
    id: str
    title: str
    label: str | None  # None in the server's default folder


class PhoneItem(NamedTuple):
    id: str
    read: bool
    starred: bool


class Phone:
    """Feeds go by their URLs, and items by their titles."""

    def __init__(self, account):
        self._http = httpx.Client(base_url=account.api_url, trust_env=False, verify=False, timeout=60)
        signed_in = self._http.post(
            "/accounts/ClientLogin", data={"Email": account.user, "Passwd": account.password}
        )
        token = signed_in.raise_for_status().text.partition("Auth=")[2].strip()
        self._http.headers["Authorization"] = f"GoogleLogin auth={token}"
        self._write_token = self._get("token").text.strip()

    def close(self):
        self._http.close()

    def feeds(self):
        found = {}
        for feed in self._get("subscription/list").json()["subscriptions"]:
            label = feed["categories"][0]["label"]
            label = None if label in ("All", "Uncategorized") else label
            found[feed["url"]] = PhoneFeed(feed["id"], feed["title"].replace("＆", "&"), label)
        return found

    def subscribe(self, url, label=None):
        assert self._post("subscription/quickadd", quickadd=url).json()["numResults"]
        if label:
            self.move(url, label)

    def unsubscribe(self, url):
        self._post("subscription/edit", ac="unsubscribe", s=self.feeds()[url].id)

    def rename(self, url, title):
        self._post("subscription/edit", ac="edit", s=self.feeds()[url].id, t=title)

    def move(self, url, label):
        self._post("subscription/edit", ac="edit", s=self.feeds()[url].id, a=f"user/-/label/{label}")

    def items(self):
        """The newest 10,000."""
        listed = self._get("stream/items/ids", s=STATE + "reading-list", n=10_000).json()["itemRefs"]
        ids = [f"tag:google.com,2005:reader/item/{int(each['id']):016x}" for each in listed or []]
        found = {}
        for start in range(0, len(ids), 250):
            for item in self._post("stream/items/contents", i=ids[start : start + 250]).json()["items"]:
                states = {each.partition("/state/com.google/")[2] for each in item["categories"]}
                title = item["title"].replace("＆", "&")
                found[title] = PhoneItem(item["id"], "read" in states, "starred" in states)
        return found

    def mark(self, *titles, **states):
        """As in `mark("Low tide", read=True, starred=False)`. Sends only changes, as Miniflux toggles."""
        items = self.items()
        for state, value in states.items():
            if ids := [items[title].id for title in titles if getattr(items[title], state) != value]:
                self._post("edit-tag", **{"a" if value else "r": STATE + state}, i=ids)

    def _get(self, path, **query):
        return self._http.get(f"/reader/api/0/{path}", params={"output": "json", **query}).raise_for_status()

    def _post(self, path, **form):
        url = f"/reader/api/0/{path}?output=json"
        return self._http.post(url, data={"T": self._write_token, **form}).raise_for_status()
