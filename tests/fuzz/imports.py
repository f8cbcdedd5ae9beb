"""What must hold of the import readers for any input: they yield sound values, or raise TowpathError."""

import zipfile
from contextlib import suppress
from dataclasses import fields

from hypothesis import given
from hypothesis import strategies as st

from tests.formats.imports import samples
from tests.formats.storable import assert_storable
from tests.fuzz.damage import AWKWARD, JSON, MARKUP, retyped, spoilt
from towpath.formats.urls import web_url
from towpath.model.documents import OpmlList
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.imports import ImportedStory

_LIST_WORDS = [
    ",",
    ";",
    "\t",
    '"',
    "\n",
    "\r\n",
    "#",
    "~",
    "!",
    "\\",
    "sep=;\n",
    "exec:",
    samples.A,
    *AWKWARD,
]
_BOOKMARK_WORDS = ["<DL>", "</DL>", "<DT>", "<DD>", "<H3>", "<A ", "</A>", ' DATA-TOWPATH="{}"', *MARKUP]
_LISTS = [samples.URLS, samples.CHANNELS, samples.CHANNELS.replace(",", ";"), samples.NEWPIPE]
_JSON_STARS = [samples.FRESHRSS, samples.INOREADER, samples.FEEDBIN, samples.MINIFLUX, samples.TOWPATH]


def _one_of(contents):
    return st.sampled_from([samples.as_bytes(content) for content in contents])


def _read(body):
    """Return what was found, having checked it, or None if the file was refused."""
    try:
        found = samples.read(body)
    except TowpathError as error:
        assert error.kind is not ErrorKind.FILE
        return None
    assert found.kinds
    for listed in found.of(OpmlList):
        assert_storable(listed)
    assert all(web_url(url) for url in found.urls)
    for story in found.stories:
        for field in fields(ImportedStory):
            value = getattr(story, field.name)
            if isinstance(value, tuple):
                assert field.name == "enclosures" or all(isinstance(each, str) for each in value)
            else:
                assert isinstance(value, field.type)
        times = filter(None, (story.published, story.updated, story.starred_at))
        assert all(time.tzinfo and 1900 < time.year < 2300 for time in times)
    return found


_lists = _one_of(_LISTS).flatmap(lambda body: spoilt(body, _LIST_WORDS))
_lists |= retyped(samples.as_bytes(samples.NEWPIPE))
_stars = _one_of(_JSON_STARS).flatmap(lambda body: spoilt(body, AWKWARD + JSON) | retyped(body))
_stars |= spoilt(samples.BOOKMARKS.encode(), AWKWARD + _BOOKMARK_WORDS)


@given(_lists)
def import_lists(body):
    """A list saved again as UTF-16 gives the same feeds."""
    if found := _read(body):
        with suppress(UnicodeDecodeError):
            again = _read(body.decode("utf-8-sig").encode("utf-16"))
            assert again.feeds == found.feeds


@given(_stars)
def import_stars(body):
    _read(body)


@given(
    st.lists(_one_of([*_LISTS, *_JSON_STARS, samples.OPML]) | _lists | _stars, min_size=1, max_size=3),
    st.sampled_from([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]),
    st.booleans(),
    st.lists(st.tuples(st.integers(-200, 60), st.binary(min_size=1, max_size=4)), max_size=3),
)
def import_archives(bodies, method, nested, edits):
    """A zip gives the stories of its members. Damage to its headers and directory raises nothing else."""
    archive = samples.zipped({f"é/{number}": body for number, body in enumerate(bodies)}, method)
    if found := _read(archive):
        assert found.stories == [
            story for body in bodies if (alone := _read(body)) for story in alone.stories
        ]
    damaged = bytearray(archive)
    for at, new in edits:
        start = at % len(damaged)
        damaged[start : start + len(new)] = new
    _read(samples.zipped({"inner": bytes(damaged)}) if nested else bytes(damaged))


IMPORT_TARGETS = (import_lists, import_stars, import_archives)
