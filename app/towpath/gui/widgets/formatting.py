"""Formats times and amounts in the user's locale and time zone. Docstrings give examples."""

from datetime import date, datetime, timedelta

from PySide6.QtCore import QDate, QLocale, QTime

from towpath.library.stories import COUNT_UP_TO
from towpath.model.stories import Story
from towpath.model.translation import _, ngettext

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)


def headline(story: Story) -> str:
    """The story's title or, for a post without one, its text."""
    return story.title or story.summary or story.link or _("Untitled")


def capped_count(count: int) -> str:
    """A count of stories, with "+" if the library stopped counting."""
    return number(count) if count < COUNT_UP_TO else f"{number(COUNT_UP_TO - 1)}+"


def local_day(moment: datetime) -> date:
    return _local(moment).date()


def clock_time(moment: datetime) -> str:
    """09:40"""
    local, locale = _local(moment), QLocale()
    pattern = locale.timeFormat(QLocale.FormatType.ShortFormat).replace(":ss", "")
    return locale.toString(QTime(local.hour, local.minute), pattern)


def short_date(moment: datetime, now: datetime) -> str:
    """3 Jun, or 3 Jun 2019"""
    day = local_day(moment)
    # Translators: date patterns of Qt's QDate.toString.
    return _format_date(day, _("d MMM") if day.year == local_day(now).year else _("d MMM yyyy"))


def day_heading(day: date | None, now: datetime) -> str:
    """Today, Yesterday, or Monday 8 June"""
    today = local_day(now)
    if day is None:
        return _("Undated")
    if day == today:
        return _("Today")
    if day == today - DAY:
        return _("Yesterday")
    # Translators: date patterns of Qt's QDate.toString.
    return _format_date(day, _("dddd d MMMM") if day.year == today.year else _("dddd d MMMM yyyy"))


def date_and_time(moment: datetime, now: datetime) -> str:
    """today 12:41, yesterday 21:15, or 3 Jun 09:40"""
    words = {0: _("today {time}"), -1: _("yesterday {time}"), 1: _("tomorrow {time}")}.get(
        (local_day(moment) - local_day(now)).days, _("{date} {time}")
    )
    return words.format(date=short_date(moment, now), time=clock_time(moment))


def age(moment: datetime, now: datetime) -> str:
    """now, 4 min, or 3 h"""
    past = now - moment
    if past < MINUTE:
        return _("now")
    if past < HOUR:
        return _("{minutes} min").format(minutes=past // MINUTE)
    return _("{hours} h").format(hours=past // HOUR)


def ago(moment: datetime, now: datetime) -> str:
    """just now, 2 min ago, 3 h ago, 4 days ago, or on 3 Jun"""
    past = now - moment
    if past < MINUTE:
        return _("just now")
    if past < DAY:
        return _("{age} ago").format(age=age(moment, now))
    if past.days < 30:
        return ngettext("{days} day ago", "{days} days ago", past.days).format(days=past.days)
    return _("on {date}").format(date=short_date(moment, now))


def duration(seconds: int) -> str:
    """45 s, 58 min, or 1 h 12 min"""
    if seconds < 60:
        return _("{seconds} s").format(seconds=seconds)
    hours, minutes = divmod(round(seconds / 60), 60)
    if not hours:
        return _("{minutes} min").format(minutes=minutes)
    return (_("{hours} h {minutes} min") if minutes else _("{hours} h")).format(hours=hours, minutes=minutes)


def number(count: int) -> str:
    return QLocale().toString(count)


def _local(moment: datetime) -> datetime:
    try:
        return moment.astimezone()
    except (OSError, OverflowError, ValueError):  # Windows cannot convert times before 1970
        return moment


def _format_date(day: date, pattern: str) -> str:
    return QLocale().toString(QDate(day.year, day.month, day.day), pattern)
