from collections import Counter
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tests.formats.samples import refusal, rss
from towpath.formats.exports.opml import read_opml, write_opml
from towpath.formats.text import one_line
from towpath.model import limits
from towpath.model.documents import ListedFeed, OpmlList
from towpath.model.errors import ErrorKind

NOW = datetime(2026, 1, 31, 9, 40, tzinfo=UTC)
A, B, C = (f"https://example.org/{name}" for name in ("a?x=1&copy=2", "b", "c"))
SOUND = """<?xml version="1.0" encoding="UTF-8"?>
<opml version="2.0"><head><title>Mine</title></head><body>
  <outline text="Canals">
    <outline text="Café &amp; co" title="Theirs" xmlUrl="https://example.org/a?x=1&amp;copy=2"/>
    <outline title="Locks"><outline title="Bo's" xmlUrl="https://example.org/b" htmlUrl="https://example.org/"/></outline>
    <outline text="Empty"/>
  </outline>
  <outline text="https://example.org/c" xmlUrl="https://example.org/c"/>
</body></opml>"""
LISTED = OpmlList(
    feeds=(
        ListedFeed(A, "Café & co", None, ("Canals",)),
        ListedFeed(B, "Bo's", "https://example.org/", ("Canals", "Locks")),
        ListedFeed(C),
    ),
    folders=(("Canals",), ("Canals", "Locks"), ("Canals", "Empty")),
)
SAVED_AS = {
    "sound": SOUND,
    "marked": SOUND.encode("utf-8-sig"),
    "UTF-16": SOUND.encode("utf-16"),
    "Windows": SOUND.replace(' encoding="UTF-8"', "").replace("\n", "\r\n").encode("cp1252"),
    "Mac Roman": SOUND.replace("UTF-8", "macintosh").encode("mac-roman"),
    "blank lines first": "\n\n" + SOUND,
    "bare ampersands": SOUND.replace("&amp;", "&"),
    "HTML entities": SOUND.replace("é", "&eacute;"),
    "single quotes": SOUND.replace('"', "'"),
    "curly quotes": SOUND.replace('"Canals"', "“Canals”"),
    "no quotes": SOUND.replace('"Canals"', "Canals"),
    "quote never closed": SOUND.replace('"Theirs"', '"Theirs'),
    "quotes inside": SOUND.replace("Theirs", 'The "real" one, 5" > 4"'),
    "markup inside": SOUND.replace("Theirs", 'By <a href="https://x.example" rel="me">us</a> <3'),
    "no space between attributes": SOUND.replace('" xmlUrl', '"xmlUrl'),
    "feeds never closed": SOUND.replace('2"/>', '2">').replace('c"/>', 'c">'),
    "other case": SOUND.replace("xmlUrl", "XMLURL").replace("outline", "Outline"),
    "no body": SOUND.replace("<body>", "").replace("</body>", ""),
    "junk after": SOUND + "\x1a<",
}


def opml(inner):
    return f"<opml><body>{inner}</body></opml>".encode()


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_list_as_people_save_it(way):
    body = SAVED_AS[way]
    assert read_opml(body.encode() if isinstance(body, str) else body) == LISTED


def test_a_false_utf8_declaration_costs_only_the_letters_that_are_not_utf8():
    feeds = read_opml(SOUND.encode("cp1252")).feeds
    assert feeds == (ListedFeed(A, "Caf\ufffd & co", None, ("Canals",)), *LISTED.feeds[1:])


def test_the_servers_charset_beats_the_declaration():
    assert read_opml(SOUND.encode("cp1252"), "", "text/x-opml; charset=iso-8859-1") == LISTED


def test_lists_pasted_one_after_another_are_all_read():
    assert read_opml((SOUND + "\n" + SOUND).encode()).feeds == LISTED.feeds * 2


@pytest.mark.parametrize(
    ("category", "folder"),
    [("/Canals/Locks", ("Canals", "Locks")), ("tag,/Canals,/Other", ("Canals",)), ("one,two", ()), ("/", ())],
)
def test_a_category_path_is_a_folder(category, folder):
    listed = read_opml(opml(f'<outline xmlUrl="{B}" category="{category}"/>'))
    assert listed.feeds[0].folder == folder
    assert listed.folders == tuple(folder[:length] for length in range(1, len(folder) + 1))


def test_nesting_beats_a_category_and_a_feed_is_no_folder():
    inner = f'<outline xmlUrl="{B}" text="B" category="/Other"><outline xmlUrl="{C}"/></outline>'
    listed = read_opml(opml(f'<outline text="In" type="rss" xmlUrl="">{inner}</outline>'))
    assert [feed.folder for feed in listed.feeds] == [("In",), ("In",)]


