"""What the reader does about loud and quiet feeds: favourites, mutes, saved rivers and copies."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from gettext import gettext as _
from itertools import takewhile
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QMenu

from towpath.formats.text import shorten
from towpath.gui.dialogs import show
from towpath.gui.river import captions
from towpath.gui.view_names import feed_term, query_of
from towpath.gui.widgets.basic import no_mnemonic
from towpath.logic.folding import NEWEST_SHOWN
from towpath.logic.search.query import Field, quoted
from towpath.logic.search.search_text import words_of
from towpath.model.feeds import Feed, Folder
from towpath.model.rules import Rule, RuleKind
from towpath.model.stories import Duplicate, Story, View

if TYPE_CHECKING:
    from towpath.gui.window.main_window import MainWindow

MOST_TAGS = 6
LONGEST_NAME = 44


class RuleActions(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._context = window.context
        self._catalogue = window.catalogue
        self._organiser = window.sidebar.organiser
        window.search_bar.rule_wanted.connect(self.rule_from_search)
        window.river.cards.copies_chosen.connect(self._choose_copy)
        window.river.cards.unmute_chosen.connect(self._unmute)

    # Rules

    def rule_from_search(self, kind: RuleKind) -> None:
        view = self._window.river.view
        name = ""
        if view.query and (feed := self._catalogue.feeds.get(view.feed_id or 0)):
            name = _("{search} in {feed}").format(search=view.query.strip(), feed=feed.title)
        self._edit(Rule(0, kind, name, query_of(view, self._catalogue) if view.query else ""))

    def saved_river(self) -> Rule | None:
        """The one that is chosen in the sidebar."""
        return self._catalogue.saved_river(self._window.sidebar.selection()[0])

    def edit_saved_river(self) -> None:
        if rule := self.saved_river():
            self._edit(rule)

    def delete_saved_river(self) -> None:
        if rule := self.saved_river():
            self._delete(rule, _("Deleted the saved river “{name}”."))

    def rebuild_index(self) -> None:
        async def rebuild() -> None:
            self._context.tell(_("Rebuilding the search index…"))
            await self._context.library.rebuilds.rebuild_index()
            self._context.tell(_("The search index has been rebuilt."))

        self._context.run(rebuild())

    def _edit(self, rule: Rule) -> None:
        show.edit_rule(self._context, self._window, rule, None if rule.id else self._added)

    async def _added(self, rule: Rule) -> None:
        async def undo() -> None:
            await self._context.library.rules.delete(rule)

        await self._catalogue.load()
        if rule.kind is RuleKind.RIVER:
            self._window.show_view(View(river_id=rule.id))
            self._window.river.setFocus()
        elif rule.kind is RuleKind.ALERT:
            self._context.tell(_("You will be notified of new stories that match."), undo)
        else:
            self._window.clear_search()  # which now finds nothing
            self._window.river.reload_view()  # or a muted story that was just seen would linger
            self._context.tell(_("Muted. The stories that it hides are under Muted in the sidebar."), undo)

    def _unmute(self, story: Story) -> None:
        if rule := self._catalogue.rules.get(story.mute_id or 0):
            self._delete(rule, _("Lifted the mute “{name}”."))

    def _delete(self, rule: Rule, told: str) -> None:
        async def delete() -> None:
            self._context.tell(told.format(name=rule.name), await self._context.library.rules.delete(rule))
            await self._catalogue.load()

        self._context.save(delete())

    # Feeds

    def is_favourite(self, subjects: Sequence[Feed | Folder]) -> bool:
        around = self._catalogue.favourite_around
        return bool(subjects) and all(each.favourite or around(each) for each in subjects)

    # Stories

    def toggle_fold(self) -> None:
        """From any card of a flood: the fold that it came out of, or else the one under it."""
        if story := self._window.reading.at_hand():
            loaded = self._window.river.cards.loaded
            row = loaded.row_at(story.place)
            above = [
                card
                for card in loaded.stories[:row]
                if card.fold and card.fold.span.inside.holds(story.place)
            ]
            run = takewhile(
                lambda card: card.feed_id == story.feed_id, loaded.stories[row : row + NEWEST_SHOWN]
            )
            if card := next((card for card in (*above, *run) if card.fold), None):
                self._window.river.toggle_fold(card)

    def fill_story_menu(self, menu: QMenu, story: Story) -> None:
        menu.addSeparator()
        if story.fold:
            text = _("Show the fol&ded stories") if story.fold.stories else _("Fol&d them away again")
            menu.addAction(text, lambda: self._window.river.toggle_fold(story))
        if story.also_in:
            self._fill_copies(menu.addMenu(_("Also &in")), story)
        if feed := self._catalogue.feeds.get(story.feed_id):
            favourite = partial(self._organiser.set_favourite, [feed])
            _add_switch(menu, _("Fa&vourite feed"), self.is_favourite([feed]), favourite)
            apart = partial(self._organiser.set_apart, [feed])
            _add_switch(menu, _("&Keep out of the main river"), feed.apart, apart)
        if story.muted_by:
            text = _("U&nmute “{name}”").format(name=_name(story.muted_by))
            menu.addAction(text, lambda: self._unmute(story))
        else:
            self._fill_mutes(menu.addMenu(_("M&ute")), story, feed)

    def _fill_mutes(self, menu: QMenu, story: Story, feed: Feed | None) -> None:
        offers = []
        if feed:
            offers.append((_("The feed “{name}”…"), feed.title, feed_term(feed)))
        if story.author and words_of(story.author):
            offers.append((_("Stories by {name}…"), story.author, quoted(Field.AUTHOR, story.author)))
        for tag in list(filter(words_of, story.categories))[:MOST_TAGS]:
            offers.append((_("The tag “{name}”…"), tag, quoted(Field.TAG, tag)))
        # The headline, for the reader to cut down to the words that matter.
        headline = re.findall(r"[^\s\"“”„:*]+", shorten(captions.headline(story), 120).removesuffix("…"))
        words = " ".join(word.lstrip("-") for word in headline if word != "OR" and words_of(word))
        for text, name, query in (*offers, (_("&Words…"), "", words)):
            rule = Rule(0, RuleKind.MUTE, name, query)
            menu.addAction(text.format(name=_name(name))).triggered.connect(
                lambda _on=False, rule=rule: self._edit(rule)
            )

    def _choose_copy(self, story: Story, point: QPoint) -> None:
        if len(story.also_in) == 1:
            self._open_copy(story.also_in[0])
        else:
            menu = QMenu(self._window)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self._fill_copies(menu, story)
            menu.popup(point)

    def _fill_copies(self, menu: QMenu, story: Story) -> None:
        for copy in captions.copies(story):
            action = menu.addAction(_name(copy.feed_title) + " ♥" * copy.favourite)
            action.triggered.connect(lambda _on=False, copy=copy: self._open_copy(copy))

    def _open_copy(self, copy: Duplicate) -> None:
        async def open_() -> None:
            for story in await self._context.library.stories.by_ids([copy.story_id]):
                self._window.reading.open(story)

        self._context.run(open_(), self)


def _name(text: str) -> str:
    return no_mnemonic(shorten(text, LONGEST_NAME))


def _add_switch(menu: QMenu, text: str, on: bool, switch: Callable[[bool], None]) -> None:
    action = menu.addAction(text)
    action.setCheckable(True)
    action.setChecked(on)
    action.triggered.connect(lambda: switch(not on))
