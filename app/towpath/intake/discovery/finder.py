"""Finds the feeds for a pasted URL or account name."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from towpath.formats.sites import feed_urls, hosts, lookups
from towpath.formats.urls import split_credentials
from towpath.intake import feed_request, jobs
from towpath.intake.feed_request import Fetched
from towpath.intake.services import Services
from towpath.intake.sources import kind_of
from towpath.logic.polling import redirects
from towpath.model.documents import FeedLink
from towpath.model.errors import ErrorKind, HttpsFailed, TowpathError
from towpath.model.feeds import Credentials
from towpath.model.subscribing import FoundFeed
from towpath.model.translation import _
from towpath.net.messages import Request, Response
from towpath.net.rate_limits import HostPaused, host_of, origin_of, same_site
from towpath.net.status_errors import raise_for_status

CANDIDATES = 8
PREVIEW_ENTRIES = 5
USUAL_PATHS = ("/feed", "/rss.xml", "/atom.xml", "/feed.xml", "/index.xml")
_MAY_MEAN_NO_HTTPS = (ErrorKind.UNREACHABLE, ErrorKind.TIMED_OUT, ErrorKind.BAD_CERTIFICATE, ErrorKind.PROXY)


@dataclass(frozen=True, slots=True)
class Find:
    feed: FoundFeed
    fetched: Fetched | None  # saves a second request on subscribing; None if it is unread or not polled
    asked_url: str  # before any permanent redirect

    @property
    def target_url(self) -> str:
        """The URL after any permanent redirect."""
        return (self.fetched and self.fetched.head.moved_to) or self.feed.url


async def find_feeds(
    services: Services,
    pasted: str,
    credentials: Credentials | None = None,
    *,
    may_reach_private_network: bool = True,
) -> list[Find]:
    """Return at least one feed, best first, or raise TowpathError."""
    errors = []
    for page_url in feed_urls.page_urls(pasted):
        url, inline = split_credentials(page_url.partition("#")[0])
        search = _Search(services, url, credentials or inline, may_reach_private_network)
        try:
            return await search.run()
        except TowpathError as error:
            # http is never offered where it would send a password unencrypted.
            may_offer_http = error.kind in _MAY_MEAN_NO_HTTPS and not (
                search.answered or credentials or inline
            )
            if may_offer_http and (http_url := feed_urls.http_alternative(pasted)):
                raise HttpsFailed(error, http_url) from error
            errors.append(error)
    raise errors[0]


class _Search:
    def __init__(
        self, services: Services, url: str, credentials: Credentials | None, may_reach_private_network: bool
    ) -> None:
        self.answered = False  # whether any server has answered
        self._services = services
        self._url = url
        self._credentials = credentials
        self._trusted = may_reach_private_network
        self._tried = {url}
        self._failures: list[TowpathError] = []

    async def run(self) -> list[Find]:
        lookup = lookups.lookup_for(self._url)
        finds = await (self._look_up(lookup) if lookup else self._try_url())
        variants = [link for find in finds for link in feed_urls.variants(find.target_url)]
        is_unread = finds[0].feed.unread_because is not None
        finds += await self._try_all(variants, allow_private=False, labelled=True, may_wait=is_unread)
        distinct: dict[str, Find] = {}
        for find in sorted(finds, key=lambda find: not find.feed.kind.is_polled):  # ordinary feeds first
            distinct.setdefault(find.fetched.head.url if find.fetched else find.feed.url, find)
        return list(distinct.values())

    async def _try_url(self) -> list[Find]:
        if hosts.known_quota(host_of(self._url)) and (by_rule := feed_urls.site_feeds(self._url)):
            # A request for the page would use up the turn that its feed needs.
            if finds := await self._try_all(by_rule, allow_private=False, labelled=True):
                return finds
            raise self._failures[0] if self._failures else _no_feed()
        page = None
        try:
            page = await self._ask(self._url, self._trusted)
            return [await self._find(FeedLink(self._url), page, self._trusted)]
        except TowpathError as error:
            if page and (lookup := lookups.lookup_for(page.head.url)):  # a short link led there
                return await self._look_up(lookup)
            if page and (wall := lookups.consent_wall(page.head.url)):
                return await self._search_further(None, wall)
            return await self._search_further(page, error)

    async def _look_up(self, lookup: lookups.Lookup) -> list[Find]:
        answer = await self._services.client.fetch(Request(lookup.api_url))
        self.answered = True
        raise_for_status(answer)
        links = await self._services.workers.run(lookups.feed_links, lookup, answer.body)
        if finds := await self._try_all(links, allow_private=False):
            return finds
        raise self._failures[0] if self._failures else _no_feed()

    async def _search_further(self, response: Response | None, error: TowpathError) -> list[Find]:
        """Search by the page's links and by site rules, which work even if the site withholds its page."""
        page = response if error.kind is ErrorKind.WEB_PAGE else None
        on_private_network = page.head.on_private_network if page else False
        final_url = response.head.url if response else self._url
        by_rule = feed_urls.site_feeds(self._url) or feed_urls.site_feeds(final_url)
        labels = {link.url: link.title for link in by_rule}
        links = [FeedLink(link.url, labels.get(link.url)) for link in await self._links_on(page)]
        finds = await self._try_all([*links, *by_rule], allow_private=on_private_network, labelled=True)
        # Site rules come first, because a playlist's page, for example, links to its owner's channel.
        finds.sort(key=lambda find: [*labels, find.asked_url].index(find.asked_url))
        if page and not finds and not self._failures:
            finds = await self._try_site(page)
        if finds:
            return finds
        if page is None:
            may_be_feed = not (by_rule or feed_urls.is_page(self._url))
            if may_be_feed and (unread := self._unread(FeedLink(self._url), error, self._trusted)):
                return [unread]
            raise error
        if self._failures:
            raise self._failures[0]
        raise _no_feed()

    async def _try_site(self, page: Response) -> list[Find]:
        """Try the links on the site's front page, and then the usual paths of feeds."""
        home, on_private_network = f"{origin_of(page.head.url)}/", page.head.on_private_network
        if urlsplit(page.head.url).path.strip("/"):
            with suppress(TowpathError):
                links = await self._links_on(await self._ask(home, on_private_network))
                if finds := await self._try_all(links, allow_private=on_private_network):
                    return finds
        for path in USUAL_PATHS:
            if finds := await self._try_all(
                [FeedLink(urljoin(home, path))], allow_private=on_private_network, may_wait=False
            ):
                return finds
        # Other errors from guessed URLs would not help the user.
        self._failures = [error for error in self._failures if isinstance(error, HostPaused)]
        return []

    async def _links_on(self, page: Response | None) -> list[FeedLink]:
        if page is None:
            return []
        return await self._services.workers.run(
            jobs.feed_links, page.body, page.head.url, page.head.content_type
        )

    async def _try_all(
        self, links: list[FeedLink], *, allow_private: bool, labelled: bool = False, may_wait: bool = True
    ) -> list[Find]:
        """Return the links that are feeds, and with `may_wait` those that cannot be read yet."""

        async def attempt(link: FeedLink) -> Find | None:
            link = link if labelled else FeedLink(link.url)
            try:
                response = await self._ask(link.url, allow_private)
                return await self._find(link, response, allow_private)
            except TowpathError as error:
                self._failures.append(error)
                return self._unread(link, error, allow_private) if may_wait else None

        fresh: list[FeedLink] = []
        for link in links:
            url = split_credentials(link.url)[0]
            if url not in self._tried and len(fresh) < CANDIDATES:
                self._tried.add(url)
                fresh.append(FeedLink(url, link.title))
        return [find for find in await asyncio.gather(*map(attempt, fresh)) if find]

    def _unread(self, link: FeedLink, error: TowpathError, allow_private: bool) -> Find | None:
        """Offer a feed without having read it, if the error is its host's and will pass."""
        if isinstance(error, HostPaused):
            cause = str(error)
        elif hosts.may_be_outage(link.url, error) and hosts.is_well_formed(link.url):
            cause = _("{site}’s feeds seem to be down.").format(site=hosts.site_with_outages(link.url))
        else:
            return None
        found = FoundFeed(
            url=link.url,
            title=urlsplit(link.url).hostname or link.url,
            recent=(),
            may_reach_private_network=allow_private,
            variant=link.title,
            credentials=self._credentials_for(link.url),
            unread_because=cause,
        )
        return Find(found, None, link.url)

    async def _ask(self, url: str, allow_private: bool) -> Response:
        response = await feed_request.ask(
            self._services, url, allow_private, self._credentials_for(url), cookies=lookups.cookies_for(url)
        )
        self.answered = True
        return response

    def _credentials_for(self, url: str) -> Credentials | None:
        return self._credentials if same_site(self._url, url) else None

    def _stores_redirect(self, url: str, target: str) -> bool:
        """Whether to subscribe to a permanent redirect's target at once. Any other could be a mistake."""
        # A password that follows a redirect to https must not be sent over http for another week.
        protects_password = self._credentials_for(target) and origin_of(url) != origin_of(target)
        return bool(protects_password) or redirects.is_harmless(url, target)

    async def _find(self, link: FeedLink, response: Response, allow_private: bool) -> Find:
        if not (kind := kind_of(response.body)).is_polled:
            title, credentials = urlsplit(link.url).hostname or link.url, self._credentials_for(link.url)
            found = FoundFeed(link.url, title, (), allow_private, credentials=credentials, kind=kind)
            return Find(found, None, link.url)
        fetched = await feed_request.read(self._services, response, salvage=True)
        assert fetched.document is not None
        moved_to = fetched.head.moved_to
        if moved_to and not self._stores_redirect(link.url, moved_to):
            moved_to = None
        url = moved_to or link.url
        found = FoundFeed(
            url=url,
            title=fetched.document.title or urlsplit(url).hostname or url,
            recent=fetched.document.entries[:PREVIEW_ENTRIES],
            may_reach_private_network=allow_private and (fetched.head.on_private_network or not moved_to),
            variant=link.title,
            credentials=self._credentials_for(url),
        )
        return Find(found, fetched, link.url)


def _no_feed() -> TowpathError:
    return TowpathError(ErrorKind.WEB_PAGE, _("That is a web page, and no feed could be found for it."))
