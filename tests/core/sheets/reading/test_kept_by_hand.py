"""Sheets as people paste, copy and keep them."""

import pytest

from tests.support.tables import tables_of, write_csv, write_xlsx
from tests.support.workbooks import building

SALES = [["Region", "Note", "Sales"], ["North", "tea, loose", 1200.5], ["South", "nuts", 80], ["East", "", 7]]


def rows_of(tables):
    return tables.query(f"FROM {tables.main.source}").rows


@pytest.mark.parametrize("mark", ",;|")
def test_a_csv_pasted_into_one_column_reads_as_the_csv_does(tmp_path, mark):
    path = write_csv(tmp_path / "sales.csv", SALES, delimiter=mark)
    pasted = tables_of(
        tmp_path, write_xlsx(tmp_path / "p.xlsx", [[line] for line in path.read_text().splitlines()])
    )
    assert rows_of(pasted) == rows_of(tables_of(tmp_path, path))
    assert [note.kind for note in pasted.main.notes] == ["pasted"]


@pytest.mark.parametrize("first", ["Address", "9 Elm Row, Leith, UK"])
def test_a_list_of_addresses_stays_one_column(tmp_path, first):
    rows = [[first], *([f"{n} High St, Bath, UK"] for n in range(1, 6))]
    assert len(tables_of(tmp_path, write_xlsx(tmp_path / "a.xlsx", rows)).main.columns) == 1


def test_a_header_that_comes_again_under_each_date_is_no_row(tmp_path):
    days = [
        [[f"0{day}.10.17", "Ann", "Bob"], ["Design"], ["Meetings", day, 1], ["Coding"], ["Research"], []]
        for day in range(1, 9)
    ]
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "hours.xlsx", [row for day in days for row in day]))
    assert tables.query("SELECT sum(Ann), sum(Bob) FROM data").rows == [(36, 8)]
    assert not any(column.unusable for column in tables.main.columns)


def test_an_entry_whose_reference_is_opening_balance_is_kept(tmp_path):
    rows = [
        ["Reference", "Name", "Account", "Debit"],
        ["Opening balance", "Till", "1-110", 50],
        *(["", name, f"1-12{n}", 100 + 7 * n] for n, name in enumerate(("Bank", "Stock", "Vans", "Land"))),
    ]
    assert tables_of(tmp_path, write_csv(tmp_path / "j.csv", rows)).query(
        "SELECT sum(Debit) FROM data"
    ).rows == [(492,)]


def test_a_whole_record_that_sums_the_others_is_kept(tmp_path):
    sizes = [3607, 7213, 1811, 907, 14419]
    header = ["Summary", "Created", *(f"Field {letter}" for letter in "ABCDEFGH"), "Estimate"]
    rows = [
        [f"Task {n}", f"2025-01-1{n}", *(f"{letter}-{n}" for letter in "abcdefgh"), size]
        for n, size in enumerate([*sizes, sum(sizes)])
    ]
    assert tables_of(tmp_path, write_csv(tmp_path / "t.csv", [header, *rows])).main.rows == 6


@pytest.mark.parametrize(
    ("names", "main"), [(("Sales old", "Sales"), "Sales"), (("Old Town", "Harbour"), "Old Town")]
)
def test_an_old_sheet_gives_way_only_to_its_namesake(tmp_path, names, main):
    path = write_xlsx(tmp_path / "book.xlsx", **dict.fromkeys(names, SALES))
    assert tables_of(tmp_path, path).main.sheet == main


def test_an_item_whose_quantity_is_a_sum_of_others_is_kept(tmp_path):
    covers = [[f"Cover {n}", 400 + n, 2 + n, (400 + n) * (2 + n)] for n in range(6)]
    with building(tmp_path / "parts.xlsx", "Parts") as (_, sheet):
        for at, row in enumerate([["Item", "Qty", "Price", "Amount"], ["Plug", 0, 3, 0], *covers]):
            sheet.write_row(at, 0, row)
        sheet.write_formula("B2", "=SUM(B3:B8)", None, 2415)
        sheet.write_formula("D2", "=B2*C2", None, 7245)
    assert tables_of(tmp_path, tmp_path / "parts.xlsx").main.rows == 7


def test_a_run_of_equal_rows_is_no_difference_of_itself(tmp_path):
    alike = [[f"Socket {letter}", 253, 177, 74.5] for letter in "ABCD"]
    rows = [["Item", "Held", "Needed", "Left"], ["Diode", 30, 2100, 70], *alike, ["Board", 175, 12, 3]]
    assert tables_of(tmp_path, write_csv(tmp_path / "parts.csv", rows)).main.rows == 6


def test_amounts_in_dynamic_arrays_or_several_formats_are_no_percentages(tmp_path):
    with building(tmp_path / "report.xlsx", "Report") as (book, sheet):
        sheet.write_row("A1", ["Line", "Spilt", "Typed"])
        codes = ["#,##0", "0%", "0.00", "#,##0.0", "0%", "0"]
        for row, code in enumerate(codes, 1):
            style, value = book.add_format({"num_format": code}), 0.25 if "%" in code else 1000 + 37 * row
            sheet.write(row, 0, f"Line {row}")
            sheet.write(row, 2, value, style)
            if "%" in code:
                sheet.write(row, 1, value, style)
            else:
                sheet.write_dynamic_array_formula(row, 1, row, 1, f"=C{row + 1}", style, value)
    assert not any(column.percent for column in tables_of(tmp_path, tmp_path / "report.xlsx").main.columns)
