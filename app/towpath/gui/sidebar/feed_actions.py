"""Changing feeds and folders from the sidebar and the menus."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from gettext import gettext as _
from gettext import ngettext

from PySide6.QtWidgets import QMenu, QWidget

from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.dialogs import show
from towpath.gui.widgets.basic import no_mnemonic
from towpath.library.undo import Undo
from towpath.model.feeds import Feed, Folder
from towpath.model.rules import Rule
from towpath.model.stories import View


class FeedActions:
    def __init__(self, context: Context, catalogue: Catalogue, parent: QWidget) -> None:
        self._context = context
        self._library = context.library
        self._catalogue = catalogue
        self._parent = parent

    def new_folder(self, inside: Folder | None = None) -> None:
        async def create(name: str) -> None:
            await self._library.folders.create([*(inside.path if inside else ()), name])

        show.ask_name(self._context, self._parent, _("New folder"), "", create)

    def rename(self, view: View) -> None:
        context, parent, library = self._context, self._parent, self._library
        match self._catalogue.subject(view) or self._catalogue.saved_river(view):
            case Rule() as rule:
                rename = partial(self._rename_rule, rule.id)
                show.ask_name(context, parent, _("Rename saved river"), rule.name, rename)
            case Feed() as feed:
                show.ask_name(
                    context,
                    parent,
                    _("Rename feed"),
                    feed.title,
                    partial(library.subscriptions.rename, feed.id),
                )
            case Folder() as folder:
                show.ask_name(
                    context, parent, _("Rename folder"), folder.name, partial(library.folders.rename, folder)
                )

    def move(self, views: Sequence[View], folder_id: int | None) -> None:
        feeds, folders = self._outermost(views)

        async def move() -> None:
            for folder in folders:
                if folder_id not in (folder.id, folder.parent_id):
                    await self._library.folders.move(folder, folder_id)
            await self._library.subscriptions.move([feed.id for feed in feeds], folder_id)

        self._context.save(move())

    def set_favourite(self, subjects: Sequence[Feed | Folder], favourite: bool) -> None:
        async def mark() -> None:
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

        self._context.save(mark())

    def set_apart(self, feeds: Sequence[Feed], apart: bool) -> None:
        changing = [feed.id for feed in feeds if feed.apart != apart]
        configure = partial(self._library.subscriptions.configure, changing)

        async def mark() -> None:
            await configure(apart=apart)
            await self._catalogue.load()
            if apart:
                told = ngettext(
                    "Kept out of the main river. Choose the feed in the sidebar to read it.",
                    "Kept out of the main river. Choose the feeds in the sidebar to read them.",
                    len(changing),
                )
                self._context.tell(told, partial(configure, apart=False))

        self._context.save(mark())

    def fill_move_menu(self, menu: QMenu, views: Sequence[View]) -> None:
        moving = {view.folder_id for view in views}
        menu.clear()
        menu.addAction(_("No folder"), lambda: self.move(views, None))
        for folder in self._catalogue.folders.values():
            if moving.isdisjoint(self._catalogue.lineage(folder.id)):
                name = no_mnemonic(" / ".join(folder.path))
                menu.addAction(name).triggered.connect(lambda _on=False, to=folder.id: self.move(views, to))

    def remove(self, views: Sequence[View]) -> None:
        feeds, folders = self._outermost(views)
        count = len(
            {
                feed.id
                for view in views
                if self._catalogue.subject(view)
                for feed in self._catalogue.feeds_in(view)
            }
        )
        undos: list[Undo] = []

        async def undo() -> None:
            for each in reversed(undos):
                await each()

        async def remove() -> None:
            if feeds:
                undos.append(await self._library.subscriptions.unsubscribe(feed.id for feed in feeds))
            for folder in folders:
                undos.append(await self._library.folders.delete(folder.id))
            self._context.tell(_removed(feeds, folders, count), undo)

        if feeds or folders:
            self._context.save(remove())

    async def _rename_rule(self, rule_id: int, name: str) -> None:
        # As it is stored now, so that a query which has just been changed is not put back.
        for rule in await self._library.rules.all():
            if rule.id == rule_id:
                await self._library.rules.save(replace(rule, name=name))

    def _outermost(self, views: Sequence[View]) -> tuple[list[Feed], list[Folder]]:
        """What is inside a chosen folder goes along with it."""
        chosen = {view.folder_id for view in views}
        subjects, lineage = [self._catalogue.subject(view) for view in views], self._catalogue.lineage
        return (
            [
                each
                for each in subjects
                if isinstance(each, Feed) and chosen.isdisjoint(lineage(each.folder_id))
            ],
            [
                each
                for each in subjects
                if isinstance(each, Folder) and chosen.isdisjoint(lineage(each.parent_id))
            ],
        )


def _removed(feeds: Sequence[Feed], folders: Sequence[Folder], count: int) -> str:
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
