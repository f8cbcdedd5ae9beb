import ast
import re
import subprocess
from pathlib import Path

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit

import towpath
from tests.support.programs import require
from towpath.model.translation import load_translations

SOURCES = sorted(Path(towpath.__file__).parent.rglob("*.py"))


def test_every_string_for_translation_is_a_literal_looked_up_at_run_time():
    for file in SOURCES:
        tree = ast.parse(file.read_bytes())
        functions = (
            node
            for node in ast.walk(tree)
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        )
        at_run_time = {inner for function in functions for inner in ast.walk(function)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "ngettext"):
                where = f"{file}:{node.lineno}"
                assert all(isinstance(words, ast.Constant) for words in node.args[:2]), where
                assert node in at_run_time, where


@pytest.fixture
def marked_language(tmp_path, monkeypatch):
    """Every string, extracted by the real tools and "translated" by putting » before it."""
    (folder := tmp_path / "xx/LC_MESSAGES").mkdir(parents=True)

    def through(tool, text, *arguments):
        done = subprocess.run([require(tool), *arguments], input=text, capture_output=True, check=True)
        return done.stdout

    template = through("xgettext", None, "--from-code=UTF-8", "-o", "-", *SOURCES)
    template = template.replace(b"nplurals=INTEGER; plural=EXPRESSION", b"nplurals=2; plural=n != 1")
    marked = through("msgfilter", through("msgen", template, "-"), "--keep-header", "sed", "1s/^/»/")
    through("msgfmt", marked, "--use-fuzzy", "-o", folder / "towpath.mo", "-")
    monkeypatch.setenv("LANGUAGE", "xx")
    load_translations(tmp_path)
    yield
    load_translations()


async def test_the_window_shows_no_word_that_was_not_translated(marked_language, open_window):
    ui = await open_window()
    window = ui.window
    shown = [each.text() for kind in (QLabel, QAbstractButton) for each in window.findChildren(kind)]
    shown += [each.text() for each in ui.actions.commands.actions.values()]
    shown += [each.placeholderText() for each in window.findChildren(QLineEdit)]
    names = {feed.title for feed in ui.river.welcome.ticks.values()}
    assert len(shown) > 60
    assert {text for text in shown if re.search(r"\w", text) and not text.startswith("»")} == names
