import subprocess

from tests.support.phone import Phone
from tests.support.synced import serve_feed
from tests.support.waiting import eventually


def connect(towpath, account, password):
    arguments = ("sync", "connect", account.url, "--user", account.user, "--password-stdin")
    with towpath.start(*arguments, stdin=subprocess.PIPE) as process:
        _output, messages = process.communicate(password + "\r\n")
    return process.returncode, messages


def test_from_connecting_to_disconnecting(towpath, freshrss, publisher, clock):
    phone = Phone(freshrss)
    phone.subscribe(serve_feed(publisher, clock, "Town", "Market"))
    towpath("add", serve_feed(publisher, clock, "Harbour", "Low tide"))
    secret = serve_feed(publisher, clock, "Letters", "Dear all")
    towpath("add", secret, "--private")
    assert connect(towpath, freshrss, freshrss.password)[0] == 0

    refused = towpath("sync", status=1).stderr
    assert "Add 1 feed" in refused and "Letters" in refused and "--yes" in refused
    assert len(phone.feeds()) == 1

    (outcome,) = towpath.records("sync", "--yes", "--send", secret)
    assert (outcome["feeds_changed_here"], outcome["feeds_changed_on_server"]) == (1, 2)
    assert len(phone.feeds()) == 3
    (status,) = towpath.records("sync", "status")
    assert (status["state"], status["user"], status["error"]) == ("synced", "ada", None)
    towpath("sync", "disconnect")
    assert "no sync account" in towpath("sync", status=1).stderr
    phone.close()


def test_a_wrong_password_says_what_to_do(towpath, freshrss):
    status, messages = connect(towpath, freshrss, "mistyped")
    assert status == 1 and "API password" in messages
    assert not (towpath.profile / "sync.json").exists()


async def test_watch_syncs_by_itself(towpath, account, phone, publisher, clock):
    towpath("add", serve_feed(publisher, clock, "Harbour", "Low tide"))
    connect(towpath, account, account.password)
    towpath("sync", "--yes")
    (story,) = towpath.records("river")
    towpath("mark", "starred", str(story["id"]))
    with towpath.start("watch") as watching:
        try:
            await eventually(lambda: phone.items()["Low tide"].starred)
        finally:
            watching.terminate()
