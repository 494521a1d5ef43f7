import pytest

from tests.standins.slack import SlackServer
from tests.support.drivers.slack import running
from tests.support.host import FakeHost


@pytest.fixture
async def slack():
    async with SlackServer() as server:
        server.courier.ack_timeout = 20
        server.trigger_seconds = 20
        yield server
        assert not server.violations


@pytest.fixture
def host():
    return FakeHost()


@pytest.fixture
async def adapter(slack, host):
    async with running(slack, host, share_seconds=0.05) as started:
        yield started
