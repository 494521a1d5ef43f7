"""Which rows only sum up others: totals, balances, and the foot of an invoice."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from core.sheets.language import spell_number
from core.sheets.language._numbers import DEBIT_MARKS
from core.sheets.reading.cells._words import BALANCE_WORD, PROFIT, PURE_TOTAL
from core.sheets.reading.formats.pdf._grid import Grid, Row, is_dated
from core.sheets.reading.formats.pdf._lines import is_carried

_ALWAYS_DATED = 0.8
_LONGEST_FOOT, _LONGEST_PART = 12, 300
_ASIDE = 120  # points to the right of where the entries start
ZERO = Decimal(0)
_TAX = re.compile(r"(?:sales )?tax|vat\b|[ghp]st\b|[csi]gst|mwst|ust\b|tva\b|iva\b|btw\b", re.IGNORECASE)
_MOVEMENT = re.compile(r"transfer|interest|fee", re.IGNORECASE)
# What an invoice prints between the sum of its lines and the sum to pay.
_INVOICE_FOOT = re.compile(
    r"\b(?:tax|vat|[ghp]st|[csi]gst|mwst|ust|tva|iva|btw|moms|net(?:to)?|brutto|discount|rabatt|remise|shipping"
    r"|freight|due|paid|pay\w*|zahl\w*|balance|solde|deposit|acompte|round\w*|amount)\b|steuer|betrag",
    re.IGNORECASE,
)


class Figures:
    """A grid's cells as numbers."""

    def __init__(self, grid: Grid) -> None:
        self.columns = grid.of_kind("money", "figure")
        # Line 3 follows lines 1 and 2, and two small quantities easily make a third.
        counts_lines = grid.kinds[0] == "figure" and bool(self.columns[1:])
        self._telling = set(grid.of_kind("money") or self.columns[counts_lines:])
        texts = [(row, at, row.cells[at]) for row in grid.rows for at in self.columns if at in row.cells]
        spellings = [(row, at, found) for row, at, text in texts if (found := spell_number(text))]
        marks = Counter(found.marks for _, _, found in spellings)
        self.mark = "," if marks[","] > marks["."] else "."
        has_debits = {at for _, at, found in spellings if found.side in DEBIT_MARKS}
        self._values: dict[tuple[Row, int], Decimal] = {}
        for row, at, found in spellings:
            is_other_side = found.side in DEBIT_MARKS if at in has_debits else bool(found.side)
            self._values[row, at] = found.value(self.mark) * (-1 if is_other_side else 1)

    def of(self, row: Row, at: int) -> Decimal | None:
        return self._values.get((row, at))

    def sum(self, rows: Sequence[Row], at: int) -> Decimal:
        return sum((self._values.get((row, at), ZERO) for row in rows), ZERO)

    def adds_up(self, total: Row, rows: Sequence[Row]) -> list[int]:
        """The columns in which it is their sum. A report rounds each figure by itself."""
        sums = [(at, self.of(total, at), self.sum(rows, at)) for at in self.columns]
        exact = [at for at, printed, added in sums if printed and abs(printed) == abs(added)]
        close = [at for at, printed, added in sums if printed and _rounds_to(added, printed, len(rows))]
        agreeing = sorted({*exact, *close}) if len(close) > 2 else exact
        return agreeing if agreeing[1:] or self._telling.intersection(agreeing) else []


def _rounds_to(added: Decimal, printed: Decimal, terms: int) -> bool:
    slack = Decimal(1).scaleb(int(printed.as_tuple().exponent)) * int(terms**0.5)
    return abs(added - printed) <= min(slack, abs(printed) / 100)


def mark_summaries(grid: Grid, figures: Figures) -> None:
    rows = [row for row in grid.rows if row.role != "section"]
    for row in rows:
        row.role = "summary" if row.line.is_summary else "entry"
    dates = grid.of_kind("date")[:1]
    dated = [row for row in grid.entries if is_dated(row, dates)]
    if len(dated) * 5 > len(grid.entries) and dates[0] < 2:
        _mark_in_a_statement(grid, figures, rows, set(dated))
        if (money := grid.of_kind("money"))[1:]:
            _keep_what_moves_the_balance(figures, rows, money)
    else:
        _mark_in_a_list(grid, figures, rows)


