"""A model of a workbook in which cells are objects, so that an edit needs no address to be rewritten.

A sheet is a list of rows and a list of columns, a cell is known by the pair, and a formula holds the cells
that it reads. It shares no code with the editor.
"""

from dataclasses import dataclass, field

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from core.sheets import editing as ed

WORDS = ("ash", "elm", "fir", "oak")


class Refused(Exception):
    """The edit would break a reference."""


@dataclass(eq=False)
class Sheet:
    name: str
    rows: list = field(default_factory=lambda: [object() for _ in range(16)])
    columns: list = field(default_factory=lambda: [object() for _ in range(7)])
    cells: dict = field(default_factory=dict)

    def at(self, row, column):
        return self.rows[row - 1], self.columns[column]

    def address(self, row, column, fixed=""):
        return f"{fixed}{xl_col_to_name(self.columns.index(column))}{fixed}{self.rows.index(row) + 1}"


@dataclass(eq=False)
class Area:
    sheet: Sheet
    rows: list
    columns: list
    fixed: str = ""
    name: str = ""

    @classmethod
    def of(cls, sheet, top, left, bottom=None, right=None, **more):
        return cls(
            sheet, sheet.rows[top - 1 : bottom or top], sheet.columns[left : (right or left) + 1], **more
        )

    def lines(self, axis):
        """Its own, and any that were inserted between them."""
        every = getattr(self.sheet, axis)
        positions = [every.index(line) for line in getattr(self, axis)]
        return every[min(positions) : max(positions) + 1]

    def values(self):
        return [value_of(self.sheet, (r, c)) for r in self.lines("rows") for c in self.lines("columns")]

    def text(self, home=None):
        rows, columns = self.lines("rows"), self.lines("columns")
        ends = dict.fromkeys(self.sheet.address(rows[end], columns[end], self.fixed) for end in (0, -1))
        return ("" if home is self.sheet else f"'{self.sheet.name}'!") + ":".join(ends)


def _numbers(area):
    return [value for value in area.values() if isinstance(value, int | float)]


def _looked_up(formula):
    table, wanted = formula.areas
    key = table.lines("columns")[0]
    rows = [row for row in table.lines("rows") if value_of(table.sheet, (row, key)) == formula.word]
    return (value_of(table.sheet, (rows[0], wanted.columns[0])) or 0) if rows else -1


def _sum_if(formula):
    pairs = zip(*(area.values() for area in formula.areas), strict=True)
    return sum(figure or 0 for word, figure in pairs if word == formula.word)


KINDS = {
    "add": ("{0}+2*{1}", lambda f: sum(_numbers(f.areas[0])) + 2 * sum(_numbers(f.areas[1]))),
    "sum": ("SUM({0})", lambda f: sum(_numbers(f.areas[0]))),
    "max": ("MAX({0})", lambda f: max(_numbers(f.areas[0]), default=0)),
    "rows": ("ROWS({0})", lambda f: len(f.areas[0].lines("rows"))),
    "blanks": ("COUNTBLANK({0})", lambda f: f.areas[0].values().count(None)),
    "row": ("ROW({0})", lambda f: f.areas[0].sheet.rows.index(f.areas[0].rows[0]) + 1),
    "sumif": ('SUMIF({0},"{word}",{1})', _sum_if),
    "lookup": ('IFERROR(VLOOKUP("{word}",{0},3,FALSE)+0,-1)', _looked_up),
}


@dataclass(eq=False)
class Formula:
    kind: str
    areas: list
    word: str = ""

    def text(self, home):
        return "=" + KINDS[self.kind][0].format(*(a.name or a.text(home) for a in self.areas), word=self.word)


def value_of(sheet, cell):
    held = sheet.cells.get(cell)
    return KINDS[held.kind][1](held) if isinstance(held, Formula) else held


