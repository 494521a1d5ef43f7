from datetime import date, timedelta
from random import Random

import pytest

from core.sheets.findings import roles_of
from core.sheets.language import read_periods
from tests.support.tables import tables_of, write_csv

ROWS = 40
random = Random(1)


def spread(low, high, places=0):
    return [round(random.uniform(low, high), places or None) for _ in range(ROWS)]


COLUMNS = {
    "Net Sales": ("measures", spread(500, 9000, 2)),
    "Number of staff hours": ("measures", spread(1, 400)),
    "Total Price": ("measures", spread(10, 900, 2)),
    "Menge": ("measures", spread(1, 9)),
    "销售额": ("measures", spread(10, 900)),
    "Sale Price": ("levels", spread(1, 90, 2)),
    "Einzelpreis": ("levels", spread(1, 90, 2)),
    "Cost per click": ("levels", spread(1, 90, 2)),
    "Discount": ("levels", spread(0, 0.3, 2)),
    "Balance": ("levels", spread(100, 9000, 2)),
    "Happy with pay": ("levels", spread(1, 5)),
    "Age": ("levels", spread(20, 60)),
    "SalesRepID": ("identifiers", spread(100, 120)),
    "Invoice Number": ("identifiers", spread(1000, 9000)),
    "Kundennummer": ("identifiers", spread(1000, 9000)),
    "Cost Center": ("identifiers", spread(400, 404)),
    "Xyz": ("identifiers", list(range(700, 700 + ROWS))),
    "Year": ("periods", spread(2020, 2024)),
    "Month Number": ("periods", spread(1, 12)),
    "Region": ("dimensions", ["North", "South"] * (ROWS // 2)),
    "Hire date": (None, [date(2020, 1, 1) + timedelta(n) for n in range(ROWS)]),
    "Booked": (None, [date(2024, 1, 1) + timedelta(n) for n in range(ROWS)]),
}


@pytest.fixture(scope="module")
def roles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roles")
    rows = [list(COLUMNS), *zip(*(values for _, values in COLUMNS.values()), strict=True)]
    tables = tables_of(folder, write_csv(folder / "file.csv", rows))
    return roles_of(tables, tables.main)


@pytest.mark.parametrize("name", [name for name, (role, _) in COLUMNS.items() if role])
def test_each_column_has_its_role(roles, name):
    role = COLUMNS[name][0]
    assert name in [column.name for column in getattr(roles, role)]
    assert (name in [column.name for column in roles.measures]) == (role == "measures")


def test_the_main_measure_and_date(roles):
    assert (roles.measures[0].name, roles.date.name) == ("Net Sales", "Booked")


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
