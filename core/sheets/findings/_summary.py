"""An analysis in about twelve lines, for a phone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from core.sheets import Note, TableInfo, Tables
from core.sheets.findings._analysis import Analysis
from core.sheets.findings._model import Finding
from core.sheets.findings._wording import counted, listed, short

_PHONE_LINE = 48
_BODY_LINES = 9
_MOST_INSIGHTS = 4
_FEWEST_INSIGHTS = 3
_MOST_WARNINGS = 4
_MOST_NOTES = 3


@dataclass(frozen=True)
class Summary:
    title: str
    body: Sequence[str]
    footer: Sequence[str]
    """How the file was read."""
    source: str


def summarise(analysis: Analysis, tables: Tables) -> Summary:
    table = analysis.table
    title = " · ".join(filter(None, [PurePath(table.file).stem, counted(table.rows, "row"), analysis.period]))
    notes = all_notes(table, tables)
    warnings = _warnings(analysis, [note for note in notes if note.severity == "warning"])
    remarks = _one_per_kind([note for note in notes if note.severity != "warning"])
    unsaid = len(warnings[_MOST_WARNINGS:]) + len(remarks[_MOST_NOTES:])
    warnings, remarks = warnings[:_MOST_WARNINGS], remarks[:_MOST_NOTES]
    room = max(_FEWEST_INSIGHTS, min(_MOST_INSIGHTS, _BODY_LINES - len(warnings) - len(remarks)))
    body = [
        _headline(analysis),
        *(f"• {finding.text}" for finding in analysis.of_tone("insight")[:room]),
        *(f"⚠ {warning}" for warning in warnings),
        _checks(analysis),
    ]
    more = f" {counted(unsaid, 'more note')} in the workbook." if unsaid else ""
    footer = [
        *(finding.text for finding in analysis.of_tone("note")),
        *remarks,
        _other_tables(table, tables),
        f"Read {place(table)} of {table.file}.{more}",
    ]
    return Summary(
        title, list(filter(None, body)), list(filter(None, footer)), f"{table.file}, {place(table)}"
    )


def all_notes(table: TableInfo, tables: Tables) -> list[Note]:
    return [*table.notes, *tables.notes(table.file)]


def place(table: TableInfo) -> str:
    return f"{table.sheet} {table.range}" if table.sheet else table.range


def _headline(analysis: Analysis) -> str:
    """To the cent where that fits on a line."""
    full = " · ".join(
        h.text(compact=not h.measure.adds_up and not h.measure.percent) for h in analysis.headlines
    )
    if len(full) <= _PHONE_LINE or len(analysis.headlines) == 1:
        return full
    return " · ".join(headline.text(compact=not headline.measure.percent) for headline in analysis.headlines)


def _warnings(analysis: Analysis, notes: Sequence[Note]) -> list[str]:
    """What makes the headline figures wrong or incomplete comes first."""
    leading = {headline.measure.column.name for headline in analysis.headlines if headline.measure.column}
    notes = sorted(notes, key=lambda note: bool(note.column) and note.column not in leading)
    findings = analysis.of_tone("warning")
    blanks = [finding for finding in findings if finding.kind == "blanks" and finding.count]
    others = [finding for finding in findings if finding not in blanks]
    grave = [finding.text for finding in others if finding.stake >= 0.9]
    lesser = [finding.text for finding in others if finding.stake < 0.9]
    return [*grave, *_one_per_kind(notes), *lesser, *_blanks(blanks, leading, analysis.table.rows)]


def _one_per_kind(notes: Sequence[Note]) -> list[str]:
    kinds: dict[tuple[str, str], list[Note]] = {}
    for note in notes:
        kinds.setdefault((note.kind, "" if note.column else note.message), []).append(note)
    return [
        first.message + (f" Likewise in {counted(len(rest), 'more column')}." if rest else "")
        for first, *rest in kinds.values()
    ]


def _blanks(findings: Sequence[Finding], leading: set[str], rows: int) -> list[str]:
    def describe(finding: Finding) -> str:
        extent = "all" if finding.count == rows else f"{finding.count:,}"
        where = ", ".join(finding.cells) if 0 < len(finding.cells) <= 2 else extent
        return f"{short(finding.column, 24)} ({where})"

    ranked = sorted(findings, key=lambda finding: (finding.column not in leading, finding.count == rows))
    return [f"Blanks in {listed([describe(finding) for finding in ranked], most=2)}."] if findings else []


def _checks(analysis: Analysis) -> str:
    table, kinds = analysis.table, {finding.kind for finding in analysis.findings}
    clean = [] if any(column.nulls for column in table.columns) else ["blanks"]
    clean += [] if "duplicates" in kinds else ["duplicates"]
    parts = [f"No {' or '.join(clean)}."] if clean and table.rows > 1 else []
    parts += [finding.text for finding in analysis.of_tone("check")]
    return f"✓ {' '.join(parts)}" if parts else ""


def _other_tables(main: TableInfo, tables: Tables) -> str:
    others = [table for table in tables.of_file(main.file) if table.name != main.name]
    if not others:
        return ""

    def name(table: TableInfo) -> str:
        where = table.range if table.sheet == main.sheet else short(table.sheet or "", 24)
        return f"{where} ({counted(table.rows, 'row')})"

    first = others[0]
    sheet = f'sheet="{first.sheet}"' if " " in (first.sheet or "") else f"sheet={first.sheet}"
    option = f"range={first.range}" if first.sheet == main.sheet else sheet
    return f"Not included: {listed([name(table) for table in others])}. To switch, add {option}."
