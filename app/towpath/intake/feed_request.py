"""Asking for one feed document, conditionally, and parsing it if it has changed."""

from collections.abc import Container
from dataclasses import dataclass
from gettext import gettext as _
from urllib.parse import urlsplit

from towpath.formats.feeds.firehose_splitter import OPENING_BYTES, is_firehose
from towpath.intake import jobs
from towpath.intake.services import Services
from towpath.logic.prepared_entries import PreparedDocument
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials
from towpath.model.polling import Validators
from towpath.model.subscribing import FoundFeed
from towpath.net.conditional import feed_headers, validators_after
from towpath.net.messages import Head, Request, Response
from towpath.net.status_errors import bot_wall


@dataclass(frozen=True, slots=True)
class Fetched:
    head: Head
    validators: Validators
    document: PreparedDocument | None  # None if nothing has changed
    damage: TowpathError | None = None  # the document is only what could be read of it


class IsFirehose(TowpathError):
    def __init__(self, url: str, trusted: bool, credentials: Credentials | None) -> None:
        words = _("This is a firehose, an endless stream of entries. It needs a filter to say which to keep.")
        super().__init__(ErrorKind.FIREHOSE, words)
        title = urlsplit(url).hostname or url
        self.found = FoundFeed(url, title, (), trusted, credentials=credentials, firehose=True)


async def ask(
    services: Services,
    url: str,
    allow_private: bool,
    credentials: Credentials | None,
    validators: Validators | None = None,
) -> Response:
    looked_at = 0

    def inspect(body: bytearray) -> None:
        nonlocal looked_at
        if looked_at < OPENING_BYTES and is_firehose(body):
            raise IsFirehose(url, allow_private, credentials)
        looked_at = len(body)

    headers = feed_headers(validators, deltas=True)
    return await services.client.fetch(
        Request(url, allow_private, headers=headers, credentials=credentials, inspect=inspect)
    )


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
    validators = validators_after(response, before)
    if validators.body_hash == before.body_hash:
        return Fetched(head, validators, None)

    async def parse(*, accept_cut_off: bool = False) -> PreparedDocument:
        return await services.workers.run(
            jobs.parse_feed,
            response.body,
            head.url,
            head.content_type,
            known=known,
            accept_cut_off=accept_cut_off,
        )

    try:
        return Fetched(head, validators, await parse())
    except TowpathError as error:
        if error.kind in (ErrorKind.WEB_PAGE, ErrorKind.EMPTY) and (wall := bot_wall(response)):
            raise wall from error
        if (
            error.kind is ErrorKind.TRUNCATED
            and salvage
            and (part := await parse(accept_cut_off=True)).entries
        ):
            return Fetched(head, Validators(), part, damage=error)
        raise
