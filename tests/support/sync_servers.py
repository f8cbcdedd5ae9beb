"""Fixtures for tests of sync. An account has `url`, `api_url`, `user` and `password`."""

from contextlib import closing

import pytest

from tests.support.freshrss import FreshRss
from tests.support.miniflux import Miniflux
from tests.support.phone import Phone
from towpath.intake.sync.client import ReaderClient
from towpath.intake.sync.sign_in import sign_in


@pytest.fixture(scope="session")
def miniflux():
    with Miniflux() as server:
        yield server


@pytest.fixture
def freshrss():
    with closing(FreshRss()) as server:
        yield server


@pytest.fixture(params=["miniflux", "freshrss"])
def account(request):
    """An empty account, on each kind of server in turn."""
    server = request.getfixturevalue(request.param)
    return server.account() if request.param == "miniflux" else server


@pytest.fixture
def phone(account):
    with closing(Phone(account)) as signed_in:
        yield signed_in


async def client_for(http, account):
    return ReaderClient(http, await sign_in(http, account.url, account.user, account.password))
