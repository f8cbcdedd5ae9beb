"""Through a whole refresh: a feed that misbehaves costs that feed that refresh, and nothing else."""

import gzip
import os
import signal
import sys
from dataclasses import replace
from itertools import repeat

import pytest
from PIL import Image

from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.images import encoded, story_with
from tests.support.libraries import subscribe, titles
from tests.support.publisher import Reply
from towpath.intake import jobs
from towpath.model.errors import ErrorKind
from towpath.model.limits import MEGABYTE, WORKER_BYTES


async def assert_costs_one_refresh(library, publisher, troubles):
    """`troubles` is what to expect of each path."""
    await subscribe(library, *map(publisher.url, troubles), publisher.serve("/good", rss(item("Good"))))
    failed = (await library.poller.refresh()).failed
    assert {feed.url: error.kind for feed, error in failed} == {
        publisher.url(path): error_kind for path, error_kind in troubles.items()
    }
    assert await titles(library) == ["Good"]
    for path in troubles:
        publisher.serve(path, rss(item(path)))
    again = await library.poller.refresh(force=True)
    assert (again.failed, again.new_stories) == ((), len(troubles))


async def test_bombs_floods_drips_and_loops(library, publisher, monkeypatch):
    def drip():
        while not publisher.closing.wait(0.01):
            yield b" "

    def hurried(request):
        return fetch(replace(request, seconds=0.5) if request.url.endswith("drip") else request)

    fetch = library._services.client.fetch
    monkeypatch.setattr(library._services.client, "fetch", hurried)
    publisher.serve("/zip", gzip.compress(bytes(80 * MEGABYTE), 1), headers={"Content-Encoding": "gzip"})
    publisher.serve("/endless", lambda asked: Reply(repeat(b" " * MEGABYTE)))
    publisher.serve("/drip", lambda asked: Reply(drip()))
    publisher.serve("/deep", rss("<a>" * 50_000 + "</a>" * 50_000))
    publisher.redirect("/loop", "/loop")
    troubles = dict.fromkeys(("/zip", "/endless", "/deep"), ErrorKind.TOO_LARGE)
    await assert_costs_one_refresh(
        library, publisher, troubles | {"/drip": ErrorKind.TIMED_OUT, "/loop": ErrorKind.REDIRECT_LOOP}
    )


async def test_an_entity_bomb_is_stored_unexploded(library, publisher):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    body = f'<!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]>'
    body += "<rss><channel><item><title>&e12;</title></item></channel></rss>"
    await subscribe(library, publisher.serve("/", body))
    await library.poller.refresh()
    assert await titles(library) == ["&e11;" * 10]


async def test_a_small_file_of_very_many_pixels_is_not_drawn(library, publisher):
    url = publisher.serve("/huge.png", encoded(Image.new("1", (9000, 9000))))
    with raises(ErrorKind.TOO_LARGE):
        await library.media.images.whole(await story_with(library, publisher), url, 100)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a worker's memory")
async def test_workers_that_crash_hang_or_swell(library, publisher, monkeypatch):
    # No known document does these things, so the worker is given another job in its place.
    faults = {
        b"crash": (signal.raise_signal, signal.SIGKILL),
        b"exit": (os._exit, 1),
        b"swell": (bytes, WORKER_BYTES),
        b"hang": (signal.pause,),
    }
    workers = library._services.workers
    run, hasty = workers.run, type(workers)(1, job_seconds=0.5)

    def faulty(job, body, *arguments, **options):
        assert job is jobs.parse_feed
        if body in faults:
            return (hasty.run if body == b"hang" else run)(*faults[body])
        return run(job, body, *arguments, **options)

    monkeypatch.setattr(workers, "run", faulty)
    for body in faults:
        publisher.serve(f"/{body.decode()}", body)
    troubles = dict.fromkeys(("/crash", "/exit"), ErrorKind.INTERNAL)
    await assert_costs_one_refresh(
        library, publisher, troubles | dict.fromkeys(("/swell", "/hang"), ErrorKind.TOO_LARGE)
    )
    hasty.close()
