"""The Go to date dialog."""

import re
from collections.abc import Callable
from datetime import date

from PySide6.QtCore import QDate, QLocale, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QLineEdit, QTableView, QWidget

from towpath.gui.context import Context
from towpath.gui.theme.fonts import REGULAR, SEMIBOLD, font
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import Label, icon_button
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import STRETCH, column, field, row
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

EARLIEST = QDate(1970, 1, 2)


class DateDialog(Sheet):
    def __init__(self, context: Context, parent: QWidget | None, on_chosen: Callable[[date], object]) -> None:
        super().__init__(context, parent, _("Go to date"), _("Go"))
        self._on_chosen = on_chosen
        day = formatting.local_day(self.library.clock.now())
        today = QDate(day.year, day.month, day.day)
        self._calendar = _Calendar(context.theme, today)
        self._month = Label(weight=SEMIBOLD)
        self._typed = QLineEdit()
        self._typed.textEdited.connect(self.notice.clear)
        self._calendar.selectionChanged.connect(self._show_selection)
        self._calendar.activated.connect(self.primary.click)
        earlier = icon_button(
            context.theme, "chevron-left", _("Previous month"), lambda: self._move_by_months(-1)
        )
        later = icon_button(context.theme, "chevron-right", _("Next month"), lambda: self._move_by_months(1))
        months = row(self._month, STRETCH, earlier, later, gap=0)
        self.arrange(340, column(months, self._calendar, gap=4), field(_("Or type a date"), self._typed))
        self._show_selection()
        self._calendar.setFocus()

    async def confirm(self) -> None:
        typed = _parse_date(self._typed.text())
        if not typed.isValid():
            example = QLocale().toString(self._calendar.maximumDate(), _date_format())
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("Type a date such as {date}.").format(date=example))
        self._calendar.setSelectedDate(typed)  # this clamps it to the calendar's range
        day = self._calendar.selectedDate()
        self.accept()
        self._on_chosen(date(day.year(), day.month(), day.day()))

    def _move_by_months(self, months: int) -> None:
        self._calendar.setSelectedDate(self._calendar.selectedDate().addMonths(months))

    def _show_selection(self) -> None:
        day = self._calendar.selectedDate()
        self._typed.setText(QLocale().toString(day, _date_format()))
        self.notice.clear()
        month = QLocale().standaloneMonthName(day.month())
        self._month.setText(_("{month} {year}").format(month=month, year=day.year()))


def _date_format() -> str:
    """Return the locale's short date format, with a four-digit year and optional leading zeros."""
    short = QLocale().dateFormat(QLocale.FormatType.ShortFormat)
    return re.sub("y+", "yyyy", re.sub(r"([dM])\1+", r"\1", short))


def _parse_date(text: str) -> QDate:
    local = QLocale().toDate(text.strip(), _date_format())
    return local if local.isValid() else QDate.fromString(text.strip(), "yyyy-M-d")


class _Calendar(QCalendarWidget):
    def __init__(self, theme: Theme, today: QDate) -> None:
        super().__init__()
        self._theme = theme
        self.setAccessibleName(_("Calendar"))
        self.setDateRange(EARLIEST, today)
        self.setSelectedDate(today)
        self.setNavigationBarVisible(False)
        self.setDateEditEnabled(False)
        self.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        self.setFixedHeight(7 * 36)
        for days in self.children():
            if isinstance(days, QTableView):
                days.setProperty("kind", "bare")
                days.setAccessibleName(_("Days"))
        self._apply_theme()
        theme.changed.connect(self._apply_theme)

    def paintCell(self, painter: QPainter, rect: QRect, day: QDate) -> None:
        colours, chosen, today = self._theme.colours, day == self.selectedDate(), day == self.maximumDate()
        painter.save()
        painter.fillRect(rect, QColor(colours.page))
        if chosen:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.text if self.hasFocus() else colours.accent), 2))
            painter.setBrush(QColor(colours.accent))
            painter.drawRoundedRect(QRectF(rect).adjusted(4, 3, -4, -3), 7, 7)
        if day.daysTo(self.maximumDate()) < 0:
            colour = colours.disabled
        elif chosen or today:
            colour = colours.on_accent if chosen else colours.accent
        else:
            colour = colours.text if day.month() == self.monthShown() else colours.muted
        painter.setPen(QColor(colour))
        painter.setFont(font(13, SEMIBOLD if chosen or today else REGULAR))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, formatting.number(day.day()))
        painter.restore()

    def _apply_theme(self) -> None:
        heading = QTextCharFormat()
        heading.setFont(font(12, SEMIBOLD))
        heading.setForeground(QColor(self._theme.colours.muted))
        heading.setBackground(QColor(self._theme.colours.page))
        self.setHeaderTextFormat(heading)
        for weekday in Qt.DayOfWeek:
            self.setWeekdayTextFormat(weekday, heading)
