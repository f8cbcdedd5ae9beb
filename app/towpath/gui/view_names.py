"""A view's title, its stored key and its query."""

from dataclasses import replace
from functools import lru_cache

from towpath.gui.catalogue import Catalogue
from towpath.library.settings import Settings
from towpath.logic.search.combine import both
from towpath.logic.search.query import Field, quoted
from towpath.model.feeds import Feed, Folder
from towpath.model.labels import Label
from towpath.model.rules import Rule
from towpath.model.stories import View
from towpath.model.translation import _

RIVER = View()
FAVOURITES = View(favourites=True)
STARRED = View(starred=True)
MUTED = View(muted=True)

_FIXED = {"river": RIVER, "favourites": FAVOURITES, "starred": STARRED, "muted": MUTED}
_KEYS = {view: key for key, view in _FIXED.items()}
VIEW, ONLY_UNSEEN = "view", "only-unseen"  # the names under which they are remembered


def key_of(view: View) -> str:
    """Return the key under which a view is stored. It ignores the search, "Only unseen" and the order."""
    if view.feed_id is not None:
        return feed_key(view.feed_id)
    if view.folder_id is not None:
        return f"folder:{view.folder_id}"
    if view.river_id is not None:
        return f"saved:{view.river_id}"
    if view.label_id is not None:
        return f"label:{view.label_id}"
    return _KEYS[replace(view, query="", only_unseen=False, oldest_first=False)]


def feed_key(feed_id: int) -> str:
    return f"feed:{feed_id}"


@lru_cache(maxsize=32_768)
def view_of(key: str) -> View:
    match key.split(":"):
        case ["feed", number]:
            return View(feed_id=int(number))
        case ["folder", number]:
            return View(folder_id=int(number))
        case ["saved", number]:
            return View(river_id=int(number))
        case ["label", number]:
            return View(label_id=int(number))
    return _FIXED.get(key, RIVER)


def title_of(view: View, catalogue: Catalogue) -> str:
    match catalogue.subject(view) or catalogue.saved_river(view) or catalogue.label(view):
        case Feed(title=name) | Folder(name=name) | Rule(name=name) | Label(name=name):
            return name
    names = {"river": _("River"), "favourites": _("Favourites"), "starred": _("Starred"), "muted": _("Muted")}
    return names.get(key_of(view), "")


def feed_term(feed: Feed) -> str:
    """Name the feed by its URL, since the user and the publisher can both change its name."""
    return quoted(Field.FEED, feed.url)


def query_of(view: View, catalogue: Catalogue) -> str:
    """Return the search as a query that includes its feed, folder, label or saved river."""
    match catalogue.subject(view) or catalogue.saved_river(view) or catalogue.label(view):
        case Feed() as feed:
            scope = feed_term(feed)
        case Folder(path=path):
            scope = quoted(Field.FOLDER, "/".join(path))
        case Label(name=name):
            scope = quoted(Field.LABEL, name)
        case Rule(query=scope):
            pass
        case _ if view.starred:
            scope = "is:starred"
        case _:
            scope = ""
    return both(scope, view.query.strip())


def last_view(settings: Settings) -> View:
    """The view that was shown when the window last closed."""
    return filtered(view_of(settings.remembered(VIEW, "")), "", settings.remembered(ONLY_UNSEEN, False))


def filtered(base: View, query: str, only_unseen: bool) -> View:
    # Kept, muted and searched-for stories are wanted even if seen, and Favourites is always unseen only.
    applies = not (base.lists_kept or base.favourites or base.muted or query)
    return replace(base, query=query, only_unseen=only_unseen and applies)
