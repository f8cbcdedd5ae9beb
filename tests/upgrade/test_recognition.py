"""The first refresh after an upgrade parses every feed again, and must know every story."""

import shutil
from datetime import timedelta
from email.utils import format_datetime

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import stories
from tests.support.shared import CORPUS, needs_corpus
from tests.support.stores import look
from tests.upgrade.releases import HERE
from towpath.profile.paths import Profile

IDS = "SELECT id FROM identities ORDER BY id"
STORIES = "SELECT id, at, seen, starred FROM stories ORDER BY id"


def follow_in(release, tmp_path, urls):
    """Returns the library's file."""
    release.python(shutil.copy(HERE / "corpus_by_f07c75c.py", release.folder), tmp_path / "profile", *urls)
    return Profile.at(tmp_path / "profile").database


async def assert_a_refresh_adds_nothing(library, file):
    before, last = [look(file, query) for query in (IDS, STORIES)], await library.stories.last_stored()
    await library.poller.refresh(feed_ids=[feed.id for feed in await library.subscriptions.all()])
    assert [look(file, query) for query in (IDS, STORIES)] == before
    assert (await library.stories.news_since(last))[0] == []
    assert look(file, "SELECT count(*) FROM identities WHERE parser = 0") == [(0,)]


@needs_corpus
async def test_no_story_of_the_corpus_returns(release, tmp_path, publisher, open_library):
    paths = sorted(path for path in (CORPUS / "feeds").rglob("*") if path.is_file())
    urls = [publisher.serve(f"/{n}", path.read_bytes(), host=f"site{n}.test") for n, path in enumerate(paths)]
    file = follow_in(release, tmp_path, urls)
    assert len(look(file, IDS)) > 1.9 * len(look(file, STORIES)) > 100
    await assert_a_refresh_adds_nothing(await open_library(), file)
    assert look(file, "SELECT count(*) FROM versions") == [(0,)]
    assert look(file, "SELECT count(*) FROM identities WHERE guid IS NOT NULL AND raw_id IS NULL") == [(0,)]


@pytest.mark.parametrize("bad", [b"\xff", b"\x81"])  # the second is no character in windows-1252 either
async def test_garbled_stories_are_recognised_and_mended(release, tmp_path, publisher, open_library, bad):
    def feed(name):
        date = format_datetime(START - timedelta(hours=1))
        items = (
            item(f"Шлюз {name}", START, text="Шлюз закрыт до вечера."),
            f"<item><title>Café {name}</title><description>Déjà fermé.</description></item>",
            f"<item><title>Мост {name}</title><description>Мост открыт.</description></item>",
            f"<item><pubDate>{date}</pubDate><description>Паром {name} ждёт.</description></item>",
        )
        return rss(*items, head="<description>@</description>").replace(b"@", bad)

    file = follow_in(release, tmp_path, [publisher.serve(f"/{name}", feed(name)) for name in "ab"])
    assert not any("Café" in (title or "") for (title,) in look(file, "SELECT title FROM stories"))
    library = await open_library()
    await assert_a_refresh_adds_nothing(library, file)
    starred = {story.summary for story in await stories(library) if story.starred}
    assert starred == {"Шлюз закрыт до вечера.", "Déjà fermé.", "Мост открыт.", "Паром b ждёт."}
    assert look(file, "SELECT * FROM versions WHERE kind = 'newer'") == []


@pytest.mark.parametrize("since", ["", "<unknown/>"], ids=["same markup", "changed markup"])
async def test_stories_that_are_now_read_differently_stay(release, tmp_path, publisher, open_library, since):
    def feed(name, extra=""):
        def entry(number, identifier, date):
            return (
                f"<item>{identifier}{date}<title>Lock {name} {number}</title>{extra}"
                f"<link>http://feedproxy.test/~r/{name}/{number}</link>"
                f"<feedburner:origLink>http://paper.test/{name}/{number}</feedburner:origLink>"
                f"<description><![CDATA[<p hidden>Preview</p>{name}{number} is shut.]]></description>"
                "</item>"
            )

        english = f"<pubDate>{format_datetime(START - timedelta(hours=1))}</pubDate>"
        turkish = "<pubDate>Çar, 15 Oca 2025 10:30:00 +0300</pubDate>"
        kinds = [
            ("<guid>1</guid>", english),
            ("<guid>2</guid>", turkish),
            ("", english),
            ("", turkish),
            ("", ""),
        ]
        return rss(*(entry(number, *kind) for number, kind in enumerate(kinds)))

    file = follow_in(release, tmp_path, [publisher.serve(f"/{name}", feed(name)) for name in "ab"])
    for name in "ab":
        publisher.serve(f"/{name}", feed(name, since))
    library = await open_library()
    await assert_a_refresh_adds_nothing(library, file)
    if not since:
        assert all(story.link.startswith("http://paper.test/") for story in await stories(library))
