"""Writing notes on stories."""

from towpath.intake.services import Services
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.status import Change
from towpath.model.translation import _
from towpath.model.versions import Version
from towpath.store.db.database import Connection
from towpath.store.stories import mutations, notes, versions


class Notes:
    def __init__(self, services: Services) -> None:
        self._db = services.db
        self._changes = services.changes

    async def save(
        self, story_id: int, text: str, version: Version | None = None, *, original: str | None = None
    ) -> None:
        """Replace a story's note. Blank text removes it.

        `version` is the text that the user is reading. It is kept even if an edit has replaced it since.
        `original` is the note that the user edited. If it has changed since, both texts are kept.
        """
        if len(text) > limits.NOTE_CHARACTERS:
            words = _("A note can have at most {n:,} characters.")
            raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(n=limits.NOTE_CHARACTERS))

        def write(db: Connection) -> None:
            if not mutations.exists(db, story_id):
                raise TowpathError(ErrorKind.NOT_POSSIBLE, _("The story has been removed."))
            if version:
                versions.make_current(db, story_id, version)
            if original is None:
                notes.save(db, story_id, text)
            else:
                notes.save_edit(db, story_id, text, original)

        await self._db.write_durably(write)
        self._changes.announce(Change.STARS, *([Change.STORIES] if version else []), ids=[story_id])
