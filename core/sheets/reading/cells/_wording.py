"""Pieces of the notes that the reader writes for people."""

from collections.abc import Iterable
from itertools import groupby

from core.sheets.language import first_few

SHOWN = 3
MAX_ADDRESSES = 50
# The kinds of the note that says whether a PDF's own totals bear out how it was read.
PROVED, UNPROVED = "proof", "no_proof"


def row_numbers(numbers: Iterable[int]) -> str:
    """Like "row 4" or "rows 4–6, 9"."""
    ordered = sorted(numbers)
    runs = [[n for _, n in run] for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])]
    texts = [f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    more = sum(len(run) for run in runs[SHOWN:])
    return f"{'rows' if ordered[1:] else 'row'} {first_few(texts[:SHOWN], len(texts[:SHOWN]) + more)}"


def quoted(text: str, length: int = 30) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= length else text[: length - 1].rstrip() + '…'}”"


def figure(value: float) -> str:
    return f"{value:,.{2 if abs(value) >= 1 else 6}f}".rstrip("0").rstrip(".")


def size(count: int) -> str:
    for unit, step in (("GB", 2**30), ("MB", 2**20), ("KB", 2**10)):
        if count >= step:
            return f"{count / step:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{count} bytes"