class Model:
    def __init__(self, chance):
        self.chance = chance
        data, plan, summary, spare = self.sheets = [Sheet(n) for n in ("Data", "Q1 plan", "Summary", "Spare")]
        self.names = [
            Area.of(data, 1, 5, fixed="$", name="Rate"),
            Area.of(data, 3, 2, 12, fixed="$", name="Units"),
        ]
        data.cells[data.at(1, 5)] = 3
        for sheet in (data, plan, spare):
            for row in range(3, 13):
                values = (chance.choice(WORDS), *(chance.randint(1, 99) for _ in range(3)))
                sheet.cells |= {sheet.at(row, column): value for column, value in enumerate(values)}
                other = self.names[0] if chance.random() < 0.3 else Area.of(sheet, row, 2)
                sheet.cells[sheet.at(row, 4)] = Formula("add", [Area.of(sheet, row, 1), other])
            sheet.cells[sheet.at(14, 4)] = Formula("sum", [Area.of(sheet, 3, 4, 12)])
        for row in range(1, 13):
            summary.cells[summary.at(row, chance.randrange(3))] = self._formula(chance.choice((data, plan)))
        plan.cells[plan.at(16, 6)] = Formula("sum", [Area.of(summary, 1, 0, 12, 2)])

    def _formula(self, sheet):
        chance, fixed = self.chance, self.chance.choice(("", "$"))
        kind, word = chance.choice(list(KINDS)), chance.choice(WORDS)
        top, bottom = sorted(chance.sample(range(3, 13), 2)) if chance.random() < 0.15 else (3, 12)
        left, right = sorted(chance.choices(range(1, 5), k=2))
        if kind in ("add", "row"):
            cells = [Area.of(sheet, chance.choice((*range(3, 13), 14)), 4, fixed=fixed) for _ in range(2)]
            return Formula(kind, cells[: 1 + (kind == "add")])
        if kind == "sumif":
            return Formula(kind, [Area.of(sheet, top, at, bottom, fixed=fixed) for at in (0, right)], word)
        if kind == "lookup":
            return Formula(
                kind, [Area.of(sheet, top, 0, bottom, 3, fixed=fixed), Area.of(sheet, top, 2, bottom)], word
            )
        named = chance.random() < 0.2
        return Formula(
            kind, [self.names[1] if named else Area.of(sheet, top, left, bottom, right, fixed=fixed)]
        )

    def write(self, path):
        with xlsxwriter.Workbook(path) as book:
            for sheet in self.sheets:
                page = book.add_worksheet(sheet.name)
                for cell, held in sheet.cells.items():
                    if isinstance(held, Formula):
                        page.write_formula(
                            sheet.address(*cell), held.text(sheet), None, value_of(sheet, cell)
                        )
                    else:
                        page.write(sheet.address(*cell), held)
            for area in self.names:
                book.define_name(area.name, f"={area.text()}")

    def values(self):
        return {(s.name, s.address(*cell)): value_of(s, cell) for s in self.sheets for cell in s.cells}

    def random_edit(self):
        """An edit, and what carries it out here. That raises `Refused` before it changes anything."""
        chance, sheet = self.chance, self.chance.choice(self.sheets)
        action = chance.choice(("insert", "delete", "sort", "move") * 2 + ("delete", "sheet"))
        if action == "move":
            source, to = chance.sample(range(len(sheet.columns)), 2)
            edit = ed.MoveColumn(sheet.name, xl_col_to_name(source), xl_col_to_name(to))
            return edit, lambda: self._move(sheet, source, to)
        axis = chance.choice(("rows", "rows", "columns"))
        lines = getattr(sheet, axis)
        if action == "insert":
            at, count = chance.randrange(len(lines)), chance.randint(1, 3)
            edit = ed.InsertRows(sheet.name, at + 1, count)
            edit = edit if axis == "rows" else ed.InsertColumns(sheet.name, xl_col_to_name(at), count)
            return edit, lambda: self._insert(sheet, axis, at, count)
        if action == "delete":
            gone = chance.sample(range(len(lines)), chance.randint(1, 3 if axis == "rows" else 1))
            edit = ed.DeleteRows(sheet.name, [at + 1 for at in gone])
            edit = edit if axis == "rows" else ed.DeleteColumns(sheet.name, [*map(xl_col_to_name, gone)])
            return edit, lambda: self._delete(sheet, axis, [lines[at] for at in gone])
        words = {row for (row, _), held in sheet.cells.items() if isinstance(held, str)}
        if action == "sort" and len(words) > 1:
            order = [number for number, row in enumerate(sheet.rows, 1) if row in words]
            chance.shuffle(order)
            return ed.ReorderRows(sheet.name, order), lambda: self._sort(sheet, order)
        if chance.random() < 0.3:
            return ed.RemoveSheet(sheet.name), lambda: self._remove(sheet)
        name = chance.choice(("R&D", "Año", "A1", "x y", "Bob’s", "TRUE", "R1C1"))
        name += "_" * self.sheets.index(sheet)
        name += "2" * any(other.name == name for other in self.sheets)
        return ed.RenameSheet(sheet.name, name), lambda: setattr(sheet, "name", name)

    def _formulas(self, survives=lambda sheet, cell: True):
        held = (f for sheet in self.sheets for cell, f in sheet.cells.items() if survives(sheet, cell))
        return [formula for formula in held if isinstance(formula, Formula)]

    def _areas(self, sheet, survives=lambda sheet, cell: True):
        areas = [*self.names, *(area for formula in self._formulas(survives) for area in formula.areas)]
        return [area for area in dict.fromkeys(areas) if area.sheet is sheet]

    def _insert(self, sheet, axis, at, count):
        getattr(sheet, axis)[at:at] = [object() for _ in range(count)]

    def _delete(self, sheet, axis, gone):
        def survives(owner, cell):
            return owner is not sheet or cell[axis == "columns"] not in gone

        left = {area: [x for x in area.lines(axis) if x not in gone] for area in self._areas(sheet, survives)}
        keys = (f.areas[0].lines("columns")[0] for f in self._formulas(survives) if f.kind == "lookup")
        if not all(left.values()) or any(key in gone for key in keys):
            raise Refused
        for area, lines in left.items():
            setattr(area, axis, lines)
        sheet.cells = {cell: held for cell, held in sheet.cells.items() if survives(sheet, cell)}
        setattr(sheet, axis, [line for line in getattr(sheet, axis) if line not in gone])

    def _sort(self, sheet, order):
        rows = list(sheet.rows)
        for old, new in zip(order, sorted(order), strict=True):
            rows[new - 1] = sheet.rows[old - 1]
        held = {area: area.lines("rows") for area in self._areas(sheet)}
        for lines in held.values():
            if len(lines) > 1 and {*map(rows.index, lines)} != {*map(sheet.rows.index, lines)}:
                raise Refused
        for area, lines in held.items():
            area.rows = lines
        sheet.rows = rows

    def _move(self, sheet, source, to):
        columns = list(sheet.columns)
        columns.insert(to, columns.pop(source))
        held = {area: area.lines("columns") for area in self._areas(sheet)}
        for lines in held.values():
            places = sorted(map(columns.index, lines))
            if places[-1] - places[0] >= len(lines):
                raise Refused
        tables = (held.get(f.areas[0]) for f in self._formulas() if f.kind == "lookup")
        if any(lines and min(lines, key=columns.index) is not lines[0] for lines in tables):
            raise Refused
        for area, lines in held.items():
            area.columns = lines
        sheet.columns = columns

    def _remove(self, sheet):
        if self._areas(sheet, lambda owner, _: owner is not sheet):
            raise Refused
        self.sheets.remove(sheet)
