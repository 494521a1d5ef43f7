"""Inserting a row, beside openpyxl's load, insert and save, which makes no formula follow."""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks._data import sales_file


def with_formulas(path: Path, rows: int) -> Path:
    """A formula on each row, a total under them, and another sheet that reads it."""
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Sales")
        sheet.write_row(0, 0, ("Order", "Region", "Units", "Price", "Value"))
        for row in range(1, rows + 1):
            sheet.write_row(row, 0, (row, "North", 2, 3))
            sheet.write_formula(row, 4, f"=C{row + 1}*D{row + 1}", None, 6)
        sheet.write_formula(rows + 1, 4, f"=SUM(E2:E{rows + 1})", None, 6 * rows)
        book.add_worksheet("Summary").write_formula(0, 0, f"=Sales!E{rows + 2}", None, 6 * rows)
    return path


def insert(source: Path, target: Path) -> None:
    from core.sheets.editing import InsertRows, edit_workbook

    assert not edit_workbook(source, target, [InsertRows("Sales", 3)]).stale


def insert_with_openpyxl(source: Path, target: Path) -> None:
    import openpyxl

    book = openpyxl.load_workbook(source)
    book["Sales"].insert_rows(3)
    book.save(target)


def cost_of(work: Callable[[Path, Path], None], source: Path, target: Path) -> tuple[float, float]:
    """CPU seconds, imports included, and the peak of this process in MB."""
    start = time.process_time()
    work(source, target)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a twentieth of the rows")
    rows = 10_000 if parser.parse_args().quick else 200_000
    fresh = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool,
    ):
        files = {
            f"{rows:,} × 12 values": pool.submit(sales_file, rows).result(),
            f"{rows:,} × 5, a formula a row": pool.submit(
                with_formulas, Path(scratch, "f.xlsx"), rows
            ).result(),
        }
        print(f"{'':30}{'CPU s':>8}{'MB':>6}{'openpyxl s':>12}{'MB':>6}{'times':>7}")
        for name, source in files.items():
            ours, peer = (
                pool.submit(cost_of, work, source, Path(scratch, "edited.xlsx")).result()
                for work in (insert, insert_with_openpyxl)
            )
            print(
                f"{name:30}{ours[0]:8.2f}{ours[1]:6.0f}{peer[0]:12.2f}{peer[1]:6.0f}{peer[0] / ours[0]:7.1f}"
            )


if __name__ == "__main__":
    main()
