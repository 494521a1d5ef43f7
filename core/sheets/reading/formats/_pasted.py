"""A CSV file that Excel opened with the wrong separator, and so saved with each whole row in one cell."""

from core.sheets._address import Area
from core.sheets._model import Note
from core.sheets.language import spell_number
from core.sheets.reading.cells._stage import Grid, Stage
from core.sheets.reading.formats._delimited import even_delimiter, load_delimited
from core.sheets.reading.formats._encoding import Text

_SAMPLE_ROWS = 200


def split_pasted(stage: Stage, grid: Grid) -> Grid:
    """Its rows in columns, under their own numbers. Any other sheet is left as it is."""
    if len(grid.fields) != 1 or not (field := grid.fields[0]).startswith("t") or grid.facts.hidden_columns:
        return grid
    line = rf"regexp_replace({field}, '[\r\n]+', ' ', 'g')"
    cells = f"SELECT r, {line} FROM {grid.relation} WHERE {field} <> '' ORDER BY r"
    sample = [text for _, text in stage.fetch(f"{cells} LIMIT {_SAMPLE_ROWS}")]
    mark = even_delimiter(sample) if sample[2:] else ""
    # People type a space after a comma, as in a list of addresses.
    if not mark or f"{mark} " in sample[0] or spell_number(sample[0]):
        return grid
    path, last = stage.folder / stage.new_name(), 0
    with path.open("w", encoding="utf-8", newline="") as out:
        for number, text in stage.fetch(cells):
            out.write("\n" * (number - last - 1) + text + "\n")
            last = number
    split = load_delimited(stage, Text(path, "\n".join([*sample, ""]), (), regular=False))
    message = f"Each row is one cell, so I split it into columns at “{mark}”."
    own, facts = grid.facts, split.facts
    facts.name, facts.hidden, facts.hidden_rows = own.name, own.hidden, own.hidden_rows
    facts.notes += own.notes
    facts.area_notes.append((Area(1, 0, last, split.columns[-1]), Note("pasted", message)))
    return split
