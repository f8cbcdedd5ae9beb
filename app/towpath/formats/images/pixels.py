"""A decoded image, and the limits on images. The window imports this without loading Pillow."""

from dataclasses import dataclass, field

from towpath.model.limits import MEGABYTE

RASTER_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "ICO", "BMP")

MOST_BYTES = 25 * MEGABYTE
MOST_SVG_BYTES = 5 * MEGABYTE
MOST_PIXELS = 64_000_000
MOST_PIXELS_SHOWN = 20_000_000  # a larger image is scaled down to this
LONGEST_SIDE = 32_000  # Qt paints nothing longer than 32,767
MOST_FRAMES = 1000
MOST_ANIMATED_PIXELS = 1_000_000_000  # of all frames together
MOST_ANIMATED_PIXELS_SHOWN = 32_000_000  # a larger animation is scaled down to this


@dataclass(frozen=True, slots=True)
class Pixels:
    width: int
    height: int
    rgba: bytes = field(repr=False)
    natural_width: int
    natural_height: int
    animated: bool = False  # these are the pixels of its first frame
    scalable: bool = False  # it can be drawn larger than its natural size


@dataclass(frozen=True, slots=True)
class Frame:
    pixels: Pixels
    milliseconds: int
