"""A few lines under the file's total, such as last year's figure or a ratio, which it doesn't add in."""

from dataclasses import replace

from core.sheets import ROW, literal
from core.sheets.language import counted, first_few, short
from core.sheets.language import words as say
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._lines import read_lines
from core.sheets.meaning.evidence._profile import Evidence
from core.sheets.meaning.readings._sides import with_side_column

_MOST_BELOW = 5


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    lines = read_lines(seen, plain) if seen.table.tree and not plain.printed else []
    total = next((line for line in reversed(lines) if line.printed), None)
    if not (total and total.terms) or "sub" in total.label.casefold():
        return None
    if not (say.TOTAL.is_all_of(total.label) or _has_its_columns_to_itself(seen, total.row)):
        return None
    below = [line for line in lines if line.row > total.row]
    whole = total.rows == {line.row for line in lines if line.row < total.row and not line.printed}
    if not (whole and any(line.value for line in below)) or below[_MOST_BELOW:]:
        return None
    above = f"{ROW} < {total.row}"
    if plain.date and seen.ask(f"FROM {plain.rows} WHERE NOT {above} AND {plain.date.sql} NOT NULL"):
        return None  # entries that were added later
    main, under = plain.lead[0], f"Below {short(total.label, 24)}"
    note = (
        f"{main.name} is the total in row {total.row}, without the {counted(len(below), 'row')} "
        f"under it ({first_few([main.show(line.value) for line in below if line.value])})."
    )
    meaning = with_side_column(plain, f"if({above}, {literal(total.label)}, {literal(under)})")
    lead = tuple(measure.only(above) for measure in plain.lead)
    return replace(meaning, lead=lead, notes=(*plain.notes, note))


def _has_its_columns_to_itself(seen: Evidence, row: int) -> bool:
    """Whatever it is called, it is the last word on them if nothing under it has a figure there."""
    totalled = next(node.columns for node in seen.table.tree if node.row == row)
    cells = " OR ".join(f"{column.sql} <> 0" for column in seen.table.columns if column.name in totalled)
    return bool(cells) and not seen.ask(f"FROM {seen.table.source} WHERE {ROW} > {row} AND ({cells})")
