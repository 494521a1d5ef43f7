"""What is said of a typed query, and what is not."""

import pytest

from core.sheets.cautions import cautions_of
from core.sheets.operations import run_query
from tests.support.conversations.files import write_file
from tests.support.operations import perform
from tests.support.tables import tables_of, write_csv

NAMES = "sales targets payments headcount plan orders lines shop countries bank ventas freight stock"
BY_YEAR = "SELECT year(Date) AS y, sum(Revenue) AS r FROM sales GROUP BY 1"
OF_YEARS = "sum(Revenue) FILTER (year(Date) = 2025) / sum(Revenue) FILTER (year(Date) = 2024) - 1"
MIXED = "Amount holds EUR, JPY and USD, and this adds them together."
PART = "2025 is counted only to 30 Sep 2025, but 2024 in full."
JOINED = 'FROM orders o JOIN lines l USING ("Order")'

CAUTIONED = [
    ("SELECT sum(Amount) FROM payments", MIXED),
    ("SELECT month(Date), round(sum(p.Amount), 2) FROM payments p GROUP BY ALL", MIXED),
    ("SELECT sum(Amount) FROM payments WHERE Currency <> 'EUR'", "holds JPY and USD"),
    ("SELECT avg(Amount) FROM payments", "averages them together"),
    ("WITH t AS (SELECT Amount AS a FROM payments) SELECT sum(a) FROM t", MIXED),
    ("SELECT sum(s) FROM (SELECT Currency, sum(Amount) s FROM payments GROUP BY 1)", MIXED),
    ("SELECT Currency, sum(Amount) / sum(sum(Amount)) OVER () FROM payments GROUP BY 1", MIXED),
    ("SELECT Currency, sum(Amount) FROM payments GROUP BY ROLLUP (Currency)", MIXED),
    ("SELECT Department, sum(Amount) FROM plan GROUP BY 1", "holds Actual and Budget"),
    ("SELECT sum(Amount) FROM plan WHERE Scenario IS NOT NULL", "holds Actual and Budget"),
    ('SELECT Product, sum("Unit price") FROM data GROUP BY 1', "is a price"),
    ('PIVOT sales ON Region USING sum("Unit price") GROUP BY Product', "is a price"),
    ("SELECT sum(Headcount) FROM headcount WHERE Month >= '2025-10-01'", "is a balance"),
    ("SELECT quarter(Month), sum(Headcount) FROM headcount GROUP BY 1", "is a balance"),
    ("SELECT sum(Balance) FROM bank", "is a balance"),
    ('SELECT City, sum("Order Total") FROM shop GROUP BY 1', "repeats on the rows of each Order"),
    ("SELECT sum(Exports) FROM countries", "World among the parts"),
    (f"SELECT sum(o.Total) {JOINED}", "The join repeats rows of Total: 30 are counted as"),
    (
        f"WITH j AS (SELECT o.*, l.Item {JOINED}) SELECT Customer, sum(Total) FROM j GROUP BY 1",
        "repeats rows",
    ),
    (f'SELECT count(o."Order") {JOINED}', "repeats rows"),
    (
        "SELECT sum(Revenue), sum(Target) FROM sales JOIN targets USING (Region)",
        "Target: 4 are counted as 400",
    ),
    ("SELECT count(*) FROM lines a JOIN lines b USING (Item)", "The join repeats rows:"),
    ("SELECT sum(Revenue) FROM data WHERE Product = 'Standing Desks'", "The nearest is “Standing Desk”"),
    ("SELECT * FROM sales WHERE lower(Region) = 'North'", "No row has “North” in Region"),
    ("SELECT count(*) FILTER (Product ILIKE '%chairs%') FROM sales", "The nearest is “Office Chair”"),
    ("SELECT sum(Total) FROM orders WHERE Status <> 'Cancelled'", "The nearest is “Canceled”"),
    ("SELECT sum(Units) FROM sales WHERE Region IN ('North', 'Sotuh')", "The nearest is “South”"),
    ("SELECT count(*) FROM orders WHERE Status = 'Open'", "It has “Canceled”, “Pending” and “Shipped”"),
    ("WITH t AS (SELECT Region r, sum(Units) u FROM sales GROUP BY 1) FROM t WHERE r = 'Nord'", "“Nord”"),
    (
        "SELECT sum(Revenue) FROM sales WHERE year(Date) = 2023",
        "No row is in 2023: Date runs from 2 Jan 2024",
    ),
    ("SELECT avg(Profit / Revenue) FROM sales", "average of ratios"),
    ("SELECT Region, avg(100.0 * (Revenue - Cost) / nullif(Revenue, 0)) FROM sales GROUP BY 1", "of ratios"),
    ("SELECT avg(m) FROM (SELECT sum(Profit) / sum(Revenue) m FROM sales GROUP BY Product)", "of ratios"),
    ("SELECT avg(a) FROM (SELECT avg(Revenue) a FROM sales GROUP BY Product)", "of ratios"),
    ("SELECT Date >= '2025-01-01', sum(Cost) FROM sales GROUP BY 1", PART),
    ("SELECT count(*) FROM sales WHERE contains(Product, 'Desks')", "The nearest is “Standing Desk”"),
    ("SELECT sum(if(year(Date) = 2025, Cost, 0)) - sum(if(year(Date) = 2024, Cost, 0)) FROM sales", PART),
    ("SELECT monthname(Shipped), count(*) FROM freight GROUP BY 1", "Jun 2025 is counted only to 11 Jun"),
    ("SELECT count(*) FROM sales WHERE Date BETWEEN '2025-12-20' AND '2025-12-31'", "No row is in 20 Dec"),
    ('SELECT avg("Order Total") FROM shop', "repeats on the rows of each Order"),
    ("SELECT max(Amount) FROM payments", "compares them as plain numbers"),
    ('SELECT sum("On hand" * "Unit cost") FROM stock', "is a balance"),
    ("PIVOT (SELECT Region, year(Date) y, Cost FROM sales) ON y USING sum(Cost)", PART),
    (BY_YEAR, f"{PART} Like for like, Revenue rose"),
    (f"SELECT {OF_YEARS} FROM sales", f"{PART} Like for like, Revenue rose"),
    (f"WITH t AS ({BY_YEAR}) SELECT a.r / b.r - 1 FROM t a JOIN t b ON a.y = b.y + 1", PART),
    ("SELECT strftime(Date, '%Y'), count(*) FROM sales GROUP BY 1", "Like for like, the count rose"),
    (
        "SELECT (SELECT sum(Units) FROM sales WHERE Date >= '2025-01-01') - "
        "(SELECT sum(Units) FROM sales WHERE Date BETWEEN '2024-01-01' AND '2024-12-31')",
        PART,
    ),
    (
        "WITH m AS (SELECT date_trunc('month', Date) d, sum(Revenue) r FROM sales GROUP BY 1) "
        "SELECT year(d), sum(r) FROM m GROUP BY 1",
        f"{PART} Like for like",
    ),
    (
        "SELECT year(Fecha), sum(Ventas) FROM ventas WHERE Fecha < '2025-04-01' GROUP BY 1",
        "only to 31 Mar 2025",
    ),
]

