from datetime import UTC, datetime, timedelta

from tests.support.feeds import item, opml, rss


def test_an_import_can_count_old_stories_as_seen(towpath, publisher, tmp_path):
    now = datetime.now(UTC)
    url = publisher.serve("/", rss(item("New", now), item("Old", now - timedelta(days=2))))
    (tmp_path / "feeds.opml").write_bytes(opml(url))
    towpath("import", str(tmp_path / "feeds.opml"), "--old-as-seen")
    towpath("refresh")
    assert {each["title"]: each["seen"] for each in towpath.records("river")} == {"New": False, "Old": True}
