from dataclasses import replace

import pytest
import pytest_asyncio

from tests.support.agent import SALES, bench
from tests.support.skills import input_file


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agent")
    (folder / "sales.csv").write_text(SALES)
    async with bench(folder / "home", input_file(folder / "sales.csv")) as opened:
        yield opened


@pytest.fixture
def chat(shared_bench):
    yield replace(shared_bench, statuses=[], usage=[])
    faults, shared_bench.model.faults = shared_bench.model.faults, []
    assert not faults


@pytest.fixture(params=["chat", "responses"])
def either(request, chat):
    """The same conversation over each API."""
    return replace(chat, api=request.param)
