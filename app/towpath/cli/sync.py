"""The `sync` commands."""

import sys
from typing import TYPE_CHECKING

import click

from towpath.cli import prompts
from towpath.cli.arguments import json_option
from towpath.cli.output import plain, show, show_json, tell, timestamp
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.status import SyncState, SyncStatus
from towpath.model.translation import _

if TYPE_CHECKING:
    from towpath.library.sync.preview import Outcome, Preview


@click.group(invoke_without_command=True)
@click.option("--yes", is_flag=True, help="Agree to the first sync, and to mass removals.")
@click.option("--send", multiple=True, metavar="URL", help="Send this secret feed to the server too.")
@json_option
@click.pass_context
def sync(context: click.Context, yes: bool, send: tuple[str, ...], as_json: bool) -> None:
    """Sync with a Google Reader account. With no command, run one whole sync."""
    if context.invoked_subcommand is None:
        _run(yes=yes, send=send, as_json=as_json)


@with_library
async def _run(library: Library, yes: bool, send: tuple[str, ...], as_json: bool) -> None:
    from towpath.library.sync.preview import Answers  # every launch of the window imports this module

    secret_feeds = frozenset([await _feed_id(library, url) for url in send])
    first = not await library.sync.has_started()
    if first:
        tell(*_preview_lines(await library.sync.preview()))
        if not (yes or _ask(_("Sync now?"))):
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("Nothing has been changed."))
    outcome = await library.sync.run(Answers(secret_feeds), yes=yes)
    _report(outcome, as_json)
    if outcome.questions:
        follow = {each: _ask(f"{each.text} {each.follow}?") for each in outcome.questions}
        _report(await library.sync.run(Answers(follow=follow)), as_json)


@sync.command()
@click.argument("url")
@click.option("--user", required=True, metavar="NAME", help="Your name on the server.")
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
@json_option
@with_library
async def connect(library: Library, url: str, user: str, password_stdin: bool, as_json: bool) -> None:
    """Sign in to the server at URL. This changes nothing on either side yet."""
    if password_stdin:
        password = sys.stdin.readline().rstrip("\r\n")
    elif sys.stdin.isatty():
        password = prompts.ask(_("Password"), secret=True)
    else:
        raise click.UsageError(_("There is no terminal to ask for the password. Use --password-stdin."))
    if not await library.sync.connect(url, user, password):
        tell(_("There is no system keyring, so connect again if the server ends this sign-in."))
    sync_status = await library.sync.status()
    tell(*_status_lines(sync_status))
    if as_json:
        show_json(_status_record(sync_status))


@sync.command()
@json_option
@with_library
async def status(library: Library, as_json: bool) -> None:
    """Say when the last sync was, or why it failed. This contacts nobody."""
    sync_status = await library.sync.status()
    if as_json:
        show_json(_status_record(sync_status))
    else:
        show(*_status_lines(sync_status))


@sync.command()
@with_library
async def disconnect(library: Library) -> None:
    """Forget the account. Feeds, stories and marks stay, here and on the server."""
    had_account = (await library.sync.status()).state is not SyncState.OFF
    await library.sync.disconnect()
    tell(_("Disconnected. Nothing was removed.") if had_account else _("There is no sync account."))


async def _feed_id(library: Library, url: str) -> int:
    if feed := await library.subscriptions.at(url):
        return feed.id
    raise TowpathError(
        ErrorKind.NOT_POSSIBLE, _("--send needs a feed’s address, as “towpath feeds” gives it.")
    )


def _ask(question: str) -> bool:
    if sys.stdin.isatty():
        return prompts.confirm(plain(question))
    words = _("{question} Answer in a terminal or in the window, or agree with --yes.")
    raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(question=question))


def _preview_lines(preview: "Preview") -> list[str]:
    lines = [_("The first sync removes nothing.")]
    for heading, changes in (
        (_("On this computer:"), preview.here or [_("No changes")]),
        (_("On the server:"), preview.there or [_("No changes")]),
        (_("Secret, so sent only with --send URL:"), [feed.title for feed in preview.secret_feeds]),
    ):
        if changes:
            lines += [heading, *(f"  {each}" for each in changes)]
    return lines


def _report(outcome: "Outcome", as_json: bool) -> None:
    tell(*filter(None, (outcome.warning, outcome.in_words())))
    if as_json:
        show_json(
            {
                "feeds_changed_here": outcome.feeds_here,
                "feeds_changed_on_server": outcome.feeds_there,
                "marks_sent": outcome.marks_sent,
                "marks_taken": outcome.marks_taken,
                "stories_stored": outcome.stories_stored,
                "questions": [each.text for each in outcome.questions],
            }
        )


def _status_record(status: SyncStatus) -> dict[str, object]:
    return {
        "state": status.state,
        "url": status.url,
        "user": status.user,
        "last_sync": status.synced_at,
        "error": status.error,
    }


def _status_lines(status: SyncStatus) -> list[str]:
    if status.state is SyncState.OFF:
        return [_("There is no sync account. “towpath sync connect” signs in to one.")]
    lines = [_("The account is {user} at {url}.").format(user=status.user, url=status.url)]
    if status.synced_at:
        lines.append(_("Last synced at {time}.").format(time=timestamp(status.synced_at)))
    if status.error:
        lines.append(_("Could not sync. {error}").format(error=status.error))
    if status.state is SyncState.NEW:
        lines.append(_("“towpath sync” shows what the first sync would change, and asks."))
    if status.state is SyncState.ASKING:
        lines.append(_("Some removals wait for your answer. “towpath sync” asks."))
    return lines
