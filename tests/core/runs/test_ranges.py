import pytest

from core.runs.context._ranges import ranges_read
from core.sheets import TableInfo

SALES, COSTS = "q1.xlsx Sales!A1:C9", "costs.csv A1:B4"
TABLES = [
    TableInfo("sales", "q1.xlsx", "Sales", "A1:C9", "A2:C9", 8, ()),
    TableInfo("costs", "costs.csv", None, "A1:B4", "A2:B4", 3, ()),
]


@pytest.mark.parametrize(
    ("sql", "ranges"),
    [
        ("select costs from DATA", [SALES]),
        ('SELECT sum(Sales) FROM _read."costs"', [COSTS]),
        ("FROM sales s, costs AS c", [SALES, COSTS]),
        ("SELECT * FROM (FROM costs) LEFT JOIN sales USING (id)", [SALES, COSTS]),
        ("SELECT 'from sales', \"join sales\" FROM costs GROUP BY 1, sales -- from sales", [COSTS]),
        ("PIVOT sales ON x", [SALES]),
        ("SELECT 1", []),
    ],
)
def test_only_the_tables_that_a_query_selects_from_are_named(sql, ranges):
    assert ranges_read(sql, TABLES) == ranges
