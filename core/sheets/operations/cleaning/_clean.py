"""A tidy, typed copy of a table, with a log of every change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.sheets import ROW, Column, TableInfo, Tables, literal
from core.sheets.language import counted, listed
from core.sheets.meaning import Meaning
from core.sheets.operations._labels import Variant, find_variants
from core.sheets.operations._task import (
    Outcome,
    Preview,
    Task,
    caveats,
    provenance,
    source_of,
    stem_of,
    visible,
)
from core.sheets.operations._totals import column_list, fields_of, is_plain_sum, totals, written_list
from core.sheets.operations.cleaning._payee_column import PayeeColumn, payee_column
from core.sheets.operations.cleaning._wishes import read_wishes
from core.sheets.operations.matching._pairing import plain_digits
from core.sheets.operations.output._saving import QueryRows, save, whole_table
from core.sheets.questions import Answer
from core.sheets.writing import Field, Sheet

_CHANGES = {
    "number": "Text to number", "date": "Text to date", "boolean": "Text to yes/no",
    "trimmed": "Spaces trimmed", "unusable": "Unusable, now blank",
    "label": "Label merged", "duplicate": "Duplicate removed",
}  # fmt: skip
_LOG_FIELDS = (Field("Cell"), Field("Column"), Field("Before"), Field("After"), Field("Change"))
_VARIANTS_SHOWN = 3
_MOST_TOTALLED = 30


@dataclass(frozen=True)
class _Plan:
    """The SQL behind a cleaning."""

    meaning: Meaning
    table: TableInfo
    """Without its hidden columns, which still tell one row from another."""
    merged: Sequence[Variant]
    drop_duplicates: bool
    key: Sequence[Column]
    payees: PayeeColumn | None

    @property
    def tables(self) -> Tables:
        return self.meaning.tables

    @property
    def relabelled(self) -> str:
        columns = ", ".join(
            f"{self._label_sql(column)} AS {column.sql}" for column in self.meaning.table.columns
        )
        return f"(SELECT {columns}, {ROW} FROM {self.table.source})"

    @property
    def duplicates(self) -> str:
        """A relation of each row that repeats an earlier one in every column, with that one's number.

        With a key, it is each row that has the key of a fuller one. A blank key equals no other.
        """
        if self.key:
            return self._repeated_keys
        columns = column_list(self.meaning.table.columns)
        # Comparing whole rows is slow, so only those whose hash repeats are compared.
        repeated = f"SELECT hash({columns}) FROM {self.relabelled} GROUP BY 1 HAVING count(*) > 1"
        return (
            f"(SELECT {ROW}, min({ROW}) OVER (PARTITION BY {columns}) AS _first FROM {self.relabelled} "
            f"WHERE hash({columns}) IN ({repeated}) QUALIFY {ROW} > _first)"
        )

    @property
    def _repeated_keys(self) -> str:
        texts = (f"lower(nfc_normalize({column.sql}::VARCHAR))" for column in self.key)
        keys = [rf"regexp_replace({text}, '[\s\pZ]', '', 'g')" for text in texts]
        blanks = " + ".join(f"({column.sql} IS NULL)::INTEGER" for column in self.table.columns)
        kept = f"first({ROW}) OVER (PARTITION BY {', '.join(keys)} ORDER BY {blanks}, {ROW})"
        rows = f"{self.relabelled} WHERE " + " AND ".join(f"{key} <> ''" for key in keys)
        return f"(SELECT {ROW}, {kept} AS _first FROM {rows} QUALIFY {ROW} <> _first)"

    def remaining(self, variants: Sequence[Variant]) -> list[Variant]:
        """Those whose labels aren't gone with the removed rows."""
        rows = f"{self.table.source} WHERE NOT ({self.removed})"
        columns = {variant.column for variant in variants}
        left = {c: set(self.tables.query(f"SELECT DISTINCT {c.sql} FROM {rows}").rows) for c in columns}
        return [
            variant for variant in variants if {(variant.label,), (variant.usual,)} <= left[variant.column]
        ]

    @property
    def removed(self) -> str:
        return f"{ROW} IN (SELECT {ROW} FROM {self.duplicates})" if self.drop_duplicates else "FALSE"

    def tidy(self, exact: bool) -> str:
        """Unless `exact`, decimals come as floats: quicker to fetch, and all that Excel keeps."""
        columns = ", ".join(
            f"{column.sql}::DOUBLE" if column.type == "decimal" and not exact else column.as_written()
            for column in self.table.columns
        )
        rows = self.payees.joined(self.relabelled) if self.payees else self.relabelled
        columns += ", _payee" if self.payees else ""
        return f"SELECT {columns} FROM {rows} WHERE NOT ({self.removed}) ORDER BY {ROW}"

    @property
    def log(self) -> str:
        """A relation (row, column, before, after, kind) of every change."""
        names = ", ".join(literal(column.name) for column in self.table.columns)
        parts = [f'FROM {self.tables.changes(self.table)} WHERE "column" IN ({names})']
        for column in dict.fromkeys(variant.column for variant in self.merged):
            after = self._label_sql(column)
            parts.append(
                f"SELECT {ROW}, {literal(column.name)}, {column.sql}, {after}, 'label' "
                f"FROM {self.table.source} WHERE {after} <> {column.sql}"
            )
        if self.drop_duplicates:
            same = literal(
                f"Same {listed([c.name for c in self.key])} as row " if self.key else "Same as row "
            )
            parts.append(f"SELECT {ROW}, NULL, {same} || _first, NULL, 'duplicate' FROM {self.duplicates}")
        return f"({' UNION ALL '.join(f'({part})' for part in parts)})"

    def _label_sql(self, column: Column) -> str:
        # A typo's entry comes before that for its case, and wins.
        merged = sorted((v for v in self.merged if v.column == column), key=lambda variant: not variant.typo)
        cases = " ".join(f"WHEN {literal(variant.label)} THEN {literal(variant.usual)}" for variant in merged)
        return f"CASE {column.sql} {cases} ELSE {column.sql} END" if cases else column.sql


