"""A decoded image, and the limits on images. The window imports this without loading Pillow."""

from dataclasses import dataclass, field

from towpath.model.limits import MEGABYTE

MOST_BYTES = 25 * MEGABYTE
MOST_PIXELS = 64_000_000
MOST_PIXELS_SHOWN = 8_000_000  # a very tall image is scaled down to this


@dataclass(frozen=True, slots=True)
class Pixels:
    width: int
    height: int
    rgba: bytes = field(repr=False)
    natural_width: int
    natural_height: int
