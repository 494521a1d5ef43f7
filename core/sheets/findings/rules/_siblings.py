"""Other sheets with the same columns, such as one for each month."""

from dataclasses import replace

from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._study import Study
from core.sheets.language import first_few, read_periods, short
from core.sheets.questions import Asked, Question, answer

_MOST_SHEETS = 24


def find(study: Study, found: Harvest) -> None:
    meaning, main = study.meaning, study.meaning.lead[0]
    table, shape = meaning.table, [(column.name, column.numeric) for column in meaning.table.columns]
    # What depends on this sheet's own rows says nothing of another's.
    if not study.has_amounts or main.shaped or main.apart or main.kind == "rows" or meaning.added:
        return
    alike = [
        other
        for other in meaning.tables.of_file(table.file)
        if not other.hidden and [(column.name, column.numeric) for column in other.columns] == shape
    ]
    if not 1 < len(alike) <= _MOST_SHEETS or len({other.sheet for other in alike}) < len(alike):
        return
    alike.sort(key=lambda other: other.position)
    answers = [answer(replace(meaning, table=other, printed=()), Question((Asked(main),))) for other in alike]
    sizes = [float(each.overall[""].values[0] or 0) if each.overall else 0 for each in answers]
    names = [other.sheet or "" for other in alike]
    each = [f"{short(name, 20)} {main.show(size)}" for name, size in zip(names, sizes, strict=True) if size]
    text = f"{short(main.name)} on each sheet with these columns: {first_few(each, most=4)}"
    # Sheets may as well be copies or scenarios, unless they are named for periods.
    if len(read_periods(names)) == len(names) and main.kind != "stock":
        text += f"; {main.show(sum(sizes), compact=False)} in all"
    if each[1:]:
        sql = " UNION ALL ".join(answered.sql for answered in answers)
        found.add(Finding("sheets", text + ".", sql, 0.97))
