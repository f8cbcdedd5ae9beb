"""Decodes and scales images. This runs in a worker process, so a decoder's crash cannot end the app."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from math import sqrt

from PIL import Image, ImageOps, ImageStat

from towpath.formats.images.pixels import MOST_PIXELS, MOST_PIXELS_SHOWN, Pixels
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "ICO", "BMP")

_LARGEST_TRACKING_PIXEL = 3
_EXIF_ORIENTATION = 0x0112
_QUARTER_TURNS = (5, 6, 7, 8)
_SMOOTH = Image.Resampling.LANCZOS
_THUMBNAIL_SIDE = 360  # enough for a card at 300%
_SMALLEST_THUMBNAIL = 40
_ICON_SIDE = 96


def fitted(body: bytes, width: int) -> Pixels:
    """Scale the whole image down to at most `width` pixels wide."""
    with _opened(body) as image:
        natural = _upright_size(image)
        scale = min(1.0, width / natural[0], sqrt(MOST_PIXELS_SHOWN / (natural[0] * natural[1])))
        size = (max(1, round(natural[0] * scale)), max(1, round(natural[1] * scale)))
        return _pixels(_decoded(image, scale).resize(size, _SMOOTH, reducing_gap=3), natural)


def filled(body: bytes, width: int, height: int) -> Pixels:
    """Scale and crop the image to exactly this size."""
    with _opened(body) as image:
        return _pixels(_cropped(_decoded(image, 1), (width, height)), _upright_size(image))


def thumbnail_file(body: bytes) -> bytes:
    """Return a small WebP file, which is cached in place of the original."""
    with _opened(body) as image:
        width, height = _upright_size(image)
        shorter = min(width, height)
        if shorter < _SMALLEST_THUMBNAIL:
            raise TowpathError(ErrorKind.EMPTY, _("The picture is too small to show."))
        scale = min(1.0, _THUMBNAIL_SIDE / shorter)
        size = (round(min(width, 2 * shorter) * scale), round(min(height, shorter) * scale))
        return _file(_cropped(_decoded(image, scale), size), "WEBP", quality=88, method=1)


def icon_file(body: bytes) -> bytes:
    """Return a small square PNG file. Many feeds offer a banner as their icon, and that is refused."""
    with _opened(body) as image:
        if max(image.size) > 1.5 * min(image.size):
            raise TowpathError(ErrorKind.WRONG_FORMAT, _("The picture is not square enough for an icon."))
        side = min(_ICON_SIDE, max(image.size))
        icon = _decoded(image, side / min(image.size)).convert("RGBA")
        if icon.getbbox() is None:
            raise TowpathError(ErrorKind.EMPTY, _("The picture is blank."))
        return _file(ImageOps.pad(icon, (side, side), _SMOOTH), "PNG")


@contextmanager
def _opened(body: bytes) -> Iterator[Image.Image]:
    # Pillow applies its own limit also to images nested in others, as in an ICO file.
    Image.MAX_IMAGE_PIXELS = MOST_PIXELS
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            with Image.open(BytesIO(body), formats=FORMATS) as image:
                if max(image.size) <= _LARGEST_TRACKING_PIXEL or min(image.size) <= 1:
                    raise TowpathError(ErrorKind.EMPTY, _("The picture is too small to show."))
                yield image
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        words = _("The picture is larger than the limit of {count} megapixels.")
        raise TowpathError(ErrorKind.TOO_LARGE, words.format(count=MOST_PIXELS // 1_000_000)) from None
    except TowpathError:
        raise
    except Exception:  # each decoder has errors of its own
        raise TowpathError(
            ErrorKind.WRONG_FORMAT, _("This is not a picture that Towpath can show.")
        ) from None


def _upright_size(image: Image.Image) -> tuple[int, int]:
    turned = image.getexif().get(_EXIF_ORIENTATION) in _QUARTER_TURNS
    return (image.height, image.width) if turned else image.size


def _decoded(image: Image.Image, scale: float) -> Image.Image:
    """Return the first frame, upright, in RGB or RGBA. A JPEG is decoded no larger than `scale` needs."""
    image.draft(None, (max(1, round(image.width * scale)), max(1, round(image.height * scale))))
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "I;16":  # converting it would clip all but the darkest greys to white
        image = image.point(lambda level: level / 256)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _cropped(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    # Faces and headlines are more often near the top.
    return ImageOps.fit(image, size, _SMOOTH, centering=(0.5, 0.35))


def _file(image: Image.Image, kind: str, **options: int) -> bytes:
    file = BytesIO()
    image.info.clear()
    image.save(file, kind, **options)
    return file.getvalue()


def _pixels(image: Image.Image, natural: tuple[int, int]) -> Pixels:
    if _is_dark_on_transparent(image):
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return Pixels(image.width, image.height, image.convert("RGBA").tobytes(), *natural)


def _is_dark_on_transparent(image: Image.Image) -> bool:
    """Whether it is dark on a transparent ground, as diagrams are, and would vanish on a dark page."""
    if image.mode != "RGBA":
        return False
    alpha = image.getchannel("A")
    if not 0 < ImageStat.Stat(alpha).mean[0] < 0.9 * 255:
        return False
    return ImageStat.Stat(image.convert("L"), alpha).mean[0] < 100
