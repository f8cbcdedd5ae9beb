"""Naming a view, for the reader and for the profile."""

from functools import lru_cache
from gettext import gettext as _

from towpath.gui.catalogue import Catalogue
from towpath.model.feeds import Feed, Folder
from towpath.model.stories import View

RIVER = View()
STARRED = View(starred=True)


def key_of(view: View) -> str:
    """The same for a view whatever its search and its "Only unseen"."""
    if view.feed_id is not None:
        return f"feed:{view.feed_id}"
    if view.folder_id is not None:
        return f"folder:{view.folder_id}"
    return "starred" if view.starred else "river"


@lru_cache(maxsize=32_768)
def view_of(key: str) -> View:
    match key.split(":"):
        case ["feed", number]:
            return View(feed_id=int(number))
        case ["folder", number]:
            return View(folder_id=int(number))
    return STARRED if key == "starred" else RIVER


def title_of(view: View, catalogue: Catalogue) -> str:
    match catalogue.subject(view):
        case Feed(title=name) | Folder(name=name):
            return name
    return _("Starred") if view.starred else _("River")
