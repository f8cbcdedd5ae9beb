"""Conditional requests for feeds, shared by the app and the relay."""

import re
from hashlib import sha256

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.polling import Validators
from towpath.model.translation import _
from towpath.net.messages import Response
from towpath.net.status_errors import raise_for_status

ACCEPT = (
    "application/atom+xml, application/rss+xml, application/feed+json, "
    "application/xml;q=0.9, text/xml;q=0.9, application/json;q=0.8, */*;q=0.5"
)
DELTA = 226
NOT_MODIFIED = 304


def feed_headers(validators: Validators | None, *, deltas: bool) -> dict[str, str]:
    conditions = {}
    if validators and validators.etag:
        conditions["If-None-Match"] = _with_bare_tag(validators.etag)
    if validators and validators.last_modified:
        conditions["If-Modified-Since"] = validators.last_modified
    return {"Accept": ACCEPT, **conditions, **({"A-IM": "feed"} if conditions and deltas else {})}


def _with_bare_tag(etag: str) -> str:
    """Apache 2.4 adds a suffix to the tag of what it compresses, and then matches only the tag without it."""
    bare = re.sub(r'-(?:gzip|br)"$', '"', etag)
    return etag if bare == etag else f"{bare}, {etag}"


def validators_after(response: Response, before: Validators) -> Validators:
    """Return the validators to store. The document has changed if `body_hash` has.

    Raises TowpathError for an error status.
    """
    head = response.head
    etag, last_modified = head.headers.get("etag"), head.headers.get("last-modified")
    if head.status == NOT_MODIFIED:
        if not (before.etag or before.last_modified or before.body_hash):
            raise TowpathError(
                ErrorKind.SERVER_ERROR, _("The server says “not modified” but never sent the feed.")
            )
        return Validators(etag or before.etag, last_modified or before.last_modified, before.body_hash)
    raise_for_status(response)
    # The type can name the encoding, so the same bytes under another type are another document.
    body_hash = sha256(response.body)
    body_hash.update((head.content_type or "").encode())
    return Validators(etag, last_modified, body_hash.hexdigest()[:32])
