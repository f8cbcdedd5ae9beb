"""The health check, and metrics in Prometheus's text format. No label names a client or a feed."""

import hmac
from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from towpath.model.translation import _
from towpath.relay import clients
from towpath.relay.cache import cache_store
from towpath.relay.context import RelayContext
from towpath.relay.events import event_log, pruning
from towpath.relay.http import common
from towpath.relay.leases import lease_store


async def health(context: RelayContext, _request: Request) -> Response:
    await context.database.read(event_log.head)
    if context.unrecorded_gaps:
        raise HTTPException(503, _("The relay cannot use its database just now."))
    return common.text("ok\n")


async def metrics(context: RelayContext, request: Request) -> Response:
    read, token = context.database.read, context.settings.metrics_token
    if not (token and hmac.compare_digest(token.encode(), common.bearer(request).encode())):
        raise HTTPException(404)
    admitted = sum(not client.revoked for client, _count in await read(clients.listed))
    states = {state.value: count for state, count in (await read(lease_store.counts)).items()}
    families = [
        _family("readers", "Tokens in force.", admitted),
        _family("streams", "Open streams and long polls.", len(context.listeners)),
        _family("log_bytes", "Size of the log.", await read(pruning.size)),
        _family("copies_bytes", "Size of the shared copies.", await read(cache_store.size)),
        _family("subscriptions", "Subscriptions of all kinds.", states, "state"),
        _family("deliveries_total", "Calls from hubs with news.", context.deliveries, "outcome"),
        _family("hub_requests_total", "Requests made to hubs.", context.hub_requests, "outcome"),
        _family("fetches_total", "Fetches of feeds and SUP documents.", context.fetches, "outcome"),
    ]
    return Response(
        "".join(families), headers=common.NO_STORE_HEADERS, media_type="text/plain; version=0.0.4"
    )


def _family(name: str, meaning: str, values: int | Mapping[str, int], label: str = "") -> str:
    name = f"towpath_relay_{name}"
    lines = [f"# HELP {name} {meaning}", f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}"]
    if isinstance(values, int):
        lines.append(f"{name} {values}")
    else:
        lines += [f'{name}{{{label}="{key}"}} {value}' for key, value in sorted(values.items())]
    return "\n".join(lines) + "\n"
