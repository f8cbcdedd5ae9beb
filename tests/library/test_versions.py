"""What a publisher's edit does to a story, starred or not."""

import json
import random
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.articles import page
from tests.support.clock import START
from tests.support.editing import AUDIO, TEXT, Edited
from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.libraries import check, export_of, follow, stories, titles, write_stored
from tests.support.stores import assert_sound, look, overwrite, place_of
from towpath.library import backups
from towpath.logic.prepared_entries import prepare
from towpath.model.documents import Document, Entry
from towpath.model.errors import ErrorKind
from towpath.model.stories import View, to_millis
from towpath.store.stories import mutations, versions


@pytest.fixture
async def post(library, publisher):
    return await Edited.follow(library, publisher, extra=AUDIO)


async def test_a_star_keeps_everything_that_was_starred(library, post):
    await library.stories.star(post.id)
    before = await post.story()
    await post.edit("[removed]", title="[removed]")

    assert await post.story() == before
    assert await post.texts() == ([], TEXT, "[removed]")
    assert await titles(library, View(query="pinion")) == ["Swing bridge"]
    assert await titles(library, View(query="removed")) == []
    [exported] = json.loads(await export_of(library, as_json=True))["items"]
    assert (exported["title"], exported["content_html"]) == ("Swing bridge", f"<p>{TEXT}</p>")
    assert len(exported["attachments"]) == 1


async def test_only_the_latest_edit_is_offered_and_none_once_it_is_taken_back(library, post):
    await library.stories.star(post.id)
    for number in range(3):
        await post.edit(f"{TEXT} Update {number}.", extra=AUDIO)
    assert await post.texts() == ([], TEXT, f"{TEXT} Update 2.")
    await post.edit(TEXT, extra=AUDIO)
    assert await post.texts() == ([], TEXT, None)


@pytest.mark.parametrize(
    "change",
    [
        {"text": f"<p><em>{TEXT}</em></p>", "extra": AUDIO},
        {"text": TEXT, "extra": f"{AUDIO}<category>Bridges</category>"},
        {"text": TEXT, "extra": AUDIO, "link": "https://site.invalid/swing-bridge?utm_source=rss"},
        {"text": ""},
    ],
)
async def test_an_edit_that_gives_nothing_new_to_read_is_not_offered(library, post, change):
    await library.stories.star(post.id)
    await post.edit(**change)
    assert await post.texts() == ([], TEXT, None)


async def test_keeping_the_newer_version_leaves_the_starred_one_within_reach(library, post):
    await library.stories.star(post.id)
    await post.edit("Corrected: it was a rack.")
    await library.stories.keep_version(post.id, (await library.stories.versions(post.id)).newer)
    assert await post.texts() == ([TEXT], "Corrected: it was a rack.", None)
    assert await titles(library, View(query="rack")) == ["Swing bridge"]

    await library.stories.keep_version(post.id, (await library.stories.versions(post.id)).earlier[0])
    assert await post.texts() == ([], TEXT, "Corrected: it was a rack.")
    assert len((await post.story()).enclosures) == 1
    assert_sound(library.profile.database)


async def test_taking_the_star_off_loses_nothing(library, post):
    await library.stories.star(post.id)
    await post.edit(f"{TEXT} One.", extra=AUDIO)
    await library.stories.star(post.id, False)
    await library.stories.star(post.id)
    assert await post.texts() == ([], TEXT, f"{TEXT} One.")

    await library.stories.star(post.id, False)
    await post.edit(f"{TEXT} Two.", extra=AUDIO)
    assert await post.texts() == ([TEXT], f"{TEXT} Two.", None)


async def test_a_star_that_comes_just_after_an_edit_keeps_what_was_read(library, post):
    read = (await library.stories.versions(post.id)).current
    await post.edit(TEXT.replace("Tuesday", "Monday"), extra=AUDIO)
    await library.stories.star_version(post.id, read)
    assert await post.texts() == ([], TEXT, TEXT.replace("Tuesday", "Monday"))
    assert (await post.story()).starred


