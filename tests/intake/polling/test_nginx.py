"""Conditional GET and compression against a server that we did not write."""

import os

import trustme

from tests.support import tls
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, titles
from tests.support.nginx import nginx
from tests.support.ports import free_port
from tests.support.waiting import eventually


async def test_against_nginx(open_library, tmp_path):
    authority, port, log, file = trustme.CA(), free_port(), tmp_path / "access.log", tmp_path / "feed.xml"
    authority.issue_cert("news.test").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    library = await open_library(tls=tls.trusting(authority))
    items = [item(f"Story {n}", text="The river runs. " * 200) for n in range(20)]
    file.write_bytes(rss(*items))
    block = f"""
        listen 127.0.0.1:{port} ssl http2; root {tmp_path}; gzip on; gzip_types *; access_log {log};
        ssl_certificate {tmp_path}/server.pem; ssl_certificate_key {tmp_path}/server.pem;
    """
    with nginx(block):
        feed = await follow(library, f"https://news.test:{port}/feed.xml")
        await check(library, feed)
        file.write_bytes(rss(item("Fresh"), *items))
        os.utime(file, (0, file.stat().st_mtime + 5))
        await check(library, feed)
        await eventually(lambda: len(log.read_text().splitlines()) == 3)
    answers = [line.split('"')[1:3] for line in log.read_text().splitlines()]
    assert [request for request, _answer in answers] == ["GET /feed.xml HTTP/1.1"] * 3
    statuses, sizes = zip(*(map(int, answer.split()) for _request, answer in answers), strict=True)
    assert statuses == (200, 304, 200)
    assert max(sizes) < file.stat().st_size / 10
    assert (await titles(library))[:2] == ["Fresh", "Story 0"]
