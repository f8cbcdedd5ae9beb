"""Labelling stories."""

from towpath.intake.services import Services
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.labels import Label, label_name
from towpath.model.status import Change
from towpath.model.translation import _
from towpath.store.stories import labels


def valid_name(typed: str) -> str:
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

    async def add(self, story_id: int, name: str) -> None:
        await self._db.write_durably(labels.add, story_id, [valid_name(name)])
        self._changes.announce(Change.STARS, Change.LABELS, ids=[story_id])

    async def remove(self, story_id: int, name: str) -> None:
        await self._db.write_durably(labels.remove, story_id, name)
        self._changes.announce(Change.STARS, Change.LABELS, ids=[story_id])
