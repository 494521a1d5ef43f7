"""How /reconcile grows with its rows and how often it is right, and how often a forecast's range holds.

python -m benchmarks.month_end [--quick]
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.commands import slashsheet
from tests.support.series import KINDS, coverage
from tests.support.statements import statements
from tests.support.tables import write_csv

SHAPES = {"30% round amounts": {}, "90% one amount": {"repeated": 0, "equal": 0.9}}
MOST_GROWTH = 12


def reconcile(rows: int, folder: str) -> None:
    shares = "    found   false   payee  unsure    rest"
    print(f"{'/reconcile, cold':<20}{'rows':>9}{'seconds':>9}{'CPU':>7}{'MB':>6}{shares}")
    for name, shape in SHAPES.items():
        timings = []
        for count in (rows // 10, rows):
            # The same year and payees at both sizes, so the larger has ten times the rivals for each entry.
            made = statements(1, count, days=365, payees=1000, **shape)
            files = [
                write_csv(Path(folder, f"{side}.csv"), getattr(made, side)) for side in ("bank", "books")
            ]
            timings.append(timing := slashsheet("/reconcile", files, folder))
            data = json.loads(timing.output)["data"]
            pairs, unsure = data["pairs"], set(data["unsure"])
            _, unmarked = made.score([pair for place, pair in enumerate(pairs) if place not in unsure])
            (found, false), (_, misplaced) = made.score(pairs), made.score(pairs, any_day=True)
            print(
                f"{name:<20}{count:>9,}{timing.seconds:>9.1f}{timing.cpu_seconds:>7.1f}{timing.megabytes:>6.0f}"
                f"{found:>9.2%}{false:>8.2%}{misplaced:>8.2%}{len(unsure) / len(pairs):>8.1%}{unmarked:>8.2%}"
            )
        small, large = timings
        growth = f"{large.seconds / small.seconds:>8.1f}x{large.cpu_seconds / small.cpu_seconds:>6.1f}x"
        print(f"{f'growth (target {MOST_GROWTH}x)':<29}{growth}")
    print("payee: the false pairs that join another payee or amount, and not just another day")
    print("unsure: the pairs that are marked so; rest: the false among the others\n")


def accuracy(count: int) -> None:
    """The more often one payee is paid one amount within a few days, the less can be told apart."""
    print(f"{'40 payees, entries a month':<28}{'found':>8}{'false':>8}{'payee':>8}")
    for entries in (100, 300, 1000):
        made = [statements(seed, entries, days=30) for seed in range(100, 100 + count)]
        scores = [(*each.score(pairs := each.matched()), each.score(pairs, any_day=True)[1]) for each in made]
        print(f"{entries:<28,}" + "".join(f"{fmean(values):>8.2%}" for values in zip(*scores, strict=True)))
    print()


def forecast(count: int) -> None:
    print(f"{'80% range: months/total':<24}" + "".join(f"{name:>11}" for name in (*KINDS, "all")))
    for months in (6, 12, 18, 24, 48):
        found = [coverage(kind, months, 3, count) for kind in KINDS]
        found.append(tuple(map(fmean, zip(*found, strict=True))))
        print(f"{f'{months} months of history':<24}" + "".join(f"{f'{a:.0%}/{b:.0%}':>11}" for a, b in found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows and of the series")
    share = 10 if parser.parse_args().quick else 1
    with tempfile.TemporaryDirectory() as folder:
        reconcile(100_000 // share, folder)
    accuracy(50 // share)
    forecast(200 // share)
    print(f"\nLoad average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
