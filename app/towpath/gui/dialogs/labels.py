"""The dialogs that choose a story's labels and that rename a label."""

from collections.abc import Awaitable, Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from towpath.formats.text import shorten
from towpath.gui.context import Context
from towpath.gui.widgets import formatting, screen_reader
from towpath.gui.widgets.basic import ElidedLabel
from towpath.gui.widgets.controls import line_edit
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import column
from towpath.gui.widgets.name_prompt import NameDialog
from towpath.gui.widgets.text import inline
from towpath.model.labels import Label, label_key, label_name
from towpath.model.stories import Story
from towpath.model.translation import _
from towpath.model.versions import Version

LIST_HEIGHT = 196


class _Choice(NamedTuple):
    name: str
    ticked: bool = False
    is_new: bool = False


def _choices(typed: str, names: Iterable[str], ticked: Iterable[str]) -> list[_Choice]:
    """The labels that complete what was typed, then a new label of that name, then those that contain it."""
    wanted, had = label_key(typed), set(ticked)
    matching = [_Choice(name, name in had) for name in names if wanted in label_key(name)]
    if not wanted:
        return matching
    completing = [each for each in matching if label_key(each.name).startswith(wanted)]
    completing.sort(key=lambda choice: label_key(choice.name))  # the very name comes first
    exists = any(label_key(each.name) == wanted for each in completing)
    new = [] if exists else [_Choice(label_name(typed), is_new=True)]
    return [*completing, *new, *(each for each in matching if each not in completing)]


class LabelsDialog(Sheet):
    """Enter adds or removes the selected label and closes. A click or Space does so and stays."""

    def __init__(self, context: Context, parent: QWidget, story: Story, version: Version | None) -> None:
        """`version` is the text on screen, which a first label keeps."""
        super().__init__(context, parent, _("Labels"), _("Done"))
        self._story, self._had, self._version = story, story.labels, version
        self._names: list[str] = []
        self._choices: list[_Choice] = []
        self.name = line_edit(_("Find or create a label"))
        self.name.setAccessibleName(_("Label"))
        self.name.textChanged.connect(self._typed)
        self.list = QListWidget()
        self.list.setAccessibleName(_("Labels"))
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, typing goes on
        self.list.setFixedHeight(LIST_HEIGHT)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._show_action)
        self.list.itemClicked.connect(lambda: self._toggle_and_stay(by_keyboard=False))
        space = QShortcut(QKeySequence("Space"), self.list, context=Qt.ShortcutContext.WidgetShortcut)
        space.activated.connect(lambda: self._toggle_and_stay(by_keyboard=True))
        headline = shorten(" ".join(formatting.headline(story).split()))
        title = ElidedLabel(headline, tone="muted", size=13)
        self.arrange(420, title, column(self.name, self.list, gap=8))
        self.cancel.setText(_("Close"))
        self.name.setFocus()
        self._show_action()
        self._loading = context.run(self._load(), self)

    async def confirm(self) -> None:
        await self._loading  # a quick typist gets here first
        if choice := self._selected():
            await self._toggle(choice)
        self.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if step and self._choices and self.name.hasFocus():
            self.list.setCurrentRow(min(max(self.list.currentRow() + step, 0), len(self._choices) - 1))
        else:
            super().keyPressEvent(event)

    async def _load(self) -> None:
        names = [label.name for label in await self.library.labels.all()]
        self._story = next(iter(await self.library.stories.by_ids([self._story.id])), self._story)
        # The labels that it had come first, and no row moves when it is ticked.
        self._names = sorted(names, key=lambda name: name not in self._had)
        scrolled = self.list.verticalScrollBar().value()
        self._typed()
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)

    def _typed(self) -> None:
        self.notice.clear()
        self._choices = _choices(self.name.text(), self._names, self._story.labels)
        self.list.clear()
        for choice in self._choices:
            text = _("Create “{name}”").format(name=inline(choice.name)) if choice.is_new else choice.name
            item = QListWidgetItem(text, self.list)
            item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
            item.setCheckState(Qt.CheckState.Checked if choice.ticked else Qt.CheckState.Unchecked)
        self.list.setCurrentRow(0 if label_key(self.name.text()) else -1)
        self._show_action()

    def _selected(self) -> _Choice | None:
        return self._choices[row] if 0 <= (row := self.list.currentRow()) < len(self._choices) else None

    def _show_action(self) -> None:
        choice = self._selected()
        self.primary.setText((_("Remove") if choice.ticked else _("Add")) if choice else _("Done"))
        self.cancel.setVisible(choice is not None)
        if choice and self.name.hasFocus():
            screen_reader.announce(self.name, f"{self.primary.text()} {choice.name}")

    def _toggle_and_stay(self, *, by_keyboard: bool) -> None:
        async def toggle(choice: _Choice) -> None:
            await self._toggle(choice)
            self.name.clear()
            await self._load()
            if by_keyboard:
                names = [label_key(each.name) for each in self._choices]
                self.list.setCurrentRow(names.index(key) if (key := label_key(choice.name)) in names else -1)

        if choice := self._selected():
            self.perform(toggle(choice))

    async def _toggle(self, choice: _Choice) -> None:
        labels, story = self.library.labels, self._story
        if choice.ticked:
            await labels.remove(story.id, choice.name)
            told = _("Removed the label “{name}”.").format(name=inline(choice.name))
            self.context.tell(told, lambda: labels.add(story.id, choice.name))
        else:
            await labels.add(story.id, choice.name, None if story.kept else self._version)


class RenameLabelDialog(NameDialog):
    """Says so before a name that is taken merges two labels."""

    def __init__(
        self,
        context: Context,
        parent: QWidget,
        label: Label,
        labels: Iterable[Label],
        rename: Callable[[str], Awaitable[None]],
    ) -> None:
        self._others = {label_key(each.name): each.name for each in labels if each.id != label.id}
        super().__init__(context, parent, _("Rename label"), label.name, rename)

    def _typed(self) -> None:
        super()._typed()
        taken = self._others.get(label_key(self._name.text()))
        self.primary.setText(_("Merge") if taken else _("Rename"))
        if taken:
            words = _("There is already a label “{name}”. The two will become one.")
            self.notice.say(words.format(name=inline(taken)), "warning")
