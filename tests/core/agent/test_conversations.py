"""The table of careless and sound conversations, through the real loop."""

import pytest

from tests.support.conversations import conversations, hold

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]

TABLE = conversations("regression")


@pytest.mark.parametrize("case", TABLE["careless"], ids=lambda case: case["ask"])
async def test_a_careless_answer_is_marked_for_its_fault(chat, tmp_path, case):
    held = await hold(chat, tmp_path, case)
    assert held.is_marked and case["why"] in held.reply.text


@pytest.mark.parametrize("case", TABLE["sound"], ids=lambda case: case["ask"])
async def test_a_sound_answer_is_not_challenged(chat, tmp_path, case):
    held = await hold(chat, tmp_path, case)
    assert not held.is_challenged, held.reply.text
