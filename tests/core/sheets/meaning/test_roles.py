from datetime import date, timedelta
from random import Random

import pytest

from core.sheets.language import read_periods
from core.sheets.meaning import meaning_of
from tests.support.tables import tables_of, write_csv

ROWS = 40
random = Random(1)


def spread(low, high, places=0):
    return [round(random.uniform(low, high), places or None) for _ in range(ROWS)]


COLUMNS = {
    "Net Sales": ("amount", spread(500, 9000, 2)),
    "Number of staff hours": ("amount", spread(1, 400)),
    "Total Price": ("amount", spread(10, 900, 2)),
    "Menge": ("amount", spread(1, 9)),
    "销售额": ("amount", spread(10, 900)),
    "Sale Price": ("price", spread(1, 90, 2)),
    "Einzelpreis": ("price", spread(1, 90, 2)),
    "Cost per click": ("price", spread(1, 90, 2)),
    "Discount": ("price", spread(0, 0.3, 2)),
    "Balance": ("balance", spread(100, 9000, 2)),
    "Happy with pay": ("price", spread(1, 5)),
    "Age": ("price", spread(20, 60)),
    "SalesRepID": ("id", spread(100, 120)),
    "Invoice Number": ("id", spread(1000, 9000)),
    "Kundennummer": ("id", spread(1000, 9000)),
    "Cost Center": ("id", spread(400, 404)),
    "Xyz": ("id", list(range(700, 700 + ROWS))),
    "Year": ("period", spread(2020, 2024)),
    "Month Number": ("period", spread(1, 12)),
    "Region": ("label", ["North", "South"] * (ROWS // 2)),
    "Hire date": (None, [date(2020, 1, 1) + timedelta(n) for n in range(ROWS)]),
    "Booked": (None, [date(2024, 1, 1) + timedelta(n) for n in range(ROWS)]),
}


@pytest.fixture(scope="module")
def roles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roles")
    rows = [list(COLUMNS), *zip(*(values for _, values in COLUMNS.values()), strict=True)]
    tables = tables_of(folder, write_csv(folder / "file.csv", rows))
    return meaning_of(tables)


@pytest.mark.parametrize("name", [name for name, (role, _) in COLUMNS.items() if role])
def test_each_column_has_its_role(roles, name):
    role = COLUMNS[name][0]
    assert {column.name: column.role for column in roles.columns}[name] == role


def test_the_main_measure_and_date(roles):
    assert (roles.lead[0].name, roles.date.name) == ("Net Sales", "Booked")


@pytest.mark.parametrize(
    ("labels", "grain", "starts"),
    [
        (["Jan-24", "Feb-24"], "month", [(2024, 1), (2024, 2)]),
        (["2024-01", "2024-02"], "month", [(2024, 1), (2024, 2)]),
        (["2003-04", "2004-05"], "year", [(2003, 1), (2004, 1)]),
        (["Q4 2023", "2024Q1"], "quarter", [(2023, 10), (2024, 1)]),
        (["FY23", "FY2024"], "year", [(2023, 1), (2024, 1)]),
        (["2024年3月", "März 2024"], "month", [(2024, 3), (2024, 3)]),
        (["Dec", "Jan"], "month", [(1904, 12), (1905, 1)]),
    ],
)
def test_periods_are_read_from_headers(labels, grain, starts):
    periods = read_periods([*labels, "Marketing", "Total"]).values()
    assert [(p.grain, (p.start.year, p.start.month)) for p in periods] == [(grain, start) for start in starts]
