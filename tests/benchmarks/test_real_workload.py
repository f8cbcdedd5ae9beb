import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.benchmarks.isolation import isolated
from tests.benchmarks.varied_feeds import vary
from tests.support.feeds import item, rss
from tests.support.programs import require
from tests.support.shared import needs_corpus
from towpath.formats.feeds.parse import parse_feed

TEXT = "The harbour master opened another lock today"
XML = rss(*(item(name, link=f"https://news.test/{name}", text=TEXT) for name in "AB"))
JSON = {
    "version": "https://jsonfeed.org/version/1.1",
    "items": [
        {"id": name, "title": name, "url": f"https://news.test/{name}", "content_html": TEXT} for name in "AB"
    ],
}


@pytest.mark.parametrize("document", [XML, json.dumps(JSON).encode()], ids=["XML", "JSON"])
def test_copies_share_no_story_and_their_second_edition_adds_one(document):
    def entries(body):
        return parse_feed(body, "https://news.test/feed", None).entries

    (before, after), (_, other) = (map(entries, vary(document, 2, seed).editions) for seed in (1, 2))
    assert (len(after), list(before)) == (2, list(after[1:]))
    for ours, theirs in zip(after, other, strict=True):
        assert (
            ours.title != theirs.title
            and ours.link != theirs.link
            and ours.content_html != theirs.content_html
        )


@needs_corpus
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has network namespaces")
def test_the_benchmark_isolates_itself_and_counts_stories():
    require("nginx")
    require("miniflux")
    if subprocess.run(isolated("true"), capture_output=True).returncode:
        pytest.skip("this user may not make a network namespace")
    options = ["--workload", "real", "--feeds", "6", "--repeats", "1", "--programs", "towpath", "miniflux"]
    command = [sys.executable, "-m", "tests.benchmarks.refresh", *options]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    stories = [int(line.partition(" stories")[0].split()[-1]) for line in printed.splitlines()[1:]]
    assert len(stories) == 6
    for first, unchanged, one_new in (stories[:3], stories[3:]):
        assert 0 < first == unchanged == one_new - 5