SOUND = [
    "SELECT Currency, sum(Amount) FROM payments GROUP BY 1",
    "SELECT Customer, sum(Amount) FROM payments GROUP BY 1",
    "SELECT Currency AS c, sum(Amount) FROM payments WHERE c <> 'EUR' GROUP BY c",
    "SELECT sum(CASE WHEN Currency = 'USD' THEN Amount ELSE 0 END) FROM payments",
    "SELECT sum(Amount * CASE Currency WHEN 'JPY' THEN 0.0067 ELSE 1 END) FROM payments",
    "SELECT sum(Amount * r) FROM payments JOIN (VALUES ('USD', 1), ('JPY', 2)) t(Currency, r) "
    " USING (Currency)",
    "WITH u AS (SELECT Amount FROM payments WHERE Currency = 'USD') SELECT sum(Amount) FROM u",
    "SELECT sum(CASE WHEN Scenario = 'Actual' THEN Amount ELSE -Amount END) FROM plan",
    "SELECT sum(Amount) FILTER (Scenario = 'Actual') - sum(Amount) FILTER (Scenario = 'Budget') FROM plan",
    "PIVOT plan ON Scenario USING sum(Amount) GROUP BY Department",
    'SELECT sum(Units * "Unit price"), avg("Unit price"), sum("Unit price") / count(*) FROM sales',
    "SELECT sum(Headcount) FROM headcount WHERE Month = (SELECT max(Month) FROM headcount)",
    "SELECT avg(h) FROM (SELECT Month, sum(Headcount) h FROM headcount GROUP BY 1)",
    'SELECT sum(t) FROM (SELECT DISTINCT "Order", "Order Total" t FROM shop)',
    'SELECT sum(t) FROM (SELECT max("Order Total") t FROM shop GROUP BY "Order")',
    "SELECT sum(Exports) FROM countries WHERE Country <> 'World'",
    f'SELECT Customer, sum(Quantity), count(*), count(DISTINCT "Order") {JOINED} GROUP BY 1',
    "SELECT sum(r), sum(Target) "
    "FROM (SELECT Region, sum(Revenue) r FROM sales GROUP BY 1) JOIN targets USING (Region)",
    "SELECT Region, sum(Revenue) / max(t) FROM sales, (SELECT sum(Revenue) t FROM sales) GROUP BY 1",
    "SELECT count(*) FROM orders WHERE Status IN ('Canceled', 'Cancelled', 'Void')",
    "SELECT count(*) FROM orders WHERE Status ILIKE 'ship%' OR Status ILIKE 'deliver%'",
    "SELECT sum(Units) FROM sales WHERE Region <> 'Total' AND Region <> '' AND Units = 99",
    "SELECT sum(Profit) / sum(Revenue), avg(Revenue), avg(Revenue / 1000) FROM sales",
    "SELECT year(Date), sum(Revenue) FROM sales WHERE month(Date) <= 9 GROUP BY 1",
    f"SELECT {OF_YEARS} FROM sales WHERE dayofyear(Date) <= (SELECT dayofyear(max(Date)) FROM sales)",
    f"SELECT {OF_YEARS} FROM sales, (SELECT max(Date) d FROM sales) WHERE month(Date) <= month(d)",
    "SELECT date_trunc('quarter', Date), sum(Revenue) FROM sales GROUP BY 1",
    "SELECT sum(Revenue) FROM sales WHERE year(Date) = 2025",
    f"FROM ({BY_YEAR}) WHERE y = 2024",
    "SELECT year(Date), avg(Revenue) FROM sales GROUP BY 1",
    "SELECT year(Fecha), sum(Ventas) FROM ventas GROUP BY 1",
    "SELECT (SELECT sum(Revenue) FROM sales s WHERE s.Region = t.Region) FROM targets t",
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT sum(i) FROM n",
    "SUMMARIZE sales",
    "DESCRIBE sales",
    "UNPIVOT sales ON Revenue, Cost",
    "SELECT sum(COLUMNS('Revenue|Cost')) FROM sales",
]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cautions")
    return tables_of(folder, *(write_file(folder, name) for name in NAMES.split()))