def _mark_in_a_statement(grid: Grid, figures: Figures, rows: Sequence[Row], dated: set[Row]) -> None:
    money = grid.of_kind("money")
    balance = money[-1:] if len(money) > 1 and BALANCE_WORD.search(grid.names[money[-1]]) else []
    plain = [row for row in grid.entries if not row.line.says_total]
    is_always_dated = len(dated) >= _ALWAYS_DATED * len(plain) > 5
    places = [at for at, row in enumerate(rows) if row in dated]
    for at, row in enumerate(rows):
        label, filled = row.line.label, [column for column in money if figures.of(row, column) is not None]
        names_a_balance = BALANCE_WORD.search(label) and not _MOVEMENT.search(label)
        if (balance and filled == balance) or PURE_TOTAL.fullmatch(label):
            row.role = "summary"
        elif row in dated:
            is_outermost = at in (0, len(rows) - 1) and len(label.split()) < 3
            row.role = "summary" if names_a_balance and is_outermost and len(filled) == 1 else row.role
        elif (
            not places[0] < at < places[-1]
            and (
                (at > places[-1] and rows[at - 1].role == "summary" and not is_carried(rows[at - 1].line))
                or (
                    (names_a_balance or row.line.says_total)
                    and (is_always_dated or at < places[0] or row.line.bold)
                )
            )
        ) or (
            (is_always_dated or row.line.bold or row.line.says_total)
            and _sums_neighbours(figures, rows, at, dated)
        ):
            row.role = "summary"


def _keep_what_moves_the_balance(figures: Figures, rows: Sequence[Row], money: Sequence[int]) -> None:
    """Whatever its words, a row whose amount leads from the last balance to its own is an entry."""
    last = None
    for row in rows:
        *amounts, balance = (figures.of(row, at) for at in money)
        moves = [abs(amount) for amount in amounts if amount]
        if balance is not None and last is not None and moves == [abs(balance - last)]:
            row.role = "entry"
        last = last if balance is None else balance


def _sums_neighbours(figures: Figures, rows: Sequence[Row], at: int, dated: set[Row]) -> bool:
    for step in (-1, 1):
        end = at + step
        while 0 <= end < len(rows) and rows[end] in dated:
            end += step
        if figures.adds_up(rows[at], rows[end + 1 : at] if step < 0 else rows[at + 1 : end]):
            return True
    return False


def _mark_in_a_list(grid: Grid, figures: Figures, rows: Sequence[Row]) -> None:
    part: list[Row] = []
    for row in grid.rows:
        is_result = row.role == "entry" and PROFIT.search(row.line.label)
        if is_result or (row.line.says_total and row.role == "entry" and figures.adds_up(row, part)):
            row.role = "summary"
        part = [*part, row] if row.role == "entry" and len(part) < _LONGEST_PART else []
    for at in range(max(1, len(rows) - _LONGEST_FOOT), len(rows)):
        if _starts_the_foot(grid, figures, [row for row in rows[:at] if row.role == "entry"], rows[at:]):
            for row in rows[at:]:
                row.role, row.in_foot = "summary", True
            return


def _starts_the_foot(grid: Grid, figures: Figures, above: Sequence[Row], rest: Sequence[Row]) -> bool:
    """After the sum of all its lines, an invoice goes on to its tax and its payments."""
    if not above:
        return False
    first, texts = rest[0], grid.of_kind("text")[:2]
    usual = Counter(len(row.cells) for row in above).most_common(1)[0][0]

    def is_slight(row: Row) -> bool:
        return len(row.cells) < usual or not any(at in row.cells for at in texts)

    def belongs(row: Row) -> bool:
        says_so = row.role == "summary" or row.line.says_total or _INVOICE_FOOT.search(row.line.label)
        return bool(says_so or is_slight(row)) and not PROFIT.search(row.line.label)

    agreeing, is_charge = figures.adds_up(first, above), bool(_INVOICE_FOOT.search(first.line.label))
    says_so = (
        first.role == "summary" or first.line.says_total or (is_slight(first) and (above[1:] or is_charge))
    )
    if (says_so and agreeing) or (len(agreeing) > 2 and len(above) > 2):
        return all(map(belongs, rest[1:]))
    # With no subtotal, the tax comes straight after the last line, and off to the right.
    is_aside = (
        first.line.label and first.line.cells[0].x0 > max(row.line.cells[0].x0 for row in above) + _ASIDE
    )
    is_tax = is_slight(first) and (is_aside or _TAX.match(first.line.label))
    return bool(is_tax) and all(map(belongs, rest)) and any(row.role == "summary" for row in rest)
