import struct
import zipfile
from datetime import date
from decimal import Decimal

import pytest

LINKS = """<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="rId1" Type="x/worksheet" Target="worksheets/sheet1.bin"/>
<Relationship Id="rId2" Type="x/styles" Target="styles.bin"/>
<Relationship Id="rId3" Type="x/sharedStrings" Target="sharedStrings.bin"/></Relationships>"""


def record(kind, data=b""):
    head = bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])
    return head + bytes([len(data)]) + data


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def row(number, *cells, first=0):
    """Each cell is its record's type, its style and its value's bytes."""
    return record(0, struct.pack("<I", number - 1) + bytes(13)) + b"".join(
        record(kind, struct.pack("<II", column, style) + value)
        for column, (kind, style, value) in enumerate(cells, start=first)
    )


def write_xlsb(path, more):
    shared, hundredths, short_double = (
        bytes(4),
        struct.pack("<i", -125 << 2 | 3),
        struct.pack("<d", 45322)[4:],
    )
    cells = (
        row(1, *((6, 0, wide(name)) for name in ("Item", "Amount", "Day", "Paid")))
        + row(2, (7, 0, shared), (2, 0, hundredths), (2, 1, short_double), (4, 0, b"\1"))
        + row(3, (6, 0, wide("Ink")), (5, 0, struct.pack("<d", 2.1)), (3, 0, b"\x2a"), (4, 0, b"\0"))
    )
    styles = b"".join(record(47, struct.pack("<HH", 0, code) + bytes(12)) for code in (0, 14))
    sheets = record(156, bytes(8) + wide("rId1") + wide("Sales"))
    parts = {
        "workbook.bin": record(153, bytes(12)) + sheets + record(144) + record(132),
        "_rels/workbook.bin.rels": LINKS,
        "styles.bin": record(617, struct.pack("<I", 2)) + styles + record(618),
        "sharedStrings.bin": record(159, struct.pack("<II", 1, 1)) + record(19, b"\0" + wide("Pen")),
        "worksheets/sheet1.bin": record(148, bytes(16)) + record(145) + cells + more + record(146),
    }
    with zipfile.ZipFile(path, "w") as package:
        for name, content in parts.items():
            package.writestr(f"xl/{name}", content)
    return path


@pytest.mark.parametrize(
    "stray", [b"", row(2**20, (6, 0, wide("x")), first=2**14 - 1)], ids=["dense", "stray"]
)
def test_a_binary_workbook_reads_the_same_with_a_far_stray_cell(read, tmp_path, stray):
    file = read(write_xlsb(tmp_path / "t.xlsb", stray))
    assert file.rows == [
        ("Pen", Decimal("-1.25"), date(2024, 1, 31), True),
        ("Ink", Decimal("2.1"), None, False),
    ]
    assert file.note("errors").cells == ("C3",)
    assert any("XFD1048576" in note.cells for note in file.main.notes) == bool(stray)
