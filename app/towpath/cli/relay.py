"""The `relay` commands."""

from dataclasses import asdict

import click

from towpath.cli.arguments import json_option
from towpath.cli.output import show, show_json, tell
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.model.status import RelayConnectionState, RelayStatus
from towpath.model.translation import _


@click.group()
def relay() -> None:
    """Pair with a relay, to get stories by push."""


@relay.command()
@click.argument("link")
@click.option(
    "--share-copies",
    is_flag=True,
    help="Take feeds from the relay's shared copies. It will learn the addresses of your feeds.",
)
@with_library
async def connect(library: Library, link: str, share_copies: bool) -> None:
    """Pair with the relay whose operator gave you LINK."""
    tell(*_status_lines(await library.relay.connect(link, share_copies=share_copies)))


@relay.command("share-copies")
@click.argument("choice", type=click.Choice(["on", "off"]))
@with_library
async def share_copies(library: Library, choice: str) -> None:
    """Take feeds from the relay's shared copies, or stop. It will learn the addresses of your feeds."""
    tell(*_status_lines(await library.relay.share_copies(choice == "on")))


@relay.command()
@json_option
@with_library
async def status(library: Library, as_json: bool) -> None:
    """Say how the connection stands and how many feeds are live."""
    await library.relay.catch_up()
    relay_status = await library.relay.status()
    if as_json:
        show_json(asdict(relay_status))
    else:
        show(*_status_lines(relay_status))


@relay.command()
@with_library
async def disconnect(library: Library) -> None:
    """Forget the relay, and go back to polling."""
    if (await library.relay.status()).connection is RelayConnectionState.UNPAIRED:
        tell(_("Not paired with a relay."))
    elif await library.relay.disconnect():
        tell(_("Disconnected."))
    else:
        tell(_("Disconnected. The relay could not be told, so ask its operator to revoke your link."))


def _status_lines(relay_status: RelayStatus) -> list[str]:
    headline = {
        RelayConnectionState.UNPAIRED: _("Not paired with a relay."),
        RelayConnectionState.IDLE: _(
            "Paired with {url}. Pushes arrive while the window or “towpath watch” is running."
        ),
        RelayConnectionState.CONNECTING: _("Connecting to {url}."),
        RelayConnectionState.CONNECTED: _("Connected to {url}."),
        RelayConnectionState.AWAY: _("The relay at {url} is away, so feeds are polled. {error}"),
        RelayConnectionState.REFUSED: _("The relay at {url} turned this profile away. {error}"),
    }[relay_status.connection]
    lines = [headline, _("Feeds that offer push: {offering}. Live: {live}.")]
    if relay_status.share_copies:
        lines.append(
            _("Shared copies are on. Feeds that the relay watches for you: {watched}.")
            if relay_status.relay_shares
            else _("This relay does not share copies, so feeds come from their publishers.")
        )
    return [line.format(**asdict(relay_status)) for line in lines]