def clean(task: Task) -> Outcome:
    """`task.text` may say `remove duplicates [by KEY]`, `merge labels`, `merge typos` or `group by payee`."""
    tables, asked = task.tables, read_wishes(task.meaning, task.text)
    wishes = asked.kinds
    table, hidden = visible(task.meaning.table)
    variants = find_variants(tables, table, [column for column in table.columns if column.letter])
    merged = [variant for variant in variants if ("typos" if variant.typo else "labels") in wishes]
    flagged = [variant for variant in variants if ("typos" if variant.typo else "labels") not in wishes]
    plan = _Plan(task.meaning, table, merged, "duplicates" in wishes, asked.key, None)
    flagged = plan.remaining(flagged) if plan.key else flagged
    if asked.payees:
        payees = payee_column(task.meaning, asked.payees, plan.relabelled, f"NOT ({plan.removed})")
        plan = replace(plan, payees=payees)
    repeats = tables.query(f"FROM {plan.duplicates} ORDER BY 1").rows
    with tables.groundwork():
        changes = dict(tables.query(f"SELECT kind, count(*) FROM {plan.log} GROUP BY 1").rows)
    removed = changes.get("duplicate", 0)
    before, tidy = totals(task.meaning), QueryRows(tables, plan.tidy(exact=task.output.format != "xlsx"))
    fields = [*fields_of(table.columns), *([Field(plan.payees.name)] if plan.payees else [])]
    sheets = [
        Sheet("Clean", fields, tidy, table.rows - removed),
        *(plan.payees.sheets if plan.payees else ()),
        _removed_sheet(plan, removed if plan.key else 0),
        Sheet("Changes", _LOG_FIELDS, QueryRows(tables, _log_sql(plan)), sum(changes.values())),
        _review_sheet([] if plan.drop_duplicates else repeats, flagged),
        _totals_sheet(plan),
        _notes_sheet(tables, table),
    ]
    sheets = [sheet for sheet in sheets if sheet is sheets[0] or (sheet.rows and sheet.row_count != 0)]
    saved = save(task.output, f"{stem_of(table)} - clean", sheets, source_of(table))
    if (
        merged or removed or plan.payees
    ):  # otherwise the source gives the same figures, and keeps its row numbers
        saved = replace(saved, table=whole_table(saved, sheets[0]))
    cells = sum(changes.values()) - removed
    done = [f"{counted(cells, 'cell')} changed" if cells else "no cell needed changing"]
    done += [f"{counted(removed, 'duplicate row')} removed"] if plan.drop_duplicates else []
    counts = [[name, f"{changes[kind]:,}"] for kind, name in _CHANGES.items() if kind in changes]
    return Outcome(
        f"Cleaned {table.file}: {counted(table.rows - removed, 'row')}, {listed(done)}.",
        details=[
            *(_by_key(plan, repeats) if plan.key else ()),
            *([plan.payees.summary] if plan.payees else ()),
            *(_before_and_after(plan, before, bool(removed)) if before else ()),
        ],
        preview=plan.payees.preview
        if plan.payees
        else Preview(["Change", "Count"], counts)
        if counts
        else None,
        warnings=[
            *hidden,
            *_flags([] if plan.drop_duplicates else repeats, flagged),
            *caveats(table, table.columns),
        ],
        notes=[
            *(before.notes if before else ()),
            *provenance(tables, table, table.columns),
        ],
        saved=saved,
        examples=list(_next_steps(bool(repeats) and not plan.drop_duplicates, flagged, task.text)),
        data={
            "rows": table.rows - removed,
            "changes": changes,
            "duplicates": len(repeats),
            "similar_labels": len(variants),
            **({"payees": plan.payees.count} if plan.payees else {}),
        },
    )


def _by_key(plan: _Plan, repeats: Sequence[Sequence[int]]) -> Iterator[str]:
    key = listed([column.name for column in plan.key])
    if not repeats:
        yield f"No two rows have the same {key}, whatever its case and spacing."
        return
    rows = listed([f"row {row}" for row, _ in repeats[:_VARIANTS_SHOWN]], count=len(repeats))
    yield f"Kept the fullest row for each {key}, ignoring case and spacing. On the Removed sheet: {rows}."


