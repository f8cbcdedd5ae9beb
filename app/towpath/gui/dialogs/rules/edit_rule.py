"""The dialog that adds or edits a rule, with a preview of the stories that it matches."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.help.search_tips import SearchTipsDialog
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import ElidedLabel, button
from towpath.gui.widgets.controls import Segments, line_edit
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import STRETCH, Part, card, field, row
from towpath.logic.search.query import parse
from towpath.model.rules import Rule, RuleKind
from towpath.model.stories import Story, View
from towpath.model.translation import _, ngettext

PREVIEWED = 5
DAY, WEEK, MONTH = timedelta(days=1), timedelta(weeks=1), timedelta(days=30)


class RuleDialog(Sheet):
    def __init__(
        self,
        context: Context,
        parent: QWidget | None,
        rule: Rule,
        on_saved: Callable[[Rule], Awaitable[None]] | None = None,
    ) -> None:
        """A rule whose id is 0 is new."""
        new, changed, action = {
            RuleKind.RIVER: (_("Save as river"), _("Edit saved river"), _("Save")),
            RuleKind.MUTE: (_("Mute stories"), _("Edit mute"), _("Mute")),
            RuleKind.ALERT: (_("New alert"), _("Edit alert"), _("Save")),
        }[rule.kind]
        super().__init__(context, parent, changed if rule.id else new, _("Save") if rule.id else action)
        self._rule, self._on_saved = rule, on_saved
        now = self.library.clock.now()
        self._duration = _duration_choices(rule.until, now) if rule.kind is RuleKind.MUTE else None
        self._query = line_edit(_("Words, or anything you can search for"), rule.query)
        self._name = line_edit(_("Optional"), "" if rule.name == rule.query else rule.name)
        tips = button(_("Tips"), lambda: SearchTipsDialog(context, self).present())
        tips.setAccessibleName(_("Search tips"))
        self._preview = _Preview()
        parts: list[Part] = [field(_("Stories that match"), self._query, tips), field(_("Name"), self._name)]
        if self._duration:
            parts.append(row(field(_("For how long"), self._duration), STRETCH))
        self.arrange(560, *parts, self._preview)
        self._loader = Reloader(context, self, self._load)
        self._query.textChanged.connect(self._typed)
        self._typed()
        (self._name if rule.query and not rule.id and rule.kind is RuleKind.RIVER else self._query).setFocus()

    async def confirm(self) -> None:
        until = self._duration.value if self._duration else self._rule.until
        rule = replace(self._rule, name=self._name.text(), query=self._query.text(), until=until)
        saved = await self.library.rules.save(rule)
        self.accept()
        if self._on_saved:
            await self._on_saved(saved)

    def _typed(self) -> None:
        self.notice.clear()
        self.primary.setEnabled(bool(parse(self._query.text())))
        self._loader.request()

    async def _load(self) -> None:
        query, muting = self._query.text(), self._rule.kind is RuleKind.MUTE
        if not parse(query):
            self._preview.show_stories(_("Type something to see what it matches."), [])
            return
        # A search leaves out muted stories, and the mute being edited may be what hides them.
        matching = View(query=query, with_duplicates=muting, without_notes=muting)
        views = [replace(matching, muted=muted) for muted in {False, muting}]
        count, found = 0, []
        for view in views:
            count += await self.library.stories.count(view)
            found += await self.library.stories.older(view, limit=PREVIEWED)
        if query == self._query.text():
            found.sort(key=lambda story: story.place, reverse=True)
            self._preview.show_stories(_summary(self._rule.kind, count), found[:PREVIEWED])


class _Preview(QWidget):
    """The matching stories. Its height is fixed, so that the buttons do not move as the user types."""

    def __init__(self) -> None:
        super().__init__()
        self._summary = ElidedLabel(size=13, weight=SEMIBOLD)
        self._rows = [(ElidedLabel(size=13), ElidedLabel(tone="muted", size=12)) for _n in range(PREVIEWED)]
        for _title, feed in self._rows:
            feed.setFixedWidth(130)
            feed.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        lines = [row(title, feed, gap=12) for title, feed in self._rows]
        self.setLayout(row(card(self._summary, *lines, gap=8)))

    def show_stories(self, summary: str, stories: list[Story]) -> None:
        self._summary.setText(summary)
        for (title, feed), story in zip_longest(self._rows, stories):
            title.setText(" ".join(formatting.headline(story).split())[:200] if story else "")
            feed.setText(story.feed_title[:200] if story else "")


def _duration_choices(until: datetime | None, now: datetime) -> Segments[datetime | None]:
    names = {None: _("For good"), now + DAY: _("A day"), now + WEEK: _("A week"), now + MONTH: _("A month")}
    if until and until not in names:
        names[until] = _("Until {date}").format(date=formatting.short_date(until, now))
    choices = Segments(names)
    choices.choose(until)
    return choices


def _summary(kind: RuleKind, count: int) -> str:
    if not count:
        return _("No story matches so far. New ones may.")
    if kind is RuleKind.MUTE:
        text = ngettext(
            "Hides {count} story, and any to come. Nothing is deleted.",
            "Hides {count} stories, and any to come. Nothing is deleted.",
            count,
        )
    elif kind is RuleKind.ALERT:
        text = ngettext(
            "{count} story has matched so far. Only new ones will notify.",
            "{count} stories have matched so far. Only new ones will notify.",
            count,
        )
    else:
        text = ngettext("{count} story matches so far.", "{count} stories match so far.", count)
    return text.format(count=formatting.capped_count(count))
