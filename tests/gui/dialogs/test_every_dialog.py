import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QRadioButton,
)

from tests.gui.dialogs.driving import (
    key,
    locked,
    name_of,
    says,
    showing,
)
from tests.support.feeds import item, opml, rss
from tests.support.imports import archive, kept, own_export
from tests.support.libraries import check, subscribe
from tests.support.waiting import eventually
from towpath.gui.dialogs.feeds.add_feed import AddFeedDialog
from towpath.gui.dialogs.feeds.feed_settings import FeedSettingsDialog
from towpath.gui.dialogs.feeds.folder_settings import FolderSettingsDialog
from towpath.gui.dialogs.feeds.health import show_health
from towpath.gui.dialogs.go_to_date import DateDialog
from towpath.gui.dialogs.help.about import AboutDialog
from towpath.gui.dialogs.help.search_tips import SearchTipsDialog
from towpath.gui.dialogs.help.shortcuts import show_shortcuts
from towpath.gui.dialogs.imports.import_dialog import start_import
from towpath.gui.dialogs.preferences.dialog import show_preferences
from towpath.gui.dialogs.rules.edit_rule import RuleDialog
from towpath.gui.dialogs.rules.manage_rules import show_rules
from towpath.gui.widgets.name_prompt import NameDialog
from towpath.gui.widgets.text import Paragraph
from towpath.model.feeds import Folder
from towpath.model.preferences import ShareService
from towpath.model.rules import Rule, RuleKind

AWKWARD = "<b>שלום</b> & " + "W" * 300
ROOM_ON_A_LAPTOP = 660  # 768 pixels, less a panel and a title bar
CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit)

# How to open each, and what it says once it has loaded.
EVERY = {
    "add": (lambda c, p, s: AddFeedDialog(c, p, s["url"]).present(), "Recent stories"),
    "add, signing in": (lambda c, p, s: AddFeedDialog(c, p, s["locked"]).present(), "401"),
    "add, mistyped": (lambda c, p, s: AddFeedDialog(c, p, AWKWARD).present(), "not a web address"),
    "import": (lambda c, p, s: start_import(c, p, s["list"]), "new feed"),
    "import, stories": (lambda c, p, s: start_import(c, p, s["archive"]), "Labelled"),
    "health": (lambda c, p, s: show_health(c, p), "went well"),
    "settings": (lambda c, p, s: FeedSettingsDialog(c, p, s["feed"]).present(), "went well"),
    "folder": (
        lambda c, p, s: FolderSettingsDialog(c, p, Folder(1, None, (AWKWARD,)), None).present(),
        "Full",
    ),
    "reading": (lambda c, p, s: show_preferences(c, p), "Density"),
    "sharing": (lambda c, p, s: show_preferences(c, p, "sharing"), "Share services"),
    "sync": (lambda c, p, s: show_preferences(c, p, "sync"), "User name"),
    "push": (lambda c, p, s: show_preferences(c, p, "push"), "Pairing link"),
    "network": (lambda c, p, s: show_preferences(c, p, "network"), "using this proxy"),
    "storage": (lambda c, p, s: show_preferences(c, p, "storage"), "Keep stories"),
    "mute": (lambda c, p, s: RuleDialog(c, p, Rule(0, RuleKind.MUTE, AWKWARD, "w*")).present(), "No story"),
    "rules": (lambda c, p, s: show_rules(c, p, RuleKind.ALERT), "An alert"),
    "tips": (lambda c, p, s: SearchTipsDialog(c, p).present(), "ferry"),
    "date": (lambda c, p, s: DateDialog(c, p, print).present(), "2026"),
    "name": (lambda c, p, s: NameDialog(c, p, AWKWARD, AWKWARD, print).present(), "Name"),
    "keys": (lambda c, p, s: show_shortcuts(c, p, [("River", "J", "Next")]), "Next"),
    "about": (lambda c, p, s: AboutDialog(c, p).present(), "Version"),
}


@pytest.fixture(params=EVERY)
async def dialog(request, context, parent, library, publisher, tmp_path):
    body = rss(item("W" * 300), title=AWKWARD.replace("<", "&lt;"))
    feed = await subscribe(library, publisher.serve("/known", body), folder=(AWKWARD,))
    if request.param in ("health", "settings"):
        feed = await check(library, feed)
    await library.settings.change(
        proxy="http://proxy.test:8080", share_services=(ShareService(AWKWARD, "https://a.test/{url}"),)
    )
    scene = {
        "feed": feed,
        "archive": archive(
            tmp_path / f"{'W' * 200}.zip",
            own_export(kept("A star", labels=["Boats"], note="Mine")),
            feeds=[f"https://new.test/{number}" for number in range(20)],
        ),
        "url": publisher.serve("/feed", body),
        "locked": publisher.serve("/locked", locked(body)),
        "list": publisher.serve("/" + "W" * 300, opml("https://new.test/feed")),
    }
    open_, loaded = EVERY[request.param]
    dialog = open_(context, parent, scene)
    await says(dialog, loaded)
    await eventually(dialog.isActiveWindow)
    for _level in range(8):  # a change of size climbs one layout at a time
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    return dialog


def controls(dialog):
    return [
        each
        for each in showing(dialog)
        if isinstance(each, CONTROLS) and not isinstance(each.parent(), CONTROLS)
    ]


async def test_it_is_named_reachable_plain_unclipped_and_leaves_nothing(dialog, parent):
    assert [each for each in controls(dialog) if not name_of(each)] == []

    assert dialog.minimumHeight() <= ROOM_ON_A_LAPTOP

    reached = set()
    for _press in range(40):
        reached.add(dialog.focusWidget())
        key(dialog, "Tab")
    # Of a set of radio buttons, Tab stops at one, and the arrows reach the others.
    stops = [each for each in controls(dialog) if not isinstance(each, QRadioButton) or each.isChecked()]
    assert [name_of(each) for each in stops if each.isEnabled() and each not in reached] == []

    labels = [each for each in showing(dialog, QLabel) if each.text()]
    assert {each.textFormat() for each in labels} == {Qt.TextFormat.PlainText}
    for each in [*labels, *controls(dialog)]:
        assert each.mapTo(dialog, each.rect().topRight()).x() < dialog.width(), name_of(each) or each.text()
    for each in showing(dialog, Paragraph):
        assert each.height() >= each.heightForWidth(each.width()), each.text()

    key(dialog, "Escape")
    await eventually(lambda: not parent.findChildren(QDialog))
