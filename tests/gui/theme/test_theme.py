import pytest
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QLabel

from towpath.gui.theme.badges import initial
from towpath.gui.theme.colours import BADGES, DARK, LIGHT, ON_BADGE
from towpath.gui.theme.icons import icon_pixmap
from towpath.gui.widgets.basic import icon_button
from towpath_resources import resource

SURFACES = ("page", "panel", "field", "raised", "hover", "selected")
TEXTS = ("text", "muted", "accent", "good", "warning", "danger")


def contrast(*pair):
    def luminance(colour):
        linear = [
            part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
            for part in QColor(colour).getRgbF()[:3]
        ]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, pair))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=["light", "dark"])
def test_contrast_meets_wcag_aa(colours):
    pairs = [(text, surface) for text in TEXTS for surface in SURFACES]
    pairs += [("on_accent", "accent"), ("on_accent", "accent_hover")]
    assert [pair for pair in pairs if contrast(*(getattr(colours, each) for each in pair)) < 4.5] == []
    assert min(contrast(colours.outline, surface) for surface in (colours.page, colours.raised)) >= 3


def test_initials_are_readable_on_every_badge():
    assert min(contrast(ON_BADGE, badge) for badge in BADGES) >= 4.5


@pytest.mark.parametrize(
    ("title", "letter"),
    [("“quoted”", "Q"), ("www.site.test", "S"), ("ßeta", "S"), ("新闻", "新"), ("🎉", "#")],
)
def test_initial(title, letter):
    assert initial(title) == letter


def test_every_icon_draws_something(qapp):
    for file in resource("icons").glob("*.svg"):
        image = icon_pixmap(file.stem, "#ff0000", 24).toImage()
        assert any(image.pixelColor(x, y).alpha() for x in range(24) for y in range(24)), file.name


async def test_the_preference_redresses_what_is_on_screen(context):
    label, add = QLabel("Words"), icon_button(context.theme, "add", "Add")
    label.show()
    before = add.icon().pixmap(20).toImage()
    await context.library.settings.change(theme="dark")
    assert label.grab().toImage().pixelColor(0, 0).name() == DARK.page
    assert label.palette().color(QPalette.ColorRole.WindowText).name() == DARK.text
    assert add.icon().pixmap(20).toImage() != before
