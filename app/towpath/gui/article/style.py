"""The article's typography. Lengths are relative to the text size."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextOption

from towpath.formats.article.blocks import Block, BlockKind, Indent, InlineStyle, Syntax
from towpath.formats.article.outline import TOGGLE
from towpath.gui.theme.colours import Colours
from towpath.gui.theme.fonts import BOLD, REGULAR, SEMIBOLD, font, serif_font
from towpath.model.preferences import Preferences

GUTTER = 20  # the document's left margin, and the smallest margin of a narrow pane
BADGE = 16
RADIUS = 8

_MEASURE_EMS = {"narrow": 31, "medium": 38, "wide": 48}  # an em is about two letters
_SERIF_KINDS = (BlockKind.TITLE, BlockKind.HEADING, BlockKind.TEXT)
_SYNTAX_COLOURS = {
    Syntax.KEYWORD: "danger",
    Syntax.NAME: "accent",
    Syntax.STRING: "good",
    Syntax.CONSTANT: "warning",
    Syntax.COMMENT: "muted",
    Syntax.INSERTED: "good",
    Syntax.DELETED: "danger",
}
_MONOSPACED = ["JetBrains Mono", "Menlo", "Cascadia Mono", "Consolas", "DejaVu Sans Mono", "monospace"]
_HEADING_SCALES = {1: 1.36, 2: 1.28, 3: 1.13}
_SCALES = {
    BlockKind.TITLE: 1.65,
    BlockKind.CODE: 0.8,
    BlockKind.CAPTION: 0.82,
    BlockKind.TABLE: 0.88,
    BlockKind.EMBED: 0.9,
}
_LEADINGS = {
    BlockKind.TITLE: 1.22,
    BlockKind.HEADING: 1.3,
    BlockKind.CAPTION: 1.45,
    BlockKind.TABLE: 1.35,
    BlockKind.EMBED: 1.35,
}
_SPACE_AROUND = {
    BlockKind.IMAGE: 1.3,
    BlockKind.CODE: 1.1,
    BlockKind.EMBED: 1.1,
    BlockKind.TABLE: 1.1,
    BlockKind.RULE: 0.9,
}


@dataclass(frozen=True, slots=True)
class ArticleStyle:
    size: int
    colours: Colours
    serif: bool = False
    width: str = "medium"

    @classmethod
    def chosen(cls, preferences: Preferences, colours: Colours) -> "ArticleStyle":
        return cls(
            preferences.article_text_size, colours, preferences.article_serif, preferences.article_width
        )

    def measure(self, pane_width: int) -> int:
        """Return the width of the text column, in pixels."""
        margin = min(48, max(GUTTER, round(pane_width * 0.07)))
        return max(120, min(_MEASURE_EMS[self.width] * self.size, pane_width - 2 * margin))

    def em(self, count: float) -> int:
        return round(count * self.size)

    def indent(self, indents: tuple[Indent, ...]) -> int:
        # Deep levels are indented less, to leave room for text in a narrow pane.
        return sum(
            self.em((1.2 if each is Indent.QUOTE else 1.8) * (1 if depth < 3 else 0.6))
            for depth, each in enumerate(indents)
        )

    def padding(self, block: Block) -> int:
        """Return the space between a block's text and the box painted around it."""
        return self.em(0.8) if block.kind in (BlockKind.CODE, BlockKind.EMBED) else 0

    def pixels(self, block: Block) -> int:
        if block.kind is BlockKind.SOURCE:
            return max(12, self.em(0.76))
        if block.kind is BlockKind.HEADING:
            return self.em(_HEADING_SCALES.get(block.level, 1))
        if block.kind is BlockKind.TITLE and len(block.text) > 120:
            return self.em(1.3)
        return self.em(_SCALES.get(block.kind, 1))

    def gap(self, above: Block | None, block: Block) -> int:
        if above is None or block.continues:
            return 0
        return self.em(_ems_between(above, block)) + self.padding(above) + self.padding(block)

    def paragraph(self, block: Block, gap: int) -> QTextBlockFormat:
        made = QTextBlockFormat()
        made.setTopMargin(gap)
        made.setLayoutDirection(
            Qt.LayoutDirection.RightToLeft if block.rtl else Qt.LayoutDirection.LeftToRight
        )
        padding = self.padding(block)
        start = self.indent(block.indents) + padding
        start += {BlockKind.SOURCE: BADGE + 8, BlockKind.EMBED: self.em(3)}.get(block.kind, 0)
        start += self.em(1.3) if block.summary else 0  # for the arrow
        made.setLeftMargin(padding if block.rtl else start)
        made.setRightMargin(start if block.rtl else padding)
        if block.kind is BlockKind.IMAGE:
            if not block.marker:
                made.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        else:
            leading = round(self.pixels(block) * _LEADINGS.get(block.kind, 1.6))
            made.setLineHeight(leading, QTextBlockFormat.LineHeightTypes.MinimumHeight.value)
        if block.kind in (BlockKind.TITLE, BlockKind.HEADING):
            made.setHeadingLevel(min(6, block.level + 1))
        if block.kind is BlockKind.CODE:
            made.setNonBreakableLines(True)
            tab = 4 * 0.602 * self.pixels(block)
            made.setTabPositions(
                [QTextOption.Tab(tab * n, QTextOption.TabType.LeftTab) for n in range(1, 17)]
            )
        return made

    def char_format(
        self, block: Block, styles: InlineStyle = InlineStyle.NONE, link: str | None = None
    ) -> QTextCharFormat:
        made = QTextCharFormat()
        made.setFont(self._font(block, styles))
        muted = block.kind in (BlockKind.SOURCE, BlockKind.CAPTION) or InlineStyle.SMALL in styles
        muted |= Indent.QUOTE in block.indents and block.kind is BlockKind.TEXT
        made.setForeground(QColor(self.colours.muted if muted else self.colours.text))
        if InlineStyle.RAISED in styles:
            made.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignSuperScript)
        elif InlineStyle.LOWERED in styles:
            made.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignSubScript)
        if InlineStyle.HIGHLIGHTED in styles:
            made.setBackground(self.highlight)
        if link:
            made.setAnchor(True)
            made.setAnchorHref(link)
            is_plain = link == TOGGLE or (block.kind is BlockKind.HEADING and link[0] == "#")
            if block.kind is not BlockKind.EMBED and not is_plain:
                made.setForeground(QColor(self.colours.accent))
                made.setFontUnderline(link[0] != "#" and InlineStyle.RAISED not in styles)
                made.setUnderlineColor(self._accent(0.5))
        return made

    def syntax_format(self, syntax: Syntax) -> QTextCharFormat:
        made = QTextCharFormat()
        made.setForeground(QColor(getattr(self.colours, _SYNTAX_COLOURS[syntax])))
        return made

    def marker(self, block: Block) -> QTextCharFormat:
        """Return the format of a list marker. Qt's bullets sit too close, so painting.py draws them."""
        made = QTextCharFormat()
        made.setFont(self._font(Block(BlockKind.TEXT), InlineStyle.NONE))
        made.setForeground(
            QColor(self.colours.muted if block.marker and block.marker.style else "transparent")
        )
        return made

    @property
    def highlight(self) -> QColor:
        return self._accent(0.2)

    def _accent(self, opacity: float) -> QColor:
        colour = QColor(self.colours.accent)
        colour.setAlphaF(opacity)
        return colour

    def _font(self, block: Block, styles: InlineStyle) -> QFont:
        pixels = self.pixels(block) * (0.86 if InlineStyle.SMALL in styles else 1)
        strong = InlineStyle.BOLD in styles or block.kind is BlockKind.HEADING
        weight = BOLD if block.kind is BlockKind.TITLE else SEMIBOLD if strong else REGULAR
        is_code = block.kind is BlockKind.CODE or InlineStyle.CODE in styles
        face = serif_font if self.serif and block.kind in _SERIF_KINDS and not is_code else font
        made = face(round(pixels * (0.9 if is_code and block.kind is not BlockKind.CODE else 1)), weight)
        if is_code:
            made.setFamilies(_MONOSPACED)
            made.setStyleHint(QFont.StyleHint.Monospace)
        made.setItalic(InlineStyle.ITALIC in styles)
        made.setUnderline(InlineStyle.UNDERLINED in styles)
        made.setStrikeOut(InlineStyle.STRUCK in styles)
        return made


