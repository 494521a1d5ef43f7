import re
import shutil
import subprocess
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pytest
import xlsxwriter

from core.errors import UserError
from core.sheets.reading.formats import _workbooks
from core.sheets.writing import Field, Sheet, write_workbook
from tests.support.tables import write_xlsx

ROWS = [["Item", "Amount"], ["A", 1.5], ["B", 2]]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A workbook with a merged header, an error, formats, and hidden parts."""
    path = tmp_path_factory.mktemp("awkward") / "awkward.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet("Main")
        sheet.write("A1", "Quarterly figures")
        for cells, text in (("A3:A4", "Region"), ("B3:B4", "Day"), ("C3:D3", "Sales"), ("A5:A6", "North")):
            sheet.merge_range(cells, text)
        sheet.write_row("C4", ["Net", "Share"])
        sheet.write("A7", "South")
        sheet.write_column("B5", [date(2024, 1, day) for day in (1, 2, 3)])
        sheet.write_column(
            "C5", [1234567890123.45, 0.1 + 0.2], book.add_format({"num_format": "[$€-407] #,##0.00"})
        )
        sheet.write_formula("C7", "=1/0", None, "#DIV/0!")
        sheet.write_column("D5", [0.65, 0.2, 0.15], book.add_format({"num_format": "0%"}))
        sheet.set_row(5, options={"hidden": True})
        secret = book.add_worksheet("Secret")
        for index in range(30):
            secret.write_row(index, 0, ["x", index] if index else ["Key", "Value"])
        secret.hide()
    return path


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_workbook_reads_the_same_in_each_format(read, awkward, suffix):
    if suffix != "xlsx":
        if not shutil.which("soffice"):
            pytest.skip("LibreOffice writes the other formats")
        profile = f"-env:UserInstallation={(awkward.parent / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", suffix, awkward.name]
        subprocess.run(command, cwd=awkward.parent, check=True, capture_output=True)
    file = read(awkward.with_suffix(f".{suffix}"))
    assert file.names == ["Region", "Day", "Sales Net", "Sales Share"]
    assert file.rows == [
        ("North", date(2024, 1, 1), Decimal("1234567890123.45"), Decimal("0.65")),
        ("North", date(2024, 1, 2), Decimal("0.3"), Decimal("0.2")),
        ("South", date(2024, 1, 3), None, Decimal("0.15")),
    ]
    assert file.column("Sales Share").percent
    assert "%" in file.column("Sales Share").number_format
    assert file.column("Sales Net").currency in ("€", "EUR")
    assert file.note("errors").cells == ("C7",)
    assert "row 6" in file.note("hidden_rows").message
    assert "Secret" in file.note("hidden_sheets").message


def test_every_sheet_is_kept_and_named(read, tmp_path):
    path = write_xlsx(tmp_path / "t.xlsx", Cover=[["Report"]], 売上=ROWS, 費用=ROWS, data=ROWS)
    file = read(path)
    assert [(table.name, table.sheet) for table in file.tables] == [
        ("売上", "売上"),
        ("費用", "費用"),
        ("t_data", "data"),
    ]
    assert "費用 and data" in file.note("other_sheets").message
    assert "Cover" in file.note("skipped_sheets").message
    chosen = read(path, sheet="費用").main
    assert (chosen.sheet, chosen.position) == ("費用", 1)
    with pytest.raises(UserError, match=r"no sheet Costs\. Its sheets: Cover, 売上"):
        read(path, sheet="Costs")


def test_a_formula_without_a_value_is_reported(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [*ROWS, ["C", "=B2+B3"], ["D", 9]]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    file = read(tmp_path / "t.xlsx")
    assert (file.values("Amount")[2], file.note("uncalculated").cells) == (None, ("B4",))


def test_the_1904_system_and_cell_formats(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"date_1904": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Day", "Zip", "Start", "Worked", "Paid"])
        for row, currency in ((1, "[$$-409]0"), (2, "[$€-407]0")):
            values = (date(2024, 1, row), 1500 + row, time(9, row), timedelta(hours=30), 5)
            for column, code in enumerate(("d mmm yy", "00000", "hh:mm", "[h]:mm", currency)):
                sheet.write(row, column, values[column], book.add_format({"num_format": code}))
    file = read(tmp_path / "t.xlsx")
    assert file.rows[0] == (date(2024, 1, 1), "01501", time(9, 1), 30, 5)
    assert file.column("Paid").mixed_units == ("$", "€")
    paid = f"""SELECT "before" FROM {file.tables.changes(file.main)} WHERE "column" = 'Paid'"""
    assert file.tables.query(paid).rows == [("$5",), ("€5",)]


@pytest.mark.parametrize("address", ["XFD1048576", "A1048576", "XFD2"])
def test_a_far_stray_cell(read, tmp_path, address):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(ROWS):
            sheet.write_row(index, 0, row)
        sheet.write(address, "x")
    file = read(tmp_path / "t.xlsx")
    assert (file.main.range, len(file.tables)) == ("A1:B3", 1)
    assert any(address in note.cells for note in file.main.notes)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    ],
    ids=["no addresses", "namespace prefix"],
)
def test_xml_as_other_programs_write_it(read, tmp_path, rewrite):
    plain = write_xlsx(tmp_path / "plain.xlsx", [*ROWS, ["C", 4]])
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as target:
        for name in source.namelist():
            xml = source.read(name).decode()
            if "sheet1" in name:
                xml = rewrite(xml.replace('"B4"><v>4', '"B4" t="e"><v>#REF!'))
            target.writestr(name, xml)
    assert read(tmp_path / "t.xlsx").note("errors").cells == ("B4",)


# A column, and a value that fastexcel would change there.
MISFITS = [(3, 1e-12), (3, "NA"), (3, True), (3, "12"), (3, date(2024, 5, 1)), (0, 7), (0, "NA"), (1, 45000)]
MISFITS += [(1, "soon"), (6, 1)]


@pytest.mark.parametrize("misfits", [[], MISFITS])
def test_the_fast_path_gives_what_the_reference_gives(read, tmp_path, monkeypatch, misfits):
    rows = [
        [
            f"Item {n}",
            date(2024, 1, 1) + timedelta(n),
            datetime(2024, 1, 1, n % 24, 7, 9),
            n / 8,
            n % 2 == 0,
            f"{n:04}",
        ]
        for n in range(220)
    ]
    rows[90], rows[95][3] = [], None
    for row, (column, value) in enumerate(misfits, start=100):
        rows[row][column : column + 1] = [value]
    rows = [[], ["Report"], ["Item", "Day", "At", "Amount", "Paid", "Code"], *rows, ["Total", "", "", 5]]
    path = write_xlsx(tmp_path / "t.xlsx", [["", *row] for row in rows])
    reference, accepted, checked = read(path), [], _workbooks.load_checked
    monkeypatch.setattr(_workbooks, "FAST_PATH_BYTES", 0)
    monkeypatch.setattr(
        _workbooks, "load_checked", lambda *args: accepted.append(checked(*args)) or accepted[0]
    )
    fast = read(path)
    assert any(accepted)
    assert fast.main == reference.main
    query = f"FROM {fast.main.source}"
    assert fast.tables.query(query) == reference.tables.query(query)


def test_the_products_own_workbook_leads_with_its_first_sheet(read, tmp_path):
    fields = [Field("Item"), Field("Amount", "integer")]
    sheets = [Sheet("Clean", fields, [("A", 1), ("B", 5)]), Sheet("Changes", fields, [("C", 2)] * 30)]
    write_workbook(tmp_path / "t.xlsx", sheets)
    file = read(tmp_path / "t.xlsx")
    assert (file.main.sheet, file.rows) == ("Clean", [("A", 1), ("B", 5)])


def test_a_large_sheet_of_inline_strings_and_no_extent_takes_the_fast_path(read, tmp_path, monkeypatch):
    book = openpyxl.Workbook(write_only=True)
    sheet, rows = book.create_sheet(), [(f"Item {n}", date(2024, 1, 5), n) for n in range(50)]
    for row in [
        ("Item", "Day", "Amount"),
        *rows,
        ("Later", date(2024, 1, 6), "=1+1"),
        ("Bad", None, "#REF!"),
    ]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    monkeypatch.setattr(_workbooks, "FAST_PATH_BYTES", 0)
    monkeypatch.delattr(_workbooks, "_calamine_rows")
    file = read(tmp_path / "t.xlsx")
    assert file.rows[:50] == rows
    assert (file.note("uncalculated").cells, file.note("errors").cells) == (("C52",), ("C53",))