@pytest.mark.parametrize(
    ("text", "extra", "is_saved"),
    [
        ("[removed]", AUDIO, True),
        (TEXT[:40], AUDIO, True),
        ("This content is no longer available in your region, for legal reasons. " * 4, AUDIO, True),
        (TEXT, "", True),
        (TEXT, '<enclosure url="https://site.invalid/a.png" type="image/png"/>', True),
        (TEXT, '<enclosure url="https://site.invalid/other.mp3" type="audio/mpeg"/>', True),
        (TEXT.replace("Tuesday", "Monday"), AUDIO, False),
        (f"{TEXT} {'More news. ' * 50}".strip(), AUDIO, False),
        (TEXT, AUDIO.replace("site.invalid", "cdn.invalid"), False),
    ],
)
async def test_an_unstarred_story_follows_edits_and_saves_what_one_takes_away(post, text, extra, is_saved):
    await post.edit(text, extra=extra)
    assert await post.texts() == ([TEXT] * is_saved, text.strip(), None)


async def test_small_cuts_add_up(post):
    words = TEXT.split()
    for tenths in (9, 8, 7, 6, 5):
        await post.edit(" ".join(words[: len(words) * tenths // 10]), extra=AUDIO)
    assert (await post.texts())[0] == [TEXT]


async def test_a_redated_entry_saves_whatever_it_replaces(library, publisher):
    feed = await follow(library, publisher.serve("/", rss(item("Thread", START, text=f"{TEXT} On locks."))))
    publisher.serve("/", rss(item("Thread", START + timedelta(weeks=1), text=f"{TEXT} On weirs.")))
    await check(library, feed)
    [story] = await stories(library)
    [earlier] = (await library.stories.versions(story.id)).earlier
    assert "On locks." in earlier.html


async def test_a_new_download_token_reaches_a_starred_story_and_is_not_offered(library, post):
    await library.stories.star(post.id)
    await post.edit(TEXT, extra=AUDIO.replace(".mp3", ".mp3?token=a8f3k1zz"))
    assert await post.texts() == ([], TEXT, None)
    assert (await post.story()).enclosures[0].url.endswith("?token=a8f3k1zz")


async def test_an_image_that_is_taken_out_is_saved(library, publisher):
    post = await Edited.follow(library, publisher, f"<p>{TEXT}</p><img src='https://site.invalid/a.png'>")
    await post.edit(TEXT)
    [earlier] = (await library.stories.versions(post.id)).earlier
    assert "a.png" in earlier.html


async def test_an_emptied_story_keeps_its_text_summary_and_audio(post):
    before = await post.story()
    await post.edit("")
    assert await post.story() == before
    assert await post.texts() == ([], TEXT, None)


async def test_no_run_of_edits_pushes_out_the_first_text_or_grows_without_bound(library, post):
    chance = random.Random(12)
    await post.edit("[removed]")
    for _edit in range(20):
        await post.edit(" ".join(f"w{chance.random()}" for _word in range(chance.randrange(1, 90))))
        earlier, _current, _newer = await post.texts()
        assert earlier[0] == TEXT
        assert len(earlier) <= versions.MOST_GUTTED
    assert_sound(library.profile.database)


async def test_a_better_parser_corrects_a_starred_story_and_offers_nothing(library, post):
    async def reparse(text):
        [entry] = prepare(Document(entries=(replace(parsed, content_html=f"<p>{text}</p>"),))).entries
        await write_stored(library, versions.apply_edit, post.id, entry, reparsed=True)

    story = await post.story()
    parsed = Entry(title=story.title, link=story.link, enclosures=story.enclosures)
    await library.stories.star(post.id)
    await reparse(f"{TEXT} A caption.")
    assert await post.texts() == ([], f"{TEXT} A caption.", None)

    await post.edit("[removed]")
    await reparse("[Removed]")
    assert await post.texts() == ([], f"{TEXT} A caption.", "[Removed]")


async def test_a_tombstone_spares_a_star_and_its_versions(library, publisher, post):
    await library.stories.star(post.id)
    await post.edit("[removed]")
    publisher.serve(post.path, rss(item("Other"), head='<at:deleted-entry ref="swing-bridge"/>'))
    await check(library, post.feed)
    assert await post.texts() == ([], TEXT, "[removed]")


@pytest.mark.parametrize("survivor_is_starred", [False, True])
async def test_merging_duplicates_keeps_the_starred_text_of_either(library, publisher, survivor_is_starred):
    survivor = await Edited.follow(library, publisher, "A teaser.", path="/one")
    duplicate = await Edited.follow(library, publisher, path="/two")
    await library.stories.star(survivor.id, survivor_is_starred)
    await library.stories.star(duplicate.id)
    await write_stored(library, mutations.save_full_text, duplicate.id, "<p>Unabridged</p>")
    await write_stored(library, mutations.merge_into, survivor.id, duplicate.id)

    expected = ([TEXT], "A teaser.", None) if survivor_is_starred else ([], TEXT, "A teaser.")
    assert await survivor.texts() == expected
    assert await titles(library, View(starred=True, query="unabridged")) == ["Swing bridge"]
    assert_sound(library.profile.database)


async def test_fetching_again_does_not_replace_a_starred_article_with_less(library, publisher):
    post = await Edited.follow(library, publisher, "A teaser.", link=publisher.serve("/page", page()))
    whole = await library.media.full_texts.fetch(post.id)
    await library.stories.star(post.id)
    notice = [
        f"Article {n} of our terms lets an author withdraw any work, which this one did." for n in range(6)
    ]
    publisher.serve("/page", page(sentences=notice))
    with raises(ErrorKind.EMPTY, match="that you kept"):
        await library.media.full_texts.fetch(post.id)
    assert await library.media.full_texts.of([post.id]) == {post.id: whole}


async def test_versions_go_with_a_pruned_story(library, publisher):
    month_ago = START - timedelta(days=30)
    feed = await follow(library, publisher.serve("/", rss(item("Old", month_ago, text=TEXT))))
    publisher.serve("/", rss(item("Old", month_ago, text="[removed]")))
    await check(library, feed)
    assert look(library.profile.database, "SELECT count(*) FROM versions") == [(1,)]
    assert await library.retention.choose(7) == 1
    assert look(library.profile.database, "SELECT * FROM versions") == []


@pytest.mark.parametrize("rescuing", [False, True])
async def test_the_daily_backup_holds_a_stars_versions(open_library, library, post, clock, rescuing):
    await library.stories.star(post.id)
    await post.edit("[removed]")
    await library.close()
    [daily] = await backups.kept(library.profile)
    if rescuing:
        overwrite(library.profile.database, place_of(library.profile.database, "versions"))
    await backups.restore(library.profile, None if rescuing else daily.file, clock.now())
    post.library = await open_library()
    await post.edit("[removed]")
    assert await post.texts() == ([], TEXT, "[removed]")


async def test_undoing_mark_all_seen_spares_what_was_seen_before_or_since(library, publisher):
    await follow(library, publisher.serve("/", rss(*(item(name, START) for name in "ABC"))))
    before, since, _other = await stories(library)
    await library.stories.mark_seen([before.id])
    undo = await library.stories.mark_all_seen(View())
    assert look(library.profile.database, "SELECT DISTINCT seen FROM stories") == [(1,)]
    await library.stories.mark_opened(since.id)
    await undo()
    assert [story.seen for story in await stories(library)] == [True, True, False]


async def test_a_star_remembers_when_it_was_set(library, post, clock):
    times = []
    for starred in (True, True, False, True):
        clock.advance(hours=1)
        await library.stories.star(post.id, starred)
        times += look(library.profile.database, "SELECT starred_at FROM stories")[0]
    first, last = (to_millis(START + timedelta(hours=hours)) for hours in (1, 4))
    assert times == [first, first, None, last]
