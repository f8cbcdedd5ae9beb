"""A kept story as a Markdown file with YAML front matter, for a notes program.

The front matter starts with the story's key and a checksum of all that follows. A later export uses them to
find the file under any name, and to tell whether the user has edited it.
"""

import json
import re
from datetime import datetime
from hashlib import sha256
from html import escape
from urllib.parse import quote, urlsplit

from bs4 import BeautifulSoup, Tag
from markdownify import ATX, MarkdownConverter

from towpath.formats.text import INLINE_TAGS, shorten
from towpath.formats.urls import split_credentials
from towpath.model.stories import KeptStory, Story, to_millis
from towpath.model.translation import _

# A notes program may have taken off the quotes, or changed the order of the keys.
_KEY = re.compile(rb"""^towpath_id: *["']?(s[0-9a-f]{16})""", re.MULTILINE)
_OPENING = re.compile(rb'---\ntowpath_id: "\w+"\ntowpath_checksum: "(\w+)"\n')
_FRONT_MATTER_END = re.compile(rb"\n---\r?\n")
# JSON leaves these as they are, but YAML forbids them or reads them as line breaks.
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
# Markdown's own signs, and those that notes programs add for tags, formulas and comments. An underscore
# within a word and an ampersand before "name=" mean nothing, and escaping them would spoil a bare URL.
_SIGN = re.compile(r"[\\`*\[\]<>~|#$]|(?<![^\W_])_|_(?![^\W_])|&(?!\w+=)|!$|(?<==)=|(?<=%)%")
_LINE_MARKER = re.compile(r"^( *(?:[0-9]{1,9}(?=[.)])|(?=[-+=])))(.)", re.MULTILINE)
_URL_SIGNS = "%/:?#@!$&'*+,;="
# A block of code cannot start on a line of its own inside these.
_ONE_LINE_TAGS = [*INLINE_TAGS, "h1", "h2", "h3", "h4", "h5", "h6", "td", "th", "caption", "dt", "dd"]


def key_of(story: Story) -> str:
    """Ids alone would clash between libraries. The letter stops YAML from reading the key as a number."""
    return "s" + _digest(f"{story.id} {to_millis(story.arrived)}".encode())


def key_in(content: bytes) -> str | None:
    """The key of the story that a file was exported from, if it is such a file."""
    found = _KEY.search(_FRONT_MATTER_END.split(content, maxsplit=1)[0])
    return found[1].decode() if found else None


def is_unedited(content: bytes) -> bool:
    opening = _OPENING.match(content)
    return opening is not None and opening[1].decode() == _digest(content[opening.end() :])


def title_of(story: Story) -> str:
    return story.title or shorten(story.summary_line, 80) or story.feed_title


def write_markdown(kept: KeptStory) -> bytes:
    story = kept.story
    fields = {
        "title": title_of(story),
        "url": story.link and split_credentials(story.link)[0],
        "feed": story.feed_title,
        "author": story.author,
        "published": story.published,
        "tags": story.labels or None,
        "starred": story.starred,
        "starred_at": story.starred_at,
    }
    front_matter = "".join(f"{name}: {_yaml(value)}\n" for name, value in fields.items() if value is not None)
    sections = [f"<h1>{escape(title_of(story))}</h1>"]
    if story.note:
        sections.append(f"<h2>{escape(_('Note'))}</h2>{_note_html(story.note)}<hr>")
    sections.append(kept.full_text.html if kept.full_text else kept.html)
    sections += [_file_link(enclosure.url) for enclosure in story.enclosures]
    rest = f"{front_matter}---\n\n{_to_markdown(''.join(sections))}\n".encode(errors="replace")
    return f'---\ntowpath_id: "{key_of(story)}"\ntowpath_checksum: "{_digest(rest)}"\n'.encode() + rest


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


def _yaml(value: object) -> str:
    """JSON's strings, lists and booleans are also YAML's."""
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds").replace("+00:00", "Z")
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _file_link(url: str) -> str:
    name = urlsplit(url).path.rpartition("/")[2] or _("Attachment")
    return f'<p><a href="{escape(url)}">{escape(name)}</a></p>'


def _note_html(note: str) -> str:
    """A note is plain text, except that a paragraph whose lines all start with ">" is a quotation."""
    paragraphs = []
    for paragraph in re.split(r"\n\s*\n", note.strip()):
        lines, tag = paragraph.split("\n"), "p"
        if all(line.startswith(">") for line in lines):
            lines, tag = [line[1:].strip() for line in lines], "blockquote"
        paragraphs.append(f"<{tag}>{'<br>'.join(map(escape, lines))}</{tag}>")
    return "".join(paragraphs)


def _to_markdown(html: str) -> str:
    soup = BeautifulSoup(html, "lxml")
    for tag in soup.select("[data-text]"):  # a formula or an emoji
        tag.replace_with(str(tag["data-text"]))
    # markdownify 1.2 copies attributes without escaping them.
    for tag in soup.find_all(["a", "img"]):
        name = "href" if tag.name == "a" else "src"
        url = quote(split_credentials(str(tag.get(name, "")))[0], safe=_URL_SIGNS, errors="replace")
        tag.attrs = {name: url, "alt": _escaped(" ".join(str(tag.get("alt", "")).split()))}
    # Line breaks, backticks and a table's bars can end inline code early, and the rest would be Markdown.
    for tag in soup.select("code:not(pre *), kbd:not(pre *), samp:not(pre *)"):
        tag.string = code = " ".join(tag.get_text().split())
        if "`" in code or ("|" in code and tag.find_parent("table")):
            tag.name = "span"
    return _Converter(heading_style=ATX, bullets="-", autolinks=False).convert_soup(soup)


def _escaped(text: str) -> str:
    return _LINE_MARKER.sub(r"\1\\\2", _SIGN.sub(r"\\\g<0>", text))


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        return _escaped(text)

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """The fence is longer than any in the code, which would otherwise end the block early."""
        code = el.get_text().strip("\n")
        if el.find_parent(_ONE_LINE_TAGS):
            return _escaped(" ".join(code.split()))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        return f"\n\n{fence}\n{code}\n{fence}\n\n" if code else ""
