import csv
from datetime import date, datetime
from decimal import Decimal

import pytest

from core.sheets import Column
from core.sheets.language import format_amount, format_cell
from core.sheets.writing import Field, write_csv


@pytest.mark.parametrize(
    ("value", "options", "expected"),
    [
        (Decimal("118726350.26"), {"currency": "$"}, "$118,726,350.26"),
        (Decimal("118726350.26"), {"currency": "$", "compact": True}, "$118.7M"),
        (-614545.625, {"currency": "$", "compact": True}, "-$615K"),
        (999_960, {"compact": True}, "1M"),
        (1234, {"currency": "CHF"}, "CHF 1,234"),
        (Decimal("2.675"), {}, "2.68"),
        (0.00001234, {}, "0.00001234"),
        (-0.0, {}, "0.00"),
        (0.1423, {"percent": True}, "14.2%"),
        (1e22, {}, "10,000,000,000,000,000,000,000.00"),
    ],
)
def test_amounts(value, options, expected):
    assert format_amount(value, **options) == expected


@pytest.mark.parametrize(
    ("value", "column", "expected"),
    [
        (None, None, ""),
        (2024, None, "2024"),
        (1932, Column("Amount", "integer"), "1,932"),
        (120345, Column("Order ID", "integer"), "120345"),
        (120345, Column("Units", "integer"), "120,345"),
        (Decimal("0.65"), Column("Rate", "decimal", percent=True), "65.0%"),
        (datetime(2024, 3, 1, 9, 5), None, "2024-03-01 09:05"),
        ("two\nlines", None, "two lines"),
    ],
)
def test_cells(value, column, expected):
    assert format_cell(value, column) == expected


def test_csv_holds_no_formula_and_keeps_every_digit(tmp_path):
    values = [
        "=1+1",
        " @SUM(A1)",
        "+cmd",
        "-2+3",
        "-",
        "007",
        "é",
        -5,
        Decimal("1E+20"),
        date(2024, 3, 1),
        None,
    ]
    write_csv(tmp_path / "out.csv", [Field("=A1"), Field("N")], [[value, 1] for value in values])
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as stream:
        read = [row[0] for row in csv.reader(stream)]
    guarded = ["'=A1", "'=1+1", "' @SUM(A1)", "'+cmd", "'-2+3"]
    assert read == [*guarded, "-", "007", "é", "-5", "1" + "0" * 20, "2024-03-01", ""]
