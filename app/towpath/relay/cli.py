"""The `towpath-relay` command line."""

import asyncio
import json
import logging
import re
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import wraps
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import click
from click.core import ParameterSource
from sqlalchemy.exc import DBAPIError

from towpath import __version__
from towpath.model.clock import SystemClock
from towpath.model.errors import TowpathError
from towpath.model.pairing_link import Pairing, make_link, relay_url
from towpath.model.translation import _, ngettext
from towpath.net.client import HttpClient
from towpath.net.ssrf_guard import strict_resolver
from towpath.relay import clients, server
from towpath.relay.context import RelayContext, RelaySettings
from towpath.relay.db import transfer
from towpath.relay.db.database import Backend, RelayDatabase
from towpath.relay.db.sqlite import Sqlite
from towpath.relay.limits import Limits

STARTING_SECONDS = 10.0  # how long `invite` waits for a relay that was started just before it

_DEFAULTS = Limits()
_POSTGRES = ("postgresql://", "postgres://")
_POSITIVE = click.IntRange(min=1)


def _public_url(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is None:
        return None
    try:
        url = relay_url(text)
    except ValueError:
        raise click.BadParameter(_("It should look like https://relay.example.org.")) from None
    if url.startswith("http:") and not _is_private(url):
        raise click.BadParameter(
            _("Tokens travel to this address, so it must be https unless it is private.")
        )
    return url


def _is_private(url: str) -> bool:
    try:
        found = asyncio.run(strict_resolver(urlsplit(url).hostname or "", 0))
    except (OSError, UnicodeError):
        return False
    return all(address.on_private_network for address in found)


def _host_and_port(_context: click.Context, _option: click.Parameter, text: str) -> tuple[str, int]:
    parts = re.fullmatch(r"\[?(.+?)\]?:([0-9]{1,5})", text)
    if not (parts and 0 < int(parts[2]) < 65536):
        raise click.BadParameter(_("It should look like 127.0.0.1:8080."))
    return parts[1], int(parts[2])


def _checked_name(_context: click.Context, _option: click.Parameter, text: str) -> str:
    if not (text.strip() and text.isprintable() and len(text) <= 100):
        raise click.BadParameter(_("A name is one line of up to 100 characters."))
    return text.strip()


def _checked_key(_context: click.Context, _option: click.Parameter, text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{64}", text):
        raise click.BadParameter(_("A key is 64 characters from 0 to 9 and a to f."))
    return text


def _backend(location: Path | str) -> Backend:
    if isinstance(location, Path):
        return Sqlite(location.expanduser())
    if not location.startswith(_POSTGRES):
        raise click.UsageError(_("A database address looks like postgresql://name@host/database."))
    if not find_spec("psycopg"):
        words = _("PostgreSQL needs one more package. In Towpath’s source folder, run: {command}")
        raise click.ClickException(words.format(command='pip install ".[postgresql]"'))
    from towpath.relay.db.postgres import Postgres

    try:
        return Postgres(location)
    except TowpathError as error:
        raise click.UsageError(str(error)) from None


def _with_backend(command: Callable[..., None]) -> Callable[..., None]:
    """Add --data and --database to a command, and pass it the chosen backend as `data`."""

    @click.option(
        "--data",
        envvar="TOWPATH_RELAY_DATA",
        show_envvar=True,
        type=click.Path(file_okay=False, path_type=Path),
        help="The folder that holds the relay's SQLite database.",
    )
    @click.option(
        "--database",
        metavar="URL",
        envvar="TOWPATH_RELAY_DATABASE",
        show_envvar=True,
        help="A PostgreSQL database instead, as postgresql://name@host/database.",
    )
    @wraps(command)
    def with_data(data: Path | None, database: str | None, **options: object) -> None:
        source = click.get_current_context().get_parameter_source
        # An option overrides the environment, so that no command acts on the wrong relay.
        typed = source("data") is ParameterSource.COMMANDLINE is not source("database")
        location = data if typed else database or data
        if location is None:
            raise click.UsageError(_("Say where the relay’s data is, with --data or --database."))
        with closing(_backend(location)) as backend:
            command(data=backend, **options)

    return with_data


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="towpath-relay")
def relay() -> None:
    """Subscribes to WebSub hubs and rssCloud servers for Towpath readers, and passes their pushes on."""


@relay.command()
@_with_backend
@click.option("--listen", default="127.0.0.1:8080", metavar="HOST:PORT", callback=_host_and_port)
@click.option(
    "--public-url",
    required=True,
    metavar="URL",
    envvar="TOWPATH_RELAY_PUBLIC_URL",
    show_envvar=True,
    callback=_public_url,
    help="Where hubs and readers reach the relay.",
)
@click.option(
    "--allow-private-addresses", is_flag=True, help="Let readers name hubs and feeds on this network."
)
@click.option(
    "--share-copies",
    is_flag=True,
    envvar="TOWPATH_RELAY_SHARE_COPIES",
    show_envvar=True,
    help="Fetch and watch feeds for the readers who ask for that.",
)
@click.option("--keep-days", type=_POSITIVE, default=_DEFAULTS.log_days, help="How long pushes are kept.")
@click.option(
    "--keep-megabytes",
    type=_POSITIVE,
    default=_DEFAULTS.log_megabytes,
    help="The size of the log, and again of the copies.",
)
@click.option(
    "--quota", type=_POSITIVE, default=_DEFAULTS.subscriptions, help="Subscriptions for each token."
)
@click.option(
    "--metrics-token",
    envvar="TOWPATH_RELAY_METRICS_TOKEN",
    show_envvar=True,
    help="Serve /metrics to whoever sends this bearer token.",
)
def serve(
    data: Backend,
    listen: tuple[str, int],
    public_url: str,
    allow_private_addresses: bool,
    share_copies: bool,
    keep_days: int,
    keep_megabytes: int,
    quota: int,
    metrics_token: str | None,
) -> None:
    """Run the relay."""
    logging.basicConfig(format="%(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("towpath").setLevel(logging.INFO)
    limits = Limits(subscriptions=quota, log_days=keep_days, log_megabytes=keep_megabytes)
    settings = RelaySettings(public_url, allow_private_addresses, limits, metrics_token, share_copies)
    host, port = listen
    server.allow_many_connections()
    try:
        listener = server.listen(host, port)
    except OSError as error:
        words = _("Cannot listen on port {port} of {host}: {reason}")
        raise click.ClickException(words.format(host=host, port=port, reason=error.strerror)) from None
    # uvicorn raises the signal again once it has stopped, which would skip closing the database.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, _opened(data, create=True) as database, suppress(KeyboardInterrupt):
        words = _("Listening on port {port} of {host}, for {url}")
        click.echo(words.format(host=host, port=port, url=public_url), err=True)
        clock = SystemClock()
        asyncio.run(
            server.Server(
                RelayContext(settings, database, clock), HttpClient(clock, strict_resolver)
            ).serve_on(listener)
        )


@relay.command()
@click.argument("name", callback=_checked_name)
@_with_backend
@click.option(
    "--public-url", metavar="URL", callback=_public_url, help="By default, the one that serve was last given."
)
def invite(name: str, data: Backend, public_url: str | None) -> None:
    """Print a pairing link for one of NAME's computers. It cannot be shown again."""
    url, token = public_url or _served_url(data), clients.new_token()
    with _opened(data, create=True) as database, database.transaction() as connection:
        clients.admit(connection, name, clients.key_of(token), time.time())
    click.echo(make_link(Pairing(url, token)))


@relay.command()
@click.argument("name", callback=_checked_name)
@click.argument("key", callback=_checked_key)
@_with_backend
def readmit(name: str, key: str, data: Backend) -> None:
    """Accept an earlier link again after the relay has lost its data.

    KEY is in the message that the reader's Towpath shows, and in what `tokens` printed before the loss.
    """
    with _opened(data) as database, database.transaction() as connection:
        clients.admit(connection, name, key, time.time())
    click.echo(_("{name} can connect again.").format(name=name), err=True)


@relay.command()
@_with_backend
@click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
def tokens(data: Backend, as_json: bool) -> None:
    """List the tokens: key, date of invitation, subscriptions and name."""
    with _opened(data) as database, database.transaction() as connection:
        listed = clients.listed(connection)
    for client, count in listed:
        invited = f"{datetime.fromtimestamp(client.invited_at, UTC):%Y-%m-%dT%H:%M:%SZ}"
        if as_json:
            fields = {"name": client.name, "key": client.key, "invited": invited}
            click.echo(json.dumps(fields | {"subscriptions": count, "revoked": client.revoked}))
        else:
            click.echo(
                f"{client.key}  {invited}  {_('revoked') if client.revoked else count:>7}  {client.name}"
            )


@relay.command()
@click.argument("name_or_key", callback=_checked_name)
@_with_backend
def revoke(name_or_key: str, data: Backend) -> None:
    """End one token, or all of a name's, with their streams and subscriptions."""
    with _opened(data) as database, database.transaction() as connection:
        count = clients.revoke(connection, name_or_key, time.time())
    if not count:
        raise click.ClickException(_("No token in force has that name or key."))
    click.echo(
        ngettext("Revoked {count} token.", "Revoked {count} tokens.", count).format(count=count), err=True
    )


@relay.command()
@_with_backend
@click.option("--to", required=True, metavar="URL_OR_DIR", help="An empty PostgreSQL database, or a folder.")
def move(data: Backend, to: str) -> None:
    """Copy a stopped relay's data to another database. Links, subscriptions and cursors go on working."""
    with (
        closing(_backend(to if "://" in to else Path(to))) as location,
        _opened(data) as source,
        _opened(location, create=True) as target,
    ):
        counts = transfer.move(source, target)
    words = _("Moved to {place}. Tokens: {readers}. Subscriptions: {leases}. Pushes: {log}.")
    click.echo(words.format(place=location.name, **counts), err=True)


def _served_url(data: Backend) -> str:
    """Return the URL that `serve` was last given, waiting for a relay that is still starting."""
    deadline = time.monotonic() + STARTING_SECONDS
    while time.monotonic() < deadline:
        with _storage_errors(data):
            if data.is_set_up():
                with _opened(data) as database, database.transaction() as connection:
                    if url := server.last_public_url(connection):
                        return url
        time.sleep(0.1)
    words = _("No relay has run in {place}. Start one with serve, or give --public-url.")
    raise click.ClickException(words.format(place=data.name))


@contextmanager
def _opened(data: Backend, *, create: bool = False) -> Iterator[RelayDatabase]:
    with _storage_errors(data):
        if not (create or data.is_set_up()):
            raise click.ClickException(_("No relay has run in {place}.").format(place=data.name))
        with closing(RelayDatabase(data)) as database:
            yield database


@contextmanager
def _storage_errors(data: Backend) -> Iterator[None]:
    """Turn storage errors into messages for the operator."""
    try:
        yield
    except TowpathError as error:
        raise click.ClickException(str(error)) from None
    except (OSError, DBAPIError) as error:
        reason = error.strerror if isinstance(error, OSError) else error.orig
        words = _("The data in {place} cannot be used: {reason}")
        raise click.ClickException(words.format(place=data.name, reason=reason)) from None