def _opens_list(above: Block, block: Block) -> bool:
    if above.marker is None or block.marker is None:
        return False
    return above.indents == block.indents and above.marker.list_id != block.marker.list_id


def _ems_between(above: Block, block: Block) -> float:
    if above.kind is BlockKind.SOURCE:
        return 0.7
    if block.kind is BlockKind.CAPTION and above.kind in (
        BlockKind.IMAGE,
        BlockKind.TABLE,
        BlockKind.EMBED,
        BlockKind.CAPTION,
    ):
        return 0.45
    if above.kind is BlockKind.TITLE:
        return 1.1 if block.kind in _SPACE_AROUND else 0.8
    if above.kind is BlockKind.HEADING:
        return 0.8 if block.kind in _SPACE_AROUND or block.kind is BlockKind.HEADING else 0.35
    if block.kind is BlockKind.HEADING:
        return 1.8
    if above.kind is BlockKind.CAPTION:
        return 1.2
    if block.kind is above.kind is BlockKind.TEXT and block.indents[-1:] == (Indent.LIST,):
        deeper = len(block.indents) > len(above.indents)
        if deeper and not block.marker:  # a definition, under its term
            return 0.15
        if block.marker and Indent.LIST in above.indents and (deeper or not _opens_list(above, block)):
            return 0.35
    return max(_SPACE_AROUND.get(each.kind, 0.85) for each in (above, block))
