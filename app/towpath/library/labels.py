"""Labelling stories, and renaming and deleting labels."""

from functools import partial

from towpath.intake.services import Services
from towpath.library.undo import Undo
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.labels import Label, label_name
from towpath.model.rules import Rule
from towpath.model.status import Change
from towpath.model.translation import _
from towpath.model.versions import Version
from towpath.store.db.database import Connection
from towpath.store.search import renaming, rules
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
        self._clock = services.clock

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

    async def rename(self, label_id: int, name: str) -> tuple[int, Undo | None]:
        """Rename a label, or merge it into another that has this name. The rules that name it follow.

        Return the id of the label that has the name now, and after a merge, what undoes it.
        """
        name, now = _valid_name(name), self._clock.now()

        def write(db: Connection) -> tuple[labels.Merged | None, dict[Rule, Rule]]:
            survivor_id, merged = labels.find(db, name) or label_id, None
            before = rules.current(db, now)
            with renaming.renaming_label(db, label_id, survivor_id):
                if survivor_id == label_id:
                    labels.rename(db, label_id, name)
                else:
                    merged = labels.merge(db, label_id, survivor_id)
            after = rules.current(db, now)
            return merged, {new: old for new, old in zip(after, before, strict=True) if new != old}

        merged, rewritten = await self._db.write_durably(write)
        self._changes.announce(Change.STARS, Change.LABELS, Change.RULES)
        return (merged.survivor_id, partial(self._unmerge, merged, rewritten)) if merged else (label_id, None)

    async def delete(self, label_id: int) -> tuple[int, Undo]:
        """Delete a label. Return how many stories are no longer kept, and what undoes it."""

        async def undo() -> None:
            if deleted:
                await self._db.write_durably(labels.restore, deleted)
                self._changes.announce(Change.STARS, Change.LABELS)

        deleted = await self._db.write_durably(labels.delete, label_id)
        self._changes.announce(Change.STARS, Change.LABELS)
        return deleted.no_longer_kept if deleted else 0, undo

    async def _unmerge(self, merged: labels.Merged, rewritten: dict[Rule, Rule]) -> None:
        """`rewritten` maps each rule as the merge left it to what it was. One edited since is left alone."""

        def write(db: Connection) -> None:
            labels.unmerge(db, merged)
            for rule in rules.current(db, self._clock.now()):
                if rule in rewritten:
                    rules.save(db, rewritten[rule])

        await self._db.write_durably(write)
        self._changes.announce(Change.STARS, Change.LABELS, Change.RULES)
