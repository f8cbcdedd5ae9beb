"""The context menus of a story's card, of the sidebar and of the header's count."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from towpath.formats.text import shorten
from towpath.gui.actions.command_registry import Commands
from towpath.gui.actions.feed_actions import FeedActions
from towpath.gui.actions.navigation import Navigation
from towpath.gui.actions.rule_actions import RuleActions
from towpath.gui.actions.story_actions import StoryActions
from towpath.gui.catalogue import Catalogue
from towpath.gui.river import captions
from towpath.gui.view_names import feed_term
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import no_mnemonic
from towpath.logic.search.query import Field, quoted
from towpath.logic.search.search_text import words_of
from towpath.model.feeds import Feed, Folder
from towpath.model.rules import Rule, RuleKind
from towpath.model.stories import Story, View
from towpath.model.translation import _

MOST_TAGS = 6
LONGEST_NAME = 44


@dataclass(eq=False)
class ContextMenus:
    commands: Commands
    catalogue: Catalogue
    navigation: Navigation
    stories: StoryActions
    feeds: FeedActions
    rules: RuleActions

    def show_for_sidebar(self, point: QPoint) -> None:
        menu = self.commands.popup_menu(
            "all_seen check site",
            "favourite apart",
            "rename edit_saved move settings list",
            "remove delete_saved delete_label",
            "add folder",
        )
        if self.navigation.base_view.muted:
            menu.addAction(self.commands.actions["rules"])
        if isinstance(folder := self.catalogue.subject(self.navigation.selection()[0]), Folder):
            menu.addAction(_("New folder &inside…"), lambda: self.feeds.new_folder(folder))
        menu.popup(point)

    def show_for_unseen(self, button: QWidget) -> None:
        self.navigation.update()  # narrows the sidebar's selection to the view that the header names
        menu = self.commands.popup_menu(
            "unseen oldest_first",
            "all_seen day_seen week_seen month_seen",
            "scrolling_marks_seen show_header_count",
        )
        menu.popup(button.mapToGlobal(QPoint(0, button.height() + 4)))

    def show_for_story(self, story: Story, point: QPoint) -> None:
        menu, feed = (
            self.commands.popup_menu("open full_text browser"),
            self.catalogue.feeds.get(story.feed_id),
        )
        menu.addSeparator()
        self.commands.add_reworded(menu, "star", _("Un&star") if story.starred else _("&Star"))
        menu.addAction(self.commands.actions["labels"])
        self.commands.add_reworded(menu, "note", _("Edit the no&te") if story.note else _("Write a no&te"))
        self.commands.add_reworded(menu, "seen", _("&Mark as unseen") if story.seen else _("&Mark as seen"))
        menu.addActions([self.commands.actions[name] for name in ("above_seen", "below_seen")])
        if sharing := self.stories.share_menu(menu):
            sharing.setTitle(_("S&hare"))
            menu.addSeparator()
            menu.addMenu(sharing)
        if feed and feed.id != self.navigation.base_view.feed_id:
            menu.addAction(_("Go to its &feed"), lambda: self.navigation.show_view(View(feed_id=feed.id)))
        menu.addSeparator()
        if story.fold:
            text = _("Show the fol&ded stories") if story.fold.stories else _("Fol&d them away again")
            menu.addAction(text, lambda: self.stories.toggle_fold(story))
        if story.duplicates:
            self._add_duplicates(menu.addMenu(_("Also &in")), story)
        if feed:
            favourite = partial(self.feeds.set_favourite, [feed])
            _add_switch(menu, _("Fa&vourite feed"), self.feeds.are_favourites([feed]), favourite)
            _add_switch(
                menu,
                _("&Keep out of the main river"),
                feed.effective.apart,
                partial(self.feeds.set_apart, [feed]),
            )
        if story.muted_by:
            text = _("U&nmute “{name}”").format(name=_label(story.muted_by))
            menu.addAction(text, lambda: self.rules.unmute(story))
        else:
            self._add_mutes(menu.addMenu(_("M&ute")), story, feed)
        menu.popup(point)

    def show_duplicates(self, story: Story, point: QPoint) -> None:
        """Offer the story's duplicates, or open the only one."""
        if len(story.duplicates) == 1:
            self.stories.open_by_id(story.duplicates[0].story_id)
        else:
            menu = self.commands.popup_menu()
            self._add_duplicates(menu, story)
            menu.popup(point)

    def _add_duplicates(self, menu: QMenu, story: Story) -> None:
        for each in captions.duplicates(story):
            action = menu.addAction(_label(each.feed_title) + " ♥" * each.favourite)
            action.triggered.connect(lambda _on=False, each=each: self.stories.open_by_id(each.story_id))

    def _add_mutes(self, menu: QMenu, story: Story, feed: Feed | None) -> None:
        choices = []
        if feed:
            choices.append((_("The feed “{name}”…"), feed.title, feed_term(feed)))
        if story.author and words_of(story.author):
            choices.append((_("Stories by {name}…"), story.author, quoted(Field.AUTHOR, story.author)))
        for tag in list(filter(words_of, story.categories))[:MOST_TAGS]:
            choices.append((_("The tag “{name}”…"), tag, quoted(Field.TAG, tag)))
        # The headline without search syntax, for the user to cut down to the words that matter.
        headline = re.findall(r"[^\s\"“”„:*]+", shorten(formatting.headline(story), 120).removesuffix("…"))
        words = " ".join(word.lstrip("-") for word in headline if word != "OR" and words_of(word))
        for text, name, query in (*choices, (_("&Words…"), "", words)):
            rule = Rule(0, RuleKind.MUTE, name, query)
            action = menu.addAction(text.format(name=_label(name)))
            action.triggered.connect(lambda _on=False, rule=rule: self.rules.edit(rule))


def _label(text: str) -> str:
    return no_mnemonic(shorten(text, LONGEST_NAME))


def _add_switch(menu: QMenu, text: str, on: bool, switch: Callable[[bool], None]) -> None:
    action = menu.addAction(text)
    action.setCheckable(True)
    action.setChecked(on)
    action.triggered.connect(lambda: switch(not on))
