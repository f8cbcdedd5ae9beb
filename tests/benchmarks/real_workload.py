"""The real-web workload: varied real feeds, over HTTPS from nginx, which takes 100 ms to answer.

Three in ten share one host, and the others have a host each. A few are slow or dead.
"""

import gzip
import os
import socket
import tempfile
from contextlib import contextmanager
from ipaddress import IPv4Address
from pathlib import Path

import trustme

from tests.benchmarks.isolation import is_isolated
from tests.benchmarks.varied_feeds import varied_feeds
from tests.benchmarks.workload import DELAY
from tests.support.nginx import nginx
from tests.support.ports import free_port

ECHO_MODULE = Path("/usr/lib/nginx/modules/ngx_http_echo_module.so")  # comes with Debian's nginx-light
SHARED_HOST = IPv4Address("127.1.0.1")
SLOW_SECONDS = {105: 2, 505: 5, 905: 2}  # by feed number
DEAD = {5: "refusing", 205: "missing", 405: "failing", 605: "silent", 805: "untrusted"}
PUBLISHED = 1_780_000_000  # nginx makes a file's ETag from its time and size

LOCATIONS = """
    types {{ application/xml xml; application/json json; }}
    location ~ ^/after/([0-9.]+)/(.+)$ {{ echo_sleep $1; echo_exec /current/$2; }}
    location /current/ {{ internal; root {folder}; gzip_static on; log_not_found off; }}
    location /failing {{ return 502; }}
    location / {{ return 404; }}
"""


class Server:
    # Programs differ on the corpus: sfeed reads no JSON, and each has its own rule for repeated entries.
    tolerance = 0.15

    def __init__(self, folder, urls, entries):
        self._folder, self.urls, self._entries = folder, urls, entries
        variables = ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE")
        self.environment = dict.fromkeys(variables, str(folder / "authority.pem"))
        self.publish(0)

    def publish(self, edition):
        (self._folder / "current").unlink(missing_ok=True)
        (self._folder / "current").symlink_to(str(edition))

    def stories(self, edition):
        return sum(each - 1 + edition for each in self._entries)


@contextmanager
def served(feeds):
    assert is_isolated(), "the corpus names real hosts, which the programs must not be able to reach"
    with tempfile.TemporaryDirectory() as scratch, _silent_port() as silent:
        folder, port, urls, entries = Path(scratch), free_port(), [], []
        ports = {"refusing": 1, "silent": silent}
        for number, feed in enumerate(varied_feeds(feeds)):
            name, death = f"{number}{feed.suffix}", DEAD.get(number)
            path = death or f"after/{SLOW_SECONDS.get(number, DELAY)}/{name}"
            urls.append(f"https://{_host(number)}:{ports.get(death, port)}/{path}")
            if not death:
                _write(folder, name, feed.editions)
                entries.append(feed.entries)
        with nginx("", beside=_sites(folder, port, feeds), modules=[ECHO_MODULE]):
            yield Server(folder, urls, entries)


def _host(number):
    return SHARED_HOST if number % 10 < 3 else SHARED_HOST + number


def _write(folder, name, editions):
    for edition, body in enumerate(editions):
        file = folder / str(edition) / name
        file.parent.mkdir(exist_ok=True)
        for path, content in ((file, body), (Path(f"{file}.gz"), gzip.compress(body, 6))):
            path.write_bytes(content)
            os.utime(path, (PUBLISHED + 3600 * edition,) * 2)


def _sites(folder, port, feeds):
    """A `server` block with a certificate of its own for each host."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    # With this wildcard nginx opens one socket, and not one for each host.
    blocks = [f"server {{ listen {port} ssl; ssl_reject_handshake on; }}"]
    for host, number in {_host(number): number for number in range(feeds)}.items():
        issuer = trustme.CA() if DEAD.get(number) == "untrusted" else authority
        pem = folder / f"{host}.pem"
        issuer.issue_cert(str(host)).private_key_and_cert_chain_pem.write_to_path(pem)
        blocks.append(
            f"server {{ listen {host}:{port} ssl http2; ssl_certificate {pem}; ssl_certificate_key {pem};"
            f"{LOCATIONS.format(folder=folder)} }}"
        )
    return "\n".join(["ssl_protocols TLSv1.2 TLSv1.3;", *blocks])


@contextmanager
def _silent_port():
    """A port like a host that is switched off: once its queue is full, Linux ignores new connections."""
    with socket.create_server(("", 0), backlog=0) as listener:
        port = listener.getsockname()[1]
        with socket.create_connection(("127.0.0.1", port)):
            yield port
