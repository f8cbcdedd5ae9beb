"""Assembles the relay's endpoints and background jobs into a server."""

import asyncio
import gc
import logging
import socket
import sys
from functools import partial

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
from towpath.model.translation import _
from towpath.net.client import HttpClient
from towpath.relay.context import CALLBACK_PATH, RelayContext
from towpath.relay.db import schema
from towpath.relay.events import cursors
from towpath.relay.http import common, monitoring
from towpath.relay.http.client_api import ClientApi
from towpath.relay.http.hub_callbacks import Callbacks
from towpath.relay.leases import lease_store
from towpath.relay.outbound.feed_cache import FeedCache
from towpath.relay.outbound.hubs import Hubs
from towpath.relay.outbound.publishers import Publishers
from towpath.relay.outbound.sup import Sup
from towpath.relay.scheduler import Scheduler
from towpath.wire import SubscriptionKind

STALLED_SECONDS = 120

logger = logging.getLogger(__name__)


class Server(uvicorn.Server):
    def __init__(self, context: RelayContext, http: HttpClient) -> None:
        self._publishers = Publishers(context, http)
        self._cache = FeedCache(context, self._publishers)
        hubs, sup = Hubs(context, http), Sup(context, self._publishers)
        handlers = {
            SubscriptionKind.WEBSUB: hubs.ask,
            SubscriptionKind.RSSCLOUD: hubs.ask,
            SubscriptionKind.SUP: sup.poll,
            SubscriptionKind.COPY: self._cache.watch,
        }
        self.scheduler = Scheduler(context, handlers)
        config = uvicorn.Config(
            _application(context, self._cache),
            http="httptools",
            proxy_headers=False,  # the relay never uses a caller's address
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # callback URLs are secrets
            server_header=False,
            # Longer than a proxy keeps idle connections, or it may send a push down one that is closing.
            timeout_keep_alive=130,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._context = context
        self._http = http

    async def serve_on(self, listener: socket.socket) -> None:
        context, database = self._context, self._context.database
        try:
            async with database.backend.serving(
                lambda: database.write(_begin_run, context.now()), database.changed
            ):
                await database.write(_store_public_url, context.settings.public_url, context.now())
                await context.listeners.broadcast()
                async with asyncio.TaskGroup() as group:
                    scheduling = group.create_task(self.scheduler.run())
                    await self.serve([listener])
                    scheduling.cancel()
        finally:
            await self._cache.close()
            self._publishers.workers.close()
            await self._http.close_idle()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._context.listeners.disconnect_all()
        await super().shutdown(sockets)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=2048)
    # Connections inherit this. Without it a small event can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":
        # Closing a connection waits for its last bytes to be read, which a stalled client never does.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALLED_SECONDS * 1000)
    return listener


def allow_many_connections() -> None:
    """Set this process up for thousands of streams."""
    # Streams are many objects and little garbage, and each full collection stalls all of them.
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


def _store_public_url(connection: Connection, public_url: str, now: float) -> None:
    """Store the public URL. If it has changed, the hubs have to be given new callback URLs."""
    if last_public_url(connection) not in (None, public_url):
        lease_store.renew_all(connection, now)
    connection.execute(update(schema.relay).values(public_url=public_url))


def _application(context: RelayContext, cache: FeedCache) -> Starlette:
    api, callbacks = ClientApi(context, cache), Callbacks(context)
    routes = [
        Route(f"{CALLBACK_PATH}/{{callback}}", callbacks.deliver, methods=["POST"]),
        Route(f"{CALLBACK_PATH}/{{callback}}", callbacks.verify),
        Route(wire.SUBSCRIPTIONS_PATH, api.register, methods=["PUT"]),
        Route(wire.CACHED_FEED_PATH, api.cached_feed, methods=["POST"]),
        Route(wire.STREAM_PATH, api.stream),
        Route(wire.POLL_PATH, api.poll),
        Route(PAIR_PATH, _landing_page),
        Route("/", _landing_page),
        Route("/healthz", partial(monitoring.health, context)),
        Route("/metrics", partial(monitoring.metrics, context)),
    ]
    application = Starlette(
        routes=routes, exception_handlers={HTTPException: _error_response, SQLAlchemyError: _database_error}
    )
    application.router.redirect_slashes = False
    return application


async def _landing_page(_request: Request) -> Response:
    return common.text(
        _("This is a Towpath relay. To use it, paste the whole pairing link into Towpath’s Preferences.")
    )


async def _error_response(_request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    headers = {**common.NO_STORE_HEADERS, **(error.headers or {})}
    return Response(wire.encode_error(error.detail), error.status_code, headers, "application/json")


async def _database_error(request: Request, error: Exception) -> Response:
    logger.error("The database failed: %s", error)
    return await _error_response(
        request, HTTPException(503, _("The relay cannot use its database just now."))
    )
