"""Kept stories as Markdown files."""

from html import escape

import pytest
from lxml import html
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from tests.support.clock import START
from tests.support.editing import AUDIO
from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories
from towpath.formats.exports.markdown import write_markdown
from towpath.model.errors import ErrorKind
from towpath.model.stories import KeptStory, Place, Story

AWKWARD = [
    'a: "b" \\ #c',
    "- [x](javascript:alert(1)) ![y](http://t.invalid/p.gif)",
    "<script>alert(1)</script> &amp; <b>",
    "null",
    "__a__ a_b_ _a_b &#60;",
    "1. *one* _two_ `three` ~~four~~ | five",
    "---",
    "===",
    "``` [[link]] %%hidden%% $5 and $6 ==marked==",
    "渡船 🚢 \x85\u2028",
]


def read(content):
    """The front matter, and the rest as a notes program renders it."""
    _nothing, front_matter, body = content.decode().split("---\n", 2)
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(body)
    return YAML(typ="safe").load(front_matter), html.fragment_fromstring(rendered, create_parent=True)


def exported(body="", **fields):
    story = Story(1, Place(1, 0, 1, 1), 1, "Notes", "https://site.invalid/feed", START, **fields)
    return read(write_markdown(KeptStory(story, body, None, None, None)))


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text(text):
    body = f"<p>{escape(text)}<br>{escape(text)}</p>"
    fields, page = exported(body, title=text, author=text, labels=(text, "b"), note=f"{text}\n{text}")
    assert (fields["title"], fields["author"], fields["tags"]) == (text, text, [text, "b"])
    assert [each.tag for each in page.iterdescendants()] == ["h1", "h2", "p", "br", "hr", "p", "br"]
    assert page.text_content().split() == f"{text} Note {text} {text} {text} {text}".split()


@pytest.mark.parametrize(
    "body",
    [
        "<pre>```\n&lt;script&gt;\n```</pre>",
        "<p><code>a\n<br><br>&lt;script&gt;</code></p>",
        "<table><tr><th>a</th></tr><tr><td><pre>b\n\n&lt;script&gt;</pre></td></tr></table>",
        '<a href="https://a.invalid/) <script>" title="&quot;) <script>">b</a>',
        '<img src="https://a.invalid/a" alt="](x) <script>">',
        "<b><pre>\n&lt;script&gt;</pre></b>",
        "<ul><li>a<pre>&lt;script&gt;\n\n&lt;script&gt;</pre></li></ul>",
        "<dl><dt>a</dt><dd><pre>a\n\n&lt;script&gt;</pre></dd></dl>",
        "<pre>a\r&lt;script&gt;<pre>&lt;script&gt;</pre></pre>",
        "<p><code>&lt;script&gt;`</code><code>a</code></p>",
        "<table><tr><td><code>a|&lt;script&gt;</code></td><td>b</td></tr></table>",
    ],
)
def test_nothing_in_a_body_becomes_html(body):
    assert not exported(body, title="A")[1].xpath("//script")


def test_a_body_keeps_its_structure():
    body = (
        '<h2>Locks</h2><p>Wow!<a href="https://u:secret@a.invalid/a_(b)">a <em>link</em></a></p>'
        "<ul><li>one</li></ul><pre>if a &lt; b:\n    pass</pre>"
        '<p><math data-text="x²"><mi>x</mi></math></p>'
    )
    _fields, page = exported(body, title="A", note="> Quoted\n> words\n\nMine")
    assert " ".join(each.tag for each in page) == "h1 h2 blockquote p hr h2 p ul pre p"
    assert page.xpath("//a/@href") == ["https://a.invalid/a_%28b%29"]
    assert (page.findtext("pre/code"), page[-1].text) == ("if a < b:\n    pass\n", "x²")


