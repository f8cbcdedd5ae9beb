"""Real feeds and reported faults, end to end over HTTP."""

from datetime import datetime

import pytest

from tests.support.libraries import check, stories, subscribe
from tests.support.shared import CASES, REPORTED, cases, corpus_files, reported
from towpath.formats.feeds.parse import parse_feed
from towpath.model.errors import ErrorKind


@pytest.mark.parametrize(("path", "expected"), corpus_files("feeds"))
async def test_corpus_feed(library, publisher, path, expected):
    body = path.read_bytes()
    feed = await check(library, await subscribe(library, publisher.serve("/feed", body)))
    stored = await stories(library)
    assert len(stored) == expected.get("items", len(stored))
    if stored:
        first = max(stored, key=lambda story: story.id)
        assert feed.error_kind in (None, ErrorKind.TRUNCATED)
        assert first.title == expected.get("first_title", first.title)
        assert first.link == expected.get("first_link", first.link)
    # Another type makes it another document, so that it is read and matched again.
    publisher.serve("/feed", body, headers={"Content-Type": "application/octet-stream"})
    await check(library, feed)
    assert [story.id for story in await stories(library)] == [story.id for story in stored]


@pytest.mark.parametrize("case", cases(opml=False))
async def test_case(library, publisher, case):
    await assert_case(library, publisher, CASES, case)


@pytest.mark.parametrize("case", reported("identity", "encoding"))
async def test_reported_case(library, publisher, case):
    await assert_case(library, publisher, REPORTED, case)


async def assert_case(library, publisher, folder, case):
    checked = {"items", "titles", "links", "published", "content_contains"}
    assert set(case["expect"]) <= checked, "this test does not check all that the case expects"
    base, path, content_type = publisher.url(""), f"/feed/{case['name']}", case.get("content_type")
    feed = await subscribe(library, base + path)
    for name in case["files"]:
        body = (folder / name).read_bytes()
        publisher.serve(path, body, headers={"Content-Type": content_type} if content_type else {})
        await check(library, feed)
    stored, expect = await stories(library), case["expect"]
    assert len(stored) == expect["items"]
    by_link = {story.link: story for story in stored}
    ordered = [by_link[entry.link] for entry in parse_feed(body, base + path, content_type).entries]
    bodies = await library.stories.bodies(story.id for story in ordered)
    for story, title in zip(ordered, expect.get("titles", ()), strict="titles" in expect):
        assert story.title == title
    for story, link in zip(ordered, expect.get("links", ()), strict="links" in expect):
        assert story.link == link.replace("BASE", base)
    for story, date in zip(ordered, expect.get("published", ()), strict="published" in expect):
        assert story.published == (date and datetime.fromisoformat(date))
    for story, text in zip(ordered, expect.get("content_contains", ()), strict="content_contains" in expect):
        assert text.replace("BASE", base) in bodies[story.id]
