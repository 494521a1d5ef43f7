"""A step that goes by position is right only on a file that is laid out as the one it was saved from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from core.dispatch.saved._addresses import Address, addresses_in, parts_of
from core.dispatch.saved._recipe import Recipe, Step
from core.errors import UserError

Json = Mapping[str, Any]

_CHANGE_ROWS = ("delete_rows", "remove_duplicates", "sort")


def goes_by_position(steps: Sequence[Step]) -> bool:
    return any(any(addresses_in(part, ())) for step in steps for part in parts_of(step))


def layouts_of(steps: Sequence[Step], tables: Mapping[str, Json]) -> dict[str, Json]:
    """What must stay as it is in each table that the steps reach by position."""
    _refuse_rows_that_follow_from_data(steps, tables)
    _refuse_rows_of_queries(steps)
    layouts: dict[str, Json] = {}
    for _, address, name in _reached(steps, tables):
        first, last = _rows(tables[name])
        # The first row stands for every row in a formula that is filled down.
        ends = {"last_row": last} if max(address.rows, default=0) > first else {}
        layouts[name] = {
            "columns": tables[name]["letters"],
            "first_row": first,
            **layouts.get(name, {}),
            **ends,
        }
    return layouts


def layout_faults(recipe: Recipe, tables: Mapping[str, Json]) -> Iterator[str]:
    if not recipe.layouts:
        yield from _faults_without_layout(recipe, tables)
    for name, layout in recipe.layouts.items():
        if name not in tables:
            yield f"• The table {name} is missing."
            continue
        (first, last), now = _rows(tables[name]), tables[name]["letters"]
        moved = next(
            (c for c in sorted({*now, *layout["columns"]}) if now.get(c) != layout["columns"].get(c)), None
        )
        if first != (was_first := layout["first_row"]):
            yield f"• Its steps name cells: the rows started at row {was_first}, and now start at {first}."
        elif moved:
            was, is_now = (
                f"“{side[moved]}”" if moved in side else "empty" for side in (layout["columns"], now)
            )
            yield f"• Its steps name cells: column {moved} was {was}, and is now {is_now}."
        elif last != (was_last := layout.get("last_row", last)):
            yield f"• Its steps name cells: the rows ended at row {was_last}, and now end at {last}."


def unchecked_columns(recipe: Recipe, tables: Mapping[str, Json]) -> str:
    """For a recipe that does not say how its file was laid out: what its letters mean in this one."""
    meanings = {
        f"{letter} is “{tables[name]['letters'][letter]}”": 0
        for _, address, name in (() if recipe.layouts else _reached(recipe.steps, tables))
        for letter in re.findall(r"\b[A-Z]{1,3}(?=[$\d:]|$)", address.text.upper())
        if letter in tables[name]["letters"]
    }
    if not meanings:
        return ""
    return (
        f"Its steps name cells, and don't record the layout that they were made for. In this file "
        f"{', '.join(meanings)}. If that is not what is meant, get the answer again and save it."
    )


def _faults_without_layout(recipe: Recipe, tables: Mapping[str, Json]) -> Iterator[str]:
    """The addresses themselves tell where the rows were: a filled formula's first row, or a range's ends."""
    for part, address, name in _reached(recipe.steps, tables):
        rows, (first, last) = address.rows, _rows(tables[name])
        if len(rows) == 2 and rows[0] != rows[1] and part.get("tool") != "read_range":
            fits = rows[0] in (first - 1, first) and rows[1] == last
        else:
            is_filled_down = (
                part.get("action") == "add_column" and rows and address.sheet == part.get("sheet", "")
            )
            fits = not is_filled_down or bool(re.search(r"\$\d", address.text)) or rows[0] == first
        if not fits:
            yield f"• Its steps name {address.text}, but this file's rows are {first} to {last}."
            return


def _reached(steps: Sequence[Step], tables: Mapping[str, Json]) -> Iterator[tuple[Step, Address, str]]:
    """Each address, with each table of the first file that is on its sheet."""
    main = next(iter(tables.values()), None)
    own = {name: table for name, table in tables.items() if main and table["file"] == main["file"]}
    for part, address in _addresses(steps, tables):
        for name, table in own.items():
            sheet = table["sheet"].casefold()
            # A command finds its own sheet, and takes a name with spaces without its quotes.
            by_command = "arguments" in part and sheet.endswith(address.sheet.casefold())
            if by_command or not sheet or sheet == (address.sheet or (main or {})["sheet"]).casefold():
                yield part, address, name


def _addresses(steps: Sequence[Step], tables: Mapping[str, Json]) -> Iterator[tuple[Step, Address]]:
    names = {column for table in tables.values() for column in table["columns"]}
    for part in (part for step in steps for part in parts_of(step)):
        yield from ((part, address) for address in addresses_in(part, names))
        if part.get("action") in ("add_column", "rename_column"):
            names.add(part["name"])


def _refuse_rows_that_follow_from_data(steps: Sequence[Step], tables: Mapping[str, Json]) -> None:
    """After rows are sorted, picked out or filled from a query, a row's number means nothing next time."""
    main = next(iter(tables.values()), {}).get("sheet", "")
    firsts = {table["sheet"].casefold(): _rows(table)[0] for table in reversed(list(tables.values()))}
    found = list(_addresses(steps, tables))
    unsettled = set()
    for part in (part for step in steps for part in parts_of(step)):
        for address in (address for holder, address in found if holder is part):
            sheet = (address.sheet or main).casefold()
            if sheet in unsettled and max(address.rows, default=0) > firsts.get(sheet, 2):
                raise UserError(
                    f"That edit names {address.text} after the rows have changed, which would be other cells "
                    "next time. Ask again, adding “use column names, not cells”, and save that."
                )
        if part.get("action") in _CHANGE_ROWS and (part["action"] != "delete_rows" or "range" not in part):
            unsettled.add((part.get("sheet") or main).casefold())
        elif part.get("action") == "add_sheet" and "sql" in part:
            unsettled.add(part["name"].casefold())


def _refuse_rows_of_queries(steps: Sequence[Step]) -> None:
    """A new workbook's formula over a query's rows would miss those that next month adds."""
    for sheets in (step.get("sheets", ()) for step in steps):
        queried = {sheet["name"].casefold() for sheet in sheets if sheet.get("sql")}
        for sheet in sheets:
            cells = [*sheet.get("rows", ()), [column["value"] for column in sheet.get("formulas", ())]]
            for address in addresses_in({"action": "set", "sheet": sheet["name"], "values": cells}, ()):
                if address.sheet.casefold() in queried and len(set(address.rows)) > 1:
                    raise UserError(
                        f"A formula in that workbook reads {address.text} of a query's rows, and next time "
                        "there may be more. Ask again, adding “use whole columns”, and save that."
                    )


def _rows(table: Json) -> tuple[int, int]:
    first, last = Address("", table["rows"]).rows
    return first, last
