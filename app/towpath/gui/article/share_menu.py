"""The Share menu, and the link and menu helpers that the article's other menus use too."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from towpath.formats.exports import share_links
from towpath.formats.text import shorten
from towpath.gui.context import Context
from towpath.gui.widgets.basic import no_mnemonic
from towpath.model.stories import Story
from towpath.model.translation import _


def share_menu(context: Context, story: Story, parent: QWidget | None) -> QMenu:
    """For a story without a link, the menu and all its items are disabled."""
    menu = QMenu(_("Share"), parent)
    menu.setAccessibleName(_("Share"))
    url = story.link or ""
    title = story.title or shorten(story.summary_line, 100) or story.feed_title
    add_item(menu, _("Copy link"), partial(copy_link, context, url))
    add_item(menu, _("Copy as Markdown"), partial(copy_link, context, share_links.as_markdown(title, url)))
    add_item(menu, _("Send by email"), partial(open_link, context, share_links.as_mail(title, url)))
    if context.preferences.share_services:
        menu.addSeparator()
    for service in context.preferences.share_services:
        share_url = share_links.from_template(service.template, title, url)
        add_item(menu, no_mnemonic(service.name), partial(open_link, context, share_url))
    for action in (menu.menuAction(), *menu.actions()):
        action.setEnabled(bool(url))
    return menu


def add_item(menu: QMenu, text: str, chosen: Callable[[], object]) -> None:
    menu.addAction(text).triggered.connect(lambda: chosen())


def delete_on_close(menu: QMenu) -> QMenu:
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def copy_link(context: Context, text: str) -> None:
    QGuiApplication.clipboard().setText(text)
    context.tell(_("Link copied."))


def open_link(context: Context, url: str) -> None:
    # Context.open_url answers an empty URL with a message to the user.
    context.open_url(share_links.openable(url) or "")
