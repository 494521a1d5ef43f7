import pytest

from tests.support.drivers.teams import drive


@pytest.fixture
async def driver(host, tmp_path):
    async with drive(host, tmp_path) as started:
        yield started


@pytest.fixture
def teams(driver):
    return driver.teams


@pytest.fixture
def adapter(driver):
    return driver.adapter


@pytest.fixture
def ana(driver):
    return driver.person


@pytest.fixture
def ask(teams, adapter, host, ana):
    """Says something, and gives the message as its job has it."""

    async def say(chat, text="/analyze", files=None, **options):
        await teams.say(ana, chat, text, files, **options)
        return await adapter.resolve(host.messages[-1])

    return say
