from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.images import story_with
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.library.media.file_names import HARMLESS, file_name
from towpath.model.enclosures import Enclosure
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials


@pytest.fixture
def folder(library, tmp_path):
    library.media.downloads.folder = tmp_path / "Downloads"
    return library.media.downloads.folder


async def downloaded(library, story, url):
    download = library.media.downloads.start(story, Enclosure(url, "audio/mpeg"))
    await eventually(lambda: not download.running)
    return download


@pytest.mark.parametrize(
    ("title", "path", "media_type", "name"),
    [
        ("Episode 1.5: a weir?", "/audio.MP3?x=1", None, "Episode 1.5 a weir.mp3"),
        (None, "/shows/na%C3%AFve.ogg", None, "naïve.ogg"),
        ("../../.bashrc", "/x", "audio/mpeg", "bashrc.mp3"),
        (None, "/..%2F..%5Cevil.desktop", None, "evil.dat"),
        ("Invoice.exe", "/setup.exe", "application/x-msdownload", "Invoice exe.dat"),
        ("Song", "/song.mp3.bat", "audio/mpeg", "Song.mp3"),
        ("nul", "/a.pdf", None, "_nul.pdf"),
        ("-rf \u202e3pm", "/a.html", "text/html", "rf 3pm.dat"),
        ("...", "/", None, "download.dat"),
    ],
)
def test_names(title, path, media_type, name):
    assert ".".join(file_name(title, f"https://a.test{path}", media_type)) == name


@given(st.text(max_size=400), st.text("ab./\\%2Fexe:"))
def test_any_name_is_one_visible_harmless_file(title, path):
    stem, ending = file_name(title, f"https://a.test/{path}")
    name = f"{stem}.{ending}"
    assert PureWindowsPath(name).parts == (name,)
    assert name[0] not in ". -"
    assert ending in HARMLESS | {"dat"}
    assert len(name.encode()) < 200


async def test_a_download_never_replaces_a_file(library, publisher, folder):
    story = await story_with(library, publisher)
    first = await downloaded(library, story, publisher.serve("/a.mp3", b"first"))
    await downloaded(library, story, publisher.serve("/b.mp3", b"second"))
    assert (first.received, first.total) == (5, 5)
    saved = {file.name: file.read_bytes() for file in folder.iterdir()}
    assert saved == {"Swing bridge.mp3": b"first", "Swing bridge (2).mp3": b"second"}


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(status=404), "404"),
        (Reply(iter([b"half"]), headers={"Content-Length": "1000"}), "cut off"),
        (Reply(b"<p>Sign in", headers={"Content-Type": "text/html"}), "web page"),
        (Reply(b""), "empty"),
    ],
)
async def test_a_failed_download_says_why_and_leaves_nothing(library, publisher, folder, reply, words):
    story = await story_with(library, publisher)
    download = await downloaded(library, story, publisher.serve("/a.mp3", lambda asked: reply))
    assert words in download.error
    assert not list(folder.glob("*"))


async def test_a_folder_that_cannot_be_written_is_named(library, publisher, folder):
    folder.touch()
    download = await downloaded(library, await story_with(library, publisher), publisher.serve("/a", b"x"))
    assert str(folder) in download.error


@pytest.mark.parametrize("how", ["cancel", "exit"])
async def test_stopping_leaves_nothing(library, publisher, folder, how):
    def slowly():
        yield bytes(1000)
        publisher.closing.wait()

    enclosure = Enclosure(publisher.serve("/a.mp3", lambda asked: Reply(slowly())))
    download = library.media.downloads.start(await story_with(library, publisher), enclosure)
    await eventually(lambda: download.received == 1000)
    assert len(list(folder.iterdir())) == 1
    if how == "cancel":
        library.media.downloads.cancel(enclosure)
    else:
        await library.close()
    await eventually(lambda: not list(folder.iterdir()))


async def test_a_public_feeds_enclosure_is_guarded(library, publisher, folder):
    story = await story_with(library, publisher, host="news.test")
    url = publisher.redirect("/hop.mp3", publisher.serve("/private", b"x"), host="news.test")
    assert "private address" in (await downloaded(library, story, url)).error
    with pytest.raises(TowpathError) as refusal:
        await library.media.player.playlist(story, Enclosure(url))
    assert refusal.value.kind is ErrorKind.FORBIDDEN_ADDRESS
    assert not publisher.asked("/private")


async def test_the_player_gets_the_one_address_that_was_checked(library, publisher):
    story = await story_with(library, publisher, name="Weir\nfile:///tmp/x")
    url = publisher.redirect("/hop", publisher.url("/a b.mp3"))
    publisher.serve("/a%20b.mp3", b"sound")
    lines = (await library.media.player.playlist(story, Enclosure(url))).read_text().splitlines()
    assert [line for line in lines if not line.startswith("#")] == [publisher.url("/a%20b.mp3")]


async def test_a_private_podcast_downloads_but_its_password_is_not_given_to_the_player(
    library, publisher, folder
):
    story = await story_with(library, publisher)
    await library.subscriptions.set_credentials(story.feed_id, Credentials("ann", "secret"))
    url = publisher.serve(
        "/a.mp3", lambda asked: Reply(b"x", 200 if "Authorization" in asked.headers else 401)
    )
    assert (await downloaded(library, story, url)).file.read_bytes() == b"x"
    with pytest.raises(TowpathError, match="Download it"):
        await library.media.player.playlist(story, Enclosure(url))
