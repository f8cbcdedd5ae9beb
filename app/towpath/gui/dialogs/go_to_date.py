"""Choosing a day to go to."""

import re
from collections.abc import Callable
from datetime import date
from gettext import gettext as _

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
        self._calendar.selectionChanged.connect(self._follow)
        self._calendar.activated.connect(self.primary.click)
        earlier = icon_button(context.theme, "chevron-left", _("Previous month"), lambda: self._turn(-1))
        later = icon_button(context.theme, "chevron-right", _("Next month"), lambda: self._turn(1))
        months = row(self._month, STRETCH, earlier, later, gap=0)
        self.arrange(340, column(months, self._calendar, gap=4), field(_("Or type a date"), self._typed))
        self._follow()
        self._calendar.setFocus()

    async def confirm(self) -> None:
        typed = _read(self._typed.text())
        if not typed.isValid():
            example = QLocale().toString(self._calendar.maximumDate(), _pattern())
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("Type a date such as {date}.").format(date=example))
        self._calendar.setSelectedDate(typed)  # which keeps it in range
        day = self._calendar.selectedDate()
        self.accept()
        self._on_chosen(date(day.year(), day.month(), day.day()))

    def _turn(self, months: int) -> None:
        self._calendar.setSelectedDate(self._calendar.selectedDate().addMonths(months))

    def _follow(self) -> None:
        day = self._calendar.selectedDate()
        self._typed.setText(QLocale().toString(day, _pattern()))
        self.notice.clear()
        month = QLocale().standaloneMonthName(day.month())
        self._month.setText(_("{month} {year}").format(month=month, year=day.year()))


def _pattern() -> str:
    """The locale's short form, with the year in full and no need for leading zeros."""
    short = QLocale().dateFormat(QLocale.FormatType.ShortFormat)
    return re.sub("y+", "yyyy", re.sub(r"([dM])\1+", r"\1", short))


def _read(text: str) -> QDate:
    local = QLocale().toDate(text.strip(), _pattern())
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
        self._dress()
        theme.changed.connect(self._dress)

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
            ink = colours.disabled
        elif chosen or today:
            ink = colours.on_accent if chosen else colours.accent
        else:
            ink = colours.text if day.month() == self.monthShown() else colours.muted
        painter.setPen(QColor(ink))
        painter.setFont(font(13, SEMIBOLD if chosen or today else REGULAR))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, formatting.number(day.day()))
        painter.restore()

    def _dress(self) -> None:
        heading = QTextCharFormat()
        heading.setFont(font(12, SEMIBOLD))
        heading.setForeground(QColor(self._theme.colours.muted))
        heading.setBackground(QColor(self._theme.colours.page))
        self.setHeaderTextFormat(heading)
        for weekday in Qt.DayOfWeek:
            self.setWeekdayTextFormat(weekday, heading)
