import json

import pytest
from lxml import etree

from tests.support.feeds import item, rss


@pytest.fixture
def ids(towpath, publisher):
    towpath("add", publisher.serve("/", rss(item("A"), item("B"), item("C"), item("D"))))
    return [str(story["id"]) for story in towpath.records("river")]


def test_labels_and_notes(towpath, ids):
    done = towpath("label", ids[0], "To read")
    assert (done.stdout, done.stderr) == ("", "Labels: To read\n")
    towpath("label", ids[0], "boats")
    towpath("note", ids[1], "- first\n- \x1b[31msecond\u202e")
    towpath("note", ids[1], "--remove", status=2)
    first, second, *_rest = towpath.records("river")
    assert (first["labels"], first["note"]) == (["boats", "To read"], None)
    assert (second["labels"], second["note"]) == ([], "- first\n- [31msecond\u202e")
    assert "  Note: - first - [31msecond \n" in towpath("river", "has:note").stdout
    assert "  Labels: boats, To read\n" in towpath("river", 'label:"to read"').stdout
    assert towpath.records("label", ids[0], "BOATS", "--remove")[0]["labels"] == ["To read"]
    assert towpath.records("note", ids[1], "") == [{"id": int(ids[1]), "labels": [], "note": None}]


def test_text_in_another_encoding_replaces_no_note(towpath, ids):
    towpath("note", ids[0], "Mine")
    undecodable = "Привет".encode("cp1251").decode(errors="surrogateescape")
    for command in ("note", "label"):
        assert "text encoding" in towpath(command, ids[0], undecodable, status=2).stderr
    story = towpath.records("river")[0]
    assert (story["labels"], story["note"]) == ([], "Mine")


def test_wrong_calls(towpath):
    assert "No story has the id 7." in towpath("label", "7", "boats", "--remove", status=1).stderr
    assert "No story has the id" in towpath("note", "9" * 30, "Hello", status=1).stderr
    towpath("export-starred", "--format", "markdown", status=2)


def test_starred_and_the_exports_have_the_latest_star_first(towpath, ids, tmp_path):
    towpath("mark", "starred", ids[0])
    towpath("mark", "starred", ids[2])
    towpath("label", ids[1], "Boats, barges")
    towpath("note", ids[2], 'Say "<hello>"')
    assert [each["title"] for each in towpath.records("river", "--starred")] == ["C", "A"]

    own = [
        each["_towpath"] for each in json.loads(towpath("export-starred", "--format", "json").stdout)["items"]
    ]
    assert [(each["guid"], each["starred"], "starred_at" in each) for each in own] == [
        ("c", True, True),
        ("a", True, True),
        ("b", False, False),
    ]
    assert (own[0]["note"], own[2]["labels"]) == ('Say "<hello>"', ["Boats, barges"])

    page = etree.HTML(towpath("export-starred").stdout)
    assert page.xpath("//a/@tags") == ["", "", "Boats  barges"]
    assert page.xpath("//dd")[0].text.strip() == 'Say "<hello>"'
    for written, whole in zip(page.xpath("//a/@data-towpath"), own, strict=True):
        assert json.loads(written) == {key: value for key, value in whole.items() if key != "feed_url"}

    towpath("export-starred", str(tmp_path / "notes"), "--format", "markdown")
    assert towpath("export-starred", str(tmp_path / "notes")).stderr == "Exported 3 kept stories.\n"
    assert len(list((tmp_path / "notes").iterdir())) == 3
