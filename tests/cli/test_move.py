from tests.support.feeds import item, rss


def test_a_pending_move_is_listed_and_merges_only_when_told_to(towpath, publisher):
    old, new = (publisher.serve(f"/{name}", rss(item(name), title=name)) for name in ("Old", "New"))
    for url in (old, new):
        towpath("add", url)
    publisher.redirect("/Old", new)
    towpath("refresh", old)
    assert "cannot be undone" in towpath("move", old, status=1).stderr
    assert "stay separate" in towpath("move", old, "--keep-both").stderr
    listed = {each["url"]: (each["moving_to"], each["merge_proposed"]) for each in towpath.records("feeds")}
    assert listed == {old: (new, False), new: (None, False)}
    towpath("move", old, "--merge")
    assert [each["url"] for each in towpath.records("feeds")] == [new]
