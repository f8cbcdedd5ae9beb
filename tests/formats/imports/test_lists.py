import csv
import io

import pytest

from tests.formats.imports.samples import CHANNELS, NEWPIPE, OPML, URLS, A, B, read, refusal
from tests.support.shared import REPORTED, reported
from towpath.formats.exports.opml import read_opml
from towpath.model import limits

YOUTUBE = "https://www.youtube.com/feeds/videos.xml?channel_id="
ROWS = list(csv.reader(io.StringIO(CHANNELS)))
PLAIN = ["https://a.test/feed", "https://b.test/rss?x=1,2;y"]

SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "spaces": lambda text: text.replace("\n", "  \n "),
    "no last line break": str.rstrip,
}


def table(rows, **options):
    file = io.StringIO()
    csv.writer(file, **options).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("case", reported("import"))
def test_reported_cases(case):
    found, expected = read(REPORTED / case["files"][0]), case["expect"]
    actual = {"items": len(found.feeds), "links": found.urls, "titles": [feed.title for feed in found.feeds]}
    assert {key: actual[key] for key in expected} == expected


def test_newsboats_urls_give_titles_and_folders_and_no_commands():
    found = read(URLS)
    assert [(feed.url, feed.title, feed.folder) for feed in found.feeds] == [
        ("https://locks.test/feed", 'Müller’s "blog"', ("Café news",)),
        ("https://weirs.test/rss?tags=a,b", None, ("water",)),
        ("https://quay.test/atom#all", None, ()),
    ]
    assert [each.reason.split()[1:3] for each in found.skipped] == [["runs", "a"], ["runs", "a"], ["is", "a"]]
    assert found.skipped[0].name == "Scraper"


def test_takeout_is_read_whatever_its_language():
    assert [(feed.url, feed.title) for feed in read(CHANNELS).feeds] == [
        (YOUTUBE + A, "Café Müller’s Küche"),
        (YOUTUBE + B, 'Nuts, Bolts; "More"'),
    ]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("clean", [CHANNELS, URLS], ids=["csv", "urls"])
def test_how_text_was_saved_makes_no_difference(clean, way):
    assert read(SAVED[way](clean)) == read(clean)


@pytest.mark.parametrize(
    "saved",
    [
        table(ROWS, delimiter=";"),
        table(ROWS, delimiter="\t"),
        "sep=;\n" + table(ROWS, delimiter=";"),
        table(ROWS, quoting=csv.QUOTE_ALL),
        table(ROWS[1:]),
        table([["My channels"], [], *ROWS, ["", "", ""]]),
        table([["", *row, "remark"] for row in ROWS]),
        table([row[::-1] for row in ROWS]),
        table([[line] for line in CHANNELS.splitlines()], delimiter=";"),
        CHANNELS.replace("Küche", "Küche\0"),
    ],
)
def test_takeout_saved_again_by_a_spreadsheet(saved):
    assert read(saved) == read(CHANNELS)


def test_a_row_without_a_channel_is_reported():
    found = read(f"{CHANNELS}UCshort,,Lost\n")
    assert (len(found.feeds), [each.name for each in found.skipped]) == (2, ["UCshort, Lost"])


@pytest.mark.parametrize(
    "cut",
    [CHANNELS[:-8], CHANNELS[: CHANNELS.rindex(B) + 5], table(ROWS, delimiter=";").replace("Café", '"')],
)
def test_a_damaged_takeout_is_refused(cut):
    assert "cut off" in refusal(cut)


@pytest.mark.parametrize(
    "saved",
    [
        table([[url] for url in PLAIN]),
        "sep=;\n" + table([[url, "", ""] for url in PLAIN], delimiter=";"),
        table([["Feed address"], *([url] for url in PLAIN)]),
        "My feeds:\n- {}\n2. {}\n".format(*PLAIN),
        "<{}>\n<{}>".format(*PLAIN),
        "{} {}".format(*PLAIN),
        "# <b>mine</b>\na.test/feed\nfeed:{1}\n".format(*PLAIN),
    ],
)
def test_a_plain_list_as_people_write_it(saved):
    assert [(feed.url, feed.folder) for feed in read(saved).feeds] == [(url, ()) for url in PLAIN]


def test_words_after_a_dash_are_a_title():
    [feed] = read("https://a.test/feed – Lock notes").feeds
    assert (feed.title, feed.folder) == ("Lock notes", ())


def test_a_skipped_line_shows_no_password():
    found = read("https://ann:secret@a.test/feed\nftp://ann:secret@b.test/feed")
    assert (found.urls, found.skipped[0].name) == (["https://ann:secret@a.test/feed"], "ftp://b.test/feed")


@pytest.mark.parametrize(
    "text",
    [
        "Have a look at https://a.test/feed when you can.",
        "https://a.test/ is where I read about locks, mostly.",
        "Hi Bo,\nsee this\nhttps://a.test/\nAnn",
        "This is the site that I meant, remember?\nhttps://a.test/",
        "notes.md\nphoto.jpg\n",
        "Video\nhttps://www.youtube.com/watch?v=abc\n",
        "# only a comment",
    ],
)
def test_other_text_is_no_list(text):
    assert "not a list of feeds" in refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "name,url,username,password\nBank,https://bank.test/,ann,secret\n",
        "url;title\nhttps://a.test/feed;locks\n",
        "url\ttitle\nhttps://a.test/feed\tlocks\n",
        "https://a.test/feed,Lock notes\n",
        "https://a.test/feed,locks\nhttps://b.test/feed,\n",
        "Locks\thttps://a.test/feed\n",
    ],
)
def test_another_table_is_refused_and_not_misread(text):
    assert "a table" in refusal(text)


def test_newpipe_gives_its_youtube_channels():
    found = read(NEWPIPE)
    assert [(feed.url, feed.title) for feed in found.feeds] == [(YOUTUBE + A, "Boats")]
    assert [each.name for each in found.skipped] == ["Songs", "Handle"]


def test_opml_is_read_as_anywhere_else():
    assert read(OPML).everything[1:] == [read_opml(OPML.encode())]


@pytest.mark.parametrize("dropped", ['subscribed="0"', 'subscribed="false"', ""])
def test_a_podcast_apps_dropped_shows_episodes_and_playlists_are_left_out(dropped):
    found = read(f"""<opml><body>
        <outline text="playlists"><outline type="podcast-playlist" title="Walks"/></outline>
        <outline text="feeds">
        <outline overcastId="1" text="Kept" xmlUrl="https://a.test/" subscribed="1">
        <outline type="podcast-episode" title="One" url="https://a.test/1"/></outline>
        <outline overcastId="2" text="Dropped" xmlUrl="https://b.test/" {dropped}/></outline>
        </body></opml>""")
    assert (found.urls, found.everything[1].folders) == (["https://a.test/"], ())
    assert [each.name for each in found.skipped] == ["Dropped"]


def test_a_podcast_export_that_marks_no_show_keeps_them_all():
    assert read('<opml><outline overcastId="1" xmlUrl="https://a.test/"/></opml>').urls == ["https://a.test/"]


@pytest.mark.parametrize("content", [URLS, CHANNELS, NEWPIPE], ids=["urls", "csv", "newpipe"])
def test_the_limit_on_feeds(content, monkeypatch):
    monkeypatch.setattr(limits, "OPML_FEEDS", 1)
    assert "limit of 1" in refusal(content)
