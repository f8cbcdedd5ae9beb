"""A story that many feeds carry costs no more for each feed than one that few do."""

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories
from towpath.logic.identity import duplicates
from towpath.store.stories.duplicates import CANDIDATES, FULLEST

FEEDS = 25
TEXT = " ".join(f"word{number}" for number in range(40))


def wire_story(text):
    return rss(
        item("The harbour opens again today", START, text=text, link="https://wire.invalid/2026/harbour")
    )


async def test_joining_and_editing_compare_a_few_members(library, publisher, monkeypatch):
    for number in range(FEEDS):
        feed = await follow(library, publisher.serve(f"/{number}", wire_story(TEXT)))
    compared, texts_differ = [], duplicates.texts_differ
    monkeypatch.setattr(duplicates, "texts_differ", lambda *pair: compared.append(1) or texts_differ(*pair))

    publisher.serve(f"/{FEEDS - 1}", wire_story(f"{TEXT} Corrected."))
    await check(library, feed)
    assert 0 < len(compared) <= FULLEST + 1
    assert {len(story.duplicates) for story in await stories(library)} == {FEEDS - 1}

    compared.clear()
    essay = wire_story(" ".join(f"essay{number}" for number in range(40)))
    await follow(library, publisher.serve("/essay", essay))
    assert 0 < len(compared) <= CANDIDATES + FULLEST + 1

    publisher.serve(f"/{FEEDS - 1}", wire_story(" ".join(f"other{number}" for number in range(40))))
    await check(library, feed)
    others = sorted(len(story.duplicates) for story in await stories(library))
    assert others == [0, 0] + [FEEDS - 2] * (FEEDS - 1)
