import zipfile
from datetime import date

import pytest

from core.errors import UserError
from core.sheets.editing import (
    FillColumn,
    FormatCells,
    SetCells,
    Typed,
    WouldLoseError,
    audit_workbook,
    edited_name,
    evaluate_formula,
)
from tests.support.workbooks import values


@pytest.mark.parametrize(
    ("before", "cell", "value", "after"),
    [
        (b"a,b\n1,2\n", "B2", 42, b"a,b\n1,42\n"),
        (b"\xef\xbb\xbfa;b\r\n1,5;2,5", "B2", Typed("3.25"), b"\xef\xbb\xbfa;b\r\n1,5;3,25"),
        (b'"a","b"\n"x\ny","2"\n"z","3"\n', "B3", "q", b'"a","b"\n"x\ny","2"\n"z","q"\n'),
        (b"a,b\n007, x \n", "A1", 'say "hi", ok', b'"say ""hi"", ok",b\n007, x \n'),
        (b"caf\xe9\tb\n1\t2\n", "B2", "€", b"caf\xe9\tb\n1\t\x80\n"),
        ("a|b\n1|2\n".encode("utf-16"), "A2", "é", "a|b\né|2\n".encode("utf-16")),
        (b"n\n1,5\n2,5\n", "A2", 3.5, b"n\n3,5\n2,5\n"),
        ("地区,销售\n北京,1\n".encode("gbk"), "A2", "上海", "地区,销售\n上海,1\n".encode("gbk")),
        (b"sep=;\na;b\n1;2\n", "A2", 9, b"sep=;\na;b\n9;2\n"),
        (b"a,b\r\n1,2", "C4", 9, b"a,b\r\n1,2\r\n,\r\n,,9"),
        (b"day,n\n31/01/2024,1\n", "A2", date(2024, 3, 2), b"day,n\n02/03/2024,1\n"),
        (b"day,n\n01/31/2024,1\n", "A2", Typed("03/02/2024"), b"day,n\n03/02/2024,1\n"),
        (b"a,b\n1,2\n", "B2", "'=cmd()", b"a,b\n1,'=cmd()\n"),
        (b"a,b\n1,2\n", "B2", Typed("12.5%"), b"a,b\n1,12.5%\n"),
    ],
)
def test_a_csv_keeps_its_dialect(source, target, edit, before, cell, value, after):
    source.write_bytes(before)
    edit(SetCells("", cell, value))
    assert target.read_bytes() == after


def test_a_csv_takes_a_column_of_values_and_nothing_richer(source, target, edit):
    source.write_bytes(b"caf\xe9;n\nx;1,5\ny;2\n")
    edit(FillColumn("", "m", [0.5, "z"]))
    assert target.read_bytes() == b"caf\xe9;n;m\nx;1,5;0,5\ny;2;z\n"
    assert evaluate_formula(source, None, "=SUM(B:B)") == 3.5
    assert edited_name(source, "a.csv") == "a.csv"
    for change in (SetCells("", "A1", "=B2"), FormatCells("", "A1", "0"), SetCells("", "A1", "数")):
        with pytest.raises(UserError, match="/convert xlsx"):
            edit(change)


def test_another_format_says_what_would_be_lost_first(source, target, edit):
    names = ("office", "table", "text")
    namespaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in names)
    cell = '<table:table-cell office:value-type="float" office:value="7"/>'
    error = '<table:table-cell office:value-type="string"><text:p>#N/A</text:p></table:table-cell>'
    sheet = (
        f'<table:table table:name="Plan"><table:table-row>{cell * 2}{error}</table:table-row></table:table>'
    )
    with zipfile.ZipFile(source, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        body = f"<office:body><office:spreadsheet>{sheet}</office:spreadsheet></office:body>"
        archive.writestr(
            "content.xml", f"<office:document-content {namespaces}>{body}</office:document-content>"
        )
    with pytest.raises(WouldLoseError, match="formulas become their results"):
        edit(SetCells("Plan", "A1", 1))
    assert not target.exists()
    edit(SetCells("Plan", "A1", 1), accept_losses=True)
    assert (values(target, "A1", "B1"), edited_name(source, "plan.ods")) == ([1, 7], "plan.xlsx")
    audit = audit_workbook(source)
    assert "Save it as .xlsx" in audit.limits[0]
    assert [finding.place for finding in audit.findings] == ["Plan!C1"]
