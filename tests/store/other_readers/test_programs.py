"""What each program's library gives."""

import plistlib
from datetime import UTC, datetime

import pytest

from tests.support.other_readers import (
    OPML,
    PROGRAMS,
    PUBLISHED,
    RSS_GUARDS,
    URL,
    liferea,
    netnewswire,
    newsboat,
    quiterss,
    rss_guard_4_0,
    run,
)
from tests.support.shared import EXPORTS, needs_exports

RUNS = "It runs a program, which Towpath never does."


def feeds_of(found):
    return [(feed.url, feed.title, feed.folder) for feed in found.listed.feeds]


def skipped_feeds(found):
    return [(each.name, each.reason) for each in found.listed.skipped]


@pytest.mark.parametrize("write", PROGRAMS)
def test_feeds_folders_stories_and_marks_are_read_under_any_name(write, read, tmp_path):
    found = read(write(tmp_path).rename(tmp_path / "my #1 ?copy.txt"))
    assert feeds_of(found) == [(URL, "Canal", () if write is newsboat else ("Water", "Inland"))]
    assert [(each.title, each.seen, each.starred or each.flags == "s") for each in found.stories] == [
        ("One", True, False),
        ("Two", False, True),
        ("Three", False, False),
    ]
    story = found.stories[1]
    assert (story.feed_url, story.guid, story.link) == (URL, "guid-2", "https://canal.test/2")
    assert (story.author, story.html) == ("Ann", "<p>Text 2</p>")
    assert story.published == datetime.fromtimestamp(PUBLISHED + 2, UTC)
    enclosures = [(each.url, each.media_type) for story in found.stories for each in story.enclosures]
    assert enclosures == ([] if write is netnewswire else [("https://canal.test/2.mp3", "audio/mpeg")])


@needs_exports
@pytest.mark.parametrize(
    ("name", "kind", "folder", "seen", "starred"),
    [
        ("liferea.db", "Liferea library", ("Water",), "0", "0"),
        ("newsboat-cache.db", "Newsboat library", (), "0", "1"),
        ("quiterss-feeds.db", "QuiteRSS library", (), "0", "1"),
        ("rssguard-database.db", "RSS Guard library", ("Canals",), "05", "15"),
    ],
)
def test_the_files_of_the_real_programs(read, name, kind, folder, seen, starred):
    found = read(EXPORTS / name)
    [feed] = found.listed.feeds
    assert (found.kind, feed.title, feed.folder) == (kind, "canal", folder)
    assert {each.feed_url for each in found.stories} == {feed.url}
    assert sorted(each.title for each in found.stories) == [f"Locks & weirs {n}" for n in range(6)]
    assert {each.title[-1] for each in found.stories if each.seen} == set(seen)
    assert {each.title[-1] for each in found.stories if each.starred or each.flags} == set(starred)
    assert max(each.published for each in found.stories) == datetime(2026, 12, 29, 10, 2, 23, tzinfo=UTC)


@pytest.mark.parametrize("write", [quiterss, *RSS_GUARDS])
def test_labels(write, read, tmp_path):
    assert [each.labels for each in read(write(tmp_path)).stories] == [(), ("Work", "Later"), ()]


@pytest.mark.parametrize(
    ("write", "change"),
    [
        (newsboat, "UPDATE rss_item SET deleted = 1 WHERE id = 3"),
        (quiterss, "UPDATE news SET deleted = 2 WHERE id = 3"),
        (rss_guard_4_0, "UPDATE Messages SET is_deleted = 1 WHERE id = 3"),
        (rss_guard_4_0, "UPDATE Messages SET is_pdeleted = 1 WHERE id = 3"),
    ],
)
def test_deleted_stories_are_reported_and_left_out(write, change, read, tmp_path):
    found = read(run(write(tmp_path), change))
    assert [each.title for each in found.stories] == ["One", "Two"]
    assert [each.name for each in found.skipped] == ["Three"]


@pytest.mark.parametrize(
    ("write", "change", "reason"),
    [
        (liferea, "UPDATE subscription SET source = '|curl https://canal.test/'", RUNS),
        (liferea, "UPDATE subscription SET filter_cmd = 'scrape.py'", RUNS),
        (liferea, "UPDATE subscription SET source = 'feeds.example.com'", "It has no web address."),
        (newsboat, "UPDATE rss_feed SET rssurl = 'exec:a'; UPDATE rss_item SET feedurl = 'exec:a'", RUNS),
        (
            quiterss,
            "UPDATE feeds SET xmlUrl = 'file:///home/ann/a.xml' WHERE id = 3",
            "It has no web address.",
        ),
        (rss_guard_4_0, """UPDATE Feeds SET custom_data = '{"source_type": 1}'""", RUNS),
        (rss_guard_4_0, """UPDATE Feeds SET custom_data = '{"post_process": "python#a.py"}'""", RUNS),
    ],
)
def test_commands_and_files_are_skipped_but_their_stories_are_read(write, change, reason, read, tmp_path):
    found = read(run(write(tmp_path), change))
    assert (feeds_of(found), skipped_feeds(found)) == ([], [("Canal", reason)])
    assert [(each.feed_url, each.feed_title) for each in found.stories] == [(None, "Canal")] * 3