def said(tables, sql):
    return [each.text for each in cautions_of(tables, sql, tables.query(sql)) if not each.only_if_compared]


@pytest.mark.parametrize(("sql", "caution"), CAUTIONED)
def test_a_careless_query_gets_one_caution(tables, sql, caution):
    [text] = said(tables, sql)
    assert caution in text


@pytest.mark.parametrize("sql", SOUND)
def test_a_sound_query_gets_none(tables, sql):
    assert said(tables, sql) == []


def test_like_for_like_is_the_same_days_of_each_year(tables):
    [caution] = cautions_of(tables, BY_YEAR)
    [(change,)] = tables.query(f"SELECT {OF_YEARS} FROM sales WHERE month(Date) <= 9").rows
    assert caution.figures[0] == pytest.approx(100 * change) and f"rose {change:.1%}" in caution.text
    assert caution.values == [2025, float(dict(tables.query(BY_YEAR).rows)[2025])]


def test_a_year_that_starts_late_and_a_second_spelling(tmp_path):
    rows = [(f"{2024 + month // 12}-{month % 12 + 1:02}-01", "Rent", 100 + month) for month in range(5, 24)]
    tables = tables_of(
        tmp_path, write_csv(tmp_path / "a.csv", [("Date", "Kind", "Amount"), *rows, (rows[-1][0], "rent", 5)])
    )
    assert said(tables, "SELECT year(Date), sum(Amount) FROM data WHERE Kind = 'Rent' GROUP BY 1") == [
        "Kind is also spelled “rent”, and those rows don't match “Rent”.",
        "2024 is incomplete: Date starts on 1 Jun 2024.",
    ]


def test_sql_shows_them(tables, tmp_path):
    outcome = perform(run_query, tables, "SELECT sum(Amount) FROM payments", tmp_path)
    assert outcome.warnings == outcome.data["cautions"] == [MIXED]
