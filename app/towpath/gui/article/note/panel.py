"""The note under the open article. It is hidden until the story has a note, or the user begins one."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from towpath.gui.article.note.drafts import Drafts
from towpath.gui.context import Context
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.theme.fonts import font
from towpath.gui.widgets.basic import Label, button
from towpath.gui.widgets.layouts import STRETCH, caption, column, row
from towpath.gui.widgets.notice import Notice
from towpath.model.labels import note_text
from towpath.model.status import Change
from towpath.model.stories import Story
from towpath.model.translation import _
from towpath.model.versions import Version

_FEWEST_LINES = 2
_PADDING = 24  # the box's border and padding, and its document's margin


class NotePanel(QFrame):
    quote_wanted = Signal()
    left = Signal()  # the article should take the focus back

    def __init__(self, context: Context, version_to_keep: Callable[[], Version | None]) -> None:
        super().__init__()
        self._context = context
        self._version_to_keep = version_to_keep
        self._story: Story | None = None
        self._tallest = 0
        self._drafts = Drafts(context, self)
        self._drafts.settled.connect(self._settled)
        self._reloader = Reloader(context, self, self._reload, Change.STARS)
        self.box = QPlainTextEdit()
        self.box.setAccessibleName(_("Note"))
        self.box.setAccessibleDescription(_("Saved as you type. Esc returns to the story."))
        self.box.setPlaceholderText(_("Write a note. It is saved as you type."))
        self.box.setFont(font(14))
        self.box.setTabChangesFocus(True)
        self.box.setAcceptDrops(False)  # a dropped file is for the window to import
        self.box.textChanged.connect(self._edited)
        self.box.document().documentLayout().documentSizeChanged.connect(self._fit_height)
        self.status = Label(tone="muted", size=12)
        self.error = Notice(context.theme)
        self.hint = Notice(context.theme)  # not a toast, which would cover the note
        self.quote_button = button(_("Quote a passage"), self.quote_wanted.emit, "link")
        self.quote_button.setFont(font(12))
        heading = row(caption(_("Note")), self.status, STRETCH, self.quote_button)
        self.setLayout(column(heading, self.hint, self.box, self.error, gap=4, margins=(0, 6, 0, 14)))
        self.setProperty("kind", "note")
        self.hide()

    def show_story(self, story: Story | None) -> None:
        self._drafts.flush()
        self._story = story
        self._show_text(self._drafts.text_of(story) if story else "")
        self.status.clear()
        self.hint.clear()
        self._show_error()
        self._reloader.request()

    def ask_for_passage(self) -> None:
        self.show()
        self.hint.say(_("Select a passage, by dragging or with Shift and the arrows. Then press Q."))

    def begin(self) -> None:
        self.hint.clear()
        self.show()
        self.box.setFocus()
        self.box.moveCursor(QTextCursor.MoveOperation.End)

    def finish(self) -> None:
        self.hint.clear()
        self.left.emit()
        self._drafts.flush()
        self.setVisible(bool(self._text()))

    def quote(self, passage: str) -> None:
        """Add `passage` to the end of the note, marked as in mail and Markdown, with room to write below."""
        quoted = "\n".join(f"> {line}".rstrip() for line in passage.splitlines())
        text = self.box.toPlainText()
        blank_line = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
        self.begin()
        self.box.insertPlainText(f"{blank_line}{quoted}\n\n")
        self.box.ensureCursorVisible()

    def fit_to(self, margin: int, pane_height: int) -> None:
        self.setContentsMargins(margin, 0, margin, 0)
        self._tallest = pane_height // 3
        self._fit_height()

    def hideEvent(self, event: QHideEvent) -> None:
        self._drafts.flush()  # the app may be about to quit

    def _text(self) -> str:
        return note_text(self.box.document().toRawText())  # `toPlainText` would lose no-break spaces

    def _show_text(self, text: str) -> None:
        story, self._story = self._story, None  # so that this does not count as an edit
        self.box.setPlainText(text)
        self._story = story
        self.setVisible(bool(text.strip()))

    def _edited(self) -> None:
        if self._story:
            self._drafts.edit(self._story, self._text(), self._version_to_keep())
            self.status.clear()

    async def _reload(self) -> None:
        story = self._story
        if story and await self._drafts.reload(story.id) and self._story is story:
            stored = self._drafts.text_of(story)
            if stored != self._text():
                cursor, scrolled = self.box.textCursor().position(), self.box.verticalScrollBar().value()
                self._show_text(stored)
                self._return_to(cursor, scrolled)

    def _return_to(self, position: int, scrolled: int) -> None:
        cursor = self.box.textCursor()
        cursor.setPosition(min(position, self.box.document().characterCount() - 1))
        self.box.setTextCursor(cursor)
        self.box.verticalScrollBar().setValue(scrolled)

    def _settled(self, story_id: int) -> None:
        if self._story and self._story.id == story_id:
            is_saved = self._drafts.is_saved(story_id) and self._text()
            self.status.setText(_("Saved") if is_saved else "")
            self._reloader.request()  # saving may have added what was written elsewhere
            self._show_error()
        elif cause := self._drafts.errors.get(story_id):
            self._context.tell(_("A note could not be saved. {cause}").format(cause=cause))

    def _show_error(self) -> None:
        cause = self._drafts.errors.get(self._story.id) if self._story else None
        words = _("This note is not saved, so copy it before you quit. {cause}")
        self.error.say(words.format(cause=cause) if cause else "", "danger")

    def _fit_height(self) -> None:
        line = self.box.fontMetrics().lineSpacing()
        lines = round(self.box.document().size().height())  # a plain-text document measures in lines
        self.box.setFixedHeight(max(_FEWEST_LINES, min(lines, self._tallest // line)) * line + _PADDING)
