"""Reads a list with a URL on each line, alone or with Newsboat's tags after it, or as a table."""

import re
from dataclasses import dataclass, field
from itertools import islice

from towpath.formats.errors import MOST_PARTS, too_many_feeds, too_many_parts
from towpath.formats.imports.tables import HOST_AND_PATH, SCHEME, SPACES, read_table
from towpath.formats.imports.youtube import channel_feed
from towpath.formats.text import one_line
from towpath.formats.urls import for_display, link_url, web_url
from towpath.model import limits
from towpath.model.documents import ListedFeed, OpmlList, Skipped
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _, ngettext

_LONGEST_LINE = 20_000
_OPENING_LINES = 500  # by which a list is told from other text
_PADDING = f"{SPACES},;"  # with the empty cells that a spreadsheet adds
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')
_BULLET = re.compile(r"\A(?:[-*•]|\d{1,5}[.)])\s+")
_WORD = re.compile(r'"(?P<quoted>(?:[^"\\]|\\.)*+)"?|(?P<comment>#.*)|\S+')
_VIDEO = re.compile(r"https?://(?:(?:\w+\.)?youtube\.com/(?:watch|shorts/)|youtu\.be/)")
_SENTENCE_END = re.compile(r"\w[.!?,](?:\s|\Z)")
_FIRST_CELL = re.compile(r'[^\s",;]++[,;]')
_TWO_CELLS = re.compile(r'[^\s",;]++[,;] ?(?!https?://)\S')
_TAB_AND_TITLE = re.compile(r"\S++\t(?![a-z~!#]|https?://)[^\t~]++")  # Newsboat's tags may follow a tab too
# A URL can hold commas and semicolons too, so one that follows it must lead to something like a title.
_CELLS = re.compile(
    r"""(?:(?:"https?://[^\s"]++"|https?://[^\s"]+?)[,;](?:\ ?"|\ ?[A-Z][a-z]|\ ?[^\x00-\x7f]|https?://)
    | (?!"?https?://)[^=]*[,;\t]"?https?://)""",
    re.VERBOSE,
)


def read_url_list(text: str, *, in_archive: bool = False) -> OpmlList:
    """Raises TowpathError if the text is another kind of table, or most of its lines start with no URL."""
    if max(text.count("\n"), text.count("\r")) > MOST_PARTS:
        raise too_many_parts()
    lines = text.splitlines()
    opening = list(islice(filter(_content, lines), _OPENING_LINES))
    if _is_table(opening):
        reader = _Reader()
        for row in read_table(text, in_archive=in_archive):
            reader.add(row.address, row.title, row.folder, row.address or row.title or _("Untitled"))
        return reader.as_list()
    if not _Reader.of(opening).is_list():
        message = _("This is text, but not a list of feeds: such a list has an address on each line.")
        raise TowpathError(ErrorKind.WRONG_FORMAT, message)
    return _Reader.of(lines).as_list()


@dataclass
class _Reader:
    feeds: list[ListedFeed] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    entries: int = 0  # lines that belong in a list
    others: int = 0  # lines that do not, such as headings
    sentences: int = 0  # lines that read as prose
    with_more_tags: int = 0

    @classmethod
    def of(cls, lines: list[str]) -> "_Reader":
        reader = cls()
        for line in filter(None, map(_content, lines)):
            reader.read(line)
        return reader

    def is_list(self) -> bool:
        return self.entries > self.sentences and self.entries >= self.others

    def as_list(self) -> OpmlList:
        skipped = list(self.skipped)
        if count := self.with_more_tags:
            reason = ngettext(
                "A feed can be in only one folder, and {count:,} feed has more tags.",
                "A feed can be in only one folder, and {count:,} feeds have more tags.",
                count,
            )
            skipped.append(Skipped(_("Tags after the first"), reason.format(count=count)))
        folders = dict.fromkeys(feed.folder for feed in self.feeds if feed.folder)
        return OpmlList(tuple(self.feeds), tuple(folders), tuple(skipped))

    def read(self, line: str) -> None:
        first, *tags = _words(line) or [""]
        is_sentence = _is_sentence(line)
        self.sentences += is_sentence
        if reason := _newsboat_only(first):
            self.entries += 1
            self.skipped.append(Skipped(for_display(_title(tags) or first), reason))
            return
        more_urls = list(filter(SCHEME.match, tags))
        if tags and tags[0] in ("-", "–", "—", "|") and not more_urls:
            tags = ["~" + " ".join(tags[1:])]
        names = (one_line(tag) for tag in tags if not (tag.startswith(("~", "!")) or SCHEME.match(tag)))
        folder, *dropped = dict.fromkeys(filter(None, names)) or [None]
        if not self.add(first, _title(tags), folder, line):
            self.others += 1
            return
        self.with_more_tags += bool(dropped)
        self.entries += not is_sentence
        for url in more_urls:
            self.read(url.split()[0])

    def add(self, address: str, title: str | None, folder: str | None, line: str) -> bool:
        """List a feed, or else report the line as skipped and return False."""
        try:
            url = _url(address)
        except TowpathError as error:
            self.skipped.append(Skipped(for_display(line), str(error)))
            return False
        self.feeds.append(ListedFeed(url, title, folder=(folder,) if folder else ()))
        if len(self.feeds) > limits.OPML_FEEDS:
            raise too_many_feeds()
        return True


