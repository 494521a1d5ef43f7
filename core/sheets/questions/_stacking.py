"""A workbook with a sheet for each month, as one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.sheets import ROW, Column, TableInfo, Tables, literal
from core.sheets.language import first_few, read_periods
from core.sheets.meaning import ColumnMeaning, Latest, Meaning, Measure, named_timeline, with_units

_MOST_SHEETS = 60


@dataclass(frozen=True)
class Stacked(TableInfo):
    union: str = ""
    members: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        return f"({self.union})"

    @property
    def sql(self) -> str:
        return f"(SELECT * EXCLUDE ({ROW}) FROM ({self.union}))"


def like_sheets(tables: Tables, table: TableInfo) -> list[TableInfo]:
    """The file's tables that have this one's columns, itself among them, if each has a sheet to itself."""
    shape = _shape(table)
    alike = [t for t in tables.of_file(table.file) if t.sheet and not t.hidden and _shape(t) == shape]
    return sorted(alike, key=lambda t: t.position) if len({t.sheet for t in alike}) == len(alike) else []


def _shape(table: TableInfo) -> list[str]:
    return undated([column.name for column in table.columns if column.letter])


def undated(names: Sequence[str]) -> list[str]:
    periods = read_periods(names)
    return [periods[name].rest if name in periods else name.casefold() for name in names]


def stacked(meaning: Meaning) -> Meaning:
    """Sheets may as well be copies or scenarios, unless they are named for periods."""
    main = meaning.table
    if meaning.long or len(meaning.tables.of_file(main.file)) < 2:
        return meaning
    alike = like_sheets(meaning.tables, main)
    periods = read_periods([table.sheet or "" for table in alike])
    alike = [with_units(meaning.tables, table) for table in alike if table.sheet in periods]
    distinct = len({period.start for period in periods.values()}) == len(periods)
    if not (main.sheet in periods and 1 < len(alike) <= _MOST_SHEETS and distinct):
        return meaning
    if len({(p.grain, p.rest) for p in periods.values()}) > 1 or not all(_fits(meaning, t) for t in alike):
        return meaning
    sheet = Column("Sheet" + "'" * any(c.name.casefold() == "sheet" for c in main.columns), "text")
    selects = []
    for table in alike:
        cells = [
            f"{own.sql} AS {column.sql}" for own, column in zip(table.columns, main.columns, strict=True)
        ]
        selects.append(
            f"SELECT {', '.join(cells)}, {literal(table.sheet)} AS {sheet.sql}, {ROW} FROM {table.source}"
        )
    whole = replace(
        Stacked(
            **vars(main), union=" UNION ALL ".join(selects), members=tuple(table.name for table in alike)
        ),
        columns=(*main.columns, sheet),
        rows=sum(table.rows for table in alike),
        sheet=first_few(list(periods), most=4),
        notes=tuple(note for table in alike for note in table.notes if note.severity == "warning"),
    )
    starts = {name: period.start for name, period in periods.items()}
    cases = " ".join(f"WHEN {literal(name)} THEN {literal(start)}" for name, start in starts.items())
    timeline = named_timeline(f"CASE {sheet.sql} {cases} END", starts, periods[main.sheet].grain)
    return replace(
        meaning,
        table=whole,
        columns=(*meaning.columns, ColumnMeaning(sheet.name, "period", len(alike), None, None, None)),
        figures=tuple(_over_sheets(figure, timeline.sql) for figure in meaning.figures),
        lead=tuple(_over_sheets(figure, timeline.sql) for figure in meaning.lead),
        timeline=meaning.timeline if meaning.date else timeline,
        printed=(),
    )


def _fits(meaning: Meaning, table: TableInfo) -> bool:
    main = meaning.table
    if len(table.columns) != len(main.columns) or meaning.printed_rows:
        return False
    # A report's figures go by the numbers of its rows.
    by_row = any(
        ROW in sql for sql in (*(f.sql for f in meaning.figures), *(sql for _, sql in meaning.added))
    )
    if by_row and (table.data_range, table.sections) != (main.data_range, main.sections):
        return False
    return all(
        own.nulls == table.rows
        or (own.numeric, own.type == "text") == (column.numeric, column.type == "text")
        for own, column in zip(table.columns, main.columns, strict=True)
    )


def _over_sheets(figure: Measure, period: str) -> Measure:
    """What is held is taken from the latest sheet."""
    if figure.latest and not figure.latest.snapshots:
        return replace(figure, latest=replace(figure.latest, order=f"({period}, {figure.latest.order})"))
    return replace(figure, latest=Latest(period, snapshots=True)) if figure.kind == "stock" else figure
