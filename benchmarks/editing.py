"""Setting one cell and auditing, beside openpyxl's load, set and save (which recalculates nothing)."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import openpyxl
import xlsxwriter

from benchmarks._data import sales_file
from core.sheets.editing import SetCells, audit_workbook, edit_workbook


def write_model(path: Path, rows: int) -> Path:
    """A value and a running balance on each row, so that the first price reaches every balance."""
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ("Units", "Price", "Value", "Balance"))
        for row in range(1, rows + 1):
            sheet.write_row(row, 0, (2, 3))
            sheet.write_formula(row, 2, f"=A{row + 1}*B{row + 1}", None, 6)
            sheet.write_formula(row, 3, f"=D{row}+C{row + 1}" if row > 1 else "=C2", None, 6 * row)
    return path


def set_cell(source: Path, target: Path) -> None:
    assert not edit_workbook(source, target, [SetCells("", "B2", 5)]).stale


def set_with_openpyxl(source: Path, target: Path) -> None:
    book = openpyxl.load_workbook(source)
    book.worksheets[0]["B2"] = 5
    book.save(target)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a twentieth of the rows")
    rows = 10_000 if parser.parse_args().quick else 200_000
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, "edited.xlsx")
        files = {
            f"{rows:,} × 12 values": sales_file(rows),
            f"{rows // 5:,} formulas": write_model(Path(scratch, "model.xlsx"), rows // 10),
        }
        print(f"{'CPU seconds':24}{'set':>8}{'audit':>8}{'openpyxl':>10}")
        for name, source in files.items():
            ours = cpu_seconds(partial(set_cell, source, target))
            audit = cpu_seconds(partial(audit_workbook, source))
            peer = cpu_seconds(partial(set_with_openpyxl, source, target))
            print(f"{name:24}{ours:8.2f}{audit:8.2f}{peer:10.2f}")


if __name__ == "__main__":
    main()
