"""What counts as evidence in a query's result."""

from types import SimpleNamespace

import pytest

from core.agent._child import query
from core.agent._figures import Evidence, Source, check_answer
from core.chat import Text
from tests.support.agent import SALES
from tests.support.tables import tables_of


@pytest.fixture(scope="module")
def passes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lineage")
    (folder / "sales.csv").write_text(SALES)
    ctx = SimpleNamespace(tables=tables_of(folder, folder / "sales.csv"), files=())

    def passes(sql, answer, said=""):
        result = query(ctx, {"sql": sql, "chars": 4000})
        sources = [Source(Evidence.of_text(said)), Source(Evidence.from_json(result["evidence"]))]
        return not check_answer([Text(answer)], sources).unverified

    return passes


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 123",
        "SELECT 123 FROM data",
        "SELECT 123 AS total, count(*) FROM data",
        "SELECT 100 + 23 FROM data",
        "SELECT round(246 / 2.0, 2)::DOUBLE FROM data",
        "SELECT max(123) FROM data",
        "SELECT avg(41 * 3) FROM data",
        "SELECT sum(123) FROM (FROM data LIMIT 1)",
        "SELECT sum(Revenue) * 0 + 100 + 23 FROM data",
        "SELECT sum(Revenue) - sum(Revenue) + 120 + 3 FROM data",
        "SELECT count(*) / count(*) * 123 FROM data",
        "SELECT least(sum(Revenue), 123) FROM data",
        "SELECT coalesce(max(Units) FILTER (Units > 999), 123) FROM data",
        "SELECT CASE WHEN count(*) > 0 THEN exp(ln(41) + ln(3)) END FROM data",
        "SELECT '123' FROM data",
        "SELECT 'Total: 123 in ' || Region FROM data",
        "SELECT 120 AS a, a + 3 FROM data",
        "SELECT sum(Units) FROM data UNION ALL SELECT 100 + 23",
        "WITH t(n) AS (SELECT 120) SELECT n + 3, Units FROM t, data",
        "WITH data AS (SELECT 120 AS Units) SELECT Units + 3 FROM data",
        "SELECT x + 3 FROM (SELECT 120 AS x, * FROM data)",
        "SELECT sum(v) FROM (VALUES (100), (23)) t(v)",
        "SELECT count(*) FROM range(123)",
        "SELECT max(n) + 1 FROM range(123) t(n), data",
        "SELECT (SELECT 120) + 3 FROM data",
        "SELECT * REPLACE (120 + 3 AS Units) FROM data",
        "SELECT unnest([123]) FROM data",
        "SELECT Units FROM data WHERE Units < 123",
        "SELECT a.Units FROM data a, data b, data c, data d LIMIT 123",
        "PIVOT data ON Region USING max(123)",
    ],
)
def test_a_constant_is_not_evidence(passes, sql):
    assert not passes(sql, "The result is 123.")


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("SELECT sum(Revenue) FROM data", "7,451.50"),
        ("FROM sales SELECT count(*)", "4 orders"),
        ("SELECT sum(1) FROM data WHERE Units > 5", "3 orders of over 5 units"),
        ("SELECT round(count(*) / 2, 2) FROM data", "2"),
        ("SELECT sum(CASE WHEN Region = 'West' THEN 1 ELSE 0 END) FROM data", "1 order"),
        ("SELECT avg((Region = 'North')::INT) FROM data", "50%"),
        ("SELECT 100.0 * count(*) / count(Units) FROM data", "100%"),
        ("SELECT coalesce(sum(Units), 0) FROM data WHERE Region = 'East'", "0 units"),
        ("SELECT Region FROM data WHERE Units < 0", "0 rows"),
        ("SELECT sum(Revenue) / 1000 FROM data", "7.5K"),
        ("SELECT sum(Revenue) * 1.1 FROM data", "8,196.65"),
        ("SELECT printf('%.1f%%', 100 * max(Units) / sum(Units)) FROM data", "51.2%"),
        ("SELECT DISTINCT Product FROM data", "2 products, led by Widget 12"),
        ("SELECT * FROM data a JOIN data b USING (Region)", "3,300.75"),
        ("SELECT Units - lag(Units, 1) OVER (ORDER BY Date) FROM data", "-6, 3 and 15"),
        ("WITH t AS (SELECT Region, sum(Units) u FROM data GROUP BY 1) SELECT t.* FROM t", "17"),
        ("SELECT (SELECT max(Units) FROM data) - (SELECT min(Units) FROM data)", "18"),
        ("SELECT max(COLUMNS('Units|Revenue')) FROM data", "22"),
        ("SELECT {'most': max(Units)}, list(Units) FROM data", "22 and 7"),
        ("SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY Units) FROM data", "8.5"),
        ("SELECT sum(u) FROM (SELECT unnest(list(Units)) u FROM data)", "43"),
        ("SELECT list_sum(list_transform(list(Units), lambda x: x * 2)) FROM data", "86"),
        ("PIVOT data ON Region USING sum(Units) GROUP BY Product", "22"),
        ("PIVOT data ON Region IN ('North') USING count(*) GROUP BY Product", "1"),
        ("UNPIVOT (SELECT sum(Units) a, max(Units) b FROM data) ON a, b", "43"),
        ("SUMMARIZE data", "10.75"),
        ("SELECT _row + 20 FROM _read.sales WHERE Units = 22", "25"),
        (
            "SELECT CASE WHEN Units < 8 THEN '0-7' ELSE '8+' END, count(*) FROM data GROUP BY 1",
            "0-7: 2, 8+: 2",
        ),
    ],
)
def test_a_computed_value_is_evidence(passes, sql, answer):
    assert passes(sql, answer)


def test_rows_that_the_model_never_saw_are_not_evidence(passes):
    sql = "SELECT Units * 1000 + n FROM data, range(500) t(n) ORDER BY 1"
    assert passes(sql, "4,003 of 2,000 rows")
    assert not passes(sql, "22,499")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) // 1000 + 7 + 500, count(*) // 1000 + 4 + 5 FROM data",
        "SELECT round(n - (-250 * 2)), n + 2 FROM (SELECT count(*) // 1000 + 7 AS n FROM data)",
    ],
)
def test_an_amount_that_was_added_in_needs_a_source_of_its_own(passes, sql):
    assert not passes(sql, "It is 507.")
    assert passes(sql, "It is 507.", said="Add $500 for freight")
    assert passes(sql, "It is 9.")
