"""Generated sales files for the benchmarks, kept in a temporary folder between runs."""

import csv
import random
import tempfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

FOLDER = Path(tempfile.gettempdir()) / "slashsheet-benchmarks"
HEADER = (
    *("Order ID", "Date", "Region", "Segment", "Product", "Customer", "Postcode"),
    *("Units", "Unit Price", "Sales", "Cost", "Profit"),
)
_REGIONS = ("North", "South", "East", "West", "Central")
_SEGMENTS = ("Government", "Enterprise", "Midmarket", "Small Business", "None")


def sales_rows(count: int) -> Iterator[tuple[object, ...]]:
    """The same rows on every call: 12 columns of identifiers, dates, categories and money."""
    chance = random.Random(count)
    prices = [chance.randrange(199, 49_999) for _ in range(40)]
    for index in range(count):
        product, units = chance.randrange(len(prices)), chance.randint(1, 60)
        sales = units * prices[product]
        cost = int(sales * chance.uniform(0.55, 1.05))
        yield (
            f"SO-{index + 1:07}",
            date(2023, 1, 1) + timedelta(days=index * 730 // count),
            chance.choice(_REGIONS),
            chance.choice(_SEGMENTS),
            f"Product {product + 1}",
            f"Customer {chance.randint(1, 5000)}",
            f"{chance.randint(501, 99_950):05}",
            units,
            *(cents / 100 for cents in (prices[product], sales, cost, sales - cost)),
        )


def sales_file(rows: int, suffix: str = "xlsx") -> Path:
    """The path of an xlsx or csv file of that many rows, written on first use."""
    path = FOLDER / f"sales-{rows}.{suffix}"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
            draft = Path(scratch) / path.name
            (_write_xlsx if suffix == "xlsx" else _write_csv)(draft, rows)
            draft.replace(path)
    return path


def _write_csv(path: Path, rows: int) -> None:
    with path.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(HEADER)
        writer.writerows(sales_rows(rows))


def _write_xlsx(path: Path, rows: int) -> None:
    import xlsxwriter

    # Not in constant-memory mode, so that strings are shared as they are in Excel's own files.
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet("Sales")
        sheet.write_row(0, 0, HEADER)
        for index, row in enumerate(sales_rows(rows), start=1):
            sheet.write_row(index, 0, row)
