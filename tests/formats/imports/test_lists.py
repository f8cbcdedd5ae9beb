import csv
import io

import pytest

from tests.formats.imports.samples import CHANNELS, NEWPIPE, OPML, URLS, A, B, read, refusal, zipped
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
    *lines, tags = found.skipped
    assert [each.reason.split()[1:3] for each in lines] == [["runs", "a"], ["runs", "a"], ["is", "a"]]
    assert "1 feed has more tags" in tags.reason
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


def test_takeout_without_its_column_of_ids():
    found = read(table([row[1:] for row in ROWS]))
    assert [(feed.url, feed.title) for feed in found.feeds] == [
        (feed.url, feed.title) for feed in read(CHANNELS).feeds
    ]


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
        "Title,Note,URL\nThe Swan,,https://maps.test/swan\n",
        "https://a.test/,https://a.test/feed\n",
        "https://a.test/feed,Nuts, Bolts\n",
        "https://a.test/rss?tags=Locks,Weirs\nhttps://b.test/rss/0,1.xml\n",
        'https://a.test/feed,"Locks\nhttps://b.test/feed,Weirs\n',
    ],
)
def test_another_table_is_refused_and_not_misread(text):
    assert "a table" in refusal(text)


TITLED = [["https://a.test/feed", 'Locks, weirs; "more"'], ["https://b.test/rss?x=1,2", "Café notes"]]


@pytest.mark.parametrize("header", [[], [["Adresse", "Titel"]], [["My feeds", ""], [], ["URL", "Name"]]])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("order", [1, -1])
def test_a_column_of_titles_beside_the_addresses(header, delimiter, order):
    saved = table([row[::order] for row in header + TITLED], delimiter=delimiter)
    found = read(saved)
    assert read(zipped({"feeds.csv": saved})) == found
    assert [[feed.url, feed.title] for feed in found.feeds] == TITLED
    assert found.skipped == []


@pytest.mark.parametrize(
    ("text", "title", "folder"),
    [
        ("https://a.test/feed,locks\nhttps://b.test/feed,\n", "locks", ()),
        ("https://a.test/feed, lock notes\nhttps://b.test/feed, weirs\n", "lock notes", ()),
        ("Category,URL\nWater,https://a.test/feed\n,https://b.test/feed\n", None, ("Water",)),
        (
            "Site,Name,Feed,Folder,Remark\nhttps://a.test/,Locks,https://a.test/feed,Water,Good\n"
            ",,https://b.test/feed\nhttps://c.test/,Has no feed\n",
            "Locks",
            ("Water",),
        ),
        ("https://a.test/feed\tWater Boats\nhttps://b.test/feed\tWater Boats\n", None, ("Water",)),
    ],
)
def test_what_stands_beside_an_address(text, title, folder):
    first, second = read(text).feeds
    assert (first.url, first.title, first.folder) == ("https://a.test/feed", title, folder)
    assert second.url == "https://b.test/feed"


def test_liferea_accounts_and_filtered_feeds_are_not_subscribed_to():
    found = read("""<opml><body>
        <outline text="Server" type="source" xmlUrl="https://server.test/"/>
        <outline text="Planet" type="source" xmlUrl="https://planet.test/opml">
        <outline text="Ann" type="rss" xmlUrl="https://a.test/feed"/></outline>
        <outline text="Scraped" type="rss" xmlUrl="https://b.test/page" filtercmd="scrape.py"/>
        </body></opml>""")
    assert [(feed.url, feed.folder) for feed in found.feeds] == [("https://a.test/feed", ("Planet",))]
    assert [each.name for each in found.skipped] == ["Server", "Scraped"]


def test_a_backup_copy_in_an_archive_brings_back_no_dropped_feed():
    backup = {"feedlist.opml.backup": "https://dropped.test/feed"}
    found = read(zipped({"feedlist.opml": OPML} | backup))
    assert (found.urls, [each.name for each in found.skipped]) == (read(OPML).urls, [*backup])
    assert read(zipped(backup)).urls == ["https://dropped.test/feed"]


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
