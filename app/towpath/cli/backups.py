"""The `backup` and `restore` commands."""

import asyncio
from pathlib import Path

import click

from towpath.cli.arguments import profile_folder
from towpath.cli.output import show, tell
from towpath.cli.runner import failures_as_messages, with_library
from towpath.library import backups
from towpath.library.library import Library
from towpath.model.clock import SystemClock
from towpath.model.translation import _
from towpath.profile.paths import Profile


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@with_library
async def backup(library: Library, file: Path) -> None:
    """Write the whole library to FILE, to keep or to move to another computer."""
    await library.backups.write(file)
    contents = backups.in_words(await backups.describe(file))
    tell(_("Backed up {contents} to {file}.").format(contents=contents, file=file))
    tell(backups.left_out())


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--rescue", is_flag=True, help="Rebuild a damaged library from its remains and its backups.")
@click.option("--list", "listing", is_flag=True, help="List the backups that Towpath has taken by itself.")
def restore(file: Path | None, rescue: bool, listing: bool) -> None:
    """Replace the library with the backup in FILE. The one that is replaced is kept."""
    if (file is not None) + rescue + listing != 1:
        raise click.UsageError(_("Give one of FILE, --rescue and --list."))
    profile = Profile.at(profile_folder())
    with failures_as_messages():
        asyncio.run(_list(profile) if listing else _restore(profile, file))


async def _list(profile: Profile) -> None:
    if saved := await backups.kept(profile):
        show(*(str(each.file) for each in saved))
    else:
        tell(_("This profile has no backups yet."))


async def _restore(profile: Profile, file: Path | None) -> None:
    restored = await backups.restore(profile, file, SystemClock().now())
    tell(*backups.outcome_in_words(restored))
