"""Real feeds and reported faults, end to end over HTTP."""

from datetime import datetime

import pytest

from tests.support.libraries import check, stories, subscribe
from tests.support.shared import CASES, REPORTED, cases, corpus_files, reported
from towpath.cli.records import story_record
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


@pytest.mark.parametrize("case", reported("identity", "encoding", "content"))
async def test_reported_case(library, publisher, case):
    await assert_case(library, publisher, REPORTED, case)


async def assert_case(library, publisher, folder, case):
    checked = {"items", "titles", "links", "published", "content_contains", "content_lacks"}
    checked |= {"summary_contains", "summary_lacks", "mentions", "pictures"}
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
    for story, picture in zip(ordered, expect.get("pictures", ()), strict="pictures" in expect):
        assert story.image == picture
    html = [bodies[story.id] for story in ordered]
    if len(ordered) > 1 and "content_contains" in expect:  # one for each story
        for body, text in zip(html, expect["content_contains"], strict=True):
            assert text.replace("BASE", base) in body
    summaries = [story.summary for story in ordered]
    records = [str(story_record(story, bodies[story.id], None)) for story in ordered]
    for key, texts in (("content_contains", html), ("summary_contains", summaries), ("mentions", records)):
        for text in expect.get(key, ()):
            assert text.replace("BASE", base) in "\0".join(texts)
    for key, texts in (("content_lacks", html), ("summary_lacks", summaries)):
        for text in expect.get(key, ()):
            assert text not in "\0".join(texts)