@pytest.mark.parametrize(
    ("write", "change"),
    [
        (newsboat, "UPDATE rss_item SET guid = url || 'Tue, 09 Jun 2026 10:00:00 GMT'"),
        (newsboat, "UPDATE rss_item SET guid = title, url = ''"),
        (newsboat, "UPDATE rss_item SET guid = 'tag:google.com,2005:reader/item/0' || id"),
        (rss_guard_4_0, "UPDATE Messages SET custom_id = id"),
        (rss_guard_4_0, "UPDATE Accounts SET type = 'tt-rss'"),
        (liferea, "UPDATE node SET type = 'source' WHERE node_id = 'water'"),
        (netnewswire, "UPDATE articles SET uniqueID = lower(hex(randomblob(16)))"),
        (netnewswire, "UPDATE articles SET feedID = '41'"),
    ],
)
def test_an_id_from_the_program_or_its_server_is_no_guid(write, change, read, tmp_path):
    assert [each.guid for each in read(run(write(tmp_path), change)).stories] == [None] * 3


def test_folders_that_form_a_circle_end(read, tmp_path):
    found = read(run(quiterss(tmp_path), "UPDATE feeds SET parentId = 2 WHERE id = 1"))
    assert feeds_of(found) == [(URL, "Canal", ("Water", "Inland"))]


