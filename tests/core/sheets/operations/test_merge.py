import pytest

from core.errors import UserError
from core.sheets.operations import merge, pivot
from skills._operation import reply_of
from tests.support.operations import csv_tables, perform, said, workbook_of
from tests.support.tables import tables_of, write_xlsx

JAN = [["Ref", "Team", "Amount"], ["r1", "Ops", "10.50"], ["r2", "Web", "20.00"], ["r3", "Ops", "7.00"]]
FEB = [
    ["amount", "REF", "Team", "Memo"],
    [20, "r2", "Web", "again"],
    [8, "r3", "Ops", ""],
    [400, "r4", "Web", "=1+1"],
]
SALES = [
    ["Order", "Customer", "Amount"],
    ["o1", "acme", 10],
    ["o2", "Bolt", 20],
    ["o3", "Zed", 45],
    ["o4", "Bolt", 1],
]
CUSTOMERS = [
    ["Customer", "City", "Tier"],
    ["Acme", "Oslo", "A"],
    ["Bolt", "Rome", "B"],
    ["Bolt", "Pisa", "B"],
    ["Core", "Bern", "C"],
]


@pytest.fixture(scope="module")
def months(tmp_path_factory):
    return csv_tables(tmp_path_factory.mktemp("months"), jan=JAN, feb=FEB)


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    return csv_tables(tmp_path_factory.mktemp("lists"), sales=SALES, customers=CUSTOMERS)


def test_stacks_by_name_and_reports_overlaps(months, tmp_path):
    outcome = perform(merge, months, "", tmp_path)
    book = workbook_of(outcome)
    assert book["Merged"][0] == ["Ref", "Team", "Amount", "Memo", "Source", "Source row"]
    assert book["Merged"][1] == ["r1", "Ops", 10.5, None, "jan.csv", 2]
    assert book["Merged"][6] == ["r4", "Web", 400, "=1+1", "feb.csv", 4]
    assert book["Overlaps"][1:] == [
        ["Same row", "feb.csv", 2, "jan.csv", 3],
        ["Same Ref", "feb.csv", 3, "jan.csv", 4],
    ]
    assert "465.50" in outcome.headline and "lacks the column: Memo" in said(outcome)


def test_overlaps_are_removed_on_request(months, tmp_path):
    outcome = perform(merge, months, "remove duplicates", tmp_path)
    assert outcome.data["row_count"] == 5
    assert "445.50" in outcome.headline


def test_stacks_the_sheets_of_one_file(tmp_path):
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "b.xlsx", Jan=JAN, Feb=FEB, Mar=JAN))
    assert perform(merge, tables, "", tmp_path).data["row_count"] == 9
    assert [row[-2] for row in workbook_of(perform(merge, tables, "Mar Feb", tmp_path))["Merged"][1::3]] == [
        "Mar",
        "Feb",
    ]


def test_files_in_different_currencies_stay_apart_in_the_result_too(tmp_path):
    us, eu = (
        [["Team", "Amount"], ["Ops", f"{sign}10.00"], ["Web", f"{sign}{n}.00"]] for sign, n in ("$1", "€2")
    )
    outcome = perform(merge, csv_tables(tmp_path, us=us, eu=eu), "", tmp_path)
    assert "$11.00 and €12.00" in outcome.headline and "$ in us.csv and € in eu.csv" in said(outcome)
    merged = tables_of(tmp_path, outcome.saved.table)
    assert perform(pivot, merged, "Amount", tmp_path).data["rows"] == [["$", 11], ["€", 12]]


@pytest.mark.parametrize("text", ["on customer", ""])
def test_a_lookup_never_multiplies_rows_unasked(lists, tmp_path, text):
    outcome = perform(merge, lists, text, tmp_path)
    book = workbook_of(outcome)
    assert [row[3] for row in book["Merged"]] == ["City", "Oslo", "Rome", None, "Rome"]
    assert book["Unmatched"][-1] == [4, "o3", "Zed", 45]
    assert book["Unused"][-1] == [5, "Core", "Bern", "C"]
    assert book["Repeated keys"][-1] == ["Bolt", 2, 2, "3, 4"]
    assert "multiply rows (adding 2 rows)" in said(outcome)


