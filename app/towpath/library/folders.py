"""Making, moving and deleting folders."""

from collections.abc import Sequence
from gettext import gettext as _

from towpath.intake.services import Services
from towpath.library.subscriptions import Subscriptions, tidied
from towpath.library.undo import Undo
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Folder
from towpath.model.status import Change
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds, folders, reading_lists, renaming


def _named(name: str) -> str:
    if not tidied(name):
        raise TowpathError(ErrorKind.NOT_POSSIBLE, _("A folder needs a name."))
    return tidied(name)


class Folders:
    def __init__(self, services: Services, subscriptions: Subscriptions) -> None:
        self._db = services.db
        self._changes = services.changes
        self._subscriptions = subscriptions

    async def all(self) -> list[Folder]:
        """By name, each straight after its parent."""
        return await self._db.read(folders.all_folders)

    async def create(self, path: Sequence[str]) -> int | None:
        """The id of the folder at `path`, whether or not it was there. The empty path is the top level."""
        folder_id = await self._db.write_durably(folders.ensure, [_named(name) for name in path])
        self._changes.announce(Change.FEEDS)
        return folder_id

    async def rename(self, folder: Folder, name: str) -> None:
        await self._db.write_durably(renaming.relocate_folder, folder.id, folder.parent_id, _named(name))
        self._changes.announce(Change.FEEDS, Change.RULES)

    async def move(self, folder: Folder, parent_id: int | None) -> None:
        await self._db.write_durably(renaming.relocate_folder, folder.id, parent_id, folder.name)
        self._changes.announce(Change.FEEDS, Change.RULES)

    async def set_favourite(self, folder_id: int, favourite: bool) -> None:
        await self._db.write_durably(folders.set_favourite, folder_id, favourite)
        self._changes.announce(Change.FEEDS, Change.STORIES)

    async def delete(self, folder_id: int) -> Undo:
        """Its subfolders go with it, and the feeds in them are unsubscribed."""

        def contents(db: Connection) -> dict[Folder, list[int]]:
            inside, subscribed = folders.with_descendants(db, folder_id), feeds.all_feeds(db)
            return {
                folder: [feed.id for feed in subscribed if feed.folder_id == folder.id]
                for folder in folders.all_folders(db)
                if folder.id in inside
            }

        def put_back(db: Connection) -> None:
            for folder, feed_ids in held.items():
                restored_id = folders.ensure(db, folder.path)
                folders.set_favourite(db, restored_id, folder.favourite)
                feeds.update(db, feed_ids, folder_id=restored_id)
                if folder.follows:
                    reading_lists.update(db, folder.follows.id, folder_id=restored_id)

        async def undo() -> None:
            await self._db.write_durably(put_back)
            await resubscribe()

        held = await self._db.read(contents)
        resubscribe = await self._subscriptions.unsubscribe(each for ids in held.values() for each in ids)
        await self._db.write_durably(folders.delete, folder_id)
        self._changes.announce(Change.FEEDS)
        return undo