@pytest.mark.parametrize(
    ("outline", "words"),
    [
        ('<outline text="X" xmlUrl="vfolder"/>', "not a web address"),
        ('<outline text="X" xmlUrl="file:///etc/passwd"/>', "not a web address"),
        ('<outline text="X" type="include" url="https://example.org/more"/>', "another OPML file"),
        ('<outline text="X" type="link" url="https://example.org/"/>', "no feed address"),
        ('<outline text="X" type="rss" xmlUrl=""/>', "no feed address"),
        (
            '<outline text="X" type="vfolder" xmlUrl="vfolder"><outline type="rule"/></outline>',
            "search folder",
        ),
        (f'<outline text="Old" isComment="true"><outline text="X" xmlUrl="{B}"/></outline>', "commented out"),
    ],
)
def test_skipped_with_a_reason(outline, words):
    listed = read_opml(opml(outline))
    (skipped,) = listed.skipped
    assert (listed.feeds, listed.folders, skipped.name) == ((), (), "X")
    assert words in skipped.reason


@pytest.mark.parametrize(
    "address", ["ftp://ann:hush@example.org/", "https://ann:hush/1@exa mple.org/", "ann:hush@"]
)
def test_a_skipped_outline_shows_no_password(address):
    listed = read_opml(opml(f'<outline text="{address}" xmlUrl="{address}"/><outline xmlUrl="{address}"/>'))
    assert len(listed.skipped) == 2
    assert "hush" not in repr(listed)


def test_a_password_is_read_but_never_written_or_used_as_a_name():
    url = "https://ann:hush@example.org/b"
    listed = read_opml(opml(f'<outline text="{url}" xmlUrl="feed:{url}" htmlUrl="{url}"/>'))
    assert listed.feeds == (ListedFeed(url, None, B),)
    assert b"hush" not in write_opml(listed, NOW)


@pytest.mark.parametrize(
    ("body", "error_kind", "words"),
    [
        (b"", ErrorKind.EMPTY, "empty"),
        (b"<!doctype html><p>", ErrorKind.WEB_PAGE, "web page"),
        (rss("").encode(), ErrorKind.WRONG_FORMAT, "is a feed"),
        (b"PK\x03\x04", ErrorKind.WRONG_FORMAT, "Unpack"),
        (opml("<outline>" * 300 + "</outline>" * 300), ErrorKind.TOO_LARGE, "nested"),
        (opml(f'<outline xmlUrl="{B}"/>' * (limits.OPML_FEEDS + 1)), ErrorKind.TOO_LARGE, "50,000"),
    ],
    ids=["empty", "page", "feed", "zip", "deep", "many"],
)
def test_refusals(body, error_kind, words):
    error = refusal(read_opml, body)
    assert error.kind is error_kind
    assert words in str(error)


def test_a_list_cut_anywhere_is_refused():
    body = SOUND.encode()
    assert {refusal(read_opml, body[:end]).kind for end in range(1, len(body))} == {ErrorKind.TRUNCATED}


def test_what_other_readers_need_is_written():
    root = etree.fromstring(write_opml(LISTED, NOW))
    assert root.findtext("head/dateCreated") == "Sat, 31 Jan 2026 09:40:00 GMT"
    assert dict(root.find("body/outline/outline/outline").attrib) == {
        "type": "rss",
        "text": "Bo's",
        "title": "Bo's",
        "xmlUrl": B,
        "htmlUrl": "https://example.org/",
    }


any_text = st.text(st.characters() | st.sampled_from("<>&\"'/,\0\n\ud800\uffff"), max_size=8) | st.just(
    "&amp;"
)
names = any_text.map(one_line).filter(bool)
urls = st.text("ab&<>\"'é%?#=", max_size=6).map("https://example.org/{}".format)
paths = st.lists(names | st.just("Same"), max_size=3).map(tuple)


@given(st.lists(st.builds(ListedFeed, urls, st.none() | names, st.none() | urls, paths)), st.lists(paths))
def test_round_trip(feeds, empty_folders):
    every_path = [*empty_folders, *(feed.folder for feed in feeds)]
    folders = dict.fromkeys(path[: end + 1] for path in every_path for end in range(len(path)))
    again = read_opml(write_opml(OpmlList(tuple(feeds), tuple(folders)), NOW))
    assert Counter(again.feeds) == Counter(feeds)
    assert (set(again.folders), again.skipped) == (set(folders), ())


@given(any_text, any_text)
def test_any_text_is_safe_to_write(title, folder):
    written = write_opml(OpmlList((ListedFeed(B, title, None, (folder,)),)), NOW)
    assert etree.fromstring(written).xpath("body/outline/outline/@xmlUrl") == [B]
    assert read_opml(written).feeds[0].title == one_line(title)
