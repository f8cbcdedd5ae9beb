import struct
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.support.images import BLUE, RED, colour_at, drawn, encoded, is_near
from towpath.formats.images import decode
from towpath.formats.images.pixels import MOST_PIXELS_SHOWN, RASTER_FORMATS
from towpath.model.errors import ErrorKind, TowpathError


def error_kind_of(job, *arguments):
    with pytest.raises(TowpathError) as refusal:
        job(*arguments)
    return refusal.value.kind


def halves(width, height):
    image = Image.new("RGB", (width, height), RED)
    image.paste(BLUE, (width // 2, 0, width, height))
    return image


@pytest.mark.parametrize("kind", RASTER_FORMATS)
def test_each_listed_format_is_read(kind):
    pixels = decode.fitted(drawn(64, 64, kind=kind), 32)
    assert (pixels.width, pixels.height, pixels.natural_width) == (32, 32, 64)
    assert is_near(colour_at(pixels), RED)


@pytest.mark.parametrize(
    "body",
    [drawn(kind="TIFF"), drawn(kind="EPS"), b'<svg xmlns="http://www.w3.org/2000/svg"/>', b"", drawn()[:200]],
    ids=["tiff", "eps", "empty svg", "empty", "cut off"],
)
def test_anything_else_is_refused(body):
    assert error_kind_of(decode.fitted, body, 100) is ErrorKind.WRONG_FORMAT


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (3, 1), (600, 1)])
def test_tracking_pixels_and_spacers_are_dropped(size):
    assert error_kind_of(decode.fitted, drawn(*size), 100) is ErrorKind.EMPTY


@pytest.mark.parametrize("side", [8100, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    body = drawn()
    header = b"IHDR" + struct.pack(">II", side, side) + body[24:29]
    claimed = body[:12] + header + struct.pack(">I", zlib.crc32(header)) + body[33:]
    assert error_kind_of(decode.fitted, claimed, 100) is ErrorKind.TOO_LARGE


def test_a_small_picture_is_not_enlarged_and_a_very_tall_one_is_reduced():
    assert decode.fitted(drawn(50, 40), 1000).width == 50
    tall = decode.fitted(encoded(Image.new("L", (1000, 24_000))), 1000)
    assert tall.width * tall.height == pytest.approx(MOST_PIXELS_SHOWN, rel=0.01)


def test_a_photograph_taken_on_its_side_is_turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    pixels = decode.fitted(encoded(halves(400, 200), "JPEG", exif=exif), 100)
    assert (pixels.width, pixels.height, pixels.natural_width) == (100, 200, 200)
    assert is_near(colour_at(pixels, 50, 10), RED)
    assert is_near(colour_at(pixels, 50, 190), BLUE)


def test_an_animation_shows_its_first_frame():
    first, second = (Image.new("RGB", (50, 50), colour) for colour in (RED, BLUE))
    body = encoded(first, "GIF", save_all=True, append_images=[second])
    assert colour_at(decode.fitted(body, 50)) == RED


def test_deep_grey_and_print_colours_keep_their_tone():
    assert is_near(colour_at(decode.fitted(encoded(Image.new("I;16", (9, 9), 32768)), 9)), (128, 128, 128))
    cmyk = Image.new("RGB", (9, 9), RED).convert("CMYK")
    assert is_near(colour_at(decode.fitted(encoded(cmyk, "JPEG"), 9)), RED)


@pytest.mark.parametrize(("ink", "ground"), [("black", b"\xff\xff\xff\xff"), ("yellow", b"\0\0\0\0")])
def test_only_a_dark_transparent_image_is_put_on_white(ink, ground):
    image = Image.new("RGBA", (40, 40))
    image.paste(ink, (10, 10, 30, 30))
    assert decode.fitted(encoded(image), 40).rgba[:4] == ground


def test_a_thumbnail_is_cropped_not_squeezed():
    image = Image.new("RGB", (3000, 600), BLUE)
    image.paste(RED, (1000, 0, 2000, 600))
    pixels = decode.filled(decode.thumbnail_file(encoded(image)), 116, 84)
    assert (pixels.width, pixels.height) == (116, 84)
    assert is_near(colour_at(pixels, 0, 40), RED)


def test_banners_and_blanks_are_no_icons():
    assert error_kind_of(decode.icon_file, drawn(88, 31)) is ErrorKind.WRONG_FORMAT
    assert error_kind_of(decode.icon_file, encoded(Image.new("RGBA", (16, 16)))) is ErrorKind.EMPTY


@settings(max_examples=60)
@given(st.sampled_from(RASTER_FORMATS), st.integers(0, 150), st.binary(min_size=1, max_size=3))
def test_a_damaged_picture_is_shown_or_refused(kind, at, damage):
    body = drawn(48, 48, kind=kind)
    try:
        pixels = decode.fitted(body[:at] + damage + body[at + len(damage) :], 20)
    except TowpathError:
        return
    assert len(pixels.rgba) == pixels.width * pixels.height * 4
