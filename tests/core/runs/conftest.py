import asyncio

import pytest

from core.runs import Runner
from tests.support.children import Workshop


@pytest.fixture(scope="package")
def shared_runner(tmp_path_factory):
    """One fork server for most tests, as each costs a good part of a second."""
    home = tmp_path_factory.mktemp("home")
    runner = Runner(home)
    yield runner, home
    asyncio.run(runner.close())


@pytest.fixture
def shop(shared_runner, tmp_path):
    return Workshop(*shared_runner, tmp_path)


@pytest.fixture
async def confined(shop):
    check = await shop.runner.self_test()
    if not check.ok:
        pytest.skip(check.detail)
    return shop
