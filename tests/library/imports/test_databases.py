"""Other readers' databases, through the whole import."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import other_readers
from tests.support.clock import START
from tests.support.feeds import rss
from tests.support.imports import import_file
from tests.support.libraries import follow, stories
from tests.support.other_readers import liferea, netnewswire, newsboat, quiterss, rss_guard_4_0, run
from towpath.model.stories import View

FETCHED = START - timedelta(days=3)
SECONDS = int(FETCHED.timestamp())
# Entries with no id, no date and no link of their own, which each program completes in its own way.
BARE = rss(
    "<item><title>One</title><link>https://canal.test/news</link><description>Text 1</description>"
    "<pubDate>Thu Mar 17 2005 00:00:00 GMT</pubDate></item>"
    "<item><description>Text 2</description></item>"
    "<item><title>Three</title><description>Text 3</description></item>"
)
AS_STORED = {
    liferea: f"""UPDATE subscription SET source = :url;
        UPDATE items SET source_id = NULL, source = iif(item_id = 1, 'https://canal.test/news', NULL),
            title = nullif(title, 'Two'), date = {SECONDS}; DELETE FROM metadata""",
    newsboat: f"""UPDATE rss_feed SET rssurl = :url;
        UPDATE rss_item SET feedurl = :url, url = iif(id = 1, 'https://canal.test/news', ''),
            title = replace(title, 'Two', ''), pubDate = {SECONDS}, enclosure_url = '';
        UPDATE rss_item SET guid = iif(id = 1, url || 'Thu, 17 Mar 2005 00:00:00 GMT', title)""",
    quiterss: f"""UPDATE feeds SET xmlUrl = :url WHERE id = 3;
        UPDATE news SET guid = '', link_href = iif(id = 1, 'https://canal.test/news', 'http://127.0.0.1'),
            title = replace(title, 'Two', 'Text 2'), published = '{FETCHED:%Y-%m-%dT%H:%M:%S}Z',
            enclosure_url = NULL""",
    rss_guard_4_0: f"""UPDATE Feeds SET source = :url;
        UPDATE Messages SET custom_id = id, url = iif(id = 1, 'https://canal.test/news', 'http://127.0.0.1'),
            title = replace(title, 'Two', 'Text 2'), date_created = {SECONDS}123, enclosures = ''""",
}


@pytest.mark.parametrize("first", ["import", "fetch"])
@pytest.mark.parametrize("write", AS_STORED)
async def test_what_a_program_made_up_doubles_no_story(library, publisher, tmp_path, write, first):
    url = publisher.serve("/feed", BARE)
    database = run(write(tmp_path / "theirs"), AS_STORED[write].replace(":url", f"'{url}'"))
    if first == "fetch":
        await follow(library, url)
    await import_file(library, database, star_flags="s")
    await library.poller.refresh()
    assert sorted((story.summary, story.seen, story.starred) for story in await stories(library)) == [
        ("Text 1", True, False),
        ("Text 2", False, True),
        ("Text 3", False, False),
    ]


async def test_an_undated_story_is_placed_where_the_program_fetched_it(library, tmp_path):
    change = f"UPDATE news SET published = '{FETCHED:%Y-%m-%dT%H:%M:%S}Z' WHERE id = 1"
    await import_file(library, run(quiterss(tmp_path / "theirs"), change))
    [story] = [story for story in await stories(library) if story.title == "One"]
    assert (story.published, datetime.fromtimestamp(story.place.at / 1000, UTC)) == (None, FETCHED)


async def test_a_folder_of_netnewswire_accounts_is_imported_once(library, tmp_path):
    accounts = tmp_path / "Accounts"
    netnewswire(accounts / "OnMyMac")
    run(netnewswire(accounts / "17_Feedbin"), "UPDATE statuses SET starred = (articleID = 'a3')")
    run(accounts / "17_Feedbin/Sync.sqlite3", "CREATE TABLE syncStatus (articleID)")
    outcome = await import_file(library, accounts)
    assert (outcome.feeds.added, outcome.added.stories) == (1, 3)
    starred = await stories(library, View(starred=True))
    assert sorted((story.title, story.feed_url) for story in starred) == [
        ("Three", other_readers.URL),
        ("Two", other_readers.URL),
    ]
    assert (await import_file(library, accounts)).added.stories == 0
