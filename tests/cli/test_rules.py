from tests.support.feeds import item, rss


def titles(towpath, *arguments):
    return [story["title"] for story in towpath.records("river", *arguments)]


def test_rules(towpath, publisher):
    towpath("add", publisher.serve("/", rss(item("Harbour news"), item("Football news"))))
    assert titles(towpath, "news", "-harbour") == ["Football news"]
    assert "Football" in towpath("rules", "add", "mute", "football", "--dry-run").stdout
    assert towpath.records("rules") == []
    towpath("rules", "add", "mute", "football", "--for", "week", "--name", "Sport")
    [rule] = towpath.records("rules")
    assert (rule["kind"], rule["query"], bool(rule["until"])) == ("mute", "football", True)
    assert titles(towpath) == ["Harbour news"]
    assert "Muted by: Sport" in towpath("river", "--muted").stdout
    towpath("rules", "remove", str(rule["id"]))
    towpath("reindex")
    assert titles(towpath, "football") == ["Football news"]
    towpath("river", "--jsno", status=2)


def test_favourites_and_settings(towpath, publisher):
    url = publisher.serve("/", rss(item("A")))
    towpath("add", url, "--folder", "Local")
    towpath("favourite", "Local")
    assert titles(towpath, "--favourites") == ["A"]
    towpath("favourite", "Local", "--remove")
    assert titles(towpath, "--favourites") == []
    towpath("favourite", url)
    towpath("set", url, "--name", "Mine", "--apart", "--notify", "never", "--interval", "600")
    [feed] = towpath.records("feeds")
    wanted = {
        "title": "Mine",
        "favourite": True,
        "apart": True,
        "notify": "never",
        "next_check_reason": "chosen",
    }
    assert feed == feed | wanted


def test_the_preview_of_a_mute_leaves_out_a_story_with_a_note(towpath, publisher):
    towpath("add", publisher.serve("/", rss(item("Harbour news"), item("Football news"))))
    [noted] = towpath.records("river", "harbour")
    towpath("note", str(noted["id"]), "Ask about this")
    mute = towpath("rules", "add", "mute", "news", "--dry-run")
    assert "Football" in mute.stdout
    assert "Harbour news" not in mute.stdout
    assert "1 story matches" in mute.stderr
    assert "Harbour news" in towpath("rules", "add", "alert", "news", "--dry-run").stdout
