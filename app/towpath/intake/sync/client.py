"""A client of the Google Reader API."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from urllib.parse import urlencode

from towpath.formats import google_reader
from towpath.intake.sync.sign_in import Fields, api_request, new_token, raise_for_api_status
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.sync import MINIFLUX_DEFAULT_FOLDER, ItemState, ServerFeed, ServerItem, Session
from towpath.model.translation import _
from towpath.net.client import HttpClient
from towpath.net.messages import Response
from towpath.net.rate_limits import host_of

ITEMS_PER_CALL = 250  # PHP drops the fields of a form after the first 1,000, and FreshRSS still says OK
IDS_PER_PAGE = 10_000
MOST_IDS = 2_000_000

_STATE = "user/-/state/com.google/"
_FOLDER = "user/-/label/"  # the API calls a folder a label


class ReaderClient:
    """Any failure is a TowpathError. No call is repeated, except once after a 401.

    `password` is asked only when the server refuses the token, and `on_new_session` then gets the new one.
    """

    def __init__(
        self,
        http: HttpClient,
        session: Session,
        password: Callable[[], Awaitable[str | None]] | None = None,
        on_new_session: Callable[[Session], Awaitable[None]] | None = None,
    ) -> None:
        self.session = session
        self.on_private_network = False  # as of the server's last answer
        self._http = http
        self._password = password
        self._on_new_session = on_new_session
        self._write_token: str | None = None

    async def feeds(self) -> list[ServerFeed]:
        return google_reader.read_feeds(await self._call("subscription/list"))

    async def subscribe(self, url: str) -> str | None:
        """Return the new feed's id, or None if the server cannot fetch the feed or has it already."""
        response = await self._send("subscription/quickadd", form=[("quickadd", url)])
        if response.head.status in (400, 500):  # as Miniflux 2.2 says either
            return None
        raise_for_api_status(response)
        return google_reader.read_added_feed_id(response.body)

    async def unsubscribe(self, feed_id: str) -> None:
        """This also deletes the feed's stars on the server."""
        await self._change("subscription/edit", [("ac", "unsubscribe"), ("s", feed_id)])

    async def rename(self, feed_id: str, title: str) -> None:
        await self._edit(feed_id, ("t", title))

    async def move(self, feed: ServerFeed, folder_name: str) -> None:
        """Put the feed in another folder. The empty name is the server's default folder."""
        add = [("a", _FOLDER + folder_name)] if folder_name else []
        remove = [("r", _FOLDER + feed.folder_name)] if feed.folder_name else []
        await self._edit(feed.id, *add, *remove)
        # Miniflux 2.2 ignores the removal of a folder.
        if not folder_name and any(each.id == feed.id and each.folder_name for each in await self.feeds()):
            await self._edit(feed.id, ("a", _FOLDER + MINIFLUX_DEFAULT_FOLDER))

    async def all_ids(self, since: datetime | None = None) -> list[str]:
        """Servers compare `since` with either publication or arrival, so it cannot serve as a cursor."""
        return await self._ids(("s", _STATE + "reading-list"), *_earliest(since))

    async def unread_ids(self) -> list[str]:
        return await self._ids(("s", _STATE + "reading-list"), ("xt", _STATE + ItemState.READ))

    async def starred_ids(self) -> list[str]:
        return await self._ids(("s", _STATE + ItemState.STARRED))

    async def ids_in_feed(self, feed_id: str, since: datetime | None = None) -> list[str]:
        return await self._ids(("s", feed_id), *_earliest(since))

    async def items(self, ids: Iterable[str]) -> list[ServerItem]:
        """Return those of the items that the server still has, in any order."""
        items = []
        for batch in _batches(ids):
            response = await self._send("stream/items/contents", form=_id_fields(batch))
            if not _says_no_items(response):
                raise_for_api_status(response)
                found = await asyncio.to_thread(google_reader.read_items, response.body)
                items += [item for item in found if item.id in batch]
        return items

    async def mark(self, ids: Iterable[str], state: ItemState, value: bool) -> None:
        """Set or clear a state. Read it first: before 2.3, Miniflux clears a state that is set again."""
        for batch in _batches(ids):
            await self._change("edit-tag", [("a" if value else "r", _STATE + state), *_id_fields(batch)])

    async def _ids(self, *filters: tuple[str, str]) -> list[str]:
        ids: dict[str, None] = {}
        query = [*filters, ("n", str(IDS_PER_PAGE))]
        position: Fields = []
        while True:
            body = await self._call("stream/items/ids", query=[*query, *position])
            page, continuation = await asyncio.to_thread(google_reader.read_item_ids, body)
            count_before = len(ids)
            ids.update(dict.fromkeys(page))
            if len(ids) > MOST_IDS:
                words = _("The sync server lists more than the limit of {count:,} items.")
                raise TowpathError(ErrorKind.TOO_LARGE, words.format(count=MOST_IDS))
            if continuation is None or not page:
                return list(ids)
            if len(ids) == count_before:  # the server ignores continuations
                raise google_reader.unexpected_answer()
            position = [("c", continuation)]

    async def _edit(self, feed_id: str, *changes: tuple[str, str]) -> None:
        await self._change("subscription/edit", [("ac", "edit"), ("s", feed_id), *changes])

    async def _change(self, path: str, form: Fields) -> None:
        if (await self._call(path, form=form)).strip() != b"OK":
            raise google_reader.unexpected_answer()

    async def _call(self, path: str, query: Fields = (), form: Fields | None = None) -> bytes:
        response = await self._send(path, query, form)
        raise_for_api_status(response)
        return response.body

    async def _send(self, path: str, query: Fields = (), form: Fields | None = None) -> Response:
        response = await self._attempt(path, query, form)
        if response.head.status == 401:
            await self._renew_tokens()
            response = await self._attempt(path, query, form)
        if response.head.status == 401:
            words = _("{host} no longer accepts this sign-in. Connect again.")
            raise TowpathError(ErrorKind.NEEDS_PASSWORD, words.format(host=host_of(self.session.api_url)))
        return response

    async def _attempt(self, path: str, query: Fields, form: Fields | None) -> Response:
        if form is not None:
            if self._write_token is None:
                response = await self._attempt("token", (), None)
                if response.head.status == 401:
                    return response
                raise_for_api_status(response)
                self._write_token = response.body.decode(errors="replace").strip()
            form = [("T", self._write_token), *form]
        url = f"{self.session.api_url}/reader/api/0/{path}?{urlencode([('output', 'json'), *query])}"
        headers = {"Authorization": f"GoogleLogin auth={self.session.token}"}
        response = await self._http.fetch(api_request(url, form, headers))
        self.on_private_network = response.head.on_private_network
        return response

    async def _renew_tokens(self) -> None:
        self._write_token = None
        if self._password and (password := await self._password()):
            token = await new_token(self._http, self.session.api_url, self.session.user, password)
            self.session = replace(self.session, token=token)
            if self._on_new_session:
                await self._on_new_session(self.session)


def _earliest(since: datetime | None) -> Fields:
    return [("ot", str(int(since.timestamp())))] if since else []


def _batches(ids: Iterable[str]) -> Iterator[Collection[str]]:
    remaining = iter(dict.fromkeys(ids))
    while batch := dict.fromkeys(islice(remaining, ITEMS_PER_CALL)):
        yield batch


def _id_fields(ids: Iterable[str]) -> Fields:
    """Miniflux before 2.2.9 reads the short form as hex, and so would act on other items."""
    return [("i", google_reader.LONG_ID_PREFIX + each) for each in ids]


def _says_no_items(response: Response) -> bool:
    """Miniflux 2.2 answers with an error when it has none of the items."""
    return response.head.status in (400, 500) and b"no items" in response.body
