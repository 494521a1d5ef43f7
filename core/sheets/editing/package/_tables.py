"""Excel tables, and the references that name their columns."""

import re
from dataclasses import dataclass

from core.sheets.editing.package._box import Box
from core.sheets.editing.package._cell_xml import decode_text
from core.sheets.editing.package._package import Element

_ITEM = re.compile(r"\[((?:'.|[^\[\]'])*)\]")


@dataclass(frozen=True)
class ExcelTable:
    sheet: str
    part: str
    tree: Element

    @property
    def name(self) -> str:
        return self.tree.get("displayName") or self.tree.get("name", "")

    @property
    def box(self) -> Box:
        return Box.parse(self.tree.get("ref", ""))

    @property
    def has_header(self) -> bool:
        return self.tree.get("headerRowCount") != "0"

    @property
    def has_totals(self) -> bool:
        return self.tree.get("totalsRowCount", "0") != "0"

    @property
    def body(self) -> Box:
        box = self.box
        return box._replace(top=box.top + self.has_header, bottom=box.bottom - self.has_totals)

    @property
    def columns(self) -> list[Element]:
        return self.tree.findall("{*}tableColumns/{*}tableColumn")

    @property
    def headers(self) -> list[str]:
        return [decode_text(column.get("name", "")) for column in self.columns]


@dataclass(frozen=True)
class Selection:
    """A parsed reference such as Sales[[#Totals],[Cost]:[Tax]]."""

    table: str
    rows: tuple[str, ...]
    """Keywords such as `#totals`; none means the body."""
    columns: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Selection":
        table, bracket, inside = text.partition("[")
        inside = inside[:-1].strip() if bracket else ""
        rows = ["#this row"] if inside.startswith("@") else []
        inside = inside.removeprefix("@")
        items = _ITEM.findall(inside) if inside.startswith("[") else [inside] * bool(inside)
        rows += [item.lower() for item in items if item.startswith("#")]
        columns = [re.sub(r"'(.)", r"\1", item) for item in items if not item.startswith("#")]
        return cls(table, tuple(rows), tuple(columns))

    def box(self, table: ExcelTable) -> Box | None:
        """None if the table has no such column. `#This Row` is left to the caller."""
        whole, body = table.box, table.body
        headers = [header.strip().lower() for header in table.headers]
        wanted = [column.strip().lower() for column in self.columns]
        if not set(wanted) <= set(headers):
            return None
        columns = [whole.left + headers.index(column) for column in wanted] or [whole.left, whole.right]
        spans = {"#all": (whole.top, whole.bottom), "#headers": (whole.top,), "#totals": (whole.bottom,)}
        rows = [row for key in self.rows or ("#data",) for row in spans.get(key, (body.top, body.bottom))]
        return Box(min(rows), min(columns), max(rows), max(columns))

    def __str__(self) -> str:
        """As the file stores it, which differs from what Excel shows: no `@`, and always the table."""
        columns = ":".join("[" + re.sub(r"['\[\]#@]", r"'\g<0>", column) + "]" for column in self.columns)
        items = [f"[{keyword.title()}]" for keyword in self.rows] + [columns] * bool(columns)
        bare = len(items) == 1 and len(self.columns) < 2 and not re.search(r"[,:]", columns)
        return self.table + (items[0] if bare else f"[{','.join(items)}]")
