"""Options and arguments that several commands share."""

from pathlib import Path

import click

from towpath.library.library import Library
from towpath.model.feeds import Folder, Privacy
from towpath.model.translation import _

PRIVATE_HELP = "Never name it to a relay."
PUBLIC_HELP = "Let a relay hear of it, though its address seems to hold a secret key."
# A query may contain negated words such as -harbour, so -h cannot mean help.
QUERY_SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def query_text(arguments: tuple[str, ...]) -> str:
    if unknown := next((each for each in arguments if each.startswith("--")), None):
        raise click.NoSuchOption(unknown)
    return " ".join(arguments)


def chosen_privacy(current: Privacy, *, private: bool | None, public: bool | None) -> Privacy:
    """None means that an option was not given. --no-private and --no-public each undo only their opposite."""
    if private and public:
        raise click.UsageError(_("--private and --public cannot go together."))
    if private:
        return Privacy.PRIVATE
    if public:
        return Privacy.PUBLIC
    undone = {Privacy.PRIVATE: private, Privacy.PUBLIC: public}.get(current) is False
    return Privacy.AUTOMATIC if undone else current


def profile_folder() -> Path | None:
    """The value of --profile."""
    folder: Path | None = click.get_current_context().find_root().params["profile"]
    return folder


async def find_folder(library: Library, typed: str) -> Folder | None:
    """The folder whose path is `typed`, written with slashes as `feeds` prints it."""
    return next((each for each in await library.folders.all() if "/".join(each.path) == typed), None)


async def folder_path(library: Library, typed: str) -> tuple[str, ...]:
    """An existing folder is tried before splitting at slashes, because a folder's name may contain one."""
    folder = await find_folder(library, typed)
    return folder.path if folder else tuple(typed.split("/"))