def _content(written: str) -> str:
    """Return a line without what a spreadsheet or an editor put around it, or "" for a comment."""
    line = written[:_LONGEST_LINE].strip(_PADDING)
    cell = _QUOTED_CELL.fullmatch(line)
    if cell and not _newsboat_only(cell[1]):
        line = cell[1].replace('""', '"').strip(_PADDING)
    return "" if line.startswith("#") or line.lower() in ("sep=", "sep=|") else _BULLET.sub("", line)


def _is_table(lines: list[str]) -> bool:
    """Whether the lines with URLs have other cells beside them."""
    written = [line.strip() for line in lines if "://" in line]
    rows = list(map(_content, written))
    if 2 * sum(1 for row in rows if _CELLS.match(row)) > len(rows):
        return True
    # Feeds share tags, but each has a title of its own.
    titles = {row.partition("\t")[2] for row in rows if _TAB_AND_TITLE.fullmatch(row)}
    if 4 * len(titles) > 3 * len(rows) and any(" " in title and title[0] != '"' for title in titles):
        return True
    first = _content(lines[0]) if rows else ""
    header = "" if "://" in first or _newsboat_only(first.lstrip('"')) else first
    if any(mark in header and all(mark in row for row in written) for mark in ",;\t"):
        return True
    return len(rows) > 1 and all(map(_FIRST_CELL.match, written)) and any(map(_TWO_CELLS.match, rows))


def _words(line: str) -> list[str]:
    """Split as Newsboat does: at spaces, but not in double quotes, and up to a comment."""
    return [
        word[0] if word["quoted"] is None else re.sub(r"\\(.)", r"\1", word["quoted"])
        for word in _WORD.finditer(line)
        if not word["comment"]
    ]


def _is_sentence(line: str) -> bool:
    words = [word[0] for word in _WORD.finditer(line) if word.lastgroup is None and "://" not in word[0]]
    return len(words) > 10 or (len(words) > 2 and bool(_SENTENCE_END.search(" ".join(words))))


def _url(word: str) -> str:
    """Without a scheme, accept only what cannot be a file's name or a word with a dot in it."""
    word = word.rstrip(",;")
    if not (SCHEME.match(word) or HOST_AND_PATH.match(word) or ("//" not in word and link_url("", word))):
        raise TowpathError(ErrorKind.BAD_URL, _("The line does not start with a web address."))
    url = web_url(word)
    if _VIDEO.match(url):
        raise TowpathError(ErrorKind.BAD_URL, _("It is a video, not a feed."))
    return channel_feed(url) or url


def _title(tags: list[str]) -> str | None:
    return next((one_line(tag[1:]) for tag in tags if tag.startswith("~")), None)


def _newsboat_only(word: str) -> str | None:
    """Return why an entry that only Newsboat can use is skipped."""
    if word.startswith(("exec:", "filter:")):
        return _("It runs a program, which Towpath never does.")
    if word.startswith("query:"):
        return _("It is a search folder, not a feed.")
    return _("It is a file, not a web address.") if word.startswith("file:") else None
