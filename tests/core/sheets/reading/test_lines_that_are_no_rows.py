"""Lines in and around a list that look like its rows."""

import pytest

from tests.support.tables import tables_of, write_xlsx

HEADER = ["No", "Name", "Basic", "Rent", "Travel", "Gross"]
STAFF = [[n, f"Person {n}", 1000 + 137 * n, 300 + 11 * n, 45, 1345 + 148 * n] for n in range(1, 7)]
ITEMS = [None, None, None, "Item", "Qty", "Total"]

SHEETS = {
    "placeholders above the header": [[f"Column{n}" for n in range(1, 7)], [None, "Pay"], HEADER, *STAFF],
    "a form's date above the header": [["Date", None, "2024-05-01", "Voucher", "V-1"], HEADER, *STAFF],
    "a data frame's numbers for rows and columns": [
        [None, *range(6)],
        *([n, *row] for n, row in enumerate([HEADER, *STAFF])),
    ],
    "prompts in spare rows": [HEADER, *STAFF, *[[None, "(choose)", None, "(choose)"]] * 7],
    "a rate under the header": [HEADER, [None, None, None, 0.3], *STAFF],
    "workings below": [
        HEADER,
        *STAFF,
        [],
        ["Highest", None, 1822],
        ["Over 1500", None, 3],
        ["Sum of two", None, 2959],
    ],
    "settings beside the header": [
        [*HEADER, None, "Markup:", 0.18],
        *([*row, None, None, None, 17 * row[0]] for row in STAFF),
    ],
    "items under each entry": [
        HEADER,
        *(
            line
            for row in STAFF
            for line in (
                row,
                ITEMS,
                [None, None, None, "Tea", 1, 45],
                [None, None, None, "Ink", 2, row[-1] - 45],
            )
        ),
    ],
}


@pytest.mark.parametrize("case", SHEETS)
def test_only_the_list_is_read(tmp_path, case):
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "pay.xlsx", SHEETS[case]))
    assert [column.name for column in tables.main.columns] == HEADER
    assert tables.query("SELECT count(*), sum(Gross) FROM data").rows == [(6, 11_178)]


def test_an_account_number_is_no_figure_to_part_a_table_at(tmp_path):
    rows = [
        [f"0{n}.12.2025", f"010104115190000{n}", None, f"Firm {n}", 100.5 * n, 3 * n] for n in range(1, 6)
    ]
    header = ["Date", "Correspondent", None, "Name", "Debit", "Credit"]
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "bank.xlsx", [header, *rows]))
    assert [column.name for column in tables.main.columns] == [name for name in header if name]


@pytest.mark.parametrize("spare", [[None, "(choose)", None, "(choose)"], [None, None, 0, 0, 0, 0]])
def test_an_entry_far_down_among_spare_rows_is_read(tmp_path, spare):
    rows = [HEADER, *STAFF[:5], *[spare] * 504, STAFF[5], *[spare] * 400]
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "pay.xlsx", rows))
    assert tables.query("SELECT count(nullif(Gross, 0)), sum(Gross) FROM data").rows == [(6, 11_178)]


def test_two_lists_with_no_headers_are_parted(tmp_path):
    left = [[f"Part {n}", 3.5 * n] for n in range(1, 10)]
    rows = [[*row, None, *([f"Bill {n}", 71 + n] if n % 2 else [])] for n, row in enumerate(left)]
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "costs.xlsx", [*rows, [None] * 3 + ["Post", 4]]))
    assert sorted(table.rows for table in tables) == [5, 9]


def test_captions_over_one_column_of_figures_are_read(tmp_path):
    rows = [["Balance"], [None, "The firm"], [None, "as at 31-May-26"], ["Capital", None, 14], ["Tax", 0.22]]
    rows += [["Creditors", 24.67], ["Other", 0.72]]
    assert tables_of(tmp_path, write_xlsx(tmp_path / "firm.xlsx", rows)).main.rows == 4


def test_uneven_rows_that_excel_left_in_one_cell_are_said_to_be(tmp_path):
    rows = [["id;item;amount"], ["1;Tea;9"], ["2;Ink; blue;45"]]
    [note] = tables_of(tmp_path, write_xlsx(tmp_path / "pasted.xlsx", rows)).main.notes
    assert "parted by “;”" in note.message
