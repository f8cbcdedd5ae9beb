"""A Six Apart stream on loopback."""

import queue
from xml.sax.saxutils import escape

from tests.support.publisher import Reply


def post(name, text=None, *, extra="", site="A blog", slug=None):
    """One <feed> with one entry, whose title is `name`."""
    slug = slug or escape(name.lower().replace(" ", "-"))
    return (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><title>{site}</title><link href="https://blog.invalid/"/>'
        f"<entry><id>tag:blog.invalid,2026:{slug}</id><title>{escape(name)}</title>"
        f'<link href="https://blog.invalid/{slug}"/>'
        f'<content type="html">{escape(text or f"<p>About {name}.</p>")}</content>{extra}</entry></feed>\n'
    ).encode()


def marker(time):
    return b"<time>%d</time>\n" % time


class Firehose:
    """Every connection gets `opening`. The latest also gets what is sent, until `hang_up`."""

    def __init__(self, publisher, opening=b'<?xml version="1.0" encoding="utf-8"?>\n<atomStream>\n'):
        self.opening = opening
        self.connections = []
        self._publisher = publisher
        self.url = publisher.serve("/atom-stream.xml", self._answer)

    @property
    def queries(self):
        return [asked.path.partition("?")[2] for asked in self._publisher.requests]

    def send(self, *parts):
        self.connections[-1].put(b"".join(parts))

    def hang_up(self):
        self.connections[-1].put(None)

    def _answer(self, asked):
        self.connections.append(queue.Queue())
        return Reply(self._chunks(self.connections[-1]))

    def _chunks(self, waiting):
        yield self.opening
        while not self._publisher.closing.is_set():
            try:
                chunk = waiting.get(timeout=0.1)
            except queue.Empty:
                continue
            if chunk is None:
                return
            yield chunk
