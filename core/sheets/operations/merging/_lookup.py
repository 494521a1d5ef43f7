"""One table's rows, with columns looked up from others by key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.errors import UserError
from core.sheets import ROW, Column, Tables
from core.sheets.language import counted, format_cell, listed
from core.sheets.operations._task import Outcome, Preview, Task, stem_of
from core.sheets.operations._totals import column_list, fields_of
from core.sheets.operations.matching._columns import renaming_note
from core.sheets.operations.matching._pairing import LEFT, RIGHT, Pair, first_of_each, keyed, seeking
from core.sheets.operations.matching._sides import Side, assumptions_of, caveats_of, sources_of
from core.sheets.operations.output._saving import QueryRows, distinct, save_with_checks
from core.sheets.writing import Field, Sheet

MOST_MULTIPLIED_ROWS = 2_000_000
_KEYS_SHOWN = 3


@dataclass(frozen=True)
class _Lookup:
    base: Side
    other: Side
    key: Sequence[Pair]

    @property
    def added(self) -> list[Column]:
        return [
            column for column in self.other.table.columns if column not in [pair.right for pair in self.key]
        ]

    @property
    def key_names(self) -> str:
        return listed([pair.name for pair in self.key])

    def keyed(self, side: int) -> str:
        if side == LEFT:
            return seeking(self.base.table, self.other.table, self.key)
        return keyed(self.other.table, RIGHT, self.key)

    def join(self, alias: str, every_match: bool) -> str:
        rows = self.keyed(RIGHT) if every_match else first_of_each(self.keyed(RIGHT))
        sought = f"LEFT JOIN {self.keyed(LEFT)} {alias}_own ON {alias}_own.{ROW} = l.{ROW}"
        return f"{sought} LEFT JOIN {rows} {alias} ON {alias}._key = {alias}_own._key"

    def unmatched(self, side: int) -> str:
        """That side's rows whose key the other lacks."""
        columns = column_list((self.base, self.other)[side].table.columns, "own.")
        rows = f"{self.keyed(side)} own ANTI JOIN {self.keyed(1 - side)} USING (_key)"
        return f"SELECT own.{ROW}, {columns} FROM {rows} ORDER BY 1"

    @property
    def repeated(self) -> str:
        """For each key with several matches: its values, their number, how many rows want it, and where."""
        values = ", ".join(f"first(r.{pair.right.sql} ORDER BY r.{ROW})" for pair in self.key)
        return (
            f"SELECT {values}, count(*), any_value(_wanted), string_agg(r.{ROW}, ', ' ORDER BY r.{ROW}) "
            f"FROM {self.keyed(RIGHT)} r "
            f"JOIN (SELECT _key, count(*) AS _wanted FROM {self.keyed(LEFT)} GROUP BY 1) USING (_key) "
            f"GROUP BY _key HAVING count(*) > 1 ORDER BY min(r.{ROW})"
        )


@dataclass(frozen=True)
class _Report:
    lookup: _Lookup
    unmatched: int
    unused: int
    repeated: Sequence[Sequence[Any]]
    first_unmatched: Sequence[str]

    @property
    def extra_rows(self) -> int:
        return sum((matches - 1) * wanted for *_, matches, wanted, _ in self.repeated)


def look_up(
    task: Task, sides: Sequence[Side], keys: Sequence[Sequence[Pair]], *, every_match: bool
) -> Outcome:
    """Like VLOOKUP, each row takes its first match, so the totals stay as they were; or `every_match`."""
    tables, (base, *others) = task.tables, sides
    reports = [_report(tables, _Lookup(base, other, key)) for other, key in zip(others, keys, strict=True)]
    lookups = [report.lookup for report in reports]
    joins = " ".join(lookup.join(f"r{at}", every_match) for at, lookup in enumerate(lookups))
    cells = [column.as_written(f"l.{column.sql}") for column in base.table.columns]
    cells += [c.as_written(f"r{at}.{c.sql}") for at, lookup in enumerate(lookups) for c in lookup.added]
    order = ", ".join(f"{alias}.{ROW}" for alias in ["l", *(f"r{at}" for at in range(len(lookups)))])
    count = tables.query(f"SELECT count(*) FROM {base.table.source} l {joins}").rows[0][0]
    if count > max(MOST_MULTIPLIED_ROWS, base.table.rows):
        raise UserError(
            f"Keeping every match would make {count:,} rows. Leave out “all”, or add a column to the key."
        )
    columns = _columns(base, lookups)
    rows = QueryRows(tables, f"SELECT {', '.join(cells)} FROM {base.table.source} l {joins} ORDER BY {order}")
    merged = Sheet("Merged", fields_of(columns), rows, count)
    checks = [sheet for report in reports for sheet in _sheets(tables, report)]
    saved = save_with_checks(
        task.output, f"{stem_of(base.table)} - merged", merged, checks, sources_of(sides)
    )
    matches = [
        f"{base.table.rows - r.unmatched:,} found in {r.lookup.other.name} by {r.lookup.key_names}"
        for r in reports
    ]
    added = [column.name for column in columns[len(base.table.columns) :]]
    return Outcome(
        f"Of {counted(base.table.rows, 'row')} in {base.name}, {listed(matches)}.",
        details=[f"Added {listed(added)}."] if added else [],
        preview=_preview(reports),
        warnings=[
            *(warning for report in reports for warning in _warnings(report, every_match)),
            *caveats_of(sides),
        ],
        notes=[
            *renaming_note([pair for key in keys for pair in key]),
            *assumptions_of(sides),
            f"From {sources_of(sides)}.",
        ],
        saved=saved,
        data={
            "mode": "lookup",
            "row_count": count,
            "columns": [column.name for column in columns],
            "unmatched": sum(report.unmatched for report in reports),
            "unused": sum(report.unused for report in reports),
            "repeated_keys": sum(len(report.repeated) for report in reports),
        },
    )


