"""Workbooks for the editing and audit tests."""

import zipfile
from contextlib import contextmanager

import openpyxl
import xlsxwriter

SHEET = "xl/worksheets/sheet1.xml"


@contextmanager
def building(path, name="Data", **options):
    with xlsxwriter.Workbook(path, options) as book:
        yield book, book.add_worksheet(name)


def workbook(path, cells, **options):
    """`cells` maps an address to a value, or to a formula and the result that Excel stored for it."""
    with building(path, **options) as (_, sheet):
        for address, value in cells.items():
            if isinstance(value, tuple):
                sheet.write_formula(address, value[0], None, value[1])
            else:
                sheet.write(address, value)
    return rewrite(path, "xl/workbook.xml", lambda xml: xml.replace(' fullCalcOnLoad="1"', ""))


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, part, change):
    contents = parts(path)
    contents[part] = change(contents.get(part, b"").decode()).encode()
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return path


def link_part(path, name, kind, content):
    """Add a part that belongs to the workbook."""
    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationship Id="{kind}" Type="{schema}/{kind}" Target="{name}"/></Relationships>'
    rewrite(path, "xl/_rels/workbook.xml.rels", lambda xml: xml.replace("</Relationships>", link))
    return rewrite(path, f"xl/{name}", lambda _: content)


def changed_parts(before, after):
    old, new = parts(before), parts(after)
    return {name for name in {*old, *new} if old.get(name) != new.get(name)}


def values(path, *addresses, formulas=False, sheet=0):
    """Read by another library than the one under test."""
    cells = openpyxl.load_workbook(path, data_only=not formulas).worksheets[sheet]
    return [cells[address].value for address in addresses]
