"""A summary of one feed's health, for the health dialog and the feed's settings."""

from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import Label, Tone, set_tone
from towpath.gui.widgets.text import Paragraph, inline
from towpath.library.moves import move_in_words
from towpath.logic.privacy.secret_feeds import why_secret
from towpath.model.feeds import Feed, PushState, Secrecy
from towpath.model.health import Health
from towpath.model.translation import _, ngettext


class Facts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(8)
        self._event = Paragraph(size=14)
        grid.addWidget(self._event, 0, 0, 1, 2)
        self._move = Paragraph(size=13)
        grid.addWidget(self._move, 1, 0, 1, 2)
        names = (_("Last check"), _("Next check"), _("Stories"), _("Push"))
        self._values = [Paragraph(size=13) for _name in names]
        for line, (name, value) in enumerate(zip(names, self._values, strict=True), start=2):
            label = Label(name, tone="muted", size=13)
            label.setFixedHeight(value.sizeHint().height())
            grid.addWidget(label, line, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(value, line, 1)

    def show_health(self, health: Health, now: datetime) -> None:
        feed = health.feed
        self._event.setText(health.last_event)
        set_tone(self._event, "warning" if feed.error_kind or health.gap else "text")
        self._move.setText(move_in_words(health.move, inline) if health.move else "")
        self._move.setVisible(health.move is not None)
        set_tone(self._move, "warning" if health.merge_proposed else "text")
        last = _capitalised(formatting.date_and_time(feed.checked_at, now)) if feed.checked_at else _("Never")
        texts = (last, _capitalised(_next_check(health, now)), _stories(health, now), _push(feed))
        for value, text in zip(self._values, texts, strict=True):
            value.setText(text)


def headline(health: Health, now: datetime) -> tuple[str, Tone]:
    """Return the most important fact about a feed, and its tone."""
    if health.feed.error_kind or health.gap:
        return health.last_event, "warning"
    if health.move and not health.move.redirect.merge_declined:
        return move_in_words(health.move, inline), "warning" if health.merge_proposed else "muted"
    if health.silent:
        return _stories(health, now), "text"
    if not health.feed.kind.is_polled:
        return _capitalised(health.why_next), "muted"
    return _("Next check {when}").format(when=_next_check(health, now)), "muted"


def rate(health: Health) -> str:
    if not health.stories_a_week:
        return ""
    count = round(health.stories_a_week)
    if not count:
        return _("Under 1 a week")
    return ngettext("{count} a week", "{count} a week", count).format(count=formatting.number(count))


def _next_check(health: Health, now: datetime) -> str:
    if not health.feed.kind.is_polled:
        return health.why_next
    due = health.feed.next_check
    when = _("never") if due is None else _("now") if due <= now else formatting.date_and_time(due, now)
    return _("{when} · {why}").format(when=when, why=health.why_next)


def _stories(health: Health, now: datetime) -> str:
    if health.last_story is None:
        return _("None with a date") if health.feed.fetched_at else _("None yet")
    if health.silent:
        return _("Silent since {date}").format(date=formatting.short_date(health.last_story, now))
    latest = _("{rate} · the latest {when}")
    return latest.format(rate=rate(health) or _("None lately"), when=formatting.ago(health.last_story, now))


def _push(feed: Feed) -> str:
    # If a feed on a private network has push, the relay must be on a private network too.
    if secrecy := why_secret(feed, to_private_network=feed.push is not PushState.NONE):
        return {
            Secrecy.FIREHOSE: _("Never used for a firehose"),
            Secrecy.PASSWORD: _("Never used for a feed with a password"),
            Secrecy.MARKED_PRIVATE: _("Never used for a feed marked private"),
            Secrecy.KEY_IN_URL: _("Off: its address seems to hold a secret key. If not, mark it public"),
            Secrecy.KEY_IN_LINKS: _(
                "Off: an address that it leads to seems to hold a secret key. If not, mark it public"
            ),
            Secrecy.PRIVATE_NETWORK: _("Not in use. Only a relay on a private network may hear of it"),
        }[secrecy]
    return {
        PushState.LIVE: _("Live: stories come through the relay"),
        PushState.PENDING: _("Waiting for its hub to confirm"),
        PushState.FAILED: _("Its hub refused or did not answer, so it is checked as usual"),
        PushState.NONE: _("Not in use"),
    }[feed.push]


def _capitalised(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]
