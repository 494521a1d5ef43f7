"""Steps on files as people really keep them, and the steps that only the agent gives."""

from datetime import datetime

import pytest

from core.errors import UserError
from core.sheets.revising import ACTIONS
from tests.support.tables import write_xlsx
from tests.support.workbooks import building, rewrite, workbook

LEDGER = (
    "Export\r\n\r\nDatum;Name;Betrag\r\n"
    '31.01.2024;"Müller; A";1.200,50\r\n01.02.2024;Zoë;-30,00\r\n15.01.2024;Abel;99,90'
)


@pytest.mark.parametrize(
    ("words", "lines"),
    [
        (
            "sort by Betrag",
            ["01.02.2024;Zoë;-30,00", "15.01.2024;Abel;99,90", '31.01.2024;"Müller; A";1.200,50'],
        ),
        ("delete rows where Betrag < 100", ['31.01.2024;"Müller; A";1.200,50']),
        ("delete column Datum", ['"Müller; A";1.200,50', "Zoë;-30,00", "Abel;99,90"]),
        (
            "insert a row at 6",
            ['31.01.2024;"Müller; A";1.200,50', "01.02.2024;Zoë;-30,00", ";;", "15.01.2024;Abel;99,90"],
        ),
        (
            "replace zoë with =cmd()",
            ['31.01.2024;"Müller; A";1.200,50', "01.02.2024;'=cmd();-30,00", "15.01.2024;Abel;99,90"],
        ),
        (
            "delete row 4; add column Tax = Betrag * 10%",
            ["01.02.2024;Zoë;-30,00;-3", "15.01.2024;Abel;99,90;9,99"],
        ),
        (
            "delete row 4; add column Due = Datum + 1 after Datum",
            ["01.02.2024;2024-02-02;Zoë;-30,00", "15.01.2024;2024-01-16;Abel;99,90"],
        ),
        ("delete row 4; multiply Betrag by 2", ["01.02.2024;Zoë;-60", "15.01.2024;Abel;199,8"]),
    ],
)
def test_a_csv_keeps_its_dialect(change, tmp_path, words, lines):
    (file := tmp_path / "ledger.csv").write_bytes(LEDGER.encode("utf-8-sig"))
    data = change(words, file=file).path.read_bytes()
    assert data.startswith(b"\xef\xbb\xbf") and data.decode().split("\r\n")[3:] == lines


def test_a_csv_has_no_looks(change, tmp_path):
    (file := tmp_path / "a.csv").write_text("a,b\n1,2\n")
    with pytest.raises(UserError, match="/convert xlsx"):
        change("bold the header", file=file)


def test_figures_stored_as_text_sort_as_figures_and_can_be_converted(change, tmp_path):
    rows = [
        ["Item", "Price", "Day"],
        ["Item 10", "$1,200.00", "31/01/2024"],
        ["item 9", "$95.50", "01/02/2024"],
    ]
    file = write_xlsx(
        tmp_path / "text.xlsx", [*rows, ["Émile", "n/a", "02/02/2024"], ["Zed", "$7.00", "03/02/2024"]]
    )
    assert change("sort by Price desc", file=file).column("B", 2, 5) == [
        "$1,200.00",
        "$95.50",
        "$7.00",
        "n/a",
    ]
    assert change("sort by Item", file=file).column("A", 2, 5) == ["Émile", "item 9", "Item 10", "Zed"]
    result = change("convert Price to numbers and convert Day to dates", file=file)
    assert result.column("B", 2, 5) == [1200, 95.5, "n/a", 7] and "$" in result.sheet()["B2"].number_format
    assert result.column("C", 3, 3) == [datetime(2024, 2, 1)]


@pytest.fixture
def grouped(tmp_path):
    with building(path := tmp_path / "grouped.xlsx") as (_, sheet):
        sheet.write_row("A1", ["Region", "Item", "Units"])
        for top, region in ((2, "North"), (6, "South")):
            sheet.write(f"A{top}", region)
            sheet.write_column(f"B{top}", ["Nut", "Bolt", "Tap"])
            sheet.write_column(f"C{top}", [top, top * 5, top * 2])
            sheet.write(f"A{top + 3}", f"{region} total")
            sheet.write_formula(f"C{top + 3}", f"=SUM(C{top}:C{top + 2})", None, top * 8)
    return path