def _removed_sheet(plan: _Plan, count: int) -> Sheet:
    """In full, since a row that shares only its key may hold something that the kept one lacks."""
    fields = [
        Field("Source row", "integer", "0"),
        Field("Row kept", "integer", "0"),
        *fields_of(plan.table.columns),
    ]
    rows = f"{plan.table.source} JOIN {plan.duplicates} USING ({ROW})"
    sql = f"SELECT {ROW}, _first, {written_list(plan.table.columns)} FROM {rows} ORDER BY 2, 1"
    return Sheet("Removed", fields, QueryRows(plan.tables, sql), count)


def _log_sql(plan: _Plan) -> str:
    letters = " ".join(f"WHEN {literal(c.name)} THEN {literal(c.letter)}" for c in plan.table.columns)
    kinds = " ".join(f"WHEN {literal(kind)} THEN {literal(name)}" for kind, name in _CHANGES.items())
    letter = f"""CASE "column" {letters} ELSE 'Row ' END"""
    after = f"""CASE WHEN kind = 'number' THEN {plain_digits('"after"')} ELSE "after" END"""
    return (
        f"""SELECT {letter} || "row", "column", "before", {after}, CASE kind {kinds} END FROM {plan.log} """
        f"""ORDER BY "row", length({letter}), {letter}, kind DESC"""
    )


def _was_text(plan: _Plan, column: Column) -> str:
    changes = plan.tables.changes(plan.table)
    return f"""{ROW} IN (SELECT "row" FROM {changes} WHERE "column" = {literal(column.name)})"""


def _before_and_after(plan: _Plan, before: Answer, removed: bool) -> list[str]:
    measure = before.question.figures[0].measure
    after = (removed and totals(plan.meaning, f"NOT ({plan.removed})")) or before
    lines = [f"{measure.name}: {before.total()} before, {after.total()} after."]
    if plan.table.sheet and measure.column and is_plain_sum(measure):
        typed = totals(plan.meaning, _was_text(plan, measure.column), [measure])
        lines += (
            [f"{typed.total()} of that was typed as text, which Excel's SUM skips."]
            if typed and typed.total()
            else []
        )
    return lines


def _totals_sheet(plan: _Plan) -> Sheet:
    rows = []
    figures = [f for f in plan.meaning.figures if f.adds_up and f.column in plan.table.columns]
    for measure in figures[:_MOST_TOTALLED]:
        assert measure.column
        among = ["", _was_text(plan, measure.column), *([f"NOT ({plan.removed})"] * plan.drop_duplicates)]
        found = [totals(plan.meaning, where, [measure]) for where in among]
        before, typed, *kept = (
            {g.parts: g.values[0] or 0 for g in each.overall.values()} for each in found if each
        )
        for parts, total in before.items():
            after = kept[0].get(parts, 0) if kept else total
            name = " ".join([measure.name, *(str(value) for _, value in parts if value)])
            rows.append((name, total, typed.get(parts, 0), total - after, after))
    names = ("Total before", "Of which was text", "In removed rows", "Total after")
    return Sheet("Totals", [Field("Column"), *(Field(name, "decimal", "#,##0.00") for name in names)], rows)


def _review_sheet(repeats: Sequence[Sequence[int]], flagged: Sequence[Variant]) -> Sheet:
    rows: list[list[Any]] = [
        ["Possible typo" if v.typo else "Similar label", v.column.name, v.label, v.usual, v.rows]
        for v in flagged
    ]
    rows += [["Duplicate row", None, f"Row {row}", f"Row {first}", 1] for row, first in repeats]
    fields = [Field("Found"), Field("Column"), Field("This"), Field("Looks like"), Field("Rows", "integer")]
    return Sheet("To review", fields, rows)


def _notes_sheet(tables: Tables, table: TableInfo) -> Sheet:
    notes, names = (*tables.notes(table.file), *table.notes), [column.name for column in table.columns]
    rows = [[note.column or None, note.message] for note in notes if note.column in ("", *names)]
    return Sheet("Notes", [Field("Column"), Field("How the file was read", wrap=True)], rows)


def _flags(repeats: Sequence[Sequence[int]], flagged: Sequence[Variant]) -> Iterator[str]:
    if repeats:
        rows = listed([str(row) for row, _ in repeats], most=5)
        yield f"Kept {counted(len(repeats), 'duplicate row')}: row{'s' * (len(repeats) > 1)} {rows}."
    for typo, noun in ((False, "similar label"), (True, "possible typo")):
        if pairs := [f"“{v.label}” for “{v.usual}”" for v in flagged if v.typo == typo]:
            yield f"Kept {counted(len(pairs), noun)}: {listed(pairs, most=_VARIANTS_SHOWN)}."


def _next_steps(has_repeats: bool, flagged: Sequence[Variant], asked: str) -> Iterator[str]:
    command = f"/clean {asked.strip()}".strip()
    if has_repeats:
        yield f"{command} remove duplicates"
    if any(not variant.typo for variant in flagged):
        yield f"{command} merge labels"
    if any(variant.typo for variant in flagged):
        yield f"{command} merge typos"
