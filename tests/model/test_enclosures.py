import pytest

from towpath.library.media.file_names import PLAYABLE
from towpath.model.enclosures import Enclosure, Medium


@pytest.mark.parametrize(
    ("address", "media_type", "seconds", "medium"),
    [
        ("a.invalid/listen", "audio/mpeg", None, Medium.AUDIO),
        ("a.invalid/one.mp4", "audio/mp4", None, Medium.AUDIO),
        ("a.invalid/one.mp3", "Video/MP4; codecs=avc1", 60, Medium.VIDEO),
        ("a.invalid/one.mp3", None, None, Medium.AUDIO),
        ("a.invalid/v1.2/One.M4A?from=feed.xml", "application/octet-stream", None, Medium.AUDIO),
        ("a.invalid/one.webm#t=10", None, 60, Medium.VIDEO),
        ("a.invalid/listen", None, 60, Medium.AUDIO),
        ("a.invalid/notes.pdf", "application/pdf", 60, None),
        ("a.invalid/page?about=one.mp3", None, None, None),
        ("a.invalid/one.mp3/cover.jpg", None, None, None),
        ("films.mov", None, None, None),
    ],
)
def test_whether_it_is_audio_or_video(address, media_type, seconds, medium):
    assert Enclosure(f"https://{address}", media_type, seconds=seconds).medium is medium


def test_whatever_is_saved_for_a_player_is_audio_or_video():
    assert all(Enclosure(f"https://a.invalid/one.{ending}").medium for ending in PLAYABLE)
