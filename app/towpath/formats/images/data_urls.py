"""Images that a story carries in a `data:` URL."""

from towpath.formats.images.pixels import MOST_BYTES
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.limits import MEGABYTE
from towpath.model.translation import _


def is_data_image(url: str) -> bool:
    return url[:11].lower() == "data:image/"


def data_of(url: str) -> bytes:
    from w3lib.url import parse_data_uri  # the window imports this module, and rarely needs w3lib

    if len(url) > MOST_BYTES:
        words = _("The picture is larger than the limit of {count} MB.")
        raise TowpathError(ErrorKind.TOO_LARGE, words.format(count=MOST_BYTES // MEGABYTE))
    try:
        return parse_data_uri(url).data
    except ValueError:
        raise TowpathError(
            ErrorKind.WRONG_FORMAT, _("This is not a picture that Towpath can show.")
        ) from None
