"""A file that comes with a story."""

import re
from dataclasses import dataclass
from enum import StrEnum


class Medium(StrEnum):
    AUDIO = "audio"
    VIDEO = "video"


_BY_TYPE = {medium.value: medium for medium in Medium}
# Not `mimetypes`, which is slow to start and answers differently on each computer.
_ENDINGS = {
    Medium.AUDIO: "aac aif aiff flac m4a m4b mka mp2 mp3 oga ogg opus wav wma",
    Medium.VIDEO: "3gp avi flv m4v mkv mov mp4 mpeg mpg ogv webm wmv",
}
_BY_ENDING = {ending: medium for medium, endings in _ENDINGS.items() for ending in endings.split()}
_ENDING = re.compile(r"[^/]*+//[^/?#]*+/[^?#]*\.(\w++)(?:[?#]|$)")
_NON_AUDIO_TYPES = ("image/", "text/", "application/pdf")


@dataclass(frozen=True, slots=True)
class Enclosure:
    url: str
    media_type: str | None = None
    size: int | None = None
    seconds: int | None = None

    @property
    def medium(self) -> Medium | None:
        """Judge by the stated type, then by the URL's ending. Failing both, a duration means audio."""
        stated, ending = (self.media_type or "").lower(), _ENDING.match(self.url)
        return (
            _BY_TYPE.get(stated.partition("/")[0])
            or _BY_ENDING.get(ending[1].lower() if ending else "")
            or (Medium.AUDIO if self.seconds and not stated.startswith(_NON_AUDIO_TYPES) else None)
        )
