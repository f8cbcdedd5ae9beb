"""Decodes and scales images. This runs in a worker process, so a decoder's crash cannot end the app."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from math import sqrt

from PIL import Image, ImageOps, ImageSequence, ImageStat

from towpath.formats.images.pixels import (
    LONGEST_SIDE,
    MOST_ANIMATED_PIXELS,
    MOST_ANIMATED_PIXELS_SHOWN,
    MOST_FRAMES,
    MOST_PIXELS,
    MOST_PIXELS_SHOWN,
    RASTER_FORMATS,
    Frame,
    Pixels,
)
from towpath.formats.images.svg import Svg, may_be_svg
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

_LARGEST_TRACKING_PIXEL = 3
_EXIF_ORIENTATION = 0x0112
_QUARTER_TURNS = (5, 6, 7, 8)
_SMOOTH = Image.Resampling.LANCZOS
_THUMBNAIL_SIDE = 360  # enough for a card at 300%
_SMALLEST_THUMBNAIL = 40
_ICON_SIDE = 96
_WIDEST_SVG = 3000


def fitted(body: bytes, width: int) -> Pixels:
    """Scale the whole image down to at most `width` pixels wide. An SVG is also scaled up."""
    if may_be_svg(body):
        with _decoding():
            svg = Svg(body)
            return replace(_pixels(_drawn(svg, min(width, _WIDEST_SVG)), svg.size), scalable=True)
    with _opened(body) as image:
        natural = _upright_size(image)
        size = _within(natural, min(width, natural[0]), MOST_PIXELS_SHOWN)
        scaled = _decoded(image, size[0] / natural[0]).resize(size, _SMOOTH, reducing_gap=3)
        return replace(_pixels(scaled, natural), animated=_is_animated(image))


def frames(body: bytes, width: int) -> list[Frame]:
    """Return every frame of an animation, at most `width` pixels wide."""
    with _opened(body) as image:
        count = getattr(image, "n_frames", 1)
        if count > MOST_FRAMES or count * image.width * image.height > MOST_ANIMATED_PIXELS:
            words = _("The animation is past the limit of {frames} frames or {count} megapixels in all.")
            raise TowpathError(
                ErrorKind.TOO_LARGE, words.format(frames=MOST_FRAMES, count=MOST_ANIMATED_PIXELS // 1_000_000)
            )
        size = _within(image.size, min(width, image.width), MOST_ANIMATED_PIXELS_SHOWN // count)
        made = []
        for frame in ImageSequence.Iterator(image):
            scaled = frame.convert("RGBA").resize(size, Image.Resampling.BILINEAR)
            stated = round(frame.info.get("duration") or 0)
            # Browsers slow down frames of 10 ms or less, and authors rely on it.
            made.append(Frame(_pixels(scaled, image.size), stated if stated > 10 else 100))
        return made


def saved_file(body: bytes) -> tuple[bytes, str]:
    """Return a file to save, and its true ending. An SVG can hold scripts, so it becomes a PNG."""
    with _opened(body, svg_scale=2) as image:
        if may_be_svg(body):
            return _file(image, "PNG"), "png"
        return body, "jpg" if image.format in ("JPEG", "MPO") else str(image.format).lower()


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
def _opened(body: bytes, svg_scale: float = 1) -> Iterator[Image.Image]:
    with _decoding():
        if may_be_svg(body):
            svg = Svg(body)
            yield _drawn(svg, max(_THUMBNAIL_SIDE, round(svg.size[0] * svg_scale)))
        else:
            with Image.open(BytesIO(body), formats=RASTER_FORMATS) as image:
                _refuse_tracking_pixel(image.size)
                yield image


@contextmanager
def _decoding() -> Iterator[None]:
    """Apply the limit on pixels, and turn every failure into a TowpathError."""
    # Pillow applies its own limit also to images nested in others, as in an ICO file.
    Image.MAX_IMAGE_PIXELS = MOST_PIXELS
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            yield
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        words = _("The picture is larger than the limit of {count} megapixels.")
        raise TowpathError(ErrorKind.TOO_LARGE, words.format(count=MOST_PIXELS // 1_000_000)) from None
    except TowpathError:
        raise
    except Exception:  # each decoder has errors of its own
        raise TowpathError(
            ErrorKind.WRONG_FORMAT, _("This is not a picture that Towpath can show.")
        ) from None


def _refuse_tracking_pixel(size: tuple[int, int]) -> None:
    if max(size) <= _LARGEST_TRACKING_PIXEL or min(size) <= 1:
        raise TowpathError(ErrorKind.EMPTY, _("The picture is too small to show."))


def _drawn(svg: Svg, width: int) -> Image.Image:
    _refuse_tracking_pixel(svg.size)
    return svg.drawn(*_within(svg.size, width, MOST_PIXELS_SHOWN))


def _within(size: tuple[int, int], width: int, most_pixels: int) -> tuple[int, int]:
    """Scale a size to this width, or to less if it would pass a limit."""
    scale = min(width / size[0], sqrt(most_pixels / (size[0] * size[1])), LONGEST_SIDE / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _is_animated(image: Image.Image) -> bool:
    # An MPO is a camera's JPEG, whose further frames are previews.
    return image.format != "MPO" and getattr(image, "is_animated", False)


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
