import json
from datetime import UTC, datetime

from tests.support.articles import TEASER, page
from tests.support.feeds import item, rss
from tests.support.images import story_with
from tests.support.lists import Curator


def test_refresh_fetches_full_text_and_river_shows_it(towpath, publisher):
    def story(name, when=None):
        return item(name, when, text=TEASER, link=publisher.serve(f"/{name}", page()))

    url = publisher.serve("/feed", rss(story("old")))
    towpath("add", url)
    towpath("set", url, "--full-text")
    publisher.serve("/feed", rss(story("new", datetime.now(UTC)), story("old")))
    assert towpath("refresh", "--force").stderr == "1 feed checked, 1 new story, 1 full text fetched.\n"
    new, old = towpath.records("river")
    assert "pinion" in new["full_text_html"]
    assert (new["content_html"], old["full_text_html"]) == (f"<p>{TEASER}</p>", None)


def test_following_a_list(towpath, publisher):
    curator = Curator(publisher)
    towpath("import", "list.opml", "--follow", status=2)
    assert "2 added" in towpath("import", curator.lists("a", "b"), "--follow").stderr
    curator.lists("b", "c")
    assert "1 feed has joined the list. 1 feed has left" in towpath("refresh", "--force").stderr
    assert "towpath add" in towpath("feeds").stdout
    publisher.routes.pop("/list.opml")
    assert "Nothing has been removed" in towpath("refresh", "--force").stderr
    [followed] = towpath.records("lists")
    assert (followed["folder"], followed["url"], "404" in followed["error"]) == (
        "Blogroll",
        curator.url,
        True,
    )
    towpath("unfollow", "Blogroll")
    towpath("unfollow", curator.url, status=1)


async def test_exporting_stars(towpath, open_library, publisher, tmp_path):
    library = await open_library(towpath.profile)
    await library.stories.star((await story_with(library, publisher)).id)
    assert towpath("export-starred").stdout.startswith("<!DOCTYPE NETSCAPE-Bookmark-file-1>")
    towpath("export-starred", str(tmp_path / "stars.json"))
    assert json.loads((tmp_path / "stars.json").read_bytes())["items"][0]["title"] == "Swing bridge"
