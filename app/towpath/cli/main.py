"""The `towpath` command, which lists the subcommands and otherwise opens the window."""

import io
import logging
import sys
from collections.abc import Callable
from pathlib import Path

import click

from towpath import __version__
from towpath.cli import (
    backups,
    desktop_install,
    feed_settings,
    imports,
    labels,
    opml,
    refresh,
    relay,
    retention,
    rules,
    stories,
    subscriptions,
    sync,
)

OpenWindow = Callable[[Path | None, str | None, bool], int]


@click.command(hidden=True)
@click.argument("offered", required=False)
@click.pass_context
def window(context: click.Context, offered: str | None) -> None:
    root = context.find_root()
    open_window: OpenWindow = root.obj
    context.exit(open_window(root.params["profile"], offered, root.params["hidden"]))


class _CommandOrUrl(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # A plain word that is not a command is taken as a typing mistake, not as a URL.
        if args[0] not in self.commands and (set(args[0]) & set("./:\\") or Path(args[0]).is_file()):
            return "window", window, args
        return super().resolve_command(ctx, args)


@click.group(
    cls=_CommandOrUrl,
    invoke_without_command=True,
    subcommand_metavar="[FILE | URL | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"]},
    commands=[
        backups.backup,
        backups.restore,
        desktop_install.desktop_install,
        feed_settings.favourite,
        feed_settings.folders,
        feed_settings.set_,
        imports.import_,
        labels.label,
        labels.note,
        opml.export,
        opml.lists,
        opml.unfollow,
        refresh.refresh,
        relay.relay,
        retention.retention,
        rules.rules,
        stories.export_starred,
        stories.mark,
        stories.reindex,
        stories.river,
        stories.watch,
        subscriptions.add,
        subscriptions.feeds,
        subscriptions.move,
        subscriptions.remove,
        sync.sync,
    ],
)
@click.option(
    "--profile",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="TOWPATH_PROFILE",
    show_envvar=True,
    help="Keep everything in this folder, caches too.",
)
@click.option("--hidden", is_flag=True, help="Start in the tray, with the window hidden.")
@click.version_option(__version__)
@click.pass_context
def towpath(context: click.Context, profile: Path | None, hidden: bool) -> None:
    """A river of news. With no command it opens the window, and offers to import FILE or subscribe to URL."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    logging.basicConfig(level=logging.WARNING, format="towpath: %(message)s")
    if context.invoked_subcommand is None:
        context.invoke(window)
