"""The `desktop-install` command."""

import click

from towpath.cli.arguments import profile_folder
from towpath.cli.output import tell
from towpath.cli.runner import failures_as_messages
from towpath.model.translation import _
from towpath.profile.paths import Profile
from towpath.system import launcher


@click.command("desktop-install")
@click.option("--remove", is_flag=True, help="Take them away again. Your feeds and stories stay.")
def desktop_install(remove: bool) -> None:
    """Add a launcher, and open OPML files and feed: links with it."""
    profile = Profile.at(profile_folder())
    with failures_as_messages():
        if not remove:
            tell(_("Towpath is now among your applications: {file}").format(file=launcher.install(profile)))
        elif launcher.remove(profile):
            tell(_("The launcher is removed. Your feeds and stories are still there."))
        else:
            tell(_("There was no launcher to remove."))
