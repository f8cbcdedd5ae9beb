"""Fetches an OPML list together with the lists that it includes."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from towpath.formats.urls import for_display, split_credentials
from towpath.intake import jobs
from towpath.intake.services import Services
from towpath.model import limits
from towpath.model.documents import Include, ListedFeed, OpmlList, Skipped
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials
from towpath.model.polling import ReadingListFile, Validators
from towpath.model.translation import _
from towpath.net.conditional import feed_headers, validators_after
from towpath.net.messages import Request
from towpath.net.rate_limits import same_site

INCLUDE_DEPTH = 5
MOST_PARTS = 50
_ACCEPT = "text/x-opml, application/xml;q=0.9, text/xml;q=0.9, */*;q=0.5"


@dataclass(slots=True)
class FetchedList:
    """A list and its included files. `feeds` omits those of files that have not changed."""

    title: str | None = None
    parts: dict[str, ReadingListFile] = field(default_factory=dict)
    feeds: list[tuple[ListedFeed, bool]] = field(default_factory=list)  # and may_reach_private_network
    skipped: list[Skipped] = field(default_factory=list)
    error: TowpathError | None = None  # for the first included file that could not be read

    @property
    def addresses(self) -> set[str]:
        return {url for part in self.parts.values() for url in part.addresses}


async def read_list(
    services: Services,
    url: str,
    credentials: Credentials | None,
    before: Mapping[str, ReadingListFile],
    *,
    may_reach_private_network: bool,
) -> FetchedList:
    """Fetch the list and its includes. Raises only if the list itself cannot be read."""
    fetched, queued = FetchedList(), {url}
    queue = deque([(Include(url), may_reach_private_network, 0)])
    while queue:
        include, allow_private, depth = queue.popleft()
        request = Request(
            include.url, allow_private, credentials=credentials if same_site(url, include.url) else None
        )
        try:
            _refuse_if_beyond_limits(fetched, depth, asked=len(queued) - len(queue))
            part, listed, on_private_network = await _read_part(services, request, before.get(include.url))
        except TowpathError as error:
            if depth == 0:
                raise
            name = for_display(include.url)
            words = _("The included list {list} could not be read. {cause}").format(list=name, cause=error)
            fetched.error = fetched.error or TowpathError(error.kind, words)
            fetched.skipped.append(Skipped(name, str(error)))
            continue
        fetched.parts[include.url] = part
        fetched.title = fetched.title if depth else listed.title
        fetched.skipped += listed.skipped
        fetched.feeds += [(_in_folder(feed, include), on_private_network) for feed in listed.feeds]
        for inner in part.includes:
            if inner.url not in queued:  # this also stops circular includes
                queued.add(inner.url)
                queue.append(
                    (Include(inner.url, include.folder + inner.folder), on_private_network, depth + 1)
                )
    return fetched


async def _read_part(
    services: Services, request: Request, before: ReadingListFile | None
) -> tuple[ReadingListFile, OpmlList, bool]:
    known = before.validators if before else Validators()
    headers = feed_headers(known, deltas=False) | {"Accept": _ACCEPT}
    response = await services.client.fetch(replace(request, headers=headers))
    validators, head = validators_after(response, known), response.head
    if before and validators.body_hash == known.body_hash:
        return replace(before, validators=validators), OpmlList(), head.on_private_network
    listed = await services.workers.run(
        jobs.read_opml, response.body, head.url, head.content_type, including=True
    )
    if not (listed.feeds or listed.includes):
        raise TowpathError(ErrorKind.EMPTY, _("The list names no feeds."))
    addresses = dict.fromkeys(split_credentials(feed.url)[0] for feed in listed.feeds)
    part = ReadingListFile(validators, tuple(addresses), listed.includes[: MOST_PARTS + 1])
    return part, listed, head.on_private_network


def _in_folder(feed: ListedFeed, include: Include) -> ListedFeed:
    # The filter is dropped, because a list from the web must not open an endless stream.
    folder = (include.folder + feed.folder)[: limits.NESTING_DEPTH // 2]
    return ListedFeed(feed.url, feed.title, feed.site_url, folder, feed.privacy)


def _refuse_if_beyond_limits(fetched: FetchedList, depth: int, asked: int) -> None:
    if depth > INCLUDE_DEPTH:
        words = _("Lists are followed no more than {count} deep.").format(count=INCLUDE_DEPTH)
    elif asked > MOST_PARTS:
        words = _("A list is followed through no more than {count} files.").format(count=MOST_PARTS)
    elif sum(len(part.addresses) for part in fetched.parts.values()) >= limits.OPML_FEEDS:
        words = _("The list has more feeds than the limit of {count:,}.").format(count=limits.OPML_FEEDS)
    else:
        return
    raise TowpathError(ErrorKind.TOO_LARGE, words)
