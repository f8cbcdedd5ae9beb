"""Made-up reading lists."""

from hashlib import sha256
from xml.sax.saxutils import escape, quoteattr

from tests.support.feeds import item, rss
from tests.support.publisher import Reply


def outline(url, name=""):
    return f'<outline type="rss" text={quoteattr(name)} xmlUrl={quoteattr(url)}/>'


def include(url, name=""):
    return f'<outline type="include" text={quoteattr(name)} url={quoteattr(url)}/>'


def listing(*outlines, title="Blogroll"):
    head = f"<head><title>{escape(title)}</title></head>"
    return f'<?xml version="1.0"?><opml version="2.0">{head}<body>{"".join(outlines)}</body></opml>'


class Curator:
    """A site with a list, and a feed of one story for each name that it lists."""

    def __init__(self, publisher, path="/list.opml", host="127.0.0.1"):
        self._publisher, self._path, self._host = publisher, path, host
        self.url = publisher.url(path, host)

    def feed(self, name):
        return self._publisher.serve(f"/{name}", rss(item(f"{name} story"), title=name), host=self._host)

    def lists(self, *parts, title="Blogroll"):
        """Each part is a feed's name, or markup."""
        body = listing(*(p if p.startswith("<") else outline(self.feed(p), p) for p in parts), title=title)
        etag = f'"{sha256(body.encode()).hexdigest()}"'
        self._publisher.serve(
            self._path,
            lambda asked: (
                Reply(status=304)
                if asked.headers["If-None-Match"] == etag
                else Reply(body, 200, {"ETag": etag})
            ),
        )
        return self.url
