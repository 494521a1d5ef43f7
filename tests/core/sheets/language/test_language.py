from datetime import date
from decimal import Decimal

import pytest

from core.sheets.language import (
    currency_code,
    currency_named,
    is_currency,
    listed,
    month_number,
    parse_number,
    read_periods,
    spell_number,
)
from core.sheets.language.words import names_an_identifier


def test_any_iso_code_or_symbol_is_a_currency():
    assert all(map(is_currency, ["UGX", "ALL", "usd", "€", "zł", "R$", " kr "]))
    assert not any(map(is_currency, ["all", "Try", "ABC", "", "kg"]))
    assert {currency_code(text) for text in ("€", "EUR", "eur")} == {"EUR"}


@pytest.mark.parametrize(
    ("header", "currency"),
    [("amount_usd", "USD"), ("TotalEUR", "EUR"), ("Betrag €", "€"), ("Total (KES)", "KES"),
     ("Valor R$", "R$"), ("ALL SALES", ""), ("Weight (KGS)", ""), ("Europe", "")],
)  # fmt: skip
def test_the_currency_in_a_header(header, currency):
    assert currency_named(header) == currency


def test_a_code_beside_digits_is_money_unless_it_makes_a_name():
    assert [spell_number(text).currency for text in ("UGX 5000", "12.50 PEN", "ALL 1,200")] == [
        "UGX",
        "PEN",
        "ALL",
    ]
    assert not any(map(spell_number, ["TOP 10", "SRD123", "INV 1,200"]))
    assert spell_number("40 KGS").unit == "KGS"


@pytest.mark.parametrize(
    ("typed", "number"),
    [("2 Mio", "2e6"), ("CHF 1'200.50", "1200.5"), ("5 crore", "5e7"), ("1,5k€", "1500"),
     ("12 percent", ".12"), ("1 234,5", "1234.5"), ("3万", "3e4")],
)  # fmt: skip
def test_a_typed_number_follows_the_files_grammar(typed, number):
    assert parse_number(typed) == Decimal(number)


def test_months_in_many_languages():
    names = [
        "Jänner",
        "févr.",
        "MRZ",
        "kwietnia",
        "Mayıs",
        "июня",
        "července",
        "Agt",
        "sept",
        "out",
        "十一月",
    ]
    assert list(map(month_number, names)) == list(range(1, 12))
    assert month_number("jui") is None
    assert month_number("out", english=True) is None


def test_a_word_that_is_a_month_elsewhere_needs_other_months_beside_it():
    assert read_periods(["Money in", "Money out", "List price 2024"]).keys() <= {"List price 2024"}
    assert read_periods(["Money out Jan"])["Money out Jan"].start.month == 1
    found = read_periods(["set/24", "out/24", "Ocak 2025"])
    assert [period.start for period in found.values()] == [
        date(2024, 9, 1),
        date(2024, 10, 1),
        date(2025, 1, 1),
    ]


def test_headers_that_name_an_identifier():
    assert all(
        map(names_an_identifier, ["CustomerID", "Invoice", "Ref.", "Kundennummer", "PO #", "订单编号"])
    )
    assert not any(map(names_an_identifier, ["Invoices", "Number of staff", "Cost per order", "Paid"]))


def test_lists():
    assert listed(["a", "b", "c"], "or") == "a, b or c"
    assert listed(["a", "b", "c"], most=2, count=9) == "a, b and 7 more"
