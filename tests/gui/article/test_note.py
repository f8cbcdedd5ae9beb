import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from tests.support.images import story_with
from tests.support.waiting import eventually
from towpath.model import limits
from towpath.model.stories import View


@pytest.fixture
async def ui(open_window, library, publisher, clock):
    await story_with(library, publisher, "<p>Brief.</p>", name="Older", when=clock.now())
    clock.advance(hours=1)
    text = "<p>The bridge turns.</p><p>It took <b>nine</b> years.</p>"
    await story_with(library, publisher, text, name="Newer", when=clock.now())
    return await open_window(library)


async def begin_note(ui):
    ui.press("J", "Shift+N")
    pane = ui.actions.story_actions.article
    await eventually(lambda: "nine years" in pane.view.toPlainText())
    assert pane.note.box.hasFocus()
    return pane


async def notes(library):
    return {story.title: story.note for story in await library.stories.older(View()) if story.note}


async def test_a_note_is_saved_as_it_is_typed_and_its_letters_are_no_shortcuts(ui, library, opened):
    pane = await begin_note(ui)
    typed = "jk s mo/1 Ask ? lq N"
    ui.type(typed)
    ui.press("Return")
    await eventually(lambda: pane.note.status.text() == "Saved")
    assert await notes(library) == {"Newer": typed + "\n"}
    assert (pane.story.title, pane.story.starred, opened) == ("Newer", False, [])
    assert pane.note.box.hasFocus()


@pytest.mark.parametrize(
    "leave",
    [
        lambda ui, pane: ui.click_card(1),
        lambda ui, pane: ui.click(pane.toolbar.back),
        lambda ui, pane: ui.press("Ctrl+3"),
        lambda ui, pane: ui.press("Esc"),
        lambda ui, pane: ui.window.close(),
    ],
    ids=["another story", "back", "another view", "escape", "quit"],
)
async def test_leaving_at_once_loses_nothing(ui, library, leave):
    pane = await begin_note(ui)
    ui.type("Last words")
    leave(ui, pane)
    await ui.context.close()
    assert await notes(library) == {"Newer": "Last words"}


async def test_a_note_is_there_on_returning_before_it_is_written(ui):
    pane = await begin_note(ui)
    ui.type("Mine")
    ui.press("Esc", "J")
    assert pane.story.title == "Older" and not pane.note.isVisible()
    ui.press("K")
    assert pane.note.isVisible() and pane.note.box.toPlainText() == "Mine"


async def test_undo_does_not_bring_in_another_story_s_note(ui, library):
    await begin_note(ui)
    ui.type("Mine")
    ui.press("Esc", "J", "Shift+N", "Ctrl+Z", "Esc")
    await ui.context.saved()
    assert await notes(library) == {"Newer": "Mine"}


async def test_escape_leaves_the_note_and_then_the_story_and_an_emptied_note_is_removed(ui, library):
    await library.notes.save(ui.cards.stories[0].id, "Old")
    pane = await begin_note(ui)
    await eventually(lambda: pane.note.box.toPlainText() == "Old")
    ui.press("Ctrl+A", "Backspace", "Esc")
    assert pane.view.hasFocus() and not pane.note.isVisible()
    await ui.context.saved()
    assert await notes(library) == {}
    ui.press("Esc")
    assert not pane.isVisible()


async def test_a_selection_is_quoted_from_the_context_menu(ui, library):
    pane = await begin_note(ui)
    ui.type("See:")
    cursor = pane.view.document().find("The bridge")
    cursor.setPosition(pane.view.document().find("nine").position(), cursor.MoveMode.KeepAnchor)
    pane.view.setTextCursor(cursor)
    ui.pick(ui.menu_at(pane.view.viewport(), QPoint(5, 5)), "Quote in the note")
    assert pane.note.box.toPlainText() == "See:\n\n> The bridge turns.\n> It took nine\n\n"


async def test_a_passage_can_be_selected_and_quoted_by_keys_alone(ui, library):
    pane = await begin_note(ui)
    ui.press("Esc", "Q", "Ctrl+End", *["Shift+Left"] * len("years."), "Q")
    ui.type("So long")
    ui.press("Esc")
    await ui.context.saved()
    assert await notes(library) == {"Newer": "> years.\n\nSo long"}
    assert QApplication.focusWidget() is pane.view and not pane.view.has_caret


async def test_a_note_that_cannot_be_saved_stays_on_screen_with_the_cause(ui, library, monkeypatch):
    monkeypatch.setattr(limits, "NOTE_CHARACTERS", 5)
    pane = await begin_note(ui)
    ui.type("Too long")
    ui.press("Esc", "J")
    await eventually(lambda: "at most 5 characters" in (ui.toast or ""))
    ui.press("K")
    assert pane.note.box.toPlainText() == "Too long" and "not saved" in pane.note.error.text()
    ui.press("Shift+N", *["Backspace"] * 5, "Esc")
    await eventually(lambda: not pane.note.error.text())
    assert await notes(library) == {"Newer": "Too"}


async def test_a_note_changed_elsewhere_is_shown_and_can_be_added_to(ui, library):
    pane = await begin_note(ui)
    await library.notes.save(pane.story.id, "10\N{NO-BREAK SPACE}km\n<b>")
    await eventually(lambda: "km" in pane.note.box.toPlainText())
    ui.press("Ctrl+End")
    ui.type(" more")
    ui.press("Esc")
    await ui.context.saved()
    assert await notes(library) == {"Newer": "10\N{NO-BREAK SPACE}km\n<b> more"}


async def test_a_note_written_elsewhere_while_typing_is_kept_and_the_caret_stays(ui, library):
    pane = await begin_note(ui)
    ui.type("Mine")
    await library.notes.save(pane.story.id, "From a script")  # queued before the draft is
    await eventually(lambda: "script" in pane.note.box.toPlainText())
    assert pane.note.box.toPlainText() == "Mine\n\nFrom a script"
    ui.type(" too")
    ui.press("Esc")
    await ui.context.saved()
    assert await notes(library) == {"Newer": "Mine too\n\nFrom a script"}


async def test_the_hint_for_quoting_covers_nothing_and_goes_with_the_caret(ui):
    pane = await begin_note(ui)
    ui.press("Esc", "Q")
    assert pane.note.hint.isVisible() and ui.toast is None
    ui.press("Esc")
    assert pane.isVisible() and not pane.note.isVisible()
