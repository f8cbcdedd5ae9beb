"""Requests one feed document conditionally, and parses it if it has changed."""

from collections.abc import Container
from dataclasses import dataclass, replace

from towpath.intake import jobs
from towpath.intake.services import Services
from towpath.intake.sources import SOURCES, kind_of
from towpath.logic.prepared_entries import PreparedDocument
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials
from towpath.model.polling import Validators
from towpath.net.conditional import feed_headers, validators_after
from towpath.net.messages import Head, Request, Response
from towpath.net.rate_limits import HostPaused, host_of, same_site
from towpath.net.status_errors import bot_wall


@dataclass(frozen=True, slots=True)
class Fetched:
    head: Head
    validators: Validators
    document: PreparedDocument | None  # None if nothing has changed
    cut_off: TowpathError | None = None  # set if the document was cut off, and only its start was read


async def ask(
    services: Services,
    url: str,
    allow_private: bool,
    credentials: Credentials | None,
    validators: Validators | None = None,
    *,
    cookies: tuple[tuple[str, str], ...] = (),
) -> Response:
    """Fetch the URL. A source that is not a document may never end, so only its opening is read.

    A 429 is raised as HostPaused, since it says nothing about the feed.
    """
    inspected = 0

    def is_other_source(body: bytearray) -> bool:
        nonlocal inspected
        is_opening, inspected = inspected < limits.OPENING_BYTES, len(body)
        return is_opening and kind_of(body) in SOURCES

    headers = feed_headers(validators, deltas=True)
    response = await services.client.fetch(
        Request(
            url,
            allow_private,
            headers=headers,
            credentials=credentials,
            cookies=cookies,
            stop_when=is_other_source,
        )
    )
    if response.head.status == 429 and not bot_wall(response):
        host = host_of(response.head.url)
        raise HostPaused(host, services.quotas.until(host) or services.clock.now(), refused=True)
    return response


async def read(
    services: Services,
    response: Response,
    before: Validators | None = None,
    *,
    known: Container[int] = (),
    salvage: bool = False,
) -> Fetched:
    """Parse the response, unless its body is the one that `before` describes.

    `salvage` accepts the start of a cut-off document, because a few publishers never send the end.
    """
    if source := SOURCES.get(kind_of(response.body)):
        raise source.not_set_up()
    before, head = before or Validators(), response.head
    validators = validators_after(response, before)
    if validators.body_hash == before.body_hash:
        return Fetched(head, validators, None)

    async def parse(*, accept_cut_off: bool = False) -> PreparedDocument:
        source = (response.body, head.url, head.content_type)
        parsed = await services.workers.run(
            jobs.parse_feed, *source, known=known, accept_cut_off=accept_cut_off
        )
        return without_foreign_pages(parsed, head.url)

    try:
        return Fetched(head, validators, await parse())
    except TowpathError as error:
        if error.kind in (ErrorKind.WEB_PAGE, ErrorKind.EMPTY) and (wall := bot_wall(response)):
            raise wall from error
        is_salvageable = salvage and error.kind is ErrorKind.TRUNCATED
        if is_salvageable and (part := await parse(accept_cut_off=True)).entries:
            return Fetched(head, Validators(), part, cut_off=error)
        raise


def without_foreign_pages(document: PreparedDocument, url: str) -> PreparedDocument:
    """Drop the pagination links that lead away from the site of `url`."""

    def if_same_site(link: str | None) -> str | None:
        return link if link and same_site(url, link) else None

    return replace(
        document, next_url=if_same_site(document.next_url), older_url=if_same_site(document.older_url)
    )
