"""Translating the strings that users see, from locale/LANGUAGE/LC_MESSAGES/towpath.mo in the resources."""

import gettext
from pathlib import Path

from towpath_resources import resource

# gettext's own module-level functions search the disk for every string, which is too slow for painting.
_catalogue = gettext.NullTranslations()


def load_translations(folder: Path | None = None) -> None:
    """Translate into the user's language from now on. `folder` replaces the catalogues that ship."""
    global _catalogue
    _catalogue = gettext.translation("towpath", folder or resource("locale"), fallback=True)


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)
