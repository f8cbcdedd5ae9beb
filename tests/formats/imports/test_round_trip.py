"""What Towpath exports, it reads back."""

import pytest

from tests.formats.imports.samples import read
from tests.support.feeds import rss
from tests.support.libraries import export_of, follow, stories

NOTE = '> A "quote" & <b>more</b>\n\n  東京\ttab'
ITEMS = [
    f"""<item><guid isPermaLink="false">id-{name}</guid><title>{name} &amp; Vec&lt;u8&gt;</title>
    <link>https://locks.test/{name}?a=1&amp;copy=2</link><category>Water</category>
    <pubDate>0{day} Jan 2024 10:00:00 GMT</pubDate><description>Text of {name}</description></item>"""
    for day, name in ((3, "starred"), (2, "labelled"), (1, "noted"))
]


def what_the_user_kept(story):
    return (
        *(story.link, story.title, story.published, story.categories, story.feed_title),
        *(story.seen, story.starred, story.starred_at, story.labels, story.note or None),
    )


@pytest.mark.parametrize("as_json", [True, False])
async def test_marks_labels_and_notes_come_back(library, publisher, clock, as_json):
    url = publisher.serve("/locks", rss(*ITEMS))
    await follow(library, url)
    starred, labelled, noted = await stories(library)
    clock.set(clock.now().replace(microsecond=678_000))
    await library.stories.star(starred.id)
    await library.labels.add(labelled.id, "Nuts, bolts")
    await library.notes.save(noted.id, NOTE)

    found = read(await export_of(library, as_json=as_json)).stories

    assert set(map(what_the_user_kept, found)) == set(map(what_the_user_kept, await stories(library)))
    by_guid = {story.guid: story for story in found}
    assert by_guid["id-noted"].note == NOTE
    assert by_guid["id-starred"].starred_at == clock.now()
    assert "Text of starred" in by_guid["id-starred"].html
    assert {story.feed_url for story in found} == {url if as_json else None}
