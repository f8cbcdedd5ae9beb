"""The dialog that lists saved rivers, mutes and alerts."""

from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.rules.edit_rule import RuleDialog
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import button, frame
from towpath.gui.widgets.controls import Segments
from towpath.gui.widgets.dialog import Dialog
from towpath.gui.widgets.dialog_undo import DialogUndo
from towpath.gui.widgets.layouts import MARGIN, STRETCH, column, group, row
from towpath.gui.widgets.row_list import ListRow, RowList
from towpath.gui.widgets.text import Paragraph, inline
from towpath.model.rules import Rule, RuleKind
from towpath.model.status import Change
from towpath.model.translation import _


def show_rules(context: Context, parent: QWidget | None, kind: RuleKind) -> Dialog:
    dialog = RulesDialog.open_over(parent) or RulesDialog(context, parent)
    dialog.turn_to(kind)
    return dialog.present()


class RulesDialog(Dialog):
    def __init__(self, context: Context, parent: QWidget | None) -> None:
        super().__init__(context, parent, _("Rules"))
        self._kind = RuleKind.RIVER
        self._rules: dict[int, Rule] = {}
        names = {RuleKind.RIVER: _("Saved rivers"), RuleKind.MUTE: _("Mutes"), RuleKind.ALERT: _("Alerts")}
        self._kinds = Segments(names, self.turn_to)
        self._list = RowList(context.theme, _("Rules"))
        self._list.doubleClicked.connect(self._edit)
        self._empty = Paragraph(tone="muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self._edit_button = button(_("Edit…"), self._edit)
        self._delete_button = button(_("Delete"), self._delete, "danger")
        self._undoing = DialogUndo(self)
        self._arrange()
        QShortcut(QKeySequence(QKeySequence.StandardKey.Delete), self).activated.connect(self._delete)
        Reloader(context, self, self._load, Change.RULES).request()

    def turn_to(self, kind: RuleKind) -> None:
        self._kind = RuleKind(kind)
        self._kinds.choose(kind)
        self._show_rules()

    def entered(self) -> None:
        self._edit()

    def _arrange(self) -> None:
        header = row(self.heading, self._kinds, stretch=[1], margins=(MARGIN, 14, MARGIN, 14))
        self._empty_panel = group(column(STRETCH, self._empty, STRETCH))
        self._empty_panel.setContentsMargins(80, 0, 80, 0)
        notice_row = row(self.notice, self._undoing.button, margins=(12, 0, 4, 0), stretch=[1])
        notice_row.setAlignment(self.notice, Qt.AlignmentFlag.AlignVCenter)
        middle = column(self._list, self._empty_panel, notice_row, gap=4, stretch=[1, 1])
        middle.setContentsMargins(12, 8, 12, 8)
        new = button(_("New…"), lambda: RuleDialog(self.context, self, Rule(0, self._kind, "", "")).present())
        footer = row(new, self._edit_button, self._delete_button, STRETCH, button(_("Close"), self.reject))
        footer.setContentsMargins(MARGIN, 12, MARGIN, 12)
        self.setLayout(column(header, frame("rule"), middle, frame("rule"), footer, gap=0, stretch=[0, 0, 1]))
        self.setMinimumSize(480, 320)
        self.resize_within_screen(620, 480)

    async def _load(self) -> None:
        self._rules = {rule.id: rule for rule in await self.library.rules.all()}
        self._show_rules()

    def _show_rules(self) -> None:
        now = self.library.clock.now()
        rows = [_row(rule, now) for rule in self._rules.values() if rule.kind is self._kind]
        self._list.show_rows(rows)
        self._empty.setText(
            {
                RuleKind.RIVER: _("A saved river is a search that stays in the sidebar."),
                RuleKind.MUTE: _(
                    "A mute hides the stories that match it, past and future. It deletes nothing."
                ),
                RuleKind.ALERT: _("An alert notifies you when a new story matches it."),
            }[self._kind]
        )
        self._list.setVisible(bool(rows))
        self._empty_panel.setVisible(not rows)
        for each in (self._edit_button, self._delete_button):
            each.setEnabled(bool(rows))

    def _edit(self) -> None:
        for rule_id in self._list.selected():
            RuleDialog(self.context, self, self._rules[rule_id]).present()

    def _delete(self) -> None:
        async def delete(rule: Rule) -> None:
            undo = await self.library.rules.delete(rule)
            self._undoing.offer(_("Deleted “{name}”.").format(name=inline(rule.name)), undo)

        for rule_id in self._list.selected():
            self.perform(delete(self._rules[rule_id]))


def _row(rule: Rule, now: datetime) -> ListRow:
    expiry = _("For good") if rule.kind is RuleKind.MUTE else ""
    if rule.until:
        expiry = _("Until {time}").format(time=formatting.date_and_time(rule.until, now))
    descriptions = {
        RuleKind.RIVER: _("Gathers the stories that match"),
        RuleKind.MUTE: _("Hides the stories that match"),
        RuleKind.ALERT: _("Notifies when a new story matches"),
    }
    return ListRow(
        rule.id, rule.name, descriptions[rule.kind] if rule.name == rule.query else rule.query, aside=expiry
    )
