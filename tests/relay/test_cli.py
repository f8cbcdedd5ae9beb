"""The `towpath-relay` command."""

import asyncio
import json
import os
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.relay.harness import TOPIC, Client, bodies, next_of, websub
from tests.support.ports import free_port
from tests.support.relay import RelayProcess
from tests.support.waiting import eventually
from towpath import wire
from towpath.model.pairing_link import parse_link
from towpath.relay import cli


def paired(http, link):
    pairing = parse_link(link)
    return Client(http, pairing.url, pairing.token)


@pytest.fixture
def run(tmp_path):
    return lambda *arguments: CliRunner().invoke(cli.relay, [*arguments, "--data", str(tmp_path / "data")])


async def test_from_invitation_through_a_crash_to_revocation(tmp_path, http, hub):
    relay = RelayProcess(tmp_path)
    relay.start(wait=False)
    try:
        printed = relay.run("invite", "Ada").stdout
        assert printed.startswith(f"{relay.url}/pair#")
        assert printed.count("\n") == 1
        client = paired(http, printed)
        await client.follow(websub(hub))
        subscriber = hub.subscribers[TOPIC]
        assert subscriber.push(b"acknowledged") == 200
        relay.restart()
        async with client.stream() as stream, asyncio.timeout(30):
            assert (await next_of(wire.Push, stream)).body == b"acknowledged"
            relay.run("revoke", "Ada")
            assert bodies([event async for event in stream]) == []
        assert "revoked" in wire.decode_error((await client.put(b"")).content)
        await eventually(lambda: not hub.subscribers)

        async with paired(http, relay.invite()).stream() as stream:
            await anext(stream)
            assert relay.stop() == 0
    finally:
        relay.kill()
    assert all(line.startswith("Listening") for line in relay.log.read_text().splitlines())
    assert not any(client.token.encode() in path.read_bytes() for path in relay.data.iterdir())
    if os.name == "posix":
        assert relay.data.stat().st_mode & 0o077 == (relay.data / "relay.sqlite").stat().st_mode & 0o077 == 0


async def test_readmitting_makes_the_old_link_work_again(tmp_path, http):
    with RelayProcess(tmp_path) as relay:
        client = paired(http, relay.invite())
        await client.poll()
        relay.wipe()
        assert [type(event) for event in await client.news()] == [wire.Reset]


def test_tokens_are_listed_and_revoked_by_key_or_name(run):
    for name in ("Ada", "Ada", "Ada", "Zoë B"):
        assert run("invite", name, "--public-url", "https://relay.test/").stdout.startswith(
            "https://relay.test/pair#"
        )

    def listed():
        return [json.loads(line) for line in run("tokens", "--json").stdout.splitlines()]

    key = listed()[0]["key"]
    assert "Revoked 1 token." in run("revoke", key).stderr
    assert "Revoked 2 tokens." in run("revoke", "Ada").stderr
    assert [token["revoked"] for token in listed()] == [True, True, True, False]
    assert run("tokens").stdout.splitlines()[3].endswith("0  Zoë B")
    assert run("revoke", "Ada").exit_code == 1
    assert "was revoked" in run("readmit", "Ada", key).stderr


@pytest.mark.parametrize("arguments", [["invite", "Ada"], ["tokens"], ["revoke", "Ada"]])
def test_a_mistyped_folder_is_named_and_not_created(run, tmp_path, monkeypatch, arguments):
    monkeypatch.setattr(cli, "STARTING_SECONDS", 0.01)
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "No relay has run in" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "arguments",
    [
        ["serve", "--public-url", "relay.test"],
        ["serve", "--public-url", "https://relay.test", "--listen", "8080"],
        ["invite", "two\nlines"],
        ["readmit", "Ada", "https://relay.test/pair#token"],
    ],
)
def test_a_wrong_call_exits_with_2(run, arguments):
    assert run(*arguments).exit_code == 2


def test_an_option_wins_over_a_variable(run, monkeypatch):
    monkeypatch.setenv("TOWPATH_RELAY_DATABASE", "not even an address")
    assert run("invite", "Ada", "--public-url", "https://relay.test").exit_code == 0


def test_a_second_server_on_one_folder_is_refused(tmp_path):
    with RelayProcess(tmp_path) as relay:
        second = relay.run(
            "serve", "--listen", f"127.0.0.1:{free_port()}", "--public-url", relay.url, check=False
        )
    assert (second.returncode, "A relay is running" in second.stderr) == (1, True)


def test_a_public_address_must_be_https(run, monkeypatch, resolver):
    monkeypatch.setattr(cli, "strict_resolver", resolver)
    resolver.private.add("nas.test")
    assert "must be https" in run("invite", "Ada", "--public-url", "http://relay.test").stderr
    assert run("invite", "Ada", "--public-url", "http://nas.test").exit_code == 0


def test_a_port_in_use_is_reported_before_the_data_is_touched(run, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        listen = f"127.0.0.1:{taken.getsockname()[1]}"
        result = run("serve", "--listen", listen, "--public-url", "https://relay.test")
    assert "Cannot listen" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_database_is_reported_and_kept(run, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/relay.sqlite").write_bytes(b"damaged " * 100)
    assert "cannot be used: file is not a database" in run("tokens").stderr
    assert (tmp_path / "data/relay.sqlite").read_bytes() == b"damaged " * 100


def test_without_the_extra_it_says_how_to_get_it():
    program = "import sys; sys.modules['uvicorn'] = None; from towpath.relay.__main__ import main; main()"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 1
    assert "[relay]" in result.stderr
