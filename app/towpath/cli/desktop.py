"""Adding Towpath to the desktop."""

from gettext import gettext as _

import click

from towpath.cli.output import plain, tell
from towpath.model.errors import TowpathError
from towpath.profile.paths import Profile


@click.command("desktop-install")
@click.option("--remove", is_flag=True, help="Take them away again. Your feeds and stories stay.")
@click.pass_context
def desktop_install(context: click.Context, remove: bool) -> None:
    """Add a launcher, and open OPML files and feed: links with it."""
    from towpath.system import launcher

    profile = Profile.at(context.find_root().params["profile"])
    try:
        if not remove:
            tell(_("Towpath is now among your applications: {file}").format(file=launcher.install(profile)))
        elif launcher.remove(profile):
            tell(_("The launcher is removed. Your feeds and stories are still there."))
        else:
            tell(_("There was no launcher to remove."))
    except TowpathError as error:
        raise click.ClickException(plain(str(error))) from error
