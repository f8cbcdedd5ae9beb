"""Asking for one feed document, conditionally, and parsing it if it has changed."""

from collections.abc import Container
from dataclasses import dataclass
from functools import partial
from gettext import gettext as _
from hashlib import blake2b

from towpath.intake import jobs
from towpath.intake.services import Services
from towpath.model.feeds import Credentials
from towpath.model.polling import Validators
from towpath.model.trouble import TowpathError, Trouble
from towpath.net.messages import Head, Request, Response
from towpath.net.statuses import bot_wall, raise_for_status
from towpath.river.prepared import PreparedDocument

ACCEPT = (
    "application/atom+xml, application/rss+xml, application/feed+json, "
    "application/xml;q=0.9, text/xml;q=0.9, application/json;q=0.8, */*;q=0.5"
)
DELTA = 226
NOT_MODIFIED = 304


@dataclass(frozen=True, slots=True)
class Fetched:
    head: Head
    validators: Validators
    document: PreparedDocument | None  # None if nothing has changed
    damage: TowpathError | None = None  # the document is only what could be read of it


async def ask(
    services: Services,
    url: str,
    allow_private: bool,
    credentials: Credentials | None,
    validators: Validators | None = None,
) -> Response:
    headers = {"Accept": ACCEPT}
    if validators and validators.etag:
        headers |= {"If-None-Match": validators.etag, "A-IM": "feed"}
    if validators and validators.last_modified:
        headers |= {"If-Modified-Since": validators.last_modified, "A-IM": "feed"}
    return await services.client.fetch(Request(url, allow_private, headers=headers, credentials=credentials))


async def read(
    services: Services,
    response: Response,
    before: Validators | None = None,
    *,
    known: Container[int] = (),
    salvage: bool = False,
) -> Fetched:
    """`salvage` is for a feed that has never been read whole: a few publishers always stop short."""
    before, head = before or Validators(), response.head
    etag, last_modified = head.headers.get("etag"), head.headers.get("last-modified")
    if head.status == NOT_MODIFIED:
        if not (before.etag or before.last_modified):
            raise TowpathError(
                Trouble.SERVER_ERROR, _("The server says “not modified” but never sent the feed.")
            )
        kept = Validators(etag or before.etag, last_modified or before.last_modified, before.body_hash)
        return Fetched(head, kept, None)
    raise_for_status(response)
    # The type can name the encoding, so the same bytes under another type are another document.
    body_hash = blake2b(response.body, digest_size=16)
    body_hash.update((head.content_type or "").encode())
    validators = Validators(etag, last_modified, body_hash.hexdigest())
    if validators.body_hash == before.body_hash:
        return Fetched(head, validators, None)
    parse = partial(
        services.workers.run, jobs.parse_feed, response.body, head.url, head.content_type, known=known
    )
    try:
        return Fetched(head, validators, await parse())
    except TowpathError as error:
        if error.trouble in (Trouble.WEB_PAGE, Trouble.EMPTY) and (wall := bot_wall(response)):
            raise wall from error
        if (
            error.trouble is Trouble.TRUNCATED
            and salvage
            and (part := await parse(accept_cut_off=True)).entries
        ):
            return Fetched(head, Validators(), part, damage=error)
        raise
