"""The corpus and cases kept beside the checkout. They are read in place and may be absent, except in CI."""

import html
import json
import re
from pathlib import Path

import pytest

from tests.support.programs import TEST_EVERYTHING

SHARED = Path(__file__).resolve().parents[3] / "shared"
CORPUS = SHARED / "corpus"
CASES = SHARED / "cases"
REPORTED = SHARED / "reported"
EXPORTS = SHARED / "exports"


def _needs(folder):
    reason = f"../shared/{folder.name} is absent"
    if TEST_EVERYTHING and not folder.is_dir():
        raise FileNotFoundError(reason)
    return pytest.mark.skipif(not folder.is_dir(), reason=reason)


needs_corpus, needs_cases, needs_reported, needs_exports = map(_needs, (CORPUS, CASES, REPORTED, EXPORTS))


def corpus_files(folder):
    """Parameters (path, expected values) for each file of `feeds` or `opml`."""
    if not CORPUS.is_dir():
        return [pytest.param(None, None, marks=needs_corpus)]
    expected = json.loads((CORPUS / "expected.json").read_bytes())
    return [
        pytest.param(CORPUS / name, _with_original_link(CORPUS / name, values), id=name)
        for name, values in expected.items()
        if name.startswith(f"{folder}/")
    ]


def _with_original_link(path, values):
    """The corpus lists FeedBurner's redirect as the first link, where we take the address behind it."""
    if "/~r/" not in (values.get("first_link") or ""):
        return values
    original = re.search(rb"<feedburner:origLink>(.*?)</", path.read_bytes())
    return values | {"first_link": html.unescape(original[1].decode())}


def cases(*, opml):
    """A parameter for each OPML case, or for each feed case."""
    if not CASES.is_dir():
        return [pytest.param(None, marks=needs_cases)]
    listed = json.loads((CASES / "cases.json").read_bytes())
    return [
        pytest.param(case, id=case["name"]) for case in listed if case["files"][0].endswith(".opml") == opml
    ]


def reported(*areas):
    """A parameter for each reported case of these areas."""
    if not REPORTED.is_dir():
        return [pytest.param(None, marks=needs_reported)]
    listed = json.loads((REPORTED / "cases.json").read_bytes())
    assert {case["area"] for case in listed} >= set(areas)
    return [pytest.param(case, id=case["name"]) for case in listed if case["area"] in areas]