def test_groups_keep_their_subtotals_and_labels(change, grouped):
    result = change("sort by Units desc", file=grouped)
    assert result.column("C", 2, 9) == [10, 4, 2, 16, 30, 12, 6, 48] and "2 groups" in result.said
    assert result.column("A", 2, 2) == ["North"]
    result = change("delete rows where Item = Nut", file=grouped)
    assert result.column("A", 2, 7) == ["North", None, "North total", "South", None, "South total"]
    assert result.column("C", 4, 4) == [14]
    assert change("add column Twice = Units * 2", file=grouped).column("D", 4, 6) == [8, None, 12]
    with pytest.raises(UserError, match="count twice"):
        change("add column Share = Units / SUM(Units)", file=grouped)


def test_formulas_with_no_results_pick_no_rows(change, tmp_path):
    cells = {"A1": "Units", "B1": "Twice", "A2": 1, "A3": 2, "B2": ("=A2*2", 77), "B3": ("=A3*2", 77)}
    file = rewrite(
        workbook(tmp_path / "bare.xlsx", cells),
        "xl/worksheets/sheet1.xml",
        lambda x: x.replace("<v>77</v>", ""),
    )
    with pytest.raises(UserError, match="no results for the formulas in Twice"):
        change("delete rows where Twice is blank", file=file)


def test_ranges_and_columns_are_filled_from_grids_and_queries(change):
    result = change(
        {"action": "set", "sheet": "Notes", "range": "A3", "values": [["2024-02-15", "7"], ['"7"', "=B3*2"]]},
        {
            "action": "set",
            "range": "Notes!D1",
            "sql": "SELECT '=' || max(Item) AS Last FROM data",
            "how": "with_header",
        },
        {
            "action": "add_column",
            "name": "Rank",
            "sql": "SELECT _row, rank() OVER (ORDER BY Qty) FROM _read.sales",
        },
        {"action": "set", "columns": ["Status"], "sql": "SELECT _row, 'Top' FROM _read.sales WHERE Rank = 5"},
        {"action": "delete_rows", "sql": "SELECT _row FROM _read.sales WHERE Rank = 1"},
    )
    notes = result.sheet("Notes")
    assert [notes[at].value for at in ("A3", "B3", "A4", "B4")] == [datetime(2024, 2, 15), 7, "7", 14]
    assert (notes["D1"].value, notes["D2"].value, notes["D2"].data_type) == ("Last", "=Washer", "s")
    assert (result.column("I", 4, 7), result.column("H", 7, 7)) == ([2, 4, 3, 5], ["Top"])


@pytest.mark.parametrize(
    "sql", ["SELECT Qty FROM data", "SELECT 3 AS _row", "SELECT _row FROM _read.sales WHERE false"]
)
def test_a_query_can_delete_only_records_that_it_names_by_row(change, sql):
    with pytest.raises(UserError, match="The query must give"):
        change({"action": "delete_rows", "sql": sql})


def test_many_steps_are_summed_up_in_a_few_lines(change):
    result = change(*({"action": "set", "range": f"K{row}", "value": row} for row in range(1, 271)))
    assert len(result.revision.summaries) == 5 and "270 cells" in result.revision.summaries[-1]
    assert len(result.revision.report.summaries) == 270


def test_read_options_follow_the_rows_that_they_name(change):
    result = change("insert 2 rows at 1, then sort by Qty and rename Sales to Data", range="Sales!A3:H7")
    assert result.revision.read_options == {"sheet": "Data", "range": "A5:H9"}
    assert result.column("D", 6, 10) == [1, 3, 7, 10, 50]


def test_the_agents_tool_offers_every_action_and_key():
    from core.agent._tools import TOOLS

    offered = TOOLS["edit_workbook"].schema.parameters["properties"]["edits"]["items"]["properties"]
    keys = (
        " ".join(f"{each.needs} {each.takes}" for each in ACTIONS.values())
        .replace("|", " ")
        .replace("/", " ")
    )
    assert offered["action"]["enum"] == list(ACTIONS) and set(offered) == {"action", *keys.split()}
