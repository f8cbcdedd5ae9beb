"""The `towpath` command, which runs a subcommand and otherwise opens the window."""

import io
import logging
import sys
from collections.abc import Callable
from pathlib import Path

import click

from towpath import __version__
from towpath.interpreter_tuning import importing_without_gc

OpenWindow = Callable[[Path | None, str | None, bool], int]


@click.command(hidden=True)
@click.argument("offered", required=False)
@click.pass_context
def window(context: click.Context, offered: str | None) -> None:
    root = context.find_root()
    open_window: OpenWindow = root.obj
    context.exit(open_window(root.params["profile"], offered, root.params["hidden"]))


class _CommandOrUrl(click.Group):
    """Imports the subcommands when one is asked for, since opening the window needs none of them."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        self._load_commands()
        return super().list_commands(ctx)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        self._load_commands()
        return super().get_command(ctx, cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # A plain word that is not a command is taken as a typing mistake, not as a URL.
        word = args[0]
        if set(word) & set("./:\\") or (Path(word).is_file() and not self.get_command(ctx, word)):
            return "window", window, args
        return super().resolve_command(ctx, args)

    def _load_commands(self) -> None:
        if not self.commands:
            with importing_without_gc():
                from towpath.cli.commands import COMMANDS

            for command in COMMANDS:
                self.add_command(command)


@click.group(
    cls=_CommandOrUrl,
    invoke_without_command=True,
    subcommand_metavar="[FILE | URL | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"]},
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
