"""Subscribes and unsubscribes at WebSub hubs and rssCloud servers."""

import html
import logging
import re
from dataclasses import replace
from datetime import timedelta
from urllib.parse import urlencode, urlsplit

from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.net.client import HttpClient, redirect_target
from towpath.net.headers import pause_asked
from towpath.net.messages import Request, Response
from towpath.net.rate_limits import host_of
from towpath.relay.context import RelayContext
from towpath.relay.db import host_pauses
from towpath.relay.leases.lease import ASKED_SECONDS, HOUR, Lease
from towpath.wire import SubscriptionKind

CLOUD_SECONDS = 25 * HOUR
ANSWER_SECONDS = 30.0
ANSWER_BYTES = 256 * 1024
LONGEST_PAUSE = timedelta(hours=1)  # short, because it delays every client of that hub

Form = list[tuple[str, str]]

_REDIRECTS = (301, 302, 307, 308)
_CLOUD_FIELD = re.compile(r"""\b(success|msg)\s*=\s*(?:"([^"<]*)"|'([^'<]*)')""")

logger = logging.getLogger(__name__)


class Hubs:
    def __init__(self, context: RelayContext, http: HttpClient) -> None:
        self._context = context
        self._http = http

    async def ask(self, lease: Lease) -> None:
        """Subscribe, or unsubscribe if the lease is no longer wanted."""
        is_cloud = lease.subscription.kind is SubscriptionKind.RSSCLOUD
        try:
            await (self._register_with_cloud(lease) if is_cloud else self._ask_websub_hub(lease))
        except TowpathError as error:
            reason = str(error)
            logger.info("The hub at %s did not take a request: %s", lease.host, error.kind)
            if lease.wanted:
                await self._context.change(lease, lambda it: it.failed(reason, self._context.now()))
            self._context.hub_requests["failed"] += 1
        else:
            self._context.hub_requests["accepted"] += 1

    async def _ask_websub_hub(self, lease: Lease) -> None:
        form = [
            ("hub.mode", "subscribe" if lease.wanted else "unsubscribe"),
            ("hub.topic", lease.subscription.topic),
            ("hub.callback", self._context.callback_url(lease)),
            # PubSubHubbub 0.3 insists on this, and later hubs ignore it.
            ("hub.verify", "async"),
            ("hub.verify", "sync"),
        ]
        if lease.wanted:
            form.append(("hub.lease_seconds", str(ASKED_SECONDS)))
        await self._post(lease, form, with_secret=lease.wanted)

    async def _register_with_cloud(self, lease: Lease) -> None:
        callback = urlsplit(self._context.callback_url(lease))
        port = callback.port or (443 if callback.scheme == "https" else 80)
        form = [
            # Port 443 implies TLS, and WordPress knows no protocol but http-post.
            ("protocol", "https-post" if callback.scheme == "https" and port != 443 else "http-post"),
            ("domain", callback.netloc.removesuffix(f":{port}")),
            ("port", str(port)),
            ("path", callback.path),
            ("notifyProcedure", ""),
            ("url1", lease.subscription.topic),
        ]
        response = await self._post(lease, form, with_secret=False)
        found = _CLOUD_FIELD.findall(response.body.decode(errors="replace"))
        result = {name: html.unescape(double or single) for name, double, single in found}
        if result.get("success", "").lower() not in ("true", "1"):  # failure is a 200 too
            words = _("The rssCloud server refused the subscription. {message}")
            raise TowpathError(ErrorKind.REFUSED, words.format(message=result.get("msg", "")))
        await self._context.change(lease, lambda it: it.confirmed(CLOUD_SECONDS, self._context.now()))

    async def _post(self, lease: Lease, form: Form, *, with_secret: bool) -> Response:
        """POST the form, following redirects here to decide whether each hop may see the secret."""
        url, allow_private = lease.subscription.hub, self._context.settings.allow_private
        for _hop in range(limits.REDIRECTS + 1):
            response = (
                await self._send_secret(url, form, lease.secret, allow_private) if with_secret else None
            )
            if response is None:
                if with_secret:
                    # The secret is withheld from here on: whoever can read this hop can choose the next.
                    with_secret = False
                    await self._context.change(lease, lambda it: replace(it, takes_unsigned=True))
                response = await self._send(url, form, allow_private)
            if response.head.status not in _REDIRECTS or "location" not in response.head.headers:
                await self._check(lease, response)
                if with_secret and lease.takes_unsigned:
                    await self._context.change(lease, lambda it: replace(it, takes_unsigned=False))
                return response
            url = redirect_target(response.head)
            allow_private &= response.head.on_private_network
        raise TowpathError(ErrorKind.REDIRECT_LOOP, _("The hub redirects round in circles."))

    async def _send_secret(self, url: str, form: Form, secret: str, allow_private: bool) -> Response | None:
        """Send the form with the secret. Returns None, sending nothing, if the hop is public plain HTTP."""
        form = [*form, ("hub.secret", secret)]
        if urlsplit(url).scheme == "https":
            return await self._send(url, form, allow_private)
        if not allow_private:
            return None
        try:
            return await self._send(url, form, allow_private, allow_public=False)
        except TowpathError as error:
            if error.kind is not ErrorKind.FORBIDDEN_ADDRESS:
                raise
            return None

    async def _send(self, url: str, form: Form, allow_private: bool, allow_public: bool = True) -> Response:
        request = Request(
            url,
            allow_private=allow_private,
            allow_public=allow_public,
            method="POST",
            headers={"Content-Type": "application/x-www-form-urlencoded", "Accept": "text/xml, */*;q=0.5"},
            body=urlencode(form).encode(),
            follow_redirects=False,
            max_bytes=ANSWER_BYTES,
            seconds=ANSWER_SECONDS,
            polite=False,
        )
        try:
            return await self._http.fetch(request)
        except TowpathError as error:
            if error.kind is not ErrorKind.FORBIDDEN_ADDRESS:
                raise
            words = _("{host} is a private address, which this relay does not call.")
            raise TowpathError(error.kind, words.format(host=host_of(url))) from error

    async def _check(self, lease: Lease, response: Response) -> None:
        head = response.head
        if pause := pause_asked(head, self._context.clock.now()):
            now = self._context.now()
            until = now + min(pause, LONGEST_PAUSE).total_seconds()
            await self._context.database.write(host_pauses.save, host_pauses.Role.HUB, lease.host, until, now)
        if not 200 <= head.status < 300:
            # The body is left out, or a client could use the relay to read other servers' pages.
            words = _("The hub at {host} refused the subscription ({status}).")
            raise TowpathError(ErrorKind.REFUSED, words.format(host=lease.host, status=head.status))
