"""One visit to a feed: the pages that it reads, each committed with the state that it leads to."""

from collections.abc import Callable
from dataclasses import replace
from gettext import gettext as _

from towpath.intake import fetching
from towpath.intake.commits import Commits
from towpath.intake.fetching import Fetched
from towpath.intake.ingest import Ingested, Source, ingest
from towpath.intake.services import Services
from towpath.model.feeds import Feed
from towpath.model.limits import MEGABYTE
from towpath.model.polling import PollState, Validators
from towpath.model.status import Change
from towpath.model.trouble import TowpathError, Trouble
from towpath.net.manners import same_site
from towpath.net.messages import Response
from towpath.river.prepared import PreparedDocument
from towpath.store import feeds, polling
from towpath.store.database import Connection
from towpath.store.search import Unindexed

PAGES_A_VISIT = 25
BYTES_A_VISIT = 50 * MEGABYTE
# After any other failure, a page is tried again later.
NO_SUCH_PAGE = (
    Trouble.NOT_FOUND,
    Trouble.GONE,
    Trouble.REFUSED,
    Trouble.WEB_PAGE,
    Trouble.WRONG_FORMAT,
    Trouble.TOO_LARGE,
    Trouble.FORBIDDEN_ADDRESS,
    Trouble.REDIRECT_LOOP,
)

Settle = Callable[[Connection, Feed, Ingested], PollState]


class Unsubscribed(Exception):
    """The feed was removed, or merged into another, while it was being fetched."""


class Visit:
    def __init__(self, services: Services, commits: Commits, feed: Feed, state: PollState) -> None:
        self.services = services
        self._commits = commits
        self.feed = feed
        self.state = state
        self.added = 0
        self._visited = {feed.url}
        self._bytes = 0

    @property
    def spent(self) -> bool:
        return len(self._visited) > PAGES_A_VISIT or self._bytes > BYTES_A_VISIT

    def has_read(self, url: str | None) -> bool:
        return url in self._visited

    async def read_head(self, validators: Validators, copy: Response | None = None) -> Fetched:
        feed = self.feed
        credentials = await self.services.vault.credentials(feed.login, feed.url)
        response = copy or await fetching.ask(self.services, feed.url, feed.trusted, credentials, validators)
        if response.head.status == 410 and response.head.url not in (feed.url, response.head.moved_to):
            raise TowpathError(
                Trouble.NOT_FOUND, _("The feed redirects, for now, to something that is gone.")
            )
        fetched = await fetching.read(
            self.services,
            response,
            validators,
            known=set(self.state.stories),
            salvage=feed.fetched_at is None,
        )
        self._visited.add(fetched.head.url)
        return fetched

    async def read_page(self, url: str, validators: Validators | None = None) -> Fetched:
        """A page that the feed links to. One with no body at all is an empty page."""
        self._visited.add(url)
        credentials = await self.services.vault.credentials(self.feed.login, url)
        response = await fetching.ask(self.services, url, self.feed.private, credentials, validators)
        self._bytes += len(response.body)
        if not same_site(url, response.head.url):
            raise TowpathError(Trouble.FORBIDDEN_ADDRESS, _("A page of this feed redirects to another site."))
        if response.head.status in (200, 204) and not response.body.strip():
            return Fetched(response.head, Validators(), PreparedDocument())
        return await fetching.read(self.services, response, validators)

    async def commit(
        self,
        document: PreparedDocument | None,
        source: Source,
        settle: Settle,
        prepare: Callable[[Connection], None] | None = None,
    ) -> Ingested:
        """Store the document's entries and the state that `settle` gives, in one transaction."""

        def transaction(
            db: Connection, unindexed: Unindexed | None = None
        ) -> tuple[Feed, PollState, Ingested]:
            feed = self._current(db)
            if prepare:
                prepare(db)
                feed = self._current(db)
            now, unparsed = self.services.clock.now(), self.state.stories
            ingested = (
                ingest(db, feed, document, source, now, unparsed, unindexed) if document else Ingested()
            )
            state = settle(db, feed, ingested)
            polling.save_state(db, feed.id, state)
            return self._current(db), state, ingested

        self.feed, self.state, ingested = await (
            self.services.db.write(transaction)  # alone, as a move can merge another feed's stories
            if prepare
            else self._commits.write(transaction, len(document.entries) if document else 0)
        )
        self.added += ingested.added
        stories = [Change.STORIES] if ingested.added or ingested.changed or prepare else []
        self.services.changes.announce(*stories, Change.FEEDS)
        return ingested

    def _current(self, db: Connection) -> Feed:
        feed = feeds.by_id(db, self.feed.id)
        if feed is None:
            raise Unsubscribed
        return feed


def own_links(fetched: Fetched) -> PreparedDocument | None:
    """The document, without any link to a page on another origin."""

    def own(url: str | None) -> str | None:
        return url if url and same_site(fetched.head.url, url) else None

    document = fetched.document
    return document and replace(document, next_url=own(document.next_url), older_url=own(document.older_url))
