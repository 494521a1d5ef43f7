"""A pivot table whose source was edited is never read as current, and keeps nothing that was removed."""

import re

import pytest

from core.sheets.editing import DeleteRows, RemoveSheet, ReplaceText, SetCells, Typed
from tests.support.skills import input_file, run_skill
from tests.support.workbooks import building, parts, rewrite

CACHE = "xl/pivotCache/pivotCacheDefinition1.xml"


@pytest.fixture
def with_pivot(source):
    with building(source) as (book, sheet):
        for row, cells in enumerate([("Region", "Sales"), ("North", 5), ("South", 7), ("North", 1)]):
            sheet.write_row(row, 0, cells)
        summary = book.add_worksheet("Summary")
        values = [{"field": "Sales", "function": "sum"}]
        summary.add_pivot_table("A3", {"source": "Data!A1:B4", "rows": ["Region"], "values": values})
        for row, cells in enumerate([("Region", "Sum of Sales"), ("North", 6), ("South", 7)], 2):
            summary.write_row(row, 0, cells)
    return rewrite(source, CACHE, lambda xml: xml.replace(' refreshOnLoad="1"', ""))


def says_so(command, arguments, path, sheet, tmp_path):
    folder = tmp_path / f"{command}-{path.stem}-{sheet}"
    folder.mkdir()
    reply = run_skill(command, arguments, input_file(path, sheet=sheet), tmp_path=folder)
    return "pivot table PivotTable1 on Summary is out of date" in reply.text


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("analyze", ""),
        ("pivot", "Sum of Sales by Region"),
        ("sql", "SELECT * FROM data"),
        ("filter", "Region = North"),
        ("chart", "Sum of Sales by Region"),
        ("convert", "csv"),
    ],
)
def test_commands_that_read_it_say_so(with_pivot, target, edit, tmp_path, command, arguments):
    edit(SetCells("Data", "B2", 500))
    assert b'refreshOnLoad="1"' in parts(target)[CACHE]
    assert says_so(command, arguments, target, "Summary", tmp_path)


def test_nothing_is_said_of_its_source_or_of_a_pivot_that_is_current(with_pivot, target, edit, tmp_path):
    edit(SetCells("Data", "B2", 500))
    assert not says_so("analyze", "", target, "Data", tmp_path)
    edit(SetCells("Data", "F9", 500))
    assert parts(target)[CACHE] == parts(with_pivot)[CACHE]
    assert not says_so("analyze", "", target, "Summary", tmp_path)


def test_no_hidden_copy_of_deleted_rows_is_kept(with_pivot, target, edit):
    records = "xl/pivotCache/pivotCacheRecords1.xml"
    schema = "http://schemas.openxmlformats.org"
    kind = f"{schema}/officeDocument/2006/relationships"
    link = f'<Relationship Id="rId1" Type="{kind}/pivotCacheRecords" Target="pivotCacheRecords1.xml"/>'
    links = f'<Relationships xmlns="{schema}/package/2006/relationships">{link}</Relationships>'
    rewrite(with_pivot, "xl/pivotCache/_rels/pivotCacheDefinition1.xml.rels", lambda _: links)
    rewrite(with_pivot, records, lambda _: '<pivotCacheRecords><r><n v="5"/></r></pivotCacheRecords>')
    edit(DeleteRows("Data", [2], "A2:B4"))
    assert b'count="0"/>' in parts(target)[records] and b'recordCount="0"' in parts(target)[CACHE]


def holding(path, text):
    return [name for name, xml in parts(path).items() if text.encode() in xml]


@pytest.mark.parametrize(
    "change",
    [
        DeleteRows("Data", [3], "A2:C4"),
        SetCells("Data", "B3", None),
        ReplaceText("Data", "Secret", Typed("Other")),
        RemoveSheet("Data"),
    ],
    ids=lambda change: type(change).__name__,
)
def test_text_that_is_removed_stays_in_no_list_of_strings_pivot_cache_or_chart(source, target, edit, change):
    rows = [("Region", "Buyer", "Sales"), ("North", "Ash", 5), ("South", "Secret", 7), ("North", "Elm", 1)]
    with building(source) as (book, sheet):
        for row, cells in enumerate(rows):
            sheet.write_row(row, 0, cells)
        summary, chart = book.add_worksheet("Summary"), book.add_chart({"type": "bar"})
        values = [{"field": "Sales", "function": "sum"}]
        summary.add_pivot_table("A3", {"source": "Data!A1:C4", "rows": ["Buyer"], "values": values})
        chart.add_series({"categories": "=Data!$B$2:$B$4", "values": "=Data!$C$2:$C$4"})
        summary.insert_chart("F2", chart)
    labels = '<sharedItems count="3"><s v="Ash"/><s v="Secret"/><s v="Elm"/></sharedItems>'
    rewrite(
        source, CACHE, lambda xml: re.sub(r'(name="Buyer"[^>]*>).*?(?=</cacheField>)', rf"\1{labels}", xml)
    )
    assert len(holding(source, "Secret")) == 3
    edit(change, accept_losses=True)
    assert holding(target, "Secret") == []
    assert parts(target)[CACHE].count(b"<s ") == 3 and b'missingItemsLimit="0"' in parts(target)[CACHE]
    assert len(holding(target, "Elm")) == (0 if isinstance(change, RemoveSheet) else 3)
