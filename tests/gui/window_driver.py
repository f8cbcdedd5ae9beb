"""Drives the real window as a user would, and publishes a feed to it."""

from datetime import timedelta

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu

from tests.support.feeds import item, rss
from tests.support.libraries import check, follow
from tests.support.waiting import eventually
from towpath.gui.actions.window_actions import WindowActions
from towpath.gui.window.main_window import MainWindow


class Site:
    """One feed whose stories are numbered, oldest first."""

    def __init__(self, publisher, clock, name="Harbour Notes", prefix="Story"):
        self.feed = None
        self._publisher, self._clock, self._name, self._prefix = publisher, clock, name, prefix
        self._items = []

    async def start(self, library, count, *, apart=timedelta(minutes=1), folder=()):
        self.feed = await follow(library, self.write(count, apart), folder=folder)
        return self

    async def publish(self, library, count):
        self._clock.advance(minutes=10)
        self.write(count, timedelta(seconds=1))
        await check(library, self.feed)

    def write(self, count, apart):
        for left in range(count, 0, -1):
            number = len(self._items) + 1
            text = "Words about the harbour. " * (1 + number % 7)
            self._items.insert(
                0, item(f"{self._prefix} {number}", self._clock.now() - left * apart, text=text)
            )
        return self._publisher.serve(f"/{self._prefix}", rss(*self._items, title=self._name))


class WindowDriver:
    def __init__(self, context):
        self.context, self.library = context, context.library
        self.window = MainWindow(context)
        self.actions = WindowActions(self.window)
        self.river, self.sidebar = self.window.river, self.window.sidebar
        self.cards = self.river.cards

    async def open(self, width=1240, height=800):
        self.window.resize(width, height)
        self.window.show()
        await self.activate()
        await eventually(lambda: self.window.catalogue.loaded)
        await self.settle()
        return self

    async def activate(self):
        self.window.activateWindow()
        await eventually(self.window.isActiveWindow)

    async def quit(self):
        self.window.close()
        await self.context.close()
        await self.library.close()

    async def settle(self):
        """Wait until the river has loaded and stopped scrolling."""
        await eventually(lambda: self.river.ready and not self.cards.scrolling)

    async def resize(self, width, height):
        self.window.resize(width, height)
        await eventually(lambda: self.window.panes.width() == width)

    @property
    def titles(self):
        return [story.title for story in self.cards.stories]

    @property
    def top(self):
        """The title of the story at the top of the screen, and where its card begins."""
        row = self.cards.rows_on_screen()[0]
        return self.cards.stories[row].title, self.cards.card_rect(row).y()

    @property
    def rows(self):
        return self.cards.itemDelegate().rows

    @property
    def pill(self):
        return self.river.pill.text() if self.river.pill.isVisible() else None

    @property
    def notice(self):
        return self.river.empty.notice.title if self.river.empty.isVisible() else None

    @property
    def toast(self):
        return self.window.toast.message.text() if self.window.toast.isVisible() else None

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def click(
        self, widget, point=None, button=Qt.MouseButton.LeftButton, keys=Qt.KeyboardModifier.NoModifier
    ):
        assert widget.isVisible()
        QTest.mouseClick(widget, button, keys, point or widget.rect().center())

    def click_card(self, row, **options):
        self.click(self.cards.viewport(), self.cards.card_rect(row).center(), **options)

    def click_link(self, row):
        """Click the link in the card's last line of badges."""
        card, rect = self.rows[row].card, self.cards.card_rect(row)
        points = (QPoint(x, y) for y in range(rect.height(), 0, -4) for x in range(0, rect.width(), 8))
        _link, area = next(filter(None, map(card.link_at, points)))
        self.click(self.cards.viewport(), rect.topLeft() + area.center())

    def spoken(self, row):
        return self.cards.model().index(row).data(Qt.ItemDataRole.AccessibleTextRole)

    def row(self, title):
        """(tree, item) of a row in the sidebar, or None."""
        trees = self.sidebar.trees
        return next(
            ((tree, each) for tree in trees for each in tree.items.values() if each.text(0) == title), None
        )

    async def choose(self, title, **options):
        tree, each = await eventually(lambda: self.row(title))
        self.click(tree.viewport(), tree.visualItemRect(each).center(), **options)
        await self.settle()

    def menu_at(self, widget, point):
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
        QApplication.sendEvent(widget, event)
        return QApplication.activePopupWidget()

    def pick(self, menu, *labels):
        """Trigger the item that `labels` lead to, through any submenus."""
        for label in labels:
            action = next(each for each in menu.actions() if each.iconText().rstrip("…") == label)
            # Not action.menu(), after which PySide deletes the menu along with the action's wrapper.
            if inner := [each for each in menu.findChildren(QMenu) if each.menuAction() is action]:
                menu = inner[0]
                menu.aboutToShow.emit()
        while popup := QApplication.activePopupWidget():
            popup.hide()
        assert action.isEnabled()
        action.trigger()

    def command(self, *labels):
        self.pick(self.window.menuBar(), *labels)

    async def dialog(self):
        shown = await eventually(
            lambda: [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        )
        shown[0].activateWindow()
        await eventually(shown[0].isActiveWindow)
        return shown[0]

    async def scroll(self, notches):
        """Turn the wheel, downwards for a positive number."""
        point, none = QPointF(self.cards.rect().center()), Qt.KeyboardModifier.NoModifier
        turn = QPoint(0, -120 * notches)
        event = QWheelEvent(
            point, point, QPoint(), turn, Qt.MouseButton.NoButton, none, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(self.cards.viewport(), event)
        await self.settle()
