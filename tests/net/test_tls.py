import ssl
import sys

import pytest
import trustme

from tests.support.errors import raises
from towpath.model.errors import ErrorKind
from towpath.net import tls
from towpath.net.client import HttpClient
from towpath.net.messages import Request

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system checks certificates")


async def test_the_systems_certificates_are_kept_for_a_while_and_names_are_checked(
    clock, resolver, make_publisher, tmp_path, monkeypatch
):
    authority, server = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("home.test").configure_cert(server)
    publisher, client, file = make_publisher(tls=server), HttpClient(clock, resolver), tmp_path / "ca.pem"
    monkeypatch.setenv("SSL_CERT_FILE", str(file))

    async def fetch(host):
        return await client.fetch(Request(publisher.serve("/", "hello", host=host), allow_private=True))

    monkeypatch.setattr(tls, "FRESH_SECONDS", 3600)
    trustme.CA().cert_pem.write_to_path(file)
    with raises(ErrorKind.BAD_CERTIFICATE):
        await fetch("home.test")
    authority.cert_pem.write_to_path(file)
    with raises(ErrorKind.BAD_CERTIFICATE):
        await fetch("home.test")
    monkeypatch.setattr(tls, "FRESH_SECONDS", -1)
    assert (await fetch("home.test")).body == b"hello"
    with raises(ErrorKind.BAD_CERTIFICATE):
        await fetch("other.test")
    await client.close_idle()
