"""Small exports in the shapes that other programs write, and a way to read them."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from towpath.formats.imports.files import read_file
from towpath.model.documents import OpmlList, Skipped
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.imports import FileKind, ImportedStory

A, B = "UC" + "a" * 22, "UC" + "b" * 20 + "-_"
CHANNELS = f"""Kanal-ID,Kanal-URL,Kanaltitel
{A},http://www.youtube.com/channel/{A},Café Müller’s Küche
{B},http://www.youtube.com/channel/{B},"Nuts, Bolts; ""More\"""
"""
URLS = """# Mine
https://locks.test/feed "Café news" other "~Müller’s \\"blog\\"" # daily
https://weirs.test/rss?tags=a,b ! water
"exec:~/bin/scrape --all" "~Scraper"
filter:~/bin/clean:https://eels.test/
"query:Unread:unread = \\"yes\\""
https://quay.test/atom#all
"""
OPML = '<opml><body><outline text="Home"><outline text="Jam" xmlUrl="https://jam.test/"/></outline></body></opml>'
NEWPIPE = {
    "app_version": "0.27.6",
    "subscriptions": [
        {"service_id": 0, "url": f"https://www.youtube.com/channel/{A}", "name": "Boats"},
        {"service_id": 1, "url": "https://soundcloud.com/someone", "name": "Songs"},
        {"service_id": 0, "url": "https://www.youtube.com/@handle", "name": "Handle"},
    ],
}
FRESHRSS = {
    "id": "user/ann/state/org.freshrss/starred",
    "items": [
        {
            "id": "tag:google.com,2005:reader/item/0001",
            "guid": "https://locks.test/?p=1&amp;v=2",
            "title": "Locks &amp; Vec&lt;u8&gt;",
            "author": "Ann &amp; Bo",
            "published": 1_700_000_000,
            "canonical": [{"href": "https://locks.test/1"}],
            "categories": ["user/-/state/com.google/unread", "user/-/label/To do/soon", "Water"],
            "origin": {"streamId": "feed/1", "title": "Locks", "feedUrl": "https://locks.test/feed"},
            "content": {"content": "<p>One</p>"},
            "enclosure": [{"href": "https://locks.test/1.mp3", "type": "audio/mpeg", "length": 12}],
        }
    ],
}
INOREADER = {
    "id": "user/-/state/com.google/starred",
    "self": {"href": "https://reader.test/"},
    "items": [
        {
            "id": "tag:google.com,2005:reader/item/0002",
            "title": "Weirs",
            "published": 999_000_000,
            "updated": 0,
            "starred": 1_700_000_500,
            "alternate": [{"href": "https://weirs.test/2"}],
            "categories": ["user/1005/state/com.google/read", "user/1005/label/Rivers & more"],
            "origin": {"streamId": "feed/https://weirs.test/rss", "title": "Weirs"},
            "summary": {"content": "Two"},
            "annotations": [{"text": "A passage", "note": "So true"}],
        }
    ],
}
FEEDBIN = [
    {
        "id": 7,
        "title": "Eels – 東京",
        "author": None,
        "content": "<p>Three</p>",
        "url": "https://eels.test/3",
        "published": "2024-01-02T03:04:05.000000Z",
        "created_at": "2024-01-03T00:00:00.000000Z",
    }
]
MINIFLUX = {
    "total": 1,
    "entries": [
        {
            "status": "read",
            "starred": False,
            "hash": "ab" * 32,
            "title": "The <b> tag &amp;",
            "url": "https://quay.test/4",
            "published_at": "2024-01-02T05:04:05+02:00",
            "content": "Four",
            "enclosures": None,
            "tags": ["Ships"],
            "feed": {"feed_url": "https://quay.test/atom", "title": "Quay", "password": "secret"},
        }
    ],
}
TOWPATH = {
    "version": "https://jsonfeed.org/version/1.1",
    "items": [
        {
            "id": "5",
            "url": "https://jam.test/5",
            "content_html": "Five",
            "authors": [{"name": "Ann"}],
            "attachments": [{"url": "https://jam.test/5.mp3", "size_in_bytes": 5}],
            "_towpath": {"starred": True, "starred_at": "2024-01-02T03:04:05.678Z", "labels": ["Jam"]},
        }
    ],
}
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE><H1>Bookmarks</H1>
<DL><p>
  <DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Toolbar</H3>
  <DL><p>
    <DT><H3>Canals</H3>
    <DD>About the folder
    <DL><p>
      <DT><A HREF="https://locks.test/?a=1&copy=2" ADD_DATE="1700000000" TAGS="a b, c">Locks &amp; café</A>
      <DD>If a &lt; b, see <a href="https://aside.test/">this</a>.
      Second line
      <DT><A HREF="https://weirs.test/" ADD_DATE="1700000001000000" TOREAD="1">Weirs</A>
    </DL><p>
    <DT><A HREF="javascript:alert(1)">Bookmarklet</A>
    <DT><A HREF="https://eels.test/" ADD_DATE="0">https://eels.test/</A>
  </DL><p>
</DL>
"""


@dataclass
class Found:
    everything: list

    def of(self, kind):
        return [each for each in self.everything if isinstance(each, kind)]

    @property
    def kinds(self):
        return [kind.name for kind in self.of(FileKind)]

    @property
    def feeds(self):
        return [feed for listed in self.of(OpmlList) for feed in listed.feeds]

    @property
    def urls(self):
        return [feed.url for feed in self.feeds]

    @property
    def stories(self):
        return self.of(ImportedStory)

    @property
    def skipped(self):
        return [each for listed in self.of(OpmlList) for each in listed.skipped] + self.of(Skipped)


def as_bytes(content):
    if isinstance(content, dict | list):
        content = json.dumps(content, ensure_ascii=False)
    return content.encode() if isinstance(content, str) else content


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), method)
    return file.getvalue()


def unknown_database(_path, _scratch):
    raise TowpathError(ErrorKind.WRONG_FORMAT, "An unknown database.")


def read(content, read_database=unknown_database):
    """Read a path, or content from a file whose name is misleading."""
    with TemporaryDirectory() as folder:
        path, scratch = Path(folder, "picture.png"), Path(folder, "scratch")
        scratch.mkdir()
        if isinstance(content, Path):
            path = content
        else:
            path.write_bytes(as_bytes(content))
        return Found(list(read_file(path, scratch, read_database)))


def refusal(content):
    with pytest.raises(TowpathError) as raised:
        read(content)
    return str(raised.value)
