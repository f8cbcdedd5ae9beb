"""The files, modules, pages and headings that the docs name all exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "app/towpath"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
SOURCE_FOLDERS = {"app", "packaging", "resources", "tests"} | {
    each.parent.name for each in SOURCE.glob("*/__init__.py")
}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def missing_paths(text):
    """Only Python files and paths in source folders count, since the docs also name the user's files."""
    code = " ".join(re.findall(r"`+([^`]+)`+", text)).split()
    paths = [word for word in code if re.fullmatch(r"\w[\w./-]*", word)]
    return [
        path
        for path in paths
        if (path.endswith(".py") or ("/" in path and path.split("/")[0] in SOURCE_FOLDERS))
        and not ((ROOT / path).exists() or (SOURCE / path).exists())
    ]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_a_missing_path_is_noticed():
    text = "`cli/main.py`, `cli/gone.py`, `python3 gone.py run`, `store/gone/` and `logs/towpath.log`"
    assert missing_paths(text) == ["cli/gone.py", "gone.py", "store/gone/"]


def test_a_missing_path_is_noticed_in_and_after_a_code_block():
    text = "```sh\npython3 gone.py\n```\n\nSee `cli/gone.py`."
    assert missing_paths(text) == ["gone.py", "cli/gone.py"]


@each_page
def test_source_paths_exist(page):
    assert missing_paths(page.read_text("utf-8")) == []


@each_page
def test_benchmark_modules_exist(page):
    for module in re.findall(r"-m (tests[\w.]*\w)", page.read_text("utf-8")):
        path = ROOT / module.replace(".", "/")
        assert path.with_suffix(".py").exists() or (path / "__main__.py").exists(), module


@each_page
def test_links_lead_to_a_file_and_heading(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
