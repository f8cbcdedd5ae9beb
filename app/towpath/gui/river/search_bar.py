"""The bar shown during a search: the number of results, and buttons that make a rule of it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from towpath.gui.context import Context
from towpath.gui.river.pane import RiverPane
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.theme.fonts import MEDIUM, font
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import ElidedLabel, button
from towpath.model.rules import RuleKind
from towpath.model.translation import _, ngettext


class SearchBar(QFrame):
    rule_wanted = Signal(RuleKind)
    tips_wanted = Signal()

    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context
        self.setProperty("kind", "header")
        self.found = ElidedLabel(tone="muted", size=13)
        self.save = button(_("Save as river"), lambda: self.rule_wanted.emit(RuleKind.RIVER), "link")
        self.mute = button(_("Mute…"), lambda: self.rule_wanted.emit(RuleKind.MUTE), "link")
        self.alert = button(_("Alert…"), lambda: self.rule_wanted.emit(RuleKind.ALERT), "link")
        self.tips = button(_("Tips"), lambda: self.tips_wanted.emit(), "quiet")
        self.tips.setAccessibleName(_("Search tips"))
        row = QHBoxLayout(self)
        row.setContentsMargins(20, 4, 12, 4)
        row.setSpacing(2)
        row.addWidget(self.found, 1)
        for each in (self.save, self.mute, self.alert, self.tips):
            each.setFont(font(13, MEDIUM))
            row.addWidget(each)
        self._counter = Reloader(context, self, self._count)
        self.hide()

    def follow(self, river: RiverPane) -> None:
        self._river = river
        river.filled.connect(self._filled)

    def _filled(self) -> None:
        searching = bool(self._river.view.query)
        self.setVisible(searching)
        if searching:
            self._counter.request()
        else:
            self.found.clear()

    async def _count(self) -> None:
        view = self._river.view
        count = await self._context.library.stories.count(view)
        if view == self._river.view:
            found = ngettext("{count} story", "{count} stories", count)
            self.found.setText(found.format(count=formatting.capped_count(count)))
