"""Names, numbers and dates as people type them."""

from datetime import date
from decimal import Decimal

import pytest

from core.errors import UserError
from core.sheets import Column, TableInfo
from core.sheets.language import parse_number
from core.sheets.operations import match_column
from core.sheets.operations._labels import label_key
from core.sheets.questions._calendar import parse_span

NAMES = (
    *("Sales", "Gross Sales", "Units Sold", "Sale Price", "Min Price", "Margin", "Margin %"),
    *("Country", "customer_id", "Budget 2023", "Coût", "销售金额"),
)
TABLE = TableInfo("t", "f.xlsx", None, "A1:L2", "A2:L2", 1, tuple(Column(name, "text") for name in NAMES))


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("SALES", "Sales"),
        ("unitssold", "Units Sold"),
        ("units", "Units Sold"),
        ("untis sold", "Units Sold"),
        ("countries", "Country"),
        ("Contry", "Country"),
        ("Customer ID", "customer_id"),
        ("margin", "Margin"),
        ("margin%", "Margin %"),
        ("cout", "Coût"),
        ("金额", "销售金额"),
    ],
)
def test_column_names_match_forgivingly(typed, name):
    assert match_column(TABLE, typed).name == name


def test_an_ambiguous_name_gets_the_candidates():
    with pytest.raises(UserError, match="Sale Price or Min Price"):
        match_column(TABLE, "price")


@pytest.mark.parametrize("typed", ["Net Sales", "Max Price", "Budget 2024", "Region", ""])
def test_a_name_that_means_something_else_is_not_guessed(typed):
    with pytest.raises(UserError, match="Its columns: Sales, Gross Sales"):
        match_column(TABLE, typed)


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        *(("1,000", "1000"), ("1.5M", "1500000"), ("$2.5k", "2500"), ("(300)", "-300"), ("−4", "-4")),
        *(("12%", "0.12"), ("1.234,56", "1234.56"), ("2,5", "2.5"), ("1 000 000", "1000000")),
        *(("1,00,000", "100000"), ("2 million", "2000000"), ("-$5", "-5"), (".5", "0.5"), ("0,125", "0.125")),
    ],
)
def test_numbers(typed, number):
    assert parse_number(typed) == Decimal(number)


def test_a_number_with_two_readings_is_refused():
    assert parse_number("1.2.3") is None
    with pytest.raises(UserError, match="could be 3 or 3000"):
        parse_number("3.000")


@pytest.mark.parametrize(
    ("typed", "fiscal_start", "days"),
    [
        ("2024", 4, "2024-01-01 to 2024-12-31"),
        ("Feb 2024", 1, "2024-02-01 to 2024-02-29"),
        ("2024-02", 1, "2024-02-01 to 2024-02-29"),
        ("3rd of March 2024", 1, "2024-03-03"),
        ("31/1/24", 1, "2024-01-31"),
        ("1/31/2024", 1, "2024-01-31"),
        ("Q4 2024", 1, "2024-10-01 to 2024-12-31"),
        ("FY25", 4, "2024-04-01 to 2025-03-31"),
        ("FY2025-Q1", 4, "2024-04-01 to 2024-06-30"),
        ("last month", 1, "2024-12-01 to 2024-12-31"),
        ("this year", 4, "2024-04-01 to 2025-03-31"),
        ("last 7 days", 1, "2025-01-04 to 2025-01-10"),
        ("2024-02-30", 1, "None"),
        ("Q5 2024", 1, "None"),
    ],
)
def test_periods(typed, fiscal_start, days):
    assert str(parse_span(typed, fiscal_start, today=date(2025, 1, 10))) == days


def test_labels_differ_where_the_punctuation_means_something():
    assert label_key("ACME  Ltd.") == label_key("Acmé Ltd")
    assert len(set(map(label_key, ["A", "A+", "A-", "1.5", "15", "1 5", "<5", ">5", "C#", "C++"]))) == 10
