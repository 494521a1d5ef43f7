"""Sheets as people paste, copy and keep them."""

from random import Random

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
    sizes = [360713, 721319, 181127, 90731, 1441937]
    header = ["Summary", "Created", *(f"Field {letter}" for letter in "ABCDEFGHIJ"), "Estimate"]
    rows = [
        [f"Task {n}", f"2025-01-1{n}", *(f"{letter}-{n}" for letter in "abcdefghij"), size]
        for n, size in enumerate([*sizes, sum(sizes)])
    ]
    rows[-1][2] = ""
    assert tables_of(tmp_path, write_csv(tmp_path / "t.csv", [header, *rows])).main.rows == 6


@pytest.mark.parametrize(
    ("names", "main"),
    [
        (("Old Sales", "Sales"), "Sales"),
        (("Sales old", "Current"), "Current"),
        (("Old Town", "Harbour"), "Old Town"),
    ],
)
def test_an_old_sheet_gives_way_and_a_place_does_not(tmp_path, names, main):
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
    linked = [[f"Part {n}", 30 + 7 * n, 2100 - 93 * n, 70 + n * n, f"shop/{n}"] for n in range(20)]
    alike = [[f"Socket {letter}", 253, 177, 74.5, ""] for letter in "ABCD"]
    rows = [["Item", "Held", "Needed", "Left", "Link"], *linked[:15], *alike, *linked[15:]]
    assert tables_of(tmp_path, write_csv(tmp_path / "parts.csv", rows)).main.rows == 24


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


def test_a_list_of_things_counted_mostly_once_loses_no_row(tmp_path):
    random = Random(3)
    rows = [
        [
            f"Tool {n}",
            *(random.choice(["", "", word]) for word in ("Acme", "Blue")),
            random.choice([1] * 9 + [2, 5]),
            random.choice(["", *["Shelf"] * 5]),
            random.choice(["", *["Hand"] * 5]),
        ]
        for n in range(150)
    ]
    path = write_csv(tmp_path / "tools.csv", [["Name", "Maker", "Look", "Quantity", "Place", "Kind"], *rows])
    assert tables_of(tmp_path, path).main.rows == 150


def test_captions_in_a_column_of_numbers_are_no_rows(tmp_path):
    parts = [[f"Part {n}", 20 + n, 3.5 * n] for n in range(1, 8)]
    below = [[], [None, "Each lock", 2.58], [None, "Each device", 4.9], [None, "All devices", 98]]
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "p.xlsx", [["Part", "Qty", "Cost"], *parts, *below]))
    assert tables.query("SELECT count(*), sum(Cost) FROM data").rows == [(7, 98)]


def test_balances_and_totals_are_still_left_out_of_full_rows(tmp_path):
    entries = [[f"2024-01-0{n}", "Bank", "", 10 * n + 3] for n in range(2, 9)]
    opening, closing = (
        ["2024-01-01", "Bank", "Opening balance", 5000],
        ["2024-01-31", "Bank", "Closing balance", 5371],
    )
    path = write_csv(tmp_path / "b.csv", [["Date", "Account", "Note", "Amount"], opening, *entries, closing])
    assert tables_of(tmp_path, path).main.rows == 7
    sales = [[f"Shop {n // 2}", ("Online", "Store")[n % 2], 100 + 37 * n] for n in range(8)]
    path = write_csv(tmp_path / "m.csv", [["Shop", "Metric", "Amount"], *sales, ["Total", "", 1836]])
    assert tables_of(tmp_path, path).main.rows == 8
