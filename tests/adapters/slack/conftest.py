import pytest

from core.chat import File, Image, Reply
from tests.standins.slack import SlackServer
from tests.support.drivers.slack import running


@pytest.fixture
async def slack():
    async with SlackServer() as server:
        server.courier.ack_timeout = 20
        server.trigger_seconds = 20
        yield server
        assert not server.violations


@pytest.fixture
async def adapter(slack, host):
    async with running(slack, host, share_seconds=0.05) as started:
        yield started


@pytest.fixture
def report(tmp_path):
    (tmp_path / "chart.png").write_bytes(b"png")
    (tmp_path / "売上 report.xlsx").write_bytes(b"xlsx")
    return Reply.of("Findings", Image(tmp_path / "chart.png", "Sales"), File(tmp_path / "売上 report.xlsx"))


@pytest.fixture
async def asked(slack, host, adapter):
    request = await slack.mention(slack.channel(), "/analyze")
    return request, host.messages[0]
