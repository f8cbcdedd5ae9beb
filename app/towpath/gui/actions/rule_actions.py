"""Creating, editing and deleting rules: saved rivers, mutes and alerts."""

from towpath.gui.actions.navigation import Navigation
from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.dialogs.rules.edit_rule import RuleDialog
from towpath.gui.dialogs.rules.manage_rules import show_rules
from towpath.gui.river.pane import RiverPane
from towpath.gui.view_names import query_of
from towpath.model.rules import Rule, RuleKind
from towpath.model.stories import Story, View
from towpath.model.translation import _


class RuleActions:
    def __init__(
        self, context: Context, catalogue: Catalogue, navigation: Navigation, river: RiverPane
    ) -> None:
        self._context = context
        self._rules = context.library.rules
        self._catalogue = catalogue
        self._navigation = navigation
        self._river = river

    def manage(self) -> None:
        kind = RuleKind.MUTE if self._navigation.base_view.muted else RuleKind.RIVER
        show_rules(self._context, self._river.window(), kind)

    def edit(self, rule: Rule) -> None:
        """A rule whose id is 0 is new."""
        RuleDialog(self._context, self._river.window(), rule, None if rule.id else self._added).present()

    def add_from_search(self, kind: RuleKind) -> None:
        view, name = self._river.view, ""
        if view.query and (feed := self._catalogue.feeds.get(view.feed_id or 0)):
            name = _("{search} in {feed}").format(search=view.query.strip(), feed=feed.title)
        self.edit(Rule(0, kind, name, query_of(view, self._catalogue) if view.query else ""))

    def saved_river(self) -> Rule | None:
        """The saved river that is selected in the sidebar, if any."""
        return self._catalogue.saved_river(self._navigation.selection()[0])

    def edit_saved_river(self) -> None:
        if rule := self.saved_river():
            self.edit(rule)

    def delete_saved_river(self) -> None:
        if rule := self.saved_river():
            self._delete(rule, _("Deleted the saved river “{name}”."))

    def unmute(self, story: Story) -> None:
        if rule := self._catalogue.rules.get(story.mute_id or 0):
            self._delete(rule, _("Lifted the mute “{name}”."))

    async def _added(self, rule: Rule) -> None:
        async def undo() -> None:
            await self._rules.delete(rule)

        await self._catalogue.load()
        if rule.kind is RuleKind.RIVER:
            self._navigation.show_view(View(river_id=rule.id))
            self._river.setFocus()
        elif rule.kind is RuleKind.ALERT:
            self._context.tell(_("You will be notified of new stories that match."), undo)
        else:
            self._navigation.clear_search()  # the search would now find nothing
            self._river.reload_view()  # otherwise a muted story that was just seen would stay on screen
            self._context.tell(_("Muted. The stories that it hides are under Muted in the sidebar."), undo)

    def _delete(self, rule: Rule, message: str) -> None:
        async def delete() -> None:
            self._context.tell(message.format(name=rule.name), await self._rules.delete(rule))
            await self._catalogue.load()

        self._context.save(delete())
