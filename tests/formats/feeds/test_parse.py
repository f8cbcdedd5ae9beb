"""Feeds that are broken, hostile or no feeds at all."""

import gzip
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.samples import URL, atom, json_feed, read, refusal, rss, titles
from tests.formats.storable import assert_storable
from towpath.formats.errors import MOST_PARTS
from towpath.formats.feeds.parse import parse_feed
from towpath.model import limits
from towpath.model.documents import Document
from towpath.model.errors import ErrorKind, TowpathError

ITEMS = "".join(
    f"<item><title>{title}</title><link>https://example.org/?p={number}&amp;q</link>"
    f"<description><![CDATA[<p>Text {number}</p>]]></description></item>"
    for number, title in enumerate(("Café", "Two", "Three"))
)
SOUND = rss(ITEMS)


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{SOUND}'


DAMAGED = {
    "bare ampersand": SOUND.replace("&amp;", "&"),
    "HTML entity": SOUND.replace("é", "&eacute;"),
    "forbidden reference": SOUND.replace("Two", "T&#1;w&#x1b;o"),
    "NUL": SOUND.replace("Two", "T\0wo"),
    "junk after": SOUND + "\0\0<script>if (a < b) {}</script><item><title>No</title></item><!-- <",
    "served twice": SOUND + SOUND,
    "warning before": "<br />\n<b>Warning</b>: failed in <b>feed.php</b><br />\n" + declared("utf-8"),
    "warning before, no declaration": "Notice: <b>oops</b>" + SOUND,
    "comment before": "<!-- <html> -->" + SOUND,
    "undeclared prefix": f"<rss><channel>{ITEMS.replace('description', 'content:encoded')}</channel></rss>",
    "own namespace": SOUND.replace("<rss ", '<rss xmlns="http://backend.userland.com/rss2" '),
    "item never closed": SOUND.replace("</item>", "", 1),
    "no item closed": SOUND.replace("</item>", ""),
    "title never closed": SOUND.replace("Two</title>", "Two"),
    "channel never closed": SOUND.replace("</channel>", ""),
    "stray end tag": SOUND.replace("</item>", "</p></item>"),
    "void element": SOUND.replace("<item>", "<item><br><hr size=1 noshade>"),
    "mixed case": SOUND.replace("</title>", "</TITLE>"),
    "unescaped HTML": SOUND.replace("<![CDATA[", "").replace("</p>]]>", ""),
    "last CDATA never closed": SOUND.replace("2</p>]]>", "2</p>"),
    "repeated attribute": SOUND.replace('version="2.0"', 'version="2.0" version="2.0"'),
    "declared entity": '<!DOCTYPE rss [<!ENTITY e "&#233;">]>' + SOUND.replace("é", "&e;"),
    "UTF-8 mark": declared("iso-8859-1").encode("utf-8-sig"),
    "UTF-16": declared("utf-16").encode("utf-16"),
    "UTF-16 without a mark": declared("utf-16").encode("utf-16-be"),
    "UTF-16 declared as UTF-8": declared("utf-8").encode("utf-16"),
    "UTF-8 declared as UTF-16": declared("utf-16"),
    "UTF-8 declared as UTF-16, a byte longer": declared("utf-16") + " ",
    "Latin-1 undeclared": SOUND.encode("latin-1"),
    "UTF-8 declared as Latin-1": declared("iso-8859-1"),
    "unknown encoding": declared("klingon"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_but_whole_feed_reads_like_a_sound_one(damage):
    assert read(DAMAGED[damage]) == read(SOUND)


def test_a_bom_beats_the_header_and_the_header_beats_the_declaration():
    assert titles(SOUND.encode("utf-16"), "text/xml; charset=iso-8859-1")[0] == "Café"
    body = declared("iso-8859-1").replace("Café", "Ёлка").encode("koi8-r")
    assert titles(body, 'text/html; Charset="KOI8-R"')[0] == "Ёлка"


def test_cdata_may_quote_a_feed():
    quoted = "<description><![CDATA[<pre>x</description></item><item>y</pre>]]></description>"
    document = read(rss(f"<item><title>A & B</title>{quoted}</item>"))
    assert [(entry.title, entry.summary) for entry in document.entries] == [("A & B", "xy")]


@pytest.mark.parametrize("document", [rss(""), atom(""), "<feed/>", json_feed()])
def test_no_entries_is_fine(document):
    assert read(document) == Document()


@pytest.mark.parametrize(
    ("body", "error_kind", "words"),
    [
        (b"", ErrorKind.EMPTY, "empty"),
        (b"\xef\xbb\xbf \r\n", ErrorKind.EMPTY, "empty"),
        ("<!DOCTYPE html><title>x</title><script>'<rss>'</script>", ErrorKind.WEB_PAGE, "web page"),
        ("<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'/>", ErrorKind.WEB_PAGE, "web page"),
        ("<html><body>Hi</body></html>".encode("utf-16"), ErrorKind.WEB_PAGE, "web page"),
        ("<h1>Gone</h1>", ErrorKind.WEB_PAGE, "web page"),
        ("<opml><body/></opml>", ErrorKind.FEED_LIST, "OPML"),
        (b"\x89PNG\r\n\x1a\n", ErrorKind.WRONG_FORMAT, "picture"),
        ("<svg></svg>", ErrorKind.WRONG_FORMAT, "picture"),
        (b"%PDF-1.7", ErrorKind.WRONG_FORMAT, "PDF"),
        (b"ID3\x04", ErrorKind.WRONG_FORMAT, "audio"),
        (gzip.compress(b"x", mtime=0), ErrorKind.WRONG_FORMAT, "compressed"),
        ('{"error": "no", "items": [{"id": 1}]}', ErrorKind.WRONG_FORMAT, "JSON, but"),
        ("[1, 2]", ErrorKind.WRONG_FORMAT, "JSON, but"),
        ("<urlset></urlset>", ErrorKind.WRONG_FORMAT, "sitemap"),
        ("<Error><Code>Denied</Code></Error>", ErrorKind.WRONG_FORMAT, "XML, but"),
        ("<rdf:RDF><Person/></rdf:RDF>", ErrorKind.WRONG_FORMAT, "XML, but"),
        ("Too many requests", ErrorKind.WRONG_FORMAT, "not an RSS"),
    ],
)
def test_refusals_name_the_cause(body, error_kind, words):
    error = pickle.loads(pickle.dumps(refusal(read, body)))
    assert error.kind is error_kind
    assert words in str(error)


@pytest.mark.parametrize(
    "whole",
    [declared("utf-8"), SOUND.replace("&amp;", "&"), json_feed({"title": "a\\b", "tags": ["c"]})],
    ids=["sound", "damaged", "JSON"],
)
def test_a_feed_cut_anywhere_is_refused(whole):
    body = whole.encode()
    assert {refusal(read, body[:end]).kind for end in range(1, len(body))} == {ErrorKind.TRUNCATED}


def test_a_cut_off_feed_is_read_on_request():
    body = SOUND[: SOUND.index("2</p>")].encode()
    entries = parse_feed(body, URL, None, accept_cut_off=True).entries
    assert [entry.summary for entry in entries] == ["Text 0", "Text 1", "Text"]


TOO_LARGE = {
    "bytes": (lambda: b" " * (limits.DOCUMENT_BYTES + 1), "50 MB"),
    "entries": (lambda: rss("<item/>" * (limits.DOCUMENT_ENTRIES + 1)), "20,000"),
    "entries, damaged": (lambda: rss("&" + "<item/>" * (limits.DOCUMENT_ENTRIES + 1)), "20,000"),
    "entries, JSON": (lambda: json_feed(*[{}] * (limits.DOCUMENT_ENTRIES + 1)), "20,000"),
    "depth": (lambda: rss("<a>" * 100_000 + "</a>" * 100_000), "nested"),
    "depth, damaged": (lambda: rss("&" + "<a>" * 1000 + "</a>" * 1000), "nested"),
    "depth, JSON": (lambda: '{"items":' + "[" * 100_000, "nested"),
    "lines": (lambda: json_feed({"content_text": "a\n" * (MOST_PARTS + 1)}), "parts"),
    "growth": (lambda: json_feed({"url": "/" + "a" * 8000, "content_html": "<a href=?>" * 20_000}), "parts"),
    "parts": (lambda: rss('<a b="" c="" d=""/>' * (MOST_PARTS // 4 + 1)), "parts"),
}


@pytest.mark.parametrize("limit", TOO_LARGE)
def test_limits(limit):
    make, words = TOO_LARGE[limit]
    error = refusal(read, make())
    assert error.kind is ErrorKind.TOO_LARGE
    assert words in str(error)


def test_a_feed_at_the_entry_limit_is_read():
    assert len(read(rss("<item><guid>1</guid></item>" * limits.DOCUMENT_ENTRIES)).entries) == 20_000


def test_nothing_outside_the_document_is_read(tmp_path, publisher):
    secret = tmp_path / "secret"
    secret.write_text("hush")
    doctype = (
        f'<!DOCTYPE rss SYSTEM "{publisher.url("/dtd")}" [<!ENTITY x SYSTEM "{secret.as_uri()}">'
        f'<!ENTITY % y SYSTEM "{publisher.url("/entity")}"> %y;]>'
    )
    assert titles(doctype + rss("<item><title>a &x; b</title></item>")) == ["a &x; b"]
    secret.write_text(SOUND)
    for name in (str(secret), secret.as_uri(), publisher.url("/feed")):
        assert refusal(read, name).kind is ErrorKind.WRONG_FORMAT
    assert not publisher.requests


def test_entity_bombs_are_not_expanded():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    doctype = f'<!DOCTYPE rss [<!ENTITY e0 "{"x" * 400}">{entities}]>'
    inner = f"<item><title>&e12;</title><description>{'&e0;' * 50_000}</description></item>"
    (entry,) = read(doctype + rss(inner)).entries
    assert entry.title == "&e11;" * 10
    assert len(entry.content_html) < 2 * limits.MEGABYTE


FRAGMENTS = [*"<>&\"'/= \0", "<item>", "</item>", "<![CDATA[", "]]>", "<!--", "&#xD800;", "&#0;", "&amp;#0;"]
FRAGMENTS += [
    "<a:b c:d='e'>",
    "xmlns:a=''",
    "xml:base='http://['",
    "<img src=",
    "<link>",
    "<author>",
    "9" * 30,
]


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(ITEMS)), st.sampled_from(FRAGMENTS)), max_size=6))
def test_any_damage_gives_a_document_or_a_refusal(insertions):
    items = ITEMS
    for position, fragment in insertions:
        items = items[:position] + fragment + items[position:]
    try:
        assert_storable(read(rss(items)))
    except TowpathError as error:
        assert error.kind in (ErrorKind.TRUNCATED, ErrorKind.MALFORMED)


def test_only_the_declaration_names_the_encoding_of_a_feed_on_one_line():
    item = '<item><title>Café</title><description><![CDATA[<?xml encoding="koi8-r"?>]]></description></item>'
    body = f'<?xml version="1.0" encoding="utf-8"?><rss><channel>{item}</channel></rss>'
    assert parse_feed(body.encode(), "http://a.test/", None).entries[0].title == "Café"
