"""The relay, put together and listening."""

import asyncio
import gc
import logging
import socket
import sys
from gettext import gettext as _

import uvicorn
from sqlalchemy import Connection, select, update
from sqlalchemy.exc import SQLAlchemyError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from towpath import wire
from towpath.model.pairing_link import PAIR_PATH
from towpath.net.client import HttpClient
from towpath.relay.cache.service import FeedCache
from towpath.relay.context import CALLBACK_PATH, RelayContext
from towpath.relay.db import schema
from towpath.relay.events import cursors
from towpath.relay.http import common
from towpath.relay.http.client_api import Api
from towpath.relay.http.hub_callbacks import Callbacks
from towpath.relay.http.monitoring import Monitoring
from towpath.relay.leases import lease_store
from towpath.relay.leases.hub_requests import Hubs
from towpath.relay.leases.sup import Sup
from towpath.relay.publisher_requests import Publishers
from towpath.relay.scheduler import Scheduler
from towpath.wire import SubscriptionKind

STALLED_SECONDS = 120

logger = logging.getLogger(__name__)


class Server(uvicorn.Server):
    def __init__(self, context: RelayContext, client: HttpClient) -> None:
        self._publishers = Publishers(context, client)
        self._sharing = FeedCache(context, self._publishers)
        config = uvicorn.Config(
            _application(context, self._sharing),
            http="httptools",
            proxy_headers=False,  # nothing here wants to know who is calling
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # callback addresses are secrets
            server_header=False,
            # Longer than a proxy keeps idle connections, or it may send a push down one that is closing.
            timeout_keep_alive=130,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._context = context
        self._client = client

    async def serve_on(self, listener: socket.socket) -> None:
        context, database = self._context, self._context.database
        hubs, sup = Hubs(context, self._client), Sup(context, self._publishers)
        errands = {
            SubscriptionKind.WEBSUB: hubs.ask,
            SubscriptionKind.RSSCLOUD: hubs.ask,
            SubscriptionKind.SUP: sup.poll,
            SubscriptionKind.COPY: self._sharing.watch,
        }
        try:
            async with database.backend.serving(
                lambda: database.write(_begin_run, context.now()), database.changed
            ):
                await database.write(_announce, context.settings.public_url, context.now())
                await context.listeners.hand_out()
                async with asyncio.TaskGroup() as group:
                    keeper = group.create_task(Scheduler(context, errands).run())
                    await self.serve([listener])
                    keeper.cancel()
        finally:
            await self._sharing.close()
            self._publishers.close()
            await self._client.close_idle()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._context.listeners.dismiss_all()
        await super().shutdown(sockets)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=2048)
    # Connections inherit this. Without it a small event can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":
        # Closing a connection waits for its last bytes to be read, which a stalled reader never does.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALLED_SECONDS * 1000)
    return listener


def allow_many_connections() -> None:
    """Set this process up for thousands of streams."""
    # They are many objects and little garbage, and each full collection holds them all up.
    gc.set_threshold(20_000, 20, 20)
    if sys.platform == "linux":  # the usual soft limit on open files is a thousand
        import resource

        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def last_public_url(connection: Connection) -> str | None:
    url: str | None = connection.scalar(select(schema.relay.c.public_url))
    return url


def _begin_run(connection: Connection, now: float) -> None:
    cursors.begin_run(connection, now)
    lease_store.renew_all(connection, now)


def _announce(connection: Connection, public_url: str, now: float) -> None:
    if last_public_url(connection) not in (None, public_url):
        lease_store.renew_all(connection, now)
    connection.execute(update(schema.relay).values(public_url=public_url))


def _application(context: RelayContext, sharing: FeedCache) -> Starlette:
    api, callbacks, monitoring = Api(context, sharing), Callbacks(context), Monitoring(context)
    routes = [
        Route(f"{CALLBACK_PATH}/{{callback}}", callbacks.deliver, methods=["POST"]),
        Route(f"{CALLBACK_PATH}/{{callback}}", callbacks.verify),
        Route(wire.SUBSCRIPTIONS_PATH, api.register, methods=["PUT"]),
        Route(wire.COPY_PATH, api.copy, methods=["POST"]),
        Route(wire.STREAM_PATH, api.stream),
        Route(wire.POLL_PATH, api.poll),
        Route(PAIR_PATH, _explain),
        Route("/", _explain),
        Route("/healthz", monitoring.health),
        Route("/metrics", monitoring.metrics),
    ]
    application = Starlette(
        routes=routes, exception_handlers={HTTPException: _refuse, SQLAlchemyError: _out_of_order}
    )
    application.router.redirect_slashes = False
    return application


async def _explain(_request: Request) -> Response:
    return common.text(
        _("This is a Towpath relay. To use it, paste the whole pairing link into Towpath’s Preferences.")
    )


async def _refuse(_request: Request, refusal: Exception) -> Response:
    assert isinstance(refusal, HTTPException)
    headers = {**common.PRIVATE, **(refusal.headers or {})}
    return Response(wire.encode_refusal(refusal.detail), refusal.status_code, headers, "application/json")


async def _out_of_order(request: Request, error: Exception) -> Response:
    logger.error("The database failed: %s", error)
    return await _refuse(request, HTTPException(503, _("The relay cannot use its database just now.")))
