import contextlib
import io
import random
import zipfile

import pytest

from core.errors import UserError
from core.sheets import ReadLimits, ReadOptions
from core.sheets.reading import build_cache
from core.sheets.reading.formats import _xlsx_scan
from tests.support.tables import write_xlsx

COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
ROWS = [["Item", "Amount"], *[[f"Item {n}", n] for n in range(50)]]


def zipped(*names):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in names:
            archive.writestr(name, "a,b\n1,2\n")
    return content.getvalue()


CASES = {
    "is empty \\(0 bytes": b"",
    "is empty: it has no filled cells": b" \n,,\n\n",
    "has no table": b"Name,Amount\n",
    "has no table: I found": b"Hi team, here are the numbers.\nSales are up, costs are down.\nThanks, Ann\n",
    "is an image": b"\x89PNG\r\n\x1a\n" + bytes(20),
    "is a Word document": zipped("word/document.xml"),
    "is a zip archive": zipped("sales.csv"),
    "is a compressed archive": b"\x1f\x8b\x08\0",
    "holds unreadable data": random.Random(1).randbytes(4000),
    "encrypted with a password": COMPOUND_FILE + "EncryptedPackage\0".encode("utf-16-le"),
    "is damaged or incomplete": COMPOUND_FILE,
    "is damaged": zipped("xl/workbook.xml"),
    "web page or XML file with no table": b"<!DOCTYPE html><html><body>Sign in</body></html>",
    "isn't valid JSON": b'[{"a": 1}, {"a"',
}


@pytest.mark.parametrize("cause", CASES)
def test_the_message_names_the_cause_and_nothing_is_left_behind(tmp_path, cause):
    (tmp_path / "blob").write_bytes(CASES[cause])
    with pytest.raises(UserError, match=f"^sales.xlsx .*{cause}"):
        build_cache(tmp_path / "blob", "sales.xlsx", tmp_path / "cache", ReadOptions(), ReadLimits())
    assert [path.name for path in tmp_path.iterdir()] == ["blob"]


def test_a_workbook_cut_short(read, tmp_path):
    with pytest.raises(UserError, match="damaged or incomplete"):
        read(write_xlsx(tmp_path / "t.xlsx", ROWS).read_bytes()[:-200])


def test_a_sheet_padded_without_end_is_refused_early(read, tmp_path, monkeypatch):
    monkeypatch.setattr(_xlsx_scan, "_MAX_ROW_BYTES", 2**20)
    with (
        zipfile.ZipFile(write_xlsx(tmp_path / "plain.xlsx", ROWS)) as plain,
        zipfile.ZipFile(tmp_path / "t.xlsx", "w") as padded,
    ):
        for name in plain.namelist():
            padded.writestr(name, plain.read(name).replace(b"</sheetData>", b" " * 2**22 + b"</sheetData>"))
    with pytest.raises(UserError, match="damaged"):
        read(tmp_path / "t.xlsx")


def test_a_damaged_workbook_is_refused_or_read_right(read, tmp_path):
    content, chance = write_xlsx(tmp_path / "t.xlsx", ROWS).read_bytes(), random.Random(7)
    for _ in range(8):
        at = chance.randrange(len(content))
        with contextlib.suppress(UserError):
            assert read(content[:at] + chance.randbytes(8) + content[at + 8 :]).rows == [
                *map(tuple, ROWS[1:])
            ]


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        (ReadLimits(max_file_bytes=1024), "too large: .* the limit is 1 KB"),
        (ReadLimits(max_unpacked_bytes=2048), "unpacks to .* the limit is 2 KB"),
        (ReadLimits(max_cells=100), "more than 100 filled cells"),
    ],
)
def test_a_refusal_names_the_limit(read, tmp_path, limits, message):
    with pytest.raises(UserError, match=message):
        read(write_xlsx(tmp_path / "t.xlsx", ROWS), limits=limits)


def test_the_cell_limit_holds_for_text_files(read):
    with pytest.raises(UserError, match="more than 100 filled cells"):
        read("a,b\n" + "x,1\n" * 60, limits=ReadLimits(max_cells=100))


@pytest.mark.parametrize(
    "option",
    [{"range": "A1"}, {"header": "0"}, {"header": "4-3"}, {"decimal": ";"}, {"dates": "uk"}, {"totals": "x"}],
)
def test_a_bad_override_says_what_is_allowed(option):
    [(key, value)] = option.items()
    with pytest.raises(UserError, match=f"{key}={value} isn't .* {key}="):
        ReadOptions(**option)
