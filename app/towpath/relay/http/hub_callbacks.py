"""The endpoints that hubs call. The callback URL alone identifies the lease."""

import asyncio
import hmac
from contextlib import nullcontext, suppress
from datetime import timedelta

from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from towpath import wire
from towpath.model.translation import _
from towpath.relay.context import RelayContext
from towpath.relay.db.database import Batched
from towpath.relay.events import event_log
from towpath.relay.http import common
from towpath.relay.leases import lease_store
from towpath.relay.leases.lease import ASKED_SECONDS, AT_HUBS, Lease
from towpath.relay.limits import BYTES_PER_CALL, CHALLENGE_CHARACTERS

_HASHES = ("sha1", "sha256", "sha384", "sha512")
_CONTENT_TYPE_CHARACTERS = 200
_LARGE_BODIES_IN_MEMORY = 4
_RETRY = timedelta(seconds=2)


class Callbacks:
    def __init__(self, context: RelayContext) -> None:
        self._context = context
        self._recording: asyncio.Task[None] | None = None
        self._large_body_slots = asyncio.Semaphore(_LARGE_BODIES_IN_MEMORY)
        self._find: Batched[str, Lease | None] = Batched(
            lambda callbacks: context.database.read(lease_store.find, callbacks)
        )
        self._append: Batched[event_log.Delivery, bool] = Batched(
            lambda deliveries: context.database.write(event_log.append, deliveries, context.now())
        )

    async def verify(self, request: Request) -> Response:
        lease, query = await self._lease(request), request.query_params
        if lease is None:
            raise _unwanted(404)
        if wait := self._context.calls.wait(lease.id):
            raise common.too_many(wait)
        cloud = lease.subscription.kind is wire.SubscriptionKind.RSSCLOUD
        if query.get("url" if cloud else "hub.topic") != lease.subscription.topic:
            raise _unwanted(404)
        mode, now = None if cloud else query.get("hub.mode"), self._context.now()
        if mode == "denied":
            reason = _("The hub denied the subscription. {reason}").format(reason=query.get("hub.reason", ""))
            await self._context.change(lease, lambda it: it.denied(reason, now))
            self._context.work.set()
            return common.text("")
        challenge = query.get("challenge" if cloud else "hub.challenge", "")
        if not 0 < len(challenge) <= CHALLENGE_CHARACTERS:
            raise _unwanted(404)
        if mode == "subscribe":
            seconds = common.whole_number(query.get("hub.lease_seconds", "")) or ASKED_SECONDS
            after = await self._context.change(lease, lambda it: it.confirmed(seconds, now))
            agreed = after is not None and after.wanted
        elif mode == "unsubscribe":
            agreed = await self._context.change(lease, lambda it: it if it.wanted else None) is None
        else:
            agreed = cloud and lease.wanted
        if not agreed:
            raise _unwanted(404)
        self._context.work.set()  # late joins may be waiting for this lease
        return common.text(challenge)

    async def deliver(self, request: Request) -> Response:
        lease = await self._lease(request)
        try:
            if lease is None or not lease.wanted:
                raise _unwanted(410)
            outcome = await self._store_push(request, lease)
        except HTTPException as error:
            self._context.deliveries["refused"] += 1
            if lease and error.status_code in (408, 413, 429):
                await self._context.change(lease, lambda it: it.push_rejected(self._context.now()))
            raise
        except SQLAlchemyError:
            if lease:
                self._context.unrecorded_gaps[lease.id] = lease
            if self._recording is None or self._recording.done():
                self._recording = asyncio.create_task(self._record_gaps())
            raise
        self._context.deliveries[outcome] += 1
        return common.text("")

    async def _record_gaps(self) -> None:
        """Record the gaps once the database works again. A restart loses them, but makes clients poll."""
        context = self._context
        while context.unrecorded_gaps:
            await context.clock.sleep_until(context.clock.now() + _RETRY)
            with suppress(SQLAlchemyError):
                for lease in list(context.unrecorded_gaps.values()):
                    await context.change(lease, lambda it: it.push_rejected(context.now()))
                    del context.unrecorded_gaps[lease.id]

    async def _store_push(self, request: Request, lease: Lease) -> str:
        signature = request.headers.get("x-hub-signature", "")
        takes_unsigned = lease.takes_unsigned or lease.subscription.kind is wire.SubscriptionKind.RSSCLOUD
        if not (signature or takes_unsigned):
            raise HTTPException(403, _("The X-Hub-Signature header is missing."))
        async with (
            common.upload(request, wire.PUSH_BYTES) as file,
            self._large_body_slots if common.is_large(file) else nullcontext(),
        ):
            body = file.read()
            signed = _is_signed(body, signature, lease.secret)
            if not (signed or takes_unsigned):
                return "forged"  # still a 2xx, as PubSubHubbub 0.3 requires
            if wait := self._context.calls.wait(lease.id, 1 + len(body) // BYTES_PER_CALL):
                raise common.too_many(wait)
            content_type = request.headers.get("content-type", "")[:_CONTENT_TYPE_CHARACTERS] or None
            if not await self._append(event_log.Delivery(lease.id, body if signed else b"", content_type)):
                raise _unwanted(410)
        return "signed" if signed else "unsigned"

    async def _lease(self, request: Request) -> Lease | None:
        callback: str = request.path_params["callback"]
        lease = await self._find(callback) if callback.isalnum() else None
        return lease if lease and lease.subscription.kind in AT_HUBS else None


def _is_signed(body: bytes, signature: str, secret: str) -> bool:
    method, _equals, claimed = signature.lower().partition("=")
    return method in _HASHES and hmac.compare_digest(
        hmac.new(secret.encode(), body, method).hexdigest().encode(), claimed.encode()
    )


def _unwanted(status: int) -> HTTPException:
    return HTTPException(status, _("No such subscription is wanted here."))
