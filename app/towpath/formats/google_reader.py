"""Reads the answers of the Google Reader API.

An answer of the wrong shape is an error, and never an empty list: a sync would take that for removals.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from towpath.model.enclosures import Enclosure
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.sync import DEFAULT_FOLDERS, ServerFeed, ServerItem
from towpath.model.translation import _

LONG_ID_PREFIX = "tag:google.com,2005:reader/item/"

_OLD_READER_ID = re.compile(r"[0-9a-f]{24}")
_STATE = re.compile(r"user/[^/]+/state/com\.google/(.+)")
_TOKEN = re.compile(rb"^Auth=([ -~]+)\r?$", re.MULTILINE)


def unexpected_answer() -> TowpathError:
    return TowpathError(ErrorKind.MALFORMED, _("The sync server’s answer cannot be understood."))


def read_token(body: bytes) -> str | None:
    """Return the token in the answer to a sign-in."""
    found = _TOKEN.search(body)
    return found[1].decode().strip() if found else None


def read_feeds(body: bytes) -> list[ServerFeed]:
    with _checking_shape():
        return [_feed(each) for each in _listed(json.loads(body), "subscriptions")]


def read_added_feed_id(body: bytes) -> str | None:
    """Return the id of the feed that `quickadd` added, or None if it added none."""
    with _checking_shape():
        answer = json.loads(body)
        return _feed_id(answer["streamId"]) if answer.get("numResults") else None


def read_item_ids(body: bytes) -> tuple[list[str], str | None]:
    """Return a page of ids, and the continuation that leads to the next page."""
    with _checking_shape():
        answer = json.loads(body)
        ids = [item_id(str(each["id"])) for each in _listed(answer, "itemRefs")]
        return ids, str(answer["continuation"]) if answer.get("continuation") else None


def read_items(body: bytes) -> list[ServerItem]:
    with _checking_shape():
        return [_item(each) for each in _listed(json.loads(body), "items")]


def item_id(written: str) -> str:
    """Return an id as hex digits, given its long form or its short one, which is signed decimal."""
    digits = written.removeprefix(LONG_ID_PREFIX).lower()
    if _OLD_READER_ID.fullmatch(digits):
        return digits
    return f"{int(digits, 16 if written.startswith(LONG_ID_PREFIX) else 10) % 2**64:016x}"


@contextmanager
def _checking_shape() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise unexpected_answer() from error


def _listed(answer: Any, key: str) -> list[Any]:
    if not isinstance(answer[key], list | None):  # Go writes an empty list as null
        raise TypeError(key)
    return answer[key] or []


def _text(value: Any) -> str:
    """JSON can hold half of a surrogate pair, which SQLite cannot."""
    return str(value or "").encode(errors="replace").decode()


def server_title(value: Any) -> str:
    """Restore the three characters that FreshRSS 1.25 writes in their full-width forms."""
    return _text(value).translate(str.maketrans("＆＜＞", "&<>"))


def _feed_id(value: Any) -> str:
    return "feed/" + _text(value).removeprefix("feed/")


def _feed(feed: Any) -> ServerFeed:
    folder_names = [
        server_title(each.get("label") or each["id"].partition("/label/")[2])
        for each in feed.get("categories") or []
    ]
    return ServerFeed(
        id=_feed_id(feed["id"]),
        url=_text(feed.get("url") or feed["id"].removeprefix("feed/")),  # BazQux has the URL only in the id
        title=server_title(feed.get("title")),
        folder_name=min((name for name in folder_names if name not in DEFAULT_FOLDERS), default=""),
        site_url=_text(feed.get("htmlUrl")) or None,
    )


def _item(item: Any) -> ServerItem:
    states = {found[1] for each in item["categories"] or [] if (found := _STATE.fullmatch(str(each)))}
    links = [each.get("href") for key in ("canonical", "alternate") for each in item.get(key) or []]
    texts = [(item.get(key) or {}).get("content") for key in ("content", "summary")]
    return ServerItem(
        id=item_id(str(item["id"])),
        feed_id=_feed_id(item["origin"]["streamId"]),
        title=server_title(item.get("title")),
        link=_text(next(filter(None, links), None)) or None,
        author=server_title(item.get("author")) or None,
        published=_moment(item.get("published"), per_second=1),
        crawled=_moment(item.get("crawlTimeMsec"), per_second=1000),
        html=_text(next(filter(None, texts), None)),
        enclosures=tuple(
            Enclosure(_text(url), _text(each.get("type")) or None)
            for each in item.get("enclosure") or []
            if (url := each.get("href") or each.get("url"))
        ),
        read="read" in states,
        starred="starred" in states,
    )


def _moment(value: Any, *, per_second: int) -> datetime | None:
    with suppress(ValueError, TypeError, OverflowError, OSError):
        if int(value) > 0:
            return datetime.fromtimestamp(int(value) / per_second, UTC)
    return None
