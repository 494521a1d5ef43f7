"""Figures from the tables beside the main one."""

import pytest

from core.sheets.findings import analyse, summarise
from core.sheets.meaning import meaning_of
from tests.support.tables import tables_of, write_xlsx


def told(tmp_path, **sheets):
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "book.xlsx", **sheets))
    summary = summarise(analyse(meaning_of(tables)))
    return "\n".join([summary.title, *summary.body])


@pytest.mark.parametrize(("names", "ending"), [(("Jan", "Feb"), "; 2,110 in all."), (("Low", "High"), ".")])
def test_like_sheets_are_added_only_if_they_are_periods(tmp_path, names, ending):
    sheets = {name: [["Item", "Amount"], ["a", 400 + 110 * n], ["b", 600]] for n, name in enumerate(names)}
    text = told(tmp_path, **sheets)
    assert text.startswith(f"book › {names[0]}") and f"{names[0]} 1,000 and {names[1]} 1,110{ending}" in text


def test_income_beside_costs(tmp_path):
    rows = [
        ["Item", "Expenses", None, "Source", "Income"],
        ["Hall", 1210, None, "Tickets", 2050],
        ["Food", 432, None, "Bar", 315],
        ["Band", 655, None, "Total", 2365],
        ["Ads", 18],
        ["Total", 2315],
    ]
    assert "Also on this sheet: Income 2,365. Income less costs is 50." in told(tmp_path, Budget=rows)
