"""Messages over Slack and Telegram while servers are killed: on SQLite, then a PostgreSQL cluster."""

import argparse
import asyncio
import sys
import tempfile
from pathlib import Path

from tests.support.chaos import run_chaos
from tests.support.postgres import postgres


def run(database, **size):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        if database == "sqlite":
            return asyncio.run(run_chaos(home, **size))
        with postgres(durable=True) as server:
            return asyncio.run(run_chaos(home, database_url=server.new_database(), **size))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="100 messages and 3 kills")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=("sqlite", "postgres"))
    chosen = parser.parse_args()
    messages, kills = (100, 3) if chosen.quick else (1000, 20)
    titles = (
        "",
        "Answered",
        "Kills",
        "Mid-work",
        "Lost",
        "Disordered",
        "Duplicates",
        "Stale lines",
        "Orphans",
        "Seconds",
    )
    print("".join(f"{title:>12}" for title in titles))
    failed = False
    for database in [chosen.only] if chosen.only else ("sqlite", "postgres"):
        tally = run(database, messages=messages, kills=kills, seed=chosen.seed)
        figures = (
            database,
            tally.answered,
            kills,
            tally.kills_with_work_pending,
            len(tally.lost),
            tally.out_of_order,
        )
        figures += (tally.duplicates, tally.stale_statuses, tally.orphans, round(tally.seconds))
        print("".join(f"{figure:>12}" for figure in figures), *tally.lost[:5], flush=True)
        failed |= bool(tally.lost or tally.out_of_order or tally.orphans)
    print("Duplicates are answers or files sent twice; stale lines are progress lines sent twice.")
    sys.exit(failed)


if __name__ == "__main__":
    main()