def test_every_match_on_request_says_that_the_total_grew(lists, tmp_path):
    outcome = perform(merge, lists, "on Customer all", tmp_path)
    assert outcome.data["row_count"] == 6
    assert "adds 2 rows, whose figures count again" in said(outcome)


def test_the_merged_sheet_is_the_main_table_when_read_again(tmp_path):
    many = [*CUSTOMERS, *([f"Other {n}", "Bern", "C"] for n in range(300))]
    outcome = perform(merge, csv_tables(tmp_path, sales=SALES, customers=many), "on Customer", tmp_path)
    assert tables_of(tmp_path, outcome.saved.table).main.sheet == "Merged"


def test_keys_may_have_different_names(tmp_path):
    tables = csv_tables(
        tmp_path, sales=SALES, clients=[["Client", "Town"], ["Zed", "Graz"], ["Acme", "Oslo"]]
    )
    assert perform(merge, tables, "on Customer = Client", tmp_path).data["unmatched"] == 2
    for text, message in (("", "different columns"), ("on Customer", "Customer = that name")):
        with pytest.raises(UserError, match=message):
            perform(merge, tables, text, tmp_path)


def test_abbreviated_headers_stack_as_one_column(tmp_path):
    jan = [["Employee No", "Dept", "Tax"], ["01", "Ops", 1]]
    feb = [["department", "Taxable", "Emp #"], ["IT", 20, "02"]]
    outcome = perform(merge, csv_tables(tmp_path, jan=jan, feb=feb), "", tmp_path)
    assert workbook_of(outcome)["Merged"][2][:4] == ["02", "IT", None, 20]
    assert "Employee No = Emp # and Dept = department" in said(outcome)


def test_rows_past_excels_limit_are_kept_and_never_become_a_partial_current_file(
    months, tmp_path, monkeypatch
):
    monkeypatch.setattr("core.sheets.writing._book.EXCEL_ROWS", 3)
    monkeypatch.setattr("core.sheets.operations.output._saving._EXCEL_ROWS", 3)
    outcome = perform(merge, months, "", tmp_path)
    pages = [rows[1:] for name, rows in workbook_of(outcome).items() if name.startswith("Merged")]
    assert len(pages) > 1
    assert sum(map(len, pages)) == sum(table.rows for table in months)
    assert "further sheets" in outcome.saved.notes[0]
    assert outcome.saved.table is None


def test_many_sheets_get_a_short_reply_and_a_full_list(tmp_path):
    sheets = {f"Shop {n}": [["Item", "Sales"], [f"Tea {n}", n], ["Cake", 5]] for n in range(1, 14)}
    sheets["Shop 13"] = [["Item", "Sales", "Note"], ["Tea 13", 13, "new"], ["Cake", 5, "old"]]
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "shops.xlsx", **sheets))
    outcome = perform(merge, tables, "remove duplicates", tmp_path)
    assert outcome.headline.endswith("14 rows, with Sales of 96.")
    assert len(reply_of(outcome).text.splitlines()) <= 12
    assert (
        "Left blank for Shop 1, Shop 2, Shop 3 and 9 more, which lack the column: Note." in outcome.warnings
    )
    assert workbook_of(outcome)["Sources"][-1] == ["Shop 13", "shops.xlsx, Shop 13!A1:C3", 1, "Sales: 13"]


def test_sheets_that_were_not_read_are_not_left_out_unsaid(tmp_path, monkeypatch):
    monkeypatch.setattr("core.sheets.reading._build._MAX_TABLES", 2)
    sheets = {f"Shop {n}": [["Item", "Sales"], [f"Tea {n}", n]] for n in range(3)}
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "shops.xlsx", **sheets))
    assert perform(merge, tables, "", tmp_path).warnings[0].startswith("Read 2 of 3 tables.")