def _report(tables: Tables, lookup: _Lookup) -> _Report:
    unmatched = tables.query(lookup.unmatched(LEFT), max_rows=_KEYS_SHOWN)
    places = [lookup.base.table.columns.index(pair.left) + 1 for pair in lookup.key]
    examples = [_key_name(lookup, [row[at] for at in places]) for row in unmatched.rows]
    unused = tables.query(lookup.unmatched(RIGHT), max_rows=0).row_count
    return _Report(
        lookup, unmatched.row_count, unused, tables.query(lookup.repeated).rows, list(dict.fromkeys(examples))
    )


def _key_name(lookup: _Lookup, values: Sequence[Any]) -> str:
    return " · ".join(
        format_cell(value, pair.left) or "blank" for value, pair in zip(values, lookup.key, strict=False)
    )


def _columns(base: Side, lookups: Sequence[_Lookup]) -> list[Column]:
    columns = list(base.table.columns)
    for lookup in lookups:
        for column in lookup.added:
            taken = [known.name for known in columns]
            clashes = column.name.casefold() in map(str.casefold, taken)
            name = distinct([*taken, f"{column.name} ({lookup.other.name})" if clashes else column.name])[-1]
            columns.append(replace(column, name=name))
    return columns


def _sheets(tables: Tables, report: _Report) -> Iterator[Sheet]:
    lookup, row = report.lookup, Field("Source row", "integer", "0")
    for side, own, name, count in (
        (LEFT, lookup.base, "Unmatched", report.unmatched),
        (RIGHT, lookup.other, "Unused", report.unused),
    ):
        if count:
            title = f"Rows of {own.name} with no match in {(lookup.other, lookup.base)[side].name}"
            yield Sheet(
                name,
                [row, *fields_of(own.table.columns)],
                QueryRows(tables, lookup.unmatched(side)),
                count,
                title,
            )
    if report.repeated:
        counts = [
            Field("Matches", "integer"),
            Field("Rows that look it up", "integer"),
            Field("Source rows of the matches"),
        ]
        fields = [*fields_of([pair.right for pair in lookup.key]), *counts]
        yield Sheet(
            "Repeated keys", fields, report.repeated, title=f"Keys on several rows of {lookup.other.name}"
        )


def _warnings(report: _Report, every_match: bool) -> Iterator[str]:
    lookup = report.lookup
    if report.unmatched:
        yield (
            f"No match in {lookup.other.name} for {counted(report.unmatched, 'row')}, "
            f"such as {listed([f'“{key}”' for key in report.first_unmatched])}. Kept, with blanks."
        )
    if report.repeated:
        names = listed([_key_name(lookup, row) for row in report.repeated], most=_KEYS_SHOWN)
        extra = counted(report.extra_rows, "row")
        effect = (
            f"Keeping every match adds {extra}, whose figures count again."
            if every_match
            else f"That would multiply rows (adding {extra}), so the first match is used. "
            "Add “all” to keep every one."
        )
        yield f"{lookup.key_names} repeats in {lookup.other.name}: {names}. {effect}"


def _preview(reports: Sequence[_Report]) -> Preview:
    rows = [
        ["Matched", *(f"{report.lookup.base.table.rows - report.unmatched:,}" for report in reports)],
        ["Unmatched", *(f"{report.unmatched:,}" for report in reports)],
        ["Not looked up", *(f"{report.unused:,}" for report in reports)],
    ]
    return Preview(["Rows", *(report.lookup.other.name for report in reports)], rows)
