"""Adding, refreshing and changing feeds and folders. Most actions apply to the sidebar's selection."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from towpath.gui.actions.navigation import Navigation
from towpath.gui.actions.refresh import refresh
from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.dialogs.feeds.add_feed import AddFeedDialog
from towpath.gui.dialogs.feeds.feed_settings import FeedSettingsDialog
from towpath.gui.dialogs.feeds.folder_settings import FolderSettingsDialog
from towpath.gui.dialogs.feeds.health import show_health
from towpath.gui.dialogs.feeds.reading_list import ReadingListDialog
from towpath.gui.widgets.basic import no_mnemonic
from towpath.gui.widgets.name_prompt import NameDialog
from towpath.library.undo import Undo
from towpath.model.feeds import Feed, Folder
from towpath.model.rules import Rule
from towpath.model.stories import View
from towpath.model.translation import _, ngettext


class FeedActions:
    def __init__(
        self, context: Context, catalogue: Catalogue, navigation: Navigation, parent: QWidget
    ) -> None:
        self._context = context
        self._library = context.library
        self._catalogue = catalogue
        self._navigation = navigation
        self._parent = parent

    def selected(self) -> list[Feed | Folder]:
        return list(filter(None, map(self._catalogue.subject, self._navigation.selection())))

    def single(self) -> Feed | Folder | Rule | None:
        """The selected feed, folder or saved river, if exactly one is selected."""
        view, *others = self._navigation.selection()
        return None if others else self._catalogue.subject(view) or self._catalogue.saved_river(view)

    def single_feed(self) -> Feed | None:
        return feed if isinstance(feed := self.single(), Feed) else None

    def reading_list_folder(self) -> Folder | None:
        return folder if isinstance(folder := self.single(), Folder) and folder.follows else None

    def site_url(self) -> str | None:
        return feed.site_url if (feed := self.single_feed()) else None

    def has_older(self) -> bool:
        return feed.has_older if (feed := self.single_feed()) else False

    def are_favourites(self, subjects: Sequence[Feed | Folder]) -> bool:
        around = self._catalogue.favourite_around
        return bool(subjects) and all(each.favourite or around(each) for each in subjects)

    def add_feed(self, url: str = "") -> None:
        folder = self._catalogue.folders.get(self._navigation.base_view.folder_id or 0)
        dialog = AddFeedDialog(self._context, self._parent, url, folder).present()
        dialog.subscribed.connect(lambda feed: self._context.run(self._show_new_feed(feed), self._parent))

    def refresh(self, views: Sequence[View] | None = None) -> None:
        feed_ids = {feed.id for view in views or () for feed in self._catalogue.feeds_in(view)}
        self._context.run(refresh(self._context, list(feed_ids) if views else None))

    def check_selected(self) -> None:
        self.refresh(self._navigation.selection())

    def open_site(self) -> None:
        self._context.open_url(self.site_url() or "")

    def show_health(self) -> None:
        show_health(self._context, self._parent)

    def edit_settings(self) -> None:
        match self.single():
            case Feed() as feed:
                FeedSettingsDialog(self._context, self._parent, feed).present()
            case Folder() as folder:
                outer = self._catalogue.folder_around(folder)
                FolderSettingsDialog(self._context, self._parent, folder, outer).present()

    def settings_label(self) -> str:
        return _("Folder &settings…") if isinstance(self.single(), Folder) else _("Feed &settings…")

    def show_reading_list(self) -> None:
        if folder := self.reading_list_folder():
            ReadingListDialog(self._context, self._parent, folder).present()

    def new_folder(self, inside: Folder | None = None) -> None:
        async def create(name: str) -> None:
            await self._library.folders.create([*(inside.path if inside else ()), name])

        NameDialog(self._context, self._parent, _("New folder"), "", create).present()

    def rename(self) -> None:
        def ask(title: str, name: str, rename: Callable[[str], object]) -> None:
            NameDialog(self._context, self._parent, title, name, rename).present()

        match self.single():
            case Rule() as rule:
                ask(_("Rename saved river"), rule.name, partial(self._rename_rule, rule.id))
            case Feed() as feed:
                ask(_("Rename feed"), feed.title, partial(self._library.subscriptions.rename, feed.id))
            case Folder() as folder:
                ask(_("Rename folder"), folder.name, partial(self._library.folders.rename, folder))

    def move(self, views: Sequence[View], folder_id: int | None) -> None:
        feeds, folders = self._outermost(views)

        async def move() -> None:
            for folder in folders:
                if folder_id not in (folder.id, folder.parent_id):
                    await self._library.folders.move(folder, folder_id)
            await self._library.subscriptions.configure([feed.id for feed in feeds], folder_id=folder_id)

        self._context.save(move())

    def set_favourite(self, subjects: Sequence[Feed | Folder], favourite: bool) -> None:
        async def change() -> None:
            feed_ids = [each.id for each in subjects if isinstance(each, Feed)]
            await self._library.subscriptions.configure(feed_ids, favourite=favourite)
            for folder in subjects:
                if isinstance(folder, Folder):
                    await self._library.folders.set_favourite(folder.id, favourite)
            await self._catalogue.load()
            if not favourite and (
                outer := next(filter(None, map(self._catalogue.favourite_around, subjects)), None)
            ):
                still = _("It stays a favourite for as long as the folder “{name}” is one.")
                self._context.tell(still.format(name=outer.name))

        self._context.save(change())

    def set_apart(self, subjects: Sequence[Feed | Folder], apart: bool) -> None:
        async def choose(subject: Feed | Folder, choice: bool | None) -> None:
            if isinstance(subject, Feed):
                await self._library.subscriptions.configure([subject.id], apart=choice)
            else:
                await self._library.folders.configure(subject.id, apart=choice)

        async def undo() -> None:
            for each in subjects:
                await choose(each, each.apart)

        async def change() -> None:
            for each in subjects:
                # Switching back to what its folder says lets it follow that folder again.
                outer = self._catalogue.folder_around(each)
                follows = apart == bool(outer and outer.effective.apart) and outer not in subjects
                await choose(each, None if follows else apart)
            await self._catalogue.load()
            if apart:
                message = ngettext(
                    "Kept out of the main river. Choose it in the sidebar to read it.",
                    "Kept out of the main river. Choose them in the sidebar to read them.",
                    len(subjects),
                )
                self._context.tell(message, undo)

        self._context.save(change())

    def fill_move_menu(self, menu: QMenu) -> None:
        views = self._navigation.selection()
        moving = {view.folder_id for view in views}
        menu.clear()
        menu.addAction(_("No folder"), lambda: self.move(views, None))
        for folder in self._catalogue.folders.values():
            if moving.isdisjoint(self._catalogue.lineage(folder.id)):
                name = no_mnemonic(" / ".join(folder.path))
                menu.addAction(name).triggered.connect(lambda _on=False, to=folder.id: self.move(views, to))

    def remove_label(self) -> str:
        has_folder = any(isinstance(each, Folder) for each in self.selected())
        return _("Delete and &unsubscribe") if has_folder else _("&Unsubscribe")

    def remove(self) -> None:
        views = list(filter(self._catalogue.subject, self._navigation.selection()))
        feeds, folders = self._outermost(views)
        count = len({feed.id for view in views for feed in self._catalogue.feeds_in(view)})
        undos: list[Undo] = []

        async def undo() -> None:
            for each in reversed(undos):
                await each()

        async def remove() -> None:
            if feeds:
                undos.append(await self._library.subscriptions.unsubscribe(feed.id for feed in feeds))
            for folder in folders:
                undos.append(await self._library.folders.delete(folder.id))
            self._context.tell(_removal_message(feeds, folders, count), undo)

        if feeds or folders:
            self._context.save(remove())

    async def _show_new_feed(self, feed: Feed) -> None:
        await self._catalogue.load()
        # The river sorts the feed's stories by date, which may put them all far out of sight.
        if len(self._catalogue.feeds) > 1 and feed.id in self._catalogue.feeds:
            self._navigation.show_view(View(feed_id=feed.id))

    async def _rename_rule(self, rule_id: int, name: str) -> None:
        # The rule is read again, so that a change to its query while the dialog was open is not undone.
        for rule in await self._library.rules.all():
            if rule.id == rule_id:
                await self._library.rules.save(replace(rule, name=name))

    def _outermost(self, views: Sequence[View]) -> tuple[list[Feed], list[Folder]]:
        """The feeds and folders among `views`, except those inside a folder that is among them too."""
        chosen, lineage = {view.folder_id for view in views}, self._catalogue.lineage
        feeds, folders = [], []
        for each in map(self._catalogue.subject, views):
            if isinstance(each, Feed) and chosen.isdisjoint(lineage(each.folder_id)):
                feeds.append(each)
            elif isinstance(each, Folder) and chosen.isdisjoint(lineage(each.parent_id)):
                folders.append(each)
        return feeds, folders


def _removal_message(feeds: Sequence[Feed], folders: Sequence[Folder], count: int) -> str:
    """`count` includes the feeds inside the folders."""
    if len(feeds) == 1 and not folders:
        return _("Unsubscribed from “{name}”.").format(name=feeds[0].title)
    sentences = []
    if len(folders) == 1:
        sentences.append(_("Deleted the folder “{name}”.").format(name=folders[0].name))
    elif folders:
        deleted = ngettext("Deleted {count} folder.", "Deleted {count} folders.", len(folders))
        sentences.append(deleted.format(count=len(folders)))
    if count:
        left = ngettext("Unsubscribed from {count} feed.", "Unsubscribed from {count} feeds.", count)
        sentences.append(left.format(count=count))
    return " ".join(sentences)
