"""Feeds and pages are decoded by a browser's rules."""

import json

import pytest

from tests.formats.samples import json_feed, rss, titles
from tests.support.shared import REPORTED, needs_reported
from towpath.formats.html.web_page import read_page


def feed(label, *headlines):
    items = "".join(f"<item><title>{headline}</title></item>" for headline in headlines)
    return f'<?xml version="1.0" encoding="{label}"?>{rss(items)}'


@pytest.mark.parametrize("content_type", [None, "text/xml", "application/rss+xml; charset=utf-8"])
@pytest.mark.parametrize("bad", [b"\xff", b"\xd0", b"\xe2\x80"])
def test_a_bad_byte_costs_one_character(content_type, bad):
    body = feed("utf-8", "Шлюз закрыт", "Мост @ открыт").encode().replace(b"@", bad)
    assert titles(body, content_type) == ["Шлюз закрыт", "Мост \ufffd открыт"]


def test_a_bad_byte_costs_one_character_of_a_json_feed():
    body = json_feed({"title": "@"}).encode().replace(b"@", "Шлюз ".encode() + b"\xff")
    assert titles(body, "application/feed+json; charset=utf-8") == ["Шлюз \ufffd"]


def test_a_bad_byte_costs_one_character_of_a_page():
    body = "<meta charset=utf-8><title>Шлюз @</title>".encode().replace(b"@", b"\xff")
    assert read_page(body, "https://example.org/", "text/html").root.findtext(".//title") == "Шлюз \ufffd"


@pytest.mark.parametrize(
    ("label", "codec", "headline"),
    [
        ("euc-kr", "cp949", "뷁 운하"),
        ("gb2312", "gb18030", "朱镕基"),
        ("shift_jis", "cp932", "①髙橋"),
        ("iso-8859-1", "cp1252", "“5 €”"),
    ],
)
def test_a_label_means_the_wider_set_that_publishers_use(label, codec, headline):
    assert titles(feed(label, headline).encode(codec)) == [headline]


@needs_reported
def test_the_reported_faults_of_encoding():
    cases = [
        each for each in json.loads((REPORTED / "cases.json").read_bytes()) if each["area"] == "encoding"
    ]
    assert cases
    for case in cases:
        body = (REPORTED / case["files"][0]).read_bytes()
        assert titles(body, case.get("content_type")) == case["expect"]["titles"]