@pytest.mark.parametrize(
    ("data", "config"),
    [
        ("copy", "copy"),
        ("home/.local/share/{}", "home/.config/{}"),
        ("old-disk/.local/share/{}", "old-disk/.config/{}"),
        ("home/.var/app/id/data/{}", "home/.var/app/id/config/{}"),
        ("moved-data/{}", "moved-config/{}"),
    ],
)
def test_a_companion_is_found_in_each_layout(data, config, read, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "moved-data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "moved-config"))
    for write, name, text, folder in (
        (liferea, "feedlist.opml", OPML.replace("Canal", "Mine").replace("Inland", "Cut"), ("Water", "Cut")),
        (newsboat, "urls", f'{URL} "~Mine" Water', ("Water",)),
    ):
        database = write(tmp_path / data.format(write.__name__))
        companion = tmp_path / config.format(write.__name__) / name
        companion.parent.mkdir(parents=True, exist_ok=True)
        companion.write_text(text)
        assert feeds_of(read(database)) == [(URL, "Mine", folder)]


def test_a_copy_is_not_paired_with_this_computers_settings(read, tmp_path, home):
    (home / ".config/newsboat").mkdir(parents=True)
    (home / ".config/newsboat/urls").write_text("https://other.test/feed")
    assert feeds_of(read(newsboat(tmp_path / "Downloads/newsboat"))) == [(URL, "Canal", ())]


@pytest.mark.parametrize(
    ("write", "name"), [(liferea, "feedlist.opml"), (newsboat, "urls"), (netnewswire, "Subscriptions.opml")]
)
def test_an_unreadable_companion_is_reported_and_the_database_still_imports(write, name, read, tmp_path):
    database = write(tmp_path)
    (tmp_path / name).write_text("")
    found = read(database)
    assert [feed.url for feed in found.listed.feeds] == [URL]
    assert [each.name for each in found.listed.skipped] == [name]
    assert [each.feed_url for each in found.stories] == [URL] * 3


def test_liferea_comments_are_left_out_and_news_bins_become_labels(read, tmp_path):
    change = """UPDATE items SET comment = 1 WHERE item_id = 1;
                INSERT INTO node VALUES ('bin', 'root', 'Recipes', 'newsbin');
                UPDATE items SET node_id = 'bin' WHERE item_id = 3"""
    found = read(run(liferea(tmp_path), change))
    assert [(each.title, each.feed_url, each.labels) for each in found.stories] == [
        ("Two", URL, ()),
        ("Three", URL, ("Recipes",)),
    ]


def test_liferea_accounts_bring_their_feeds_and_are_not_feeds_themselves(read, tmp_path):
    change = """UPDATE node SET type = 'source' WHERE node_id = 'water';
                INSERT INTO subscription VALUES ('water', 'https://server.test/', NULL)"""
    database = run(liferea(tmp_path), change)
    (tmp_path / "feedlist.opml").write_text(
        '<opml><body><outline text="Water" type="source" xmlUrl="https://server.test/"/></body></opml>'
    )
    assert feeds_of(read(database)) == [(URL, "Canal", ("Water", "Inland"))]


def test_newsboat_follows_its_urls_and_not_its_cache(read, tmp_path):
    database = newsboat(tmp_path)
    (tmp_path / "urls").write_text("https://other.test/feed\n")
    found = read(database)
    assert feeds_of(found) == [("https://other.test/feed", None, ())]
    assert [each.feed_url for each in found.stories] == [URL] * 3


def test_plain_text_stays_text(read, tmp_path):
    for database in (
        run(newsboat(tmp_path), "UPDATE rss_item SET content = 'a <b> c', content_mime_type = 'text/plain'"),
        run(netnewswire(tmp_path), "UPDATE articles SET contentHTML = NULL, contentText = 'a <b> c'"),
    ):
        assert read(database).stories[0].html == "<p>a &lt;b&gt; c</p>"


def test_rss_guard_accounts_may_use_the_same_ids(read, tmp_path):
    change = """INSERT INTO Accounts VALUES (2, 'nextcloud');
                INSERT INTO Feeds VALUES (2, 'Weirs', '', -1, 'https://weirs.test/rss', 2, '7', NULL);
                UPDATE Messages SET account_id = 2 WHERE id = 2"""
    found = read(run(rss_guard_4_0(tmp_path), change))
    assert [(each.feed_title, each.labels) for each in found.stories[:2]] == [("Canal", ()), ("Weirs", ())]


@pytest.mark.parametrize(("server_id", "url"), [(f"feed/{URL}", URL), ("feed/3", "https://canal.test/")])
def test_rss_guard_says_when_it_has_only_a_synced_feeds_site(server_id, url, read, tmp_path):
    change = f"""UPDATE Accounts SET type = 'greader'; UPDATE Messages SET feed = '{server_id}';
        UPDATE Feeds SET custom_id = '{server_id}', source = 'https://canal.test/',
            description = 'https://canal.test/'"""
    found = read(run(rss_guard_4_0(tmp_path), change))
    assert [feed.url for feed in found.listed.feeds] == [url] == [found.stories[0].feed_url]
    assert any("only their sites" in each.reason for each in found.listed.skipped) == (url != URL)


@pytest.mark.parametrize("settings", ["FeedMetadata.plist", "FeedSettings.db"])
def test_netnewswire_finds_the_feeds_behind_a_servers_ids(settings, read, tmp_path):
    database = run(netnewswire(tmp_path), "UPDATE articles SET feedID = '41'")
    assert read(database).stories[0].feed_url is None
    if settings.endswith(".plist"):
        (tmp_path / settings).write_bytes(plistlib.dumps({URL: {"feedID": "41"}}, fmt=plistlib.FMT_BINARY))
    else:
        run(tmp_path / settings, f"CREATE TABLE feedSettings AS SELECT '{URL}' AS feedURL, '41' AS feedID")
    assert [(each.feed_url, each.feed_title) for each in read(database).stories] == [(URL, "Canal")] * 3


def test_netnewswire_without_its_list_and_with_authors_as_json(read, tmp_path):
    change = """DROP TABLE authors; DROP TABLE authorsLookup; ALTER TABLE articles ADD COLUMN authors TEXT;
                UPDATE articles SET authors = '[{"name": "Ann"}, {"name": "Bo"}]',
                    dateModified = 1780000009.5"""
    database = run(netnewswire(tmp_path), change)
    (tmp_path / "Subscriptions.opml").unlink()
    found = read(database)
    assert feeds_of(found) == [(URL, None, ())]
    assert (found.stories[0].author, found.stories[0].updated.timestamp()) == ("Ann, Bo", PUBLISHED + 9)


def test_netnewswire_gives_a_storys_arrival_and_lead_image(read, tmp_path):
    change = """ALTER TABLE statuses ADD COLUMN dateArrived DATE DEFAULT 1650000000.25;
                ALTER TABLE articles ADD COLUMN imageURL TEXT DEFAULT 'https://canal.test/lock.png'"""
    story = read(run(netnewswire(tmp_path), change)).stories[0]
    assert (story.arrived.timestamp(), story.image) == (1650000000, "https://canal.test/lock.png")
