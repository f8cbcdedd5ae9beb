"""Accepting or declining a feed's pending move, and the messages that describe one."""

from collections.abc import Callable

from towpath.intake.polling.move_feed import move_as_asked
from towpath.intake.services import Services
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.moves import Merge, Move
from towpath.model.status import Change
from towpath.model.translation import _, ngettext
from towpath.store import feed_merges
from towpath.store.db.database import Connection
from towpath.store.feeds import moves

MUTES_NAMED = 5
LONGEST_URL_SHOWN = 300


class Moves:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def merge_at(self, feed_id: int, url: str) -> Merge | None:
        """Return the merge that the user must agree to before the feed moves to `url`, if there is one."""
        return await self._services.db.read(feed_merges.merge_at, feed_id, url, self._services.clock.now())

    async def accept(self, feed_id: int, url: str, *, merge: bool = False) -> None:
        """Move the feed to its redirect's `url` now. `merge` says that the user has agreed to a merge."""

        def change(db: Connection) -> None:
            redirect = moves.redirect_of(db, feed_id)
            if redirect is None or redirect.url != url:
                raise TowpathError(ErrorKind.NOT_POSSIBLE, _("The feed no longer redirects to that address."))
            move_as_asked(db, feed_id, redirect, self._services.clock.now(), merge=merge)

        await self._services.db.write_durably(change)
        self._services.changes.announce(Change.FEEDS, Change.STORIES, Change.RULES)

    async def keep_both(self, feed_id: int) -> None:
        """Decline the merge. It is not proposed again while the feed redirects to the same URL."""
        await self._services.db.write_durably(moves.decline_merge, feed_id)
        self._services.changes.announce(Change.FEEDS)


def move_in_words(move: Move, shown: Callable[[str], str] = str) -> str:
    """`shown` prepares a feed's title for use in a sentence."""
    if move.merge is None:
        words = _("It redirects to {url}, which becomes its address once that has lasted for a week.")
        return words.format(url=move.redirect.url[:LONGEST_URL_SHOWN])
    if not move.merge.subscribed:
        words = _("It redirects to “{other}”, which you muted and unsubscribed from.")
    elif move.merge_proposed:
        words = _("For a week it has redirected to “{other}”, which you also follow. They can be merged.")
    else:
        words = _("It redirects to “{other}”, which you also follow. The two are kept separate.")
    return words.format(other=shown(move.merge.title))


def merge_in_words() -> str:
    return _(
        "They become one subscription at the new address, with the stories, stars, labels and notes of both. "
        "Rules that name either will apply to it. It is private if you marked either so, and keeps stories "
        "for the longer of their two times. This cannot be undone."
    )


def merge_warnings(merge: Merge, shown: Callable[[str], str] = str) -> list[str]:
    """Describe the ways in which the merge may hide stories that are shown now."""
    warnings = []
    if merge.apart_differs:
        warnings.append(_("One of them is kept out of the main river, and the merged feed will be too."))
    if merge.mutes:
        words = ngettext(
            "The mute {names} covers only one of them now, and may then hide the stories of both.",
            "The mutes {names} cover only one of them now, and may then hide the stories of both.",
            len(merge.mutes),
        )
        names = [_("“{name}”").format(name=shown(name)) for name in merge.mutes[:MUTES_NAMED]]
        if len(merge.mutes) > MUTES_NAMED:
            names.append("…")
        warnings.append(words.format(names=", ".join(names)))
    return warnings
