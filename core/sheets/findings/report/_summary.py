"""An analysis in about twelve lines, for a phone."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

from core.sheets import Note, TableInfo, Tables
from core.sheets.findings._analysis import Analysis
from core.sheets.findings._model import Finding, Headline
from core.sheets.language import counted, first_few, short
from core.sheets.language.words import amount_kind

_PHONE_LINE = 48
_SHORTENED_FROM = 1_000_000
_FEW_BLANKS = 0.05
_BODY_LINES = 10
_MOST_INSIGHTS = 4
_FEWEST_INSIGHTS = 3
_MOST_WARNINGS = 5
_MOST_REMARKS = 4
# The reader's notes on these are folded into the last line. The workbook has each in full.
_LEFT_OUT = {
    "titles": "titles",
    "sections": "section titles",
    "footnotes": "footnotes",
    "blank_rows": "blank rows",
    "repeated_headers": "repeated headers",
}
_SAID_ELSEWHERE = ("other_tables", "other_sheets", "skipped_sheets", *_LEFT_OUT)
_SLIPS = ("unreadable", "markers", "mixed_types")
_FIRST_REMARKS = ("proof", "no_proof", "totals", "date_order", "decimal", "hidden_sheets", "hidden_rows")


@dataclass(frozen=True)
class Summary:
    title: str
    body: Sequence[str]
    footer: Sequence[str]
    """How the file was read."""
    source: str
    correction: tuple[str, str] | None
    """Where the reading is in doubt, a button's label and the command that gives the other."""


def summarise(analysis: Analysis) -> Summary:
    table, tables, doubt = analysis.table, analysis.meaning.tables, analysis.meaning.doubt
    title = " · ".join(filter(None, [_name(table, tables), counted(table.rows, "row"), analysis.period]))
    notes = all_notes(table, tables)
    warnings = all_warnings(analysis, _beside_the_point(analysis))
    remarks = _remarks(analysis, [note for note in notes if note.severity != "warning"])
    unsaid = len(all_warnings(analysis)) - len(warnings[:_MOST_WARNINGS]) + len(remarks[_MOST_REMARKS:])
    warnings, remarks = warnings[:_MOST_WARNINGS], remarks[:_MOST_REMARKS]
    room = max(_FEWEST_INSIGHTS, min(_MOST_INSIGHTS, _BODY_LINES - len(warnings) - len(remarks)))
    body = [
        *(_headline(list(line)) for _, line in groupby(analysis.leading, lambda headline: headline.line)),
        *(f"• {finding.text}" for finding in analysis.of_tone("insight")[:room]),
        *(f"⚠ {warning}" for warning in warnings),
        _checks(analysis) if analysis.study else "",
        f"? {doubt.text}" if doubt else "",
    ]
    footer = [*remarks, _other_tables(table, tables), _what_was_read(table, notes, unsaid)]
    source = f"{table.file}, {place(table)}"
    correction = (doubt.label, f"/columns {doubt.column} is {doubt.role}") if doubt else None
    return Summary(title, list(filter(None, body)), list(filter(None, footer)), source, correction)


def _name(table: TableInfo, tables: Tables) -> str:
    """With the sheet's, where the figures are only one sheet's of several."""
    stem, others = (
        PurePath(table.file).stem,
        {other.sheet for other in tables.of_file(table.file) if not other.hidden},
    )
    return f"{stem} › {short(table.sheet, 24)}" if table.sheet and others - {table.sheet} else stem


def _remarks(analysis: Analysis, notes: Sequence[Note]) -> list[str]:
    shown = [note for note in notes if note.kind not in _SAID_ELSEWHERE]
    shown.sort(key=lambda note: note.kind not in _FIRST_REMARKS)
    return [*(finding.text for finding in analysis.of_tone("note")), *_one_per_kind(shown)]


def _what_was_read(table: TableInfo, notes: Sequence[Note], unsaid: int) -> str:
    skipped = list(dict.fromkeys(_LEFT_OUT[note.kind] for note in notes if note.kind in _LEFT_OUT))
    without = f", without {first_few(skipped, most=len(_LEFT_OUT))}" if skipped else ""
    more = f" {counted(unsaid, 'more note')} in the workbook." if unsaid else ""
    return f"Read {place(table)} of {table.file}{without}.{more}"


def all_notes(table: TableInfo, tables: Tables) -> list[Note]:
    return [*table.notes, *tables.notes(table.file)]


def place(table: TableInfo) -> str:
    return f"{table.sheet} {table.range}" if table.sheet else table.range


