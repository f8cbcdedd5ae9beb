"""Creating, renaming, moving and deleting folders."""

from collections.abc import Sequence
from typing import Unpack

from towpath.intake.services import Services
from towpath.library.subscriptions import Subscriptions, tidied
from towpath.library.undo import Undo
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Folder, InheritableChanges
from towpath.model.status import Change
from towpath.model.translation import _
from towpath.store.db.database import Connection
from towpath.store.feeds import feed_settings, feeds, folders, reading_lists
from towpath.store.search import renaming


def _valid_name(name: str) -> str:
    if not tidied(name):
        raise TowpathError(ErrorKind.NOT_POSSIBLE, _("A folder needs a name."))
    return tidied(name)


class Folders:
    def __init__(self, services: Services, subscriptions: Subscriptions) -> None:
        self._db = services.db
        self._changes = services.changes
        self._subscriptions = subscriptions

    async def all(self) -> list[Folder]:
        """Return the folders sorted by path, so that each follows its parent."""
        return await self._db.read(folders.all_folders)

    async def create(self, path: Sequence[str]) -> int | None:
        """Return the id of the folder at `path`, creating it if needed. The empty path gives None."""
        folder_id = await self._db.write_durably(folders.ensure, [_valid_name(name) for name in path])
        self._changes.announce(Change.FEEDS)
        return folder_id

    async def rename(self, folder: Folder, name: str) -> None:
        await self._db.write_durably(renaming.relocate_folder, folder.id, folder.parent_id, _valid_name(name))
        self._changes.announce(Change.FEEDS, Change.RULES)

    async def move(self, folder: Folder, parent_id: int | None) -> None:
        await self._db.write_durably(renaming.relocate_folder, folder.id, parent_id, folder.name)
        self._changes.announce(Change.FEEDS, Change.RULES)

    async def set_favourite(self, folder_id: int, favourite: bool) -> None:
        await self._db.write_durably(folders.set_favourite, folder_id, favourite)
        self._changes.announce(Change.FEEDS, Change.STORIES)

    async def configure(self, folder_id: int, **changes: Unpack[InheritableChanges]) -> None:
        """Change the settings that a folder's feeds and subfolders inherit."""
        await self._db.write_durably(folders.configure, folder_id, **changes)
        self._changes.announce(Change.FEEDS, Change.STORIES)

    async def delete(self, folder_id: int) -> Undo:
        """Delete a folder and its subfolders, and unsubscribe from the feeds in them."""

        def contents(db: Connection) -> dict[Folder, list[int]]:
            inside, subscribed = folders.with_descendants(db, folder_id), feeds.all_feeds(db)
            return {
                folder: [feed.id for feed in subscribed if feed.folder_id == folder.id]
                for folder in folders.all_folders(db)
                if folder.id in inside
            }

        def restore(db: Connection) -> None:
            for folder, feed_ids in deleted.items():
                restored_id = folders.restore(db, folder)
                feed_settings.change(db, feed_ids, folder_id=restored_id)
                if folder.follows:
                    reading_lists.set_folder(db, folder.follows.id, restored_id)

        async def undo() -> None:
            await self._db.write_durably(restore)
            await resubscribe()

        deleted = await self._db.read(contents)
        resubscribe = await self._subscriptions.unsubscribe(each for ids in deleted.values() for each in ids)
        await self._db.write_durably(folders.delete, folder_id)
        self._changes.announce(Change.FEEDS)
        return undo
