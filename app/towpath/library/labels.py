"""Labelling stories, and renaming and deleting labels."""

from towpath.intake.services import Services
from towpath.library.undo import Undo
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.labels import Label, label_name
from towpath.model.status import Change
from towpath.model.translation import _
from towpath.model.versions import Version
from towpath.store.db.database import Connection
from towpath.store.search import renaming
from towpath.store.stories import labels, mutations, versions


def _valid_name(typed: str) -> str:
    name = label_name(typed)
    if not name:
        raise TowpathError(ErrorKind.NOT_POSSIBLE, _("A label needs a name."))
    if len(name) > limits.LABEL_CHARACTERS:
        words = _("A label’s name can have at most {n:,} characters.")
        raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(n=limits.LABEL_CHARACTERS))
    return name


class Labels:
    def __init__(self, services: Services) -> None:
        self._db = services.db
        self._changes = services.changes

    async def all(self) -> list[Label]:
        """Return the labels in alphabetical order."""
        return await self._db.read(labels.all_labels)

    async def add(self, story_id: int, name: str, version: Version | None = None) -> None:
        """Give a story the label of this name in any case, which is created if there is none.

        `version` is the text that the user is reading. It is kept even if an edit has replaced it since.
        """
        name = _valid_name(name)

        def write(db: Connection) -> None:
            if not mutations.exists(db, story_id):
                raise TowpathError(ErrorKind.NOT_POSSIBLE, _("The story has been removed."))
            if version:
                versions.make_current(db, story_id, version)
            labels.add(db, story_id, [name])

        await self._db.write_durably(write)
        changes = (Change.STARS, Change.LABELS, *([Change.STORIES] if version else []))
        self._changes.announce(*changes, ids=[story_id])

    async def remove(self, story_id: int, name: str) -> None:
        await self._db.write_durably(labels.remove, story_id, name)
        self._changes.announce(Change.STARS, Change.LABELS, ids=[story_id])

    async def rename(self, label_id: int, name: str) -> int:
        """Rename a label, or merge it into another that has this name. The rules that name it follow.

        Return the id of the label that has the name now.
        """
        name = _valid_name(name)

        def write(db: Connection) -> int:
            survivor_id = labels.find(db, name) or label_id
            with renaming.renaming_label(db, label_id, survivor_id):
                labels.rename(db, label_id, name)
            return survivor_id

        survivor_id = await self._db.write_durably(write)
        self._changes.announce(Change.STARS, Change.LABELS, Change.RULES)
        return survivor_id

    async def delete(self, label_id: int) -> tuple[int, Undo]:
        """Delete a label. Return how many stories are no longer kept, and what undoes it."""

        async def undo() -> None:
            if deleted:
                await self._db.write_durably(labels.restore, deleted)
                self._changes.announce(Change.STARS, Change.LABELS)

        deleted = await self._db.write_durably(labels.delete, label_id)
        self._changes.announce(Change.STARS, Change.LABELS)
        return deleted.no_longer_kept if deleted else 0, undo
