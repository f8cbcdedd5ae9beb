"""A reverse proxy in front of a sync server on loopback, which can lose a request or its answer."""

import httpx

from tests.support.publisher import Publisher, Reply

_CALLS = (
    "token",
    "subscription/list",
    "subscription/quickadd",
    "subscription/edit",
    "stream/items/ids",
    "stream/items/contents",
    "edit-tag",
)


class LossyProxy:
    """Stands for the account. `intercept(asked, forward)` returns the Reply, and may call `forward()`."""

    def __init__(self, account):
        self.user, self.password = account.user, account.password
        self.server = Publisher()
        self.url = self.api_url = self.server.url("")
        self.intercept = None
        self._http = httpx.Client(base_url=account.api_url, trust_env=False, timeout=60)
        for path in ("/accounts/ClientLogin", *(f"/reader/api/0/{call}" for call in _CALLS)):
            self.server.serve(path, self._answer)

    def count(self, call):
        return sum(call in asked.path for asked in self.server.requests)

    def close(self):
        self.server.close()
        self._http.close()

    def _answer(self, asked):
        def forward():
            headers = {
                name: asked.headers[name]
                for name in ("Authorization", "Content-Type")
                if name in asked.headers
            }
            response = self._http.request(
                "POST" if asked.body else "GET", asked.path, headers=headers, content=asked.body
            )
            return Reply(response.content, response.status_code)

        return self.intercept(asked, forward) if self.intercept else forward()
