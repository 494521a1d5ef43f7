"""A short, seeded form of benchmarks/chaos.py."""

import pytest

from tests.support.chaos import run_chaos

KILLS = 2
WORKERS_AT_ONCE = 2 * 8


@pytest.mark.slow
async def test_random_kills_lose_nothing_and_keep_the_order(tmp_path):
    tally = await run_chaos(tmp_path / "home", messages=60, kills=KILLS, seed=1, people=8)
    assert (tally.answered, tally.lost, tally.out_of_order, tally.orphans) == (60, [], 0, 0)
    # At most one send is in flight for each job that is running.
    assert tally.duplicates + tally.stale_statuses <= KILLS * WORKERS_AT_ONCE
