"""The Sharing tab, which edits the services in the Share menu."""

import re
from collections.abc import Callable

from towpath.formats.urls import absolute
from towpath.gui.dialogs.preferences.tab import PreferencesTab, explained
from towpath.gui.widgets.basic import button
from towpath.gui.widgets.controls import line_edit
from towpath.gui.widgets.dialog import Dialog, Sheet
from towpath.gui.widgets.layouts import STRETCH, field, row
from towpath.gui.widgets.notice import Notice
from towpath.gui.widgets.row_list import ROW_HEIGHT, ListRow, RowList
from towpath.gui.widgets.text import Paragraph, inline
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.preferences import Preferences, ShareService
from towpath.model.translation import _

SERVICES_IN_VIEW = 4.6


class ShareServicesTab(PreferencesTab):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(dialog, _("Sharing"))
        self._listed: tuple[ShareService, ...] = ()
        self._removed: ShareService | None = None
        self._list = RowList(self.context.theme, _("Share services"))
        self._list.activated.connect(self._edit)
        self._edit_button = button(_("Edit…"), self._edit)
        self._remove_button = button(_("Remove"), self._remove)
        self._add_button = button(_("Add a service…"), lambda: self._open_editor(None))
        self._undo_button = button(_("Undo"), self._undo_removal, "link")
        self._undo_button.hide()
        self._notice = Notice(self.context.theme)
        about = _(
            "Share always offers copy link, copy as Markdown and mail. Add any service that takes a link "
            "in its address, such as your Mastodon server or a reading list."
        )
        self.arrange(
            explained(_("Share services"), about),
            self._list,
            row(self._add_button, self._edit_button, self._remove_button, STRETCH, self._undo_button),
            self._notice,
        )

    def show_preferences(self, preferences: Preferences) -> None:
        services = self._listed = preferences.share_services
        self._list.show_rows(
            [ListRow(number, each.name, each.template) for number, each in enumerate(services)]
        )
        self._list.setFixedHeight(round(min(len(services), SERVICES_IN_VIEW) * ROW_HEIGHT))
        for each in (self._list, self._edit_button, self._remove_button):
            each.setVisible(bool(services))

    def _selected(self) -> ShareService | None:
        return next((self._listed[each] for each in self._list.selected()), None)

    def _edit(self) -> None:
        if service := self._selected():
            self._open_editor(service)

    def _open_editor(self, former: ShareService | None) -> None:
        _ServiceDialog(self.dialog, former, lambda service: self._store(former, service)).present()

    def _remove(self) -> None:
        if service := self._selected():
            self._store(service, None)
            self._removed = service
            self._notice.say(_("Removed “{name}”.").format(name=inline(service.name)))
            self._undo_button.show()
            self._undo_button.setFocus()

    def _undo_removal(self) -> None:
        self._add_button.setFocus()
        self._store(None, self._removed)

    def _store(self, former: ShareService | None, service: ShareService | None) -> None:
        """Replace `former` with `service`. With no `former` this adds, and with no `service` it removes."""
        services = list(self.context.preferences.share_services)
        index = services.index(former) if former in services else len(services)
        services[index : index + 1] = [service] if service else []
        self._notice.clear()
        self._undo_button.hide()
        self.change(share_services=tuple(services))


class _ServiceDialog(Sheet):
    def __init__(
        self, parent: Dialog, service: ShareService | None, on_saved: Callable[[ShareService], None]
    ) -> None:
        title = _("Edit a share service") if service else _("Add a share service")
        super().__init__(parent.context, parent, title, _("Save"))
        self._on_saved = on_saved
        self._name = line_edit("Mastodon", service.name if service else "")
        example = "https://mastodon.social/share?text={title}%20{url}"
        self._template = line_edit(example, service.template if service else "")
        about = _("{url} stands for the story’s link, and {title} for its title.")
        self.arrange(
            500,
            field(_("Name"), self._name),
            field(_("Address"), self._template),
            Paragraph(about, tone="muted", size=13),
        )
        for each in (self._name, self._template):
            each.textEdited.connect(self.notice.clear)
        self._name.setFocus()

    async def confirm(self) -> None:
        if not (name := " ".join(self._name.text().split())):
            self._name.setFocus()
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("Give the service a name for the Share menu."))
        self._template.setFocus()
        self._on_saved(ShareService(name, checked_template(self._template.text())))
        self.accept()


def checked_template(text: str) -> str:
    """Return the normalised URL template, or raise an error that says what is wrong with it."""
    # Browsers percent-encode braces in a URL that is copied from the address bar.
    template = re.sub(
        r"(?:\{|%7B)(url|title)(?:\}|%7D)", lambda m: f"{{{m[1].lower()}}}", text.strip(), flags=re.I
    )
    filled = template.replace("{url}", "x").replace("{title}", "x")
    site = re.match(r"https?://[^/?#]*", template, re.I)
    if not (template.lower().startswith("mailto:") or (site and absolute("", filled))):
        problem = _("Type a whole web address (https or http) or a mailto link.")
    elif site and "{" in site[0]:
        problem = _("The name of the site cannot hold {url} or {title}. Put them after a / or a ?.")
    elif "{" in filled or "}" in filled:
        problem = _("Only {url} and {title} can stand in curly brackets.")
    elif "{url}" not in template:
        problem = _("Put {url} where the story’s link should go.")
    else:
        return template
    raise TowpathError(ErrorKind.BAD_URL, problem)
