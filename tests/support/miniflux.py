"""A real Miniflux on a PostgreSQL of its own. The methods block."""

import subprocess
from contextlib import ExitStack
from itertools import count

import httpx
import psycopg

from tests.support.ports import free_port, wait_until_listening
from tests.support.postgres import Cluster
from tests.support.programs import require
from tests.support.publisher import Publisher

PASSWORD = "test-only"


class Miniflux:
    """`with Miniflux() as miniflux: ...`. Tests share one, and each takes an `account()`."""

    def __enter__(self):
        program, port = require("miniflux"), free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._numbers = count(1)
        with ExitStack() as stack:
            self._cluster = stack.enter_context(Cluster())
            # Miniflux looks for icons at the sites that feeds name. All but loopback gets this server's 404.
            self.proxy = Publisher()
            stack.callback(self.proxy.close)
            settings = {
                "DATABASE_URL": f"{self._cluster.url}?sslmode=disable",
                "LISTEN_ADDR": f"127.0.0.1:{port}",
                "RUN_MIGRATIONS": "1",
                "CREATE_ADMIN": "1",
                "ADMIN_USERNAME": "admin",
                "ADMIN_PASSWORD": PASSWORD,
                "DISABLE_SCHEDULER_SERVICE": "1",
                "FETCHER_ALLOW_PRIVATE_NETWORKS": "1",
                "http_proxy": self.proxy.url(),
                "https_proxy": self.proxy.url(),
            }
            process = stack.enter_context(
                subprocess.Popen([program], env=settings, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            wait_until_listening(port, process)
            self.http = stack.enter_context(httpx.Client(base_url=self.url, trust_env=False, timeout=60))
            self.sql("CREATE EXTENSION pgcrypto")
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._stack.close()

    def sql(self, statement, *values):
        with psycopg.connect(self._cluster.url, autocommit=True) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def account(self):
        return MinifluxAccount(self, f"user{next(self._numbers)}")


class MinifluxAccount:
    """A new user with no feeds. It has the same attributes and methods as the stand-in for FreshRSS."""

    def __init__(self, miniflux, user):
        self.url = self.api_url = miniflux.url
        self.user, self.password = user, PASSWORD
        self.sql, self._http = miniflux.sql, miniflux.http
        made = self._http.post(
            "/v1/users", json={"username": user, "password": PASSWORD}, auth=("admin", PASSWORD)
        )
        self.user_id = made.raise_for_status().json()["id"]
        self.sql(
            """UPDATE integrations SET googlereader_enabled = true, googlereader_username = %s,
               googlereader_password = crypt(%s, gen_salt('bf', 4)) WHERE user_id = %s""",
            user,
            PASSWORD,
            self.user_id,
        )
        self.sql(
            "INSERT INTO api_keys (user_id, token, description) VALUES (%s, %s, 'tests')", self.user_id, user
        )

    def refresh(self):
        """Fetch every feed, and return when that is done."""
        for (feed_id,) in self.sql("SELECT id FROM feeds WHERE user_id = %s", self.user_id):
            self._http.put(
                f"/v1/feeds/{feed_id}/refresh", headers={"X-Auth-Token": self.user}
            ).raise_for_status()

    def prune(self, *titles):
        """Drop these items, as the server does with old ones."""
        self.sql("DELETE FROM entries WHERE user_id = %s AND title = ANY(%s)", self.user_id, list(titles))

    def rebuild(self):
        """Lose every feed and item. Their ids are used again."""
        self.sql("TRUNCATE feeds RESTART IDENTITY CASCADE")

    def switch_off_api(self):
        self.sql("UPDATE integrations SET googlereader_enabled = false WHERE user_id = %s", self.user_id)
