"""A real HTTP server on loopback whose answers a test sets."""

import threading
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Asked:
    method: str
    path: str
    headers: Message
    body: bytes


@dataclass
class Reply:
    body: object = b""  # bytes, text, or an iterator of bytes to send until the connection closes
    status: int = 200
    headers: dict = field(default_factory=dict)


class Publisher:
    def __init__(self, tls=None, port=0):
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()  # a route that should hang waits on this
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.publisher = self
        self._scheme = "https" if tls else "http"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, path="/", host="127.0.0.1"):
        return f"{self._scheme}://{host}:{self.port}{path}"

    def serve(self, path, body=b"", *, status=200, headers=None, host="127.0.0.1"):
        """Answer `path` with `body`, or with the Reply from `body(asked)`. Returns the address."""
        self.routes[path] = body if callable(body) else lambda asked: Reply(body, status, headers or {})
        return self.url(path, host)

    def redirect(self, path, to, status=301, host="127.0.0.1"):
        return self.serve(path, status=status, headers={"Location": to}, host=host)

    def asked(self, path):
        return [asked for asked in self.requests if asked.path == path]

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in many tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        publisher = self.server.publisher
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = Asked(self.command, self.path, self.headers, body)
        publisher.requests.append(asked)
        route = publisher.routes.get(self.path) or publisher.routes.get(self.path.partition("?")[0])
        with suppress(ConnectionError):
            self._send(route(asked) if route else Reply(status=404))

    do_POST = do_HEAD = do_GET

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        whole = isinstance(body, bytes)
        self.send_response_only(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        if whole and "Content-Length" not in reply.headers:
            self.send_header("Content-Length", len(body))
        else:
            self.send_header("Connection", "close")
        self.end_headers()
        if self.command == "HEAD":
            return
        for chunk in [body] if whole else body:
            self.wfile.write(chunk)

    def log_message(self, *arguments):
        pass


def behind_basic(name, password, body):
    """A route that wants this name and password."""
    wanted = "Basic " + b64encode(f"{name}:{password}".encode()).decode()

    def route(asked):
        if asked.headers["Authorization"] == wanted:
            return Reply(body)
        return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="feeds"'})

    return route
