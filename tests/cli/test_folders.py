from tests.support.feeds import item, rss


def test_a_folders_settings_are_inherited_until_a_feed_chooses(towpath, publisher):
    towpath("add", url := publisher.serve("/", rss(item("A"))), "--folder", "News/Local")
    towpath("set", "News", "--apart", "--full-text", "--notify", "never")
    towpath("set", "News/Local", "--no-full-text")
    assert towpath("folders").stdout.splitlines() == [
        "News  (kept out of the main river, full text, never notifies)",
        "News/Local  (kept out of the main river, never notifies)",
    ]
    towpath("set", url, "--in-river", "--notify", "always")
    towpath("set", url, "--inherit", "notify")
    [feed] = towpath.records("feeds")
    wanted = {"apart": False, "full_text": False, "notify": "never", "inherited": ["full_text", "notify"]}
    assert feed == feed | wanted
    assert "takes only" in towpath("set", "News", "--in-river", "--interval", "5", status=2).stderr
    assert "both" in towpath("set", "News", "--in-river", "--inherit", "apart", status=2).stderr
    assert [each["apart"] for each in towpath.records("folders")] == [True, True]
