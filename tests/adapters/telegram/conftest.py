import pytest

from adapters.kit import _polling
from adapters.telegram import _menus, _webhook
from tests.standins.telegram import TelegramServer
from tests.support.drivers.telegram import started


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    for name in ("RENEW_SECONDS", "STANDBY_SECONDS", "FIRST_RETRY_SECONDS", "LAST_RETRY_SECONDS"):
        monkeypatch.setattr(_polling, name, 0.02)
    monkeypatch.setattr(_menus, "RETRY_SECONDS", 0.02)
    monkeypatch.setattr(_webhook, "RETRY_SECONDS", 0.02)
    monkeypatch.setattr(_webhook, "WATCH_SECONDS", 0.05)


@pytest.fixture
async def telegram():
    async with TelegramServer() as server:
        yield server


@pytest.fixture
async def adapter(telegram, host):
    async with started(telegram, host) as adapter:
        yield adapter


@pytest.fixture
def submitted(telegram, host, adapter):
    """Waits until every update is confirmed, and gives what reached the core."""

    async def wait():
        await telegram.wait_until_confirmed()
        return host.messages

    return wait
