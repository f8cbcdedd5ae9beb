"""The About dialog."""

import platform

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QLabel, QWidget

from towpath import __version__
from towpath.gui.context import Context
from towpath.gui.theme.fonts import BOLD
from towpath.gui.theme.icons import icon_pixmap
from towpath.gui.widgets.basic import Label
from towpath.gui.widgets.controls import line_edit
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import STRETCH, column, field, row
from towpath.gui.widgets.text import Paragraph
from towpath.model.translation import _


class AboutDialog(Sheet):
    def __init__(self, context: Context, parent: QWidget | None) -> None:
        super().__init__(context, parent, _("About Towpath"), _("Close"))
        logo = QLabel()
        logo.setAccessibleName(_("The Towpath icon"))
        logo.setPixmap(icon_pixmap("towpath", context.theme.colours.accent, 64, self.devicePixelRatioF()))
        version = Label(_("Version {version}").format(version=__version__), tone="muted", size=13)
        name = column(STRETCH, Label("Towpath", size=24, weight=BOLD), version, STRETCH, gap=0)
        made_with = _(
            "Free software under the MIT licence. Made with Python {python} and Qt {qt} (LGPL 3), "
            "and set in Inter (SIL Open Font Licence) and PT Serif (ParaType Free Font Licence)."
        )
        profile = line_edit(text=str(self.library.profile.data), read_only=True)
        self.arrange(
            420,
            row(logo, name, STRETCH, gap=14),
            Paragraph(_("A river of news: all your feeds in one column, newest first, read by scrolling.")),
            Paragraph(
                made_with.format(python=platform.python_version(), qt=qVersion()), tone="muted", size=13
            ),
            field(_("Your feeds and stories are kept in"), profile),
        )
        self.heading.hide()
        self.cancel.hide()
        self.primary.setFocus()