def _headline(headlines: Sequence[Headline]) -> str:
    """To the cent, unless the figures are so large that they don't fit on a line."""
    full = " · ".join(h.text(compact=not h.measure.adds_up and not h.measure.percent) for h in headlines)
    if (
        len(full) <= _PHONE_LINE
        or not headlines[1:]
        or all(abs(h.value) < _SHORTENED_FROM for h in headlines)
    ):
        return full
    return " · ".join(headline.text(compact=not headline.measure.percent) for headline in headlines)


def _beside_the_point(analysis: Analysis) -> set[str]:
    """Codes and labels that no figure or finding in the reply rests on. Their slips can wait."""
    meaning = analysis.meaning
    used = {finding.column for finding in analysis.of_tone("insight")}
    idle = {column.name for column in meaning.with_role("id", "label", "text")} - used
    return idle - {c.name for c in (meaning.status, *meaning.labels[:1]) if c} if analysis.study else set()


def all_warnings(analysis: Analysis, idle: Collection[str] = ()) -> list[str]:
    """What makes the headline figures wrong or incomplete comes first."""
    notes = [n for n in all_notes(analysis.table, analysis.meaning.tables) if n.severity == "warning"]
    leading = {headline.measure.column.name for headline in analysis.headlines if headline.measure.column}
    totalled = {headline.measure.name for headline in analysis.headlines}
    notes = [note for note in notes if note.kind != "mixed_units" or note.column not in totalled]
    notes = [n for n in notes if n.kind not in _SLIPS or n.column not in idle or amount_kind(n.column)]
    findings = [f for f in analysis.of_tone("warning") if f.kind != "near duplicates" or f.column not in idle]
    separated = {finding.column for finding in findings if finding.kind == "double count"}
    notes = [note for note in notes if note.kind != "overlapping_groups" or note.column not in separated]
    notes = sorted(notes, key=lambda note: bool(note.column) and note.column not in leading)
    blanks = [finding for finding in findings if finding.kind == "blanks" and finding.count]
    # One line on the calendar is enough.
    calendar = [finding for finding in findings if finding.kind.endswith(" period")]
    others = [finding for finding in findings if finding not in (*blanks, *calendar[1:])]
    grave = [finding.text for finding in others if finding.stake >= 0.9]
    lesser = [finding.text for finding in others if finding.stake < 0.9]
    return [
        *grave[:2],
        *_one_per_kind(notes),
        *grave[2:],
        *lesser,
        *(
            f"{short(gap.column, 24)} is blank in {first_few(gap.cells, gap.count, most=2)}."
            for gap in telling_blanks(analysis)
        ),
    ]


def _one_per_kind(notes: Sequence[Note]) -> list[str]:
    kinds: dict[tuple[str, str], list[Note]] = {}
    for note in notes:
        kinds.setdefault((note.kind, "" if note.column else note.message), []).append(note)
    return [
        first.message + (f" Likewise in {counted(len(rest), 'more column')}." if rest else "")
        for first, *rest in kinds.values()
    ]


def telling_blanks(analysis: Analysis) -> list[Finding]:
    """Only the few that leave a gap in the main figure or its dates. The workbook has the rest."""
    meaning = analysis.meaning
    needed = [column.name for column in (*(m.column for m in meaning.usual), meaning.date) if column]
    gaps = [f for f in analysis.findings if f.kind == "blanks" and f.column in needed]
    return [gap for gap in gaps if 0 < gap.count <= max(2, _FEW_BLANKS * meaning.table.rows)][:1]


def _checks(analysis: Analysis) -> str:
    table, kinds = analysis.table, {finding.kind for finding in analysis.findings}
    clean = [] if any(column.nulls for column in table.columns) else ["blanks"]
    unchecked = analysis.meaning.long or analysis.meaning.lead[0].shaped
    clean += [] if unchecked or kinds & {"duplicates", "repeated key"} else ["duplicates"]
    parts = [f"No {' or '.join(clean)}."] if clean and table.rows > 1 else []
    parts += [finding.text for finding in analysis.of_tone("check")]
    return f"✓ {' '.join(parts)}" if parts else ""


def _other_tables(main: TableInfo, tables: Tables) -> str:
    others = sorted((t for t in tables.of_file(main.file) if t.name != main.name), key=lambda t: -t.rows)
    if not others:
        return ""
    sizes: Counter[str] = Counter()
    for table in others:
        sizes[table.range if table.sheet == main.sheet else f"sheet {short(table.sheet or '', 24)}"] += (
            table.rows
        )
    names = first_few([f"{name} ({counted(rows, 'row')})" for name, rows in sizes.items()])
    first = others[0]
    sheet = f'sheet="{first.sheet}"' if " " in (first.sheet or "") else f"sheet={first.sheet}"
    option = f"range={first.range}" if first.sheet == main.sheet else sheet
    return f"Not included: {names}. To switch, add {option}."