def test_a_bare_url_is_left_as_it_is():
    url = "https://a.invalid/swing_bridge?a=1&utm_source=2"
    story = Story(1, Place(1, 0, 1, 1), 1, "Notes", "https://site.invalid/feed", START, note=url)
    assert url.encode() in write_markdown(KeptStory(story, "", None, None, None))


async def test_the_deepest_body_that_a_feed_can_have_is_exported(library, publisher, tmp_path):
    await follow(library, publisher.serve("/", rss(item("A", text="<blockquote>" * 1000 + "Deep"))))
    await library.stories.star((await stories(library))[0].id)
    assert (await library.starred.export_markdown(tmp_path / "notes")).stories == 1


@pytest.fixture
async def folder(library, publisher, tmp_path):
    """Has an export of a starred story, a labelled one and one with a note, but not of a fourth."""
    items = [item(name, START, extra=AUDIO * (name == "A")) for name in "ABCD"]
    await follow(library, publisher.serve("/", rss(*items)))
    first, second, third, _fourth = await stories(library)
    await library.stories.star(first.id)
    await library.labels.add(second.id, "Boats")
    await library.notes.save(third.id, "Mine")
    folder = tmp_path / "notes" / "towpath"
    assert (await library.starred.export_markdown(folder)).in_words() == "Exported 3 kept stories."
    return folder


def files_in(folder):
    return {file.stem.removeprefix(f"{START:%Y-%m-%d} "): file for file in sorted(folder.iterdir())}


async def test_every_kept_story_has_a_file(folder):
    (a, a_page), (b, _page), (_fields, c_page) = (
        read(each.read_bytes()) for each in files_in(folder).values()
    )
    assert (a["starred"], a["starred_at"], a["url"]) == (True, START, "https://site.invalid/a")
    assert (b["starred"], b["tags"], b["feed"], b["published"]) == (False, ["Boats"], "Harbour Notes", START)
    assert a_page.xpath("//a/@href") == ["https://site.invalid/bridge.mp3"]
    assert c_page.text_content().split() == ["C", "Note", "Mine", "About", "C."]


async def test_exporting_again_updates_only_what_the_user_has_not_edited(library, folder):
    files = files_in(folder)
    edited = files["A"].read_bytes().replace(b'"', b"").replace(b"\n", b"\r\n")
    files["A"].write_bytes(edited)
    files["B"].rename(folder / "Renamed.md")
    theirs = files["C"].with_name(files["C"].name.replace("C.md", "d.md"))
    theirs.write_text("The user's own")
    for story in await stories(library):
        await library.labels.add(story.id, "New")

    export = await library.starred.export_markdown(folder)
    assert (export.stories, export.edited) == (3, 1)
    assert (files["A"].read_bytes(), theirs.read_text()) == (edited, "The user's own")
    assert set(files_in(folder)) == {"A", "Renamed", "C", "d", "D 2"}
    assert read((folder / "Renamed.md").read_bytes())[0]["tags"] == ["Boats", "New"]


async def test_file_names_are_safe_and_distinct_on_every_system(library, publisher, tmp_path):
    names = ["../../up", "CON", "a:b*c?", "A B C", "é" * 300, "é" * 301, "...", "?"]
    items = [item(str(n), START).replace(f">{n}</title", f">{name}</title") for n, name in enumerate(names)]
    await follow(library, publisher.serve("/", rss(*items)))
    await library.stories.star_all(story.id for story in await stories(library))
    await library.starred.export_markdown(tmp_path / "notes")
    written = [file.name for file in (tmp_path / "notes").iterdir()]
    assert len({name.casefold() for name in written}) == len(names)
    assert not any(set(name) & set('<>:"/\\|?*') or len(name.encode()) > 200 for name in written)


async def test_a_file_in_place_of_the_folder_is_left_alone(library, tmp_path):
    (file := tmp_path / "notes").write_text("Mine")
    with raises(ErrorKind.FILE, "not a folder"):
        await library.starred.export_markdown(file)
    assert file.read_text() == "Mine"
