"""Sync with a Google Reader account. One task of one process works on the account at a time."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from towpath.intake.polling.poller import Poller
from towpath.intake.services import Services
from towpath.intake.sync import feeds
from towpath.intake.sync.client import ReaderClient
from towpath.intake.sync.marks import MarkSync
from towpath.intake.sync.sign_in import sign_in
from towpath.library.sync.preview import Answers, Outcome, Preview, describe
from towpath.library.sync.schedule import Schedule
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials
from towpath.model.status import Change, SyncState, SyncStatus
from towpath.model.sync import Session
from towpath.model.sync_feeds import FeedAnswers, FeedPlan
from towpath.model.sync_marks import MarksSynced
from towpath.model.translation import _
from towpath.profile import sync_account
from towpath.profile.locks import SyncLock
from towpath.profile.sync_account import Account
from towpath.store.db.database import Connection
from towpath.store.feeds.feeds import all_feeds
from towpath.store.sync import feed_pairs, items, state
from towpath.store.sync.state import State

log = logging.getLogger(__name__)

NOTIFICATION_WAIT_SECONDS = 20


class Sync:
    def __init__(self, services: Services, poller: Poller) -> None:
        self._services = services
        self._db = services.db
        self._poller = poller
        self._lock = SyncLock(services.profile.run)
        self._running = False
        self.schedule = Schedule(services, self.status, self.attempt)

    async def connect(self, url: str, user: str, password: str) -> bool:
        """Sign in, in place of any other account. Return whether the keyring took the password."""
        session = await sign_in(self._services.client, url.strip(), user.strip(), password)
        passwords = self._services.passwords
        async with self._lock.hold():
            former = await self._account()
            is_same = former and (former.url, former.user) == (session.api_url, session.user)
            account_id = former.id if former and is_same else secrets.token_hex(8)
            login, in_keyring = await passwords.keep(session.api_url, Credentials(session.user, password))
            await self._save(Account(account_id, session.api_url, session.user, session.token, login))
            await passwords.forget(former.login if former else None)
            await self._store(replace(await self._state(account_id), error=None, signed_out=False))
        self.schedule.soon()
        return in_keyring

    async def disconnect(self) -> None:
        """Forget the account and what was agreed with it. Feeds, stories and marks stay on both sides."""
        async with self._lock.hold():
            if account := await self._account():
                await self._services.passwords.forget(account.login)
                await asyncio.to_thread(sync_account.forget, self._services.profile)
                self._services.changes.announce(Change.SYNC)
                await self._db.write_durably(_forget)

    async def status(self) -> SyncStatus:
        account = await self._account()
        if account is None:
            return SyncStatus(SyncState.OFF)
        last = await self._db.read(state.load, account.id) or State(account.id)
        return SyncStatus(
            _summary(last), account.url, account.user, last.synced_at, last.error, self._running
        )

    async def has_started(self) -> bool:
        """Whether the user has agreed to the first sync."""
        account = await self._account()
        last = await self._db.read(state.load, account.id) if account else None
        return last is not None and last.agreed

    async def preview(self) -> Preview:
        """Work out what a sync would do. No feed, story or mark changes on either side."""
        async with self._signed_in() as (client, last):
            plan = await feeds.plan(self._services, client)
            not_sent = {*plan.feed_ids.values(), *(each.feed.id for each in plan.secret)}
            not_sent.update(feed.id for feed in plan.missing)
            to_send = [feed.id for feed in await self._db.read(all_feeds) if feed.id not in not_sent]
            marks = await MarkSync(self._services, self._poller, client, plan.feed_ids).plan(to_send)
            return describe(plan, marks, first=not last.agreed, unstars_held=last.unstars_held)

    async def run(self, answers: Answers | None = None, *, yes: bool = False) -> Outcome:
        """Do one whole sync. Giving `answers` agrees to the first sync; `yes` also follows mass removals."""
        async with self._signed_in() as (client, last):
            if not last.agreed:
                if answers is None and not yes:
                    raise TowpathError(ErrorKind.NOT_POSSIBLE, _("Review the first sync before it runs."))
                last = replace(last, agreed=True, error=None)
                await self._store(last)
            self._set_running(True)
            try:
                outcome = Outcome()
                plan, marks = await self._sync(client, answers or Answers())
                outcome.add(plan, marks)
                if yes and outcome.questions:
                    # An empty or rebuilt server is more likely an accident than the user's wish.
                    follow = dict.fromkeys(outcome.questions, not plan.server_was_reset)
                    plan, marks = await self._sync(client, Answers(follow=follow))
                    outcome.add(plan, marks)
                now, held = self._services.clock.now(), marks.unstars_held
                await self._store(
                    State(last.account_id, True, now, asking=bool(outcome.questions), unstars_held=held)
                )
            finally:
                self._set_running(False)
            return outcome

    async def attempt(self) -> bool:
        """Sync, if the first sync was agreed to. Return whether that worked; `status` has any error."""
        with suppress(TowpathError):
            if await self.has_started():
                await self.run()
                return True
        return False

    async def before_notifying(self) -> None:
        """Learn what has been read elsewhere, without letting a slow server hold up a notification."""
        if (await self.status()).state not in (SyncState.OFF, SyncState.NEW, SyncState.SIGNED_OUT):
            await asyncio.wait(
                [self._services.tasks.start(self.attempt())], timeout=NOTIFICATION_WAIT_SECONDS
            )

    async def _sync(self, client: ReaderClient, answers: Answers) -> tuple[FeedPlan, MarksSynced]:
        async def fetch(feed_ids: list[int]) -> None:
            await self._poller.refresh(feed_ids=feed_ids)

        def answered(follow: bool) -> frozenset[int]:
            return frozenset().union(
                *(q.feed_ids for q, answer in answers.follow.items() if answer is follow)
            )

        feed_answers = FeedAnswers(answers.secret_feeds, remove=answered(True), keep=answered(False))
        follow_unstars = next((answer for q, answer in answers.follow.items() if not q.feed_ids), None)
        plan = await feeds.apply(self._services, client, fetch, feed_answers)
        marks = await MarkSync(self._services, self._poller, client, plan.feed_ids).apply(follow_unstars)
        # Last, because the server deletes a feed's stars with it.
        await feeds.send_removals(self._services, client)
        return plan, marks

    @asynccontextmanager
    async def _signed_in(self) -> AsyncIterator[tuple[ReaderClient, State]]:
        """Hold the lock, and store any failure for `status`."""
        async with self._lock.hold():
            account = await self._account()
            if account is None:
                words = _("There is no sync account. “towpath sync connect” signs in to one.")
                raise TowpathError(ErrorKind.NOT_POSSIBLE, words)
            try:
                yield self._client(account), await self._state(account.id)
            except TowpathError as error:
                await self._store_failure(account, error)
                raise
            except Exception as error:  # a bug must not end the schedule without a word
                log.exception("A sync failed")
                failure = TowpathError(ErrorKind.INTERNAL, _("Something went wrong inside Towpath."))
                await self._store_failure(account, failure)
                raise failure from error

    def _client(self, account: Account) -> ReaderClient:
        async def password() -> str | None:
            credentials = await self._services.passwords.credentials(account.login, account.url)
            return credentials.password if credentials else None

        async def save_token(session: Session) -> None:
            await self._save(replace(account, token=session.token))

        session = Session(account.url, account.user, account.token)
        return ReaderClient(self._services.client, session, password, save_token)

    async def _state(self, account_id: str) -> State:
        """Return the account's state, first dropping pairs made with another account or before a restore."""
        if last := await self._db.read(state.load, account_id):
            return last
        await self._db.write(_forget)
        await self._store(State(account_id))
        return State(account_id)

    async def _store(self, new: State) -> None:
        await self._db.write(state.save, new)
        self._services.changes.announce(Change.SYNC)

    async def _store_failure(self, account: Account, error: TowpathError) -> None:
        last, signed_out = await self._state(account.id), error.kind is ErrorKind.NEEDS_PASSWORD
        if last.agreed or signed_out:
            await self._store(replace(last, error=str(error), signed_out=signed_out))

    def _set_running(self, running: bool) -> None:
        self._running = running
        self._services.changes.announce_here(Change.SYNC)

    async def _account(self) -> Account | None:
        return await asyncio.to_thread(sync_account.load, self._services.profile)

    async def _save(self, account: Account) -> None:
        await asyncio.to_thread(sync_account.save, self._services.profile, account)


def _forget(db: Connection) -> None:
    items.forget(db)
    feed_pairs.forget(db)
    state.forget(db)


def _summary(last: State) -> SyncState:
    if last.signed_out:
        return SyncState.SIGNED_OUT
    if not last.agreed:
        return SyncState.NEW
    if last.error:
        return SyncState.FAILED
    if last.synced_at is None:
        return SyncState.STARTED
    return SyncState.ASKING if last.asking else SyncState.SYNCED
