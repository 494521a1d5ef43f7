import re
import struct
import zipfile

import pytest
import xlsxwriter

from core.sheets.reading.formats import _workbooks
from tests.support.tables import write_xlsx


@pytest.fixture
def staff(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "staff.xlsx") as book:
        for name in ("Staff", "Secret"):
            sheet = book.add_worksheet(name)
            for row, cells in enumerate([["Who", "Salary", "Days"], ["Ann", 900, 3], ["Bo", 700, 4]]):
                sheet.write_row(row, 0, cells)
            sheet.set_column(1, 1, None, None, {"hidden": True})
        sheet.hide()
    return tmp_path / "staff.xlsx"


def test_hidden_columns_and_sheets_are_marked(read, staff):
    file = read(staff)
    assert [column.hidden for column in file.main.columns] == [False, True, False]
    assert [table.hidden for table in file.found] == [False, True]


def test_what_is_asked_for_is_not_hidden(read, staff):
    kept = read(staff, hidden="keep")
    assert not any(part.hidden for table in kept.found for part in (table, *table.columns))
    assert not read(staff, sheet="Secret").main.hidden


def test_an_ods_with_no_mimetype_and_a_hidden_column(read, tmp_path):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    rows = "".join(
        "<table:table-row>"
        + "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in row)
        + "</table:table-row>"
        for row in [["Who", "Pay"], ["Ann", 9], ["Bo", 7]]
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as package:
        package.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">'
            f'<table:table-column/><table:table-column table:visibility="collapse"/>{rows}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    file = read(tmp_path / "t.ods")
    assert (file.values("Pay"), file.column("Pay").hidden) == ([9, 7], True)


def test_an_old_xls_that_names_no_code_page(read, tmp_path):
    def record(kind, data):
        return struct.pack("<HH", kind, len(data)) + data

    rows = [["Товар", "Остаток"], ["Гайка большая", "7"], ["Болт стальной", "15"]]
    labels = (
        record(4, struct.pack("<HH3xB", row, column, len(text)) + text.encode("cp1251"))
        for row, cells in enumerate(rows)
        for column, text in enumerate(cells)
    )
    path = tmp_path / "old.xls"
    path.write_bytes(record(9, struct.pack("<HH", 2, 16)) + b"".join(labels) + record(10, b""))
    file = read(path)
    assert file.values("Остаток") == [7, 15]
    assert "Windows-1251" in file.note("encoding").message
    assert read(path, encoding="cp1252").names[0] == "Òîâàð"


@pytest.mark.parametrize("extent", [b"", b'<dimension ref="A1"/>'])
def test_a_stray_cell_where_no_true_extent_is_declared(read, tmp_path, monkeypatch, extent):
    plain = write_xlsx(tmp_path / "plain.xlsx", [["Who", "n"], *([f"p{n}", 2] for n in range(50))])
    stray = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(tmp_path / "stray.xlsx", "w") as target:
        for name in source.namelist():
            xml = re.sub(rb"<dimension[^>]*>", extent, source.read(name))
            target.writestr(name, xml.replace(b"</sheetData>", stray))
    rectangles = []
    monkeypatch.setattr(_workbooks, "FAST_PATH_BYTES", 0)
    monkeypatch.setattr(_workbooks, "read_columns", lambda *arguments: rectangles.append(arguments))
    assert sum(read(tmp_path / "stray.xlsx").values("n")) == 100
    assert not rectangles
