import asyncio

from tests.support.editing import AUDIO, TEXT, Edited
from tests.support.feeds import item, rss
from tests.support.waiting import eventually
from towpath.model.status import Change


def test_marking(towpath, publisher):
    towpath("add", publisher.serve("/", rss(item("A"), item("B"))))
    first, second = (str(story["id"]) for story in towpath.records("river"))

    done = towpath("mark", "seen", first, second, first)
    assert (done.stdout, done.stderr) == ("", "2 stories marked.\n")
    towpath("mark", "unseen", second)
    assert [each["starred"] for each in towpath.records("mark", "starred", first, second)] == [True, True]
    assert towpath.records("mark", "unstarred", first) == [{"id": int(first), "seen": True, "starred": False}]

    refused = towpath("mark", "seen", second, "99", "9" * 30, status=1)
    assert f"ids 99, {'9' * 30}." in refused.stderr
    marks = [(each["seen"], each["starred"]) for each in towpath.records("river")]
    assert marks == [(True, False), (False, True)]


def test_wrong_calls(towpath):
    for arguments in (("seen",), ("read", "1"), ("seen", "one")):
        towpath("mark", *arguments, status=2)


async def test_a_running_library_hears_of_a_star_which_keeps_the_text(towpath, library, publisher):
    post, heard = await Edited.follow(library, publisher, extra=AUDIO), []
    library.start()
    library.changes.listen(heard.append)
    await asyncio.to_thread(towpath, "mark", "starred", str(post.id))
    await eventually(lambda: Change.STARS in heard)
    await post.edit("[removed]", title="[removed]")
    [story] = await asyncio.to_thread(towpath.records, "river")
    assert (story["title"], story["content_html"]) == ("Swing bridge", f"<p>{TEXT}</p>")
    assert len(story["enclosures"]) == 1
