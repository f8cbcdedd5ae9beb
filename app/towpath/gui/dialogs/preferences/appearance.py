"""The Reading tab: how the river and the article look."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox

from towpath.gui.dialogs.preferences.tab import PreferencesTab, setting
from towpath.gui.theme.fonts import font, serif_font
from towpath.gui.widgets.basic import ElidedLabel, frame
from towpath.gui.widgets.controls import Segments, Switch
from towpath.gui.widgets.dialog import Dialog
from towpath.model.preferences import TEXT_SIZES, Preferences
from towpath.model.translation import _


class AppearanceTab(PreferencesTab):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(dialog, _("Reading"))
        self._appearance = Segments(
            {"system": _("System"), "light": _("Light"), "dark": _("Dark")},
            lambda theme: self.change(theme=theme),
        )
        self._density = Segments(
            {False: _("Comfortable"), True: _("Compact")}, lambda compact: self.change(compact=compact)
        )
        self._counts = Switch(self.context.theme, lambda on: self.change(show_counts=on))
        self._scrolling = Switch(self.context.theme, lambda on: self.change(scrolling_marks_seen=on))
        self._images = Switch(self.context.theme, lambda on: self.change(load_pictures=on))
        self._size = QSpinBox()
        self._size.setRange(min(TEXT_SIZES), max(TEXT_SIZES))
        self._size.setSuffix(_(" px"))
        self._size.setKeyboardTracking(False)
        self._size.setFixedWidth(96)
        self._size.valueChanged.connect(lambda size: self.change(article_text_size=size))
        self._face = Segments(
            {False: _("Sans serif"), True: _("Serif")}, lambda serif: self.change(article_serif=serif)
        )
        self._width = Segments(
            {"narrow": _("Narrow"), "medium": _("Medium"), "wide": _("Wide")},
            lambda width: self.change(article_width=width),
        )
        self._sample = ElidedLabel(_("The old swing bridge turns again."), tone="muted")
        about_images = _("When this is off, no picture, site icon or link preview is fetched.")
        self.arrange(
            setting(_("Appearance"), self._appearance),
            frame("rule"),
            setting(_("Density"), self._density),
            frame("rule"),
            setting(_("Unseen counts"), self._counts, _("The number of unseen stories, in place of a dot.")),
            frame("rule"),
            setting(_("Scrolling counts as seeing"), self._scrolling),
            frame("rule"),
            setting(_("Load pictures"), self._images, about_images),
            frame("rule"),
            setting(_("Article width"), self._width),
            setting(_("Article typeface"), self._face),
            setting(_("Article text size"), self._size),
            self._sample,
        )

    def show_preferences(self, preferences: Preferences) -> None:
        self._appearance.choose(preferences.theme)
        self._density.choose(preferences.compact)
        self._counts.setChecked(preferences.show_counts)
        self._scrolling.setChecked(preferences.scrolling_marks_seen)
        self._images.setChecked(preferences.load_pictures)
        with QSignalBlocker(self._size):
            self._size.setValue(preferences.article_text_size)
        self._face.choose(preferences.article_serif)
        self._width.choose(preferences.article_width)
        face = serif_font if preferences.article_serif else font
        self._sample.setFont(face(preferences.article_text_size))
