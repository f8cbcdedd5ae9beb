"""The errors for a document that is cut off or past a limit."""

from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

# The limit on elements, JSON values or lines. Each takes far more memory parsed than written, so a limit on
# bytes is not enough.
MOST_PARTS = 1_000_000


def cut_off() -> TowpathError:
    return TowpathError(ErrorKind.TRUNCATED, _("The document is incomplete: it is cut off before its end."))


def too_large(most_bytes: int | None = None) -> TowpathError:
    message = _("The document is larger than the limit of {size} MB.")
    size = (most_bytes or limits.DOCUMENT_BYTES) // limits.MEGABYTE
    return TowpathError(ErrorKind.TOO_LARGE, message.format(size=size))


def too_deep() -> TowpathError:
    message = _("The document is nested more deeply than the limit of {depth} levels.")
    return TowpathError(ErrorKind.TOO_LARGE, message.format(depth=limits.NESTING_DEPTH))


def too_many_parts() -> TowpathError:
    message = _("The document has more parts than the limit of {count:,}.")
    return TowpathError(ErrorKind.TOO_LARGE, message.format(count=MOST_PARTS))


def too_many_entries() -> TowpathError:
    message = _("The feed has more entries than the limit of {count:,}.")
    return TowpathError(ErrorKind.TOO_LARGE, message.format(count=limits.DOCUMENT_ENTRIES))


def too_many_feeds() -> TowpathError:
    message = _("The list has more feeds than the limit of {count:,}.").format(count=limits.OPML_FEEDS)
    return TowpathError(ErrorKind.TOO_LARGE, message)
