import pytest

from towpath.net.client import HttpClient


@pytest.fixture
async def http(clock, resolver):
    client = HttpClient(clock, resolver)
    yield client
    await client.close_idle()
