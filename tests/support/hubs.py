"""Hubs on loopback: a scriptable WebSub hub, an rssCloud server, and Flask-WebSub as an independent peer.

Their methods block. Where the relay shares the test's event loop, call them with `asyncio.to_thread`.
"""

import hmac
import http.client
import secrets
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.ports import free_port, wait_until_listening
from tests.support.publisher import Publisher, Reply

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def call(url, body=None, headers=None):
    """GET, or POST if there is a body. Returns a Reply; raises OSError or HTTPException if none comes."""
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection("127.0.0.1", parts.port, timeout=30)) as connection:
        target = f"{parts.path}?{parts.query}" if parts.query else parts.path
        connection.request("GET" if body is None else "POST", target, body, headers or {})
        response = connection.getresponse()
        return Reply(response.read(), response.status, {k.lower(): v for k, v in response.getheaders()})


@dataclass
class Subscriber:
    topic: str
    callback: str
    secret: str | None

    def push(self, body, content_type="application/rss+xml", *, method="sha256", secret=None):
        """Deliver `body`, signed if there is a secret; give a wrong `secret` to forge. Returns the status."""
        headers = {"Content-Type": content_type}
        if key := secret or self.secret:
            headers["X-Hub-Signature"] = f"{method}={hmac.new(key.encode(), body, method).hexdigest()}"
        return call(self.callback, body, headers).status

    def ask(self, mode, **fields):
        """Call back with `hub.mode`, `hub.topic` and any other `hub.` fields. Returns the Reply."""
        fields = {"mode": mode, "topic": self.topic, **fields}
        query = {f"hub.{name}": value for name, value in fields.items() if value is not None}
        return call(f"{self.callback}?{urlencode(query)}")

    def verify(self, mode="subscribe", **fields):
        challenge = secrets.token_urlsafe()
        reply = self.ask(mode, challenge=challenge, **fields)
        return (reply.status, reply.body) == (200, challenge.encode())


class Hub(Publisher):
    """A WebSub hub at `address` that verifies before it answers. It can serve feeds too.

    Set `verifies = False` to verify by hand through `asking`, and `status` or `lease_seconds` at will.
    """

    def __init__(self, host="127.0.0.1", tls=None):
        super().__init__(tls)
        self.address = self.serve("/hub", self._answer, host=host)
        self.verifies, self.status, self.lease_seconds = True, 202, 86400
        self.forms = []  # every request, as a dict
        self.asking = {}  # topic -> the Subscriber that asked last, verified or not
        self.subscribers = {}  # topic -> the Subscriber verified last

    def push(self, topic, body, *arguments, **options):
        return self.subscribers[topic].push(body, *arguments, **options)

    def _answer(self, asked):
        form = dict(parse_qsl(asked.body.decode()))
        topic, mode = form["hub.topic"], form["hub.mode"]
        subscriber = self.asking[topic] = Subscriber(topic, form["hub.callback"], form.get("hub.secret"))
        status, before = self.status, self.subscribers.get(topic)
        if self.verifies and status < 300:
            if mode == "subscribe":
                # Listed first, as the reader can hear "live" before the verification returns.
                self.subscribers[topic] = subscriber
            if subscriber.verify(mode, lease_seconds=self.lease_seconds):
                if mode == "unsubscribe":
                    self.subscribers.pop(topic, None)
            elif mode == "subscribe" and before is None:
                del self.subscribers[topic]
        self.forms.append(form)
        return Reply(status=status)


class Cloud(Publisher):
    """An rssCloud server at `address`; `element` goes in a feed's channel. Set `refusal` to a message."""

    def __init__(self):
        super().__init__()
        self.address = self.serve("/pleaseNotify", self._answer)
        self.element = (
            f'<cloud domain="127.0.0.1" port="{self.port}" path="/pleaseNotify"'
            ' registerProcedure="" protocol="http-post"/>'
        )
        self.refusal = None
        self.forms = []
        self.callbacks = {}  # feed address -> callback

    def ping(self, url):
        return call(self.callbacks[url], urlencode({"url": url}).encode(), FORM).status

    def _answer(self, asked):
        form = dict(parse_qsl(asked.body.decode(), keep_blank_values=True))
        self.forms.append(form)
        callback, challenge = "http://{domain}:{port}{path}".format(**form), secrets.token_hex()
        query = urlencode({"url": form["url1"], "challenge": challenge})
        if self.refusal or call(f"{callback}?{query}").body != challenge.encode():
            return Reply(f"<notifyResult success='false' msg='{self.refusal or 'No echo.'}'/>")
        self.callbacks[form["url1"]] = callback
        return Reply('<?xml version="1.0"?><notifyResult success="true" msg="Thanks."/>')


@dataclass
class FlaskHub:
    address: str

    def headers(self, topic):
        """What the topic has to be served with, or this hub delivers nothing."""
        link = f'<{self.address}>; rel="hub", <{topic}>; rel="self"'
        return {"Link": link, "Content-Type": "application/rss+xml"}

    def publish(self, topic):
        """Have the hub fetch `topic` and deliver it."""
        form = urlencode({"hub.mode": "publish", "hub.topic": topic}).encode()
        assert call(self.address, form, FORM).status == 202

    def subscribers(self, topic):
        """How many the hub has stored. It stores one a moment after the relay has called it live."""
        return int(call(f"{self.address}/count?{urlencode({'topic': topic})}").body)


@contextmanager
def flask_hub(folder, mode="eager", algorithm="sha512"):
    """Flask-WebSub in a process. "eager" verifies before its 202, "worker" after.

    It denies any topic that contains "denied".
    """
    port, script = free_port(), Path(__file__).with_name("flask_hub.py")
    command = [sys.executable, "-P", script, str(port), Path(folder, f"hub-{port}.sqlite"), mode, algorithm]
    with subprocess.Popen(command) as process:
        try:
            wait_until_listening(port, process)
            yield FlaskHub(f"http://127.0.0.1:{port}/hub")
        finally:
            process.kill()
