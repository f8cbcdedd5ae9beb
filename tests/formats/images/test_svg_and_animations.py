import base64
from io import BytesIO
from itertools import pairwise

import pytest
import resvg_py
from PIL import Image

from tests.support.images import BLUE, RED, animated, colour_at, drawn, is_near, svg
from towpath.formats.images import decode
from towpath.formats.images.data_urls import data_of
from towpath.formats.images.pixels import LONGEST_SIDE, MOST_FRAMES, MOST_SVG_BYTES
from towpath.model.errors import ErrorKind, TowpathError

GROUND = f'<rect width="100%" height="100%" fill="rgb{BLUE}"/>'


def error_kind_of(function, *arguments):
    with pytest.raises(TowpathError) as raised:
        function(*arguments)
    return raised.value.kind


def data_url(kind, body):
    return f"data:image/{kind};base64,{base64.b64encode(body).decode()}"


def image(reference, attribute="href"):
    return f'<image {attribute}="{reference}" width="40" height="20" preserveAspectRatio="none"/>'


@pytest.mark.parametrize(
    ("size", "natural"),
    [
        ('width="2in" height="72pt"', (192, 96)),
        ('viewBox="0,0,400,100" width="100%"', (400, 100)),
        ('viewBox="0 0 400 100" height="50"', (200, 50)),
        ("", (300, 150)),
    ],
)
def test_a_drawing_has_its_stated_shape_at_any_width(size, natural):
    pixels = decode.fitted(svg(GROUND, size), 800)
    assert (pixels.natural_width, pixels.natural_height) == natural
    assert (pixels.width, pixels.height) == (800, 800 * natural[1] // natural[0])
    assert colour_at(pixels, 790, 10) == BLUE


def test_text_in_an_unknown_font_is_drawn():
    pixels = decode.fitted(svg(GROUND + '<text y="16" fill="#fff" font-family="None such">MM</text>'), 200)
    assert b"\xff\xff\xff\xff" in pixels.rgba


def test_an_embedded_picture_and_an_inner_reference_are_drawn():
    inner = f'<defs><g id="a">{image(data_url("png", drawn()))}</g></defs><use href="#a"/>'
    assert colour_at(decode.fitted(svg(inner), 40), 5, 5) == RED


@pytest.mark.parametrize(
    "markup",
    [
        image("{path}"),
        image("red.png", "xlink:href"),
        image("#red.png"),
        '<filter id="f"><feImage href="{path}" preserveAspectRatio="none"/></filter>'
        '<rect width="40" height="20" filter="url(#f)"/>',
    ],
)
def test_a_drawing_reads_no_file(tmp_path, monkeypatch, markup):
    monkeypatch.chdir(tmp_path)
    for name in ("red.png", "#red.png"):
        (tmp_path / name).write_bytes(drawn())
    body = svg(GROUND + markup.format(path=tmp_path / "red.png"))
    unguarded = Image.open(BytesIO(resvg_py.svg_to_bytes(svg_string=body.decode())))
    assert unguarded.getpixel((20, 10))[:3] == RED
    assert colour_at(decode.fitted(body, 40), 20, 10) == BLUE
    assert colour_at(decode.fitted(svg(image(data_url("svg+xml", body))), 40), 20, 10) == BLUE


def test_a_drawing_reads_no_file_through_an_entity(tmp_path):
    (tmp_path / "part").write_text(GROUND)
    doctype = f'<!DOCTYPE svg [<!ENTITY part SYSTEM "{(tmp_path / "part").as_uri()}">]>'.encode()
    assert error_kind_of(decode.fitted, doctype + svg("<g>&part;</g>"), 40) is ErrorKind.WRONG_FORMAT


def test_a_drawing_makes_no_request(publisher):
    url = publisher.serve("/p", drawn())
    prologue = f'<?xml-stylesheet href="{url}"?><!DOCTYPE svg SYSTEM "{url}">'.encode()
    style = f"<style>@import url({url}); @font-face {{src: url({url})}}</style>"
    body = prologue + svg(f'{GROUND}{style}{image(url)}<use href="{url}#a"/>')
    assert colour_at(decode.fitted(body, 40), 20, 10) == BLUE
    assert not publisher.requests


def test_the_limits_hold_for_a_drawing():
    assert decode.fitted(svg(GROUND, 'width="1e4" height="1e7"'), 600).height == LONGEST_SIDE
    assert error_kind_of(decode.fitted, svg(GROUND + " " * MOST_SVG_BYTES), 40) is ErrorKind.TOO_LARGE
    assert error_kind_of(decode.fitted, svg(GROUND, 'width="1" height="1"'), 40) is ErrorKind.EMPTY
    assert error_kind_of(decode.fitted, b"<html><p>Not found</p></html>", 40) is ErrorKind.WRONG_FORMAT


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG"])
def test_an_animation_gives_its_frames_with_their_times(kind):
    body = animated([RED, BLUE], kind, duration=[10, 250])
    assert decode.fitted(body, 100).animated
    first, second = decode.frames(body, 100)
    assert (first.milliseconds, second.milliseconds, second.pixels.width) == (100, 250, 100)
    assert is_near(colour_at(first.pixels), RED)
    assert is_near(colour_at(second.pixels), BLUE)


def test_too_long_an_animation_still_shows_its_first_frame():
    body = animated([RED, BLUE] * (MOST_FRAMES // 2 + 1), size=(8, 8))
    assert colour_at(decode.fitted(body, 8)) == RED
    assert error_kind_of(decode.frames, body, 8) is ErrorKind.TOO_LARGE


def test_a_large_animation_is_scaled_down(monkeypatch):
    monkeypatch.setattr(decode, "MOST_ANIMATED_PIXELS_SHOWN", 2 * 200 * 150)
    assert [each.pixels.width for each in decode.frames(animated([RED, BLUE]), 400)] == [200, 200]


def test_a_saved_file_has_its_true_ending_and_no_script():
    photo = drawn(kind="JPEG")
    assert decode.saved_file(photo) == (photo, "jpg")
    body, ending = decode.saved_file(svg(f"{GROUND}<script>alert(1)</script>"))
    assert (Image.open(BytesIO(body)).format, ending) == ("PNG", "png")


def test_data_urls():
    assert data_of(data_url("png", drawn())) == drawn()
    assert data_of("data:image/svg+xml;charset=utf-8,%3Csvg/%3E") == b"<svg/>"
    assert error_kind_of(data_of, "data:image/png;base64") is ErrorKind.WRONG_FORMAT


@pytest.mark.parametrize(
    ("label", "lines"),
    [("Gate", 1), ("Gate<br/>Lock", 2), ("<p>Gate</p><p>Lock</p>", 2), ("Gate Lock " * 5, 3)],
)
def test_a_label_written_as_html_is_drawn_line_by_line(label, lines):
    html = f'<div xmlns="http://www.w3.org/1999/xhtml">{label}</div>'
    box = f'<foreignObject x="-70" width="140" height="80">{html}</foreignObject>'
    pixels = decode.fitted(
        svg(f'{GROUND}<g transform="translate(100)">{box}</g>', 'width="200" height="80"'), 200
    )
    inked = [any(colour_at(pixels, x, y) != BLUE for x in range(85, 115)) for y in range(80)]
    assert sum(below and not above for above, below in pairwise(inked)) == lines
