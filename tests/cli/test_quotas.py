from tests.support.feeds import rss


def test_adding_during_a_hosts_wait(towpath, publisher):
    spent = {"x-ratelimit-remaining": "0.0", "x-ratelimit-reset": "3600"}
    towpath("add", publisher.serve("/first", rss(), headers=spent))
    assert "It will be read in its turn" in towpath("add", publisher.serve("/second", rss())).stderr
    assert "2 left alone" in towpath("refresh", "--force").stderr
    assert towpath("feeds").stderr.count("2 feeds are waiting their turn") == 1
    assert [asked.path for asked in publisher.requests] == ["/first"]
