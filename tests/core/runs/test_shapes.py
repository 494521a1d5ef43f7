"""The plain lists and dicts that `write_workbook` and `write_chart` take."""

from datetime import date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pytest

from core.runs.context._artifacts import Artifacts
from core.runs.context._shapes import chart_of, sheets_of
from core.sheets import Result
from core.sheets.charts import ChartSpec
from core.sheets.writing import Field, Sheet

HEADER, ROWS = ["Region", "Total"], [["North", 1], ["South", Decimal("2.5")]]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
COLUMNS = {"Region": ["North", "South"], "Total": [1, Decimal("2.5")]}
RESULT = Result(HEADER, ["text", "decimal"], list(map(tuple, ROWS)), 2)
TABLES = [[HEADER, *ROWS], RECORDS, COLUMNS, RESULT, {"columns": HEADER, "rows": ROWS}]


def made(value):
    return [
        (sheet.name, [(field.name, field.type) for field in sheet.fields], list(map(list, sheet.rows)))
        for sheet in sheets_of(value, "out", list)
    ]


@pytest.mark.parametrize("table", TABLES)
def test_a_table_makes_a_sheet_alone_or_under_a_name(table):
    content = ([("Region", "text"), ("Total", "decimal")], ROWS)
    assert made(table) == [("out", *content)]
    assert made({"A": table, 2024: table}) == [("A", *content), ("2024", *content)]


def test_other_shapes_lose_no_cell():
    assert made(iter([("a", 1), ("b",)]))[0][1:] == (
        [("Column 1", "text"), ("Column 2", "integer")],
        [["a", 1], ["b", None]],
    )
    assert made([{"name": "x", "rows": 3}, {"ok": True}])[0][2] == [["x", 3, None], [None, None, True]]
    assert made({"Sales": 5, "Cost": 2})[0][2] == [["Sales", 5], ["Cost", 2]]
    assert made([{"name": "A", "rows": RECORDS}, Sheet("B", [Field("x")], [["y"]])])[1][0] == "B"
    assert made({"n": [np.int64(2), np.nan]})[0][1:] == ([("n", "integer")], [[2], [None]])
    with pytest.raises(TypeError, match="a table is a list of rows"):
        made("text")


@pytest.mark.parametrize("table", [*TABLES, {"labels": COLUMNS["Region"], "series": {"Total": [1, 2.5]}}])
def test_a_table_makes_a_chart(table):
    assert chart_of(table, "out", kind="pie") == ChartSpec(
        "pie", "out", COLUMNS["Region"], {"Total": [1, 2.5]}
    )


def test_a_chart_from_keywords_or_a_dict_of_numbers():
    assert chart_of({"a": 1, "b": 2}) == chart_of(None, labels="ab", values=[1, 2])
    with pytest.raises(TypeError, match=r"needs labels and series.*got x, y"):
        chart_of(None, x=[1], y=[2])


def test_a_workbook_gets_its_extension_and_a_failed_one_is_not_left_to_attach(tmp_path):
    artifacts = Artifacts(tmp_path.resolve())
    path = artifacts.write_workbook("out", [{"Day": date(2024, 1, 5), "Note": "=1+1"}])
    assert list(openpyxl.load_workbook(path)["out"].values)[1] == (datetime(2024, 1, 5), "=1+1")
    with pytest.raises(ZeroDivisionError):
        artifacts.write_workbook("out", [Sheet("A", [Field("x")], ([1 / 0] for _ in "a"))])
    assert artifacts.written == []
