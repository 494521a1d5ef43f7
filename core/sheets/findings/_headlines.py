"""The figures that lead the reply, and what must be said of how they were reached."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.sheets.findings._model import Finding, Headline
from core.sheets.findings._study import Study, in_part
from core.sheets.findings._wording import side_named
from core.sheets.language import first_few, short
from core.sheets.language.words import ACTUAL, PROFIT, WHOLE
from core.sheets.meaning import BLANK, ROWS, Measure, agrees, is_unnamed
from core.sheets.questions import Asked, Dimension, Question, answer, whole_caution

_MOST_PARTS = 4
_MOST_LINES = 5
_LONGEST_SCOPE = 24
_PLURALS = {"currency": "currencies", "unit": "units"}


def headlines(study: Study) -> list[Headline]:
    totals, main = study.totals, study.meaning.lead[0]
    if main.kind == "rows":
        return _by_status(study)
    if totals.apart and (
        not study.meaning.lead[1:] or not main.adds_up or totals.apart[0].kind != "currency"
    ):
        found = list(_by_part(study))
    elif main.adds_up:
        found = [h for line in range(len(study.parts[:_MOST_LINES])) for h in _figures(study, line)]
    else:
        return []  # the course or the spread of a level says more than its average
    scope = ", ".join(filter(None, [_side_taken(study), study.when, _column_taken(study)]))
    return [replace(h, label=f"{scope}: {h.label}") if scope and h is found[0] else h for h in found]


def _side_taken(study: Study) -> str:
    """Where a sheet has a table of income and one of costs, Actual says too little."""
    meaning, table = study.meaning, study.meaning.table
    shared = sum(other.sheet == table.sheet for other in meaning.tables.of_file(table.file)) > 1
    side = side_named(table, meaning.lead[0].name) if shared and meaning.reading == "plain" else ""
    return short(side, 24) if side != meaning.lead[0].name and not study.totals.apart else ""


def _column_taken(study: Study) -> str:
    """A report's lines have their own names, so with several columns of figures the reply must say which."""
    meaning, main = study.meaning, study.meaning.lead[0]
    [base, *_] = meaning.usual
    others = [
        f for f in meaning.figures if f.column and f.adds_up and f.sql != base.sql and f.kind != "quantity"
    ]
    whole = WHOLE.is_all_of(base.name) or ACTUAL.is_all_of(base.name)
    if meaning.long and meaning.long.series[1:] and main.source and base.name != main.name:
        return "" if whole else short(base.name, 24)
    return _telling_part(base.name, others) if main.shaped and base.column and others and not whole else ""


def _telling_part(name: str, others: Sequence[Measure]) -> str:
    """Of a long header, where it differs from its neighbour's, with the word before."""
    words, theirs = name.split(), others[0].name.split()
    own = [at for at, word in enumerate(words) if word not in theirs]
    if own and len(name) > _LONGEST_SCOPE:
        name = " ".join(words[max(0, own[0] - 1) : own[-1] + 1]).replace("(", "").replace(")", "")
    return short(name, _LONGEST_SCOPE)


def _figures(study: Study, line: int) -> Iterator[Headline]:
    part = study.parts[line]
    for asked, value in zip(study.totals.question.figures, part.values, strict=True):
        measure = in_part(asked.measure, part)
        if value is None or (
            measure.ratio and not measure.column and not (part.values[0] > 0 and abs(value) < 1)
        ):
            continue
        if measure.kind == "net" and study.meaning.reading == "ledger" and None in part.values[:2]:
            continue  # it would repeat the only side
        label = short(asked.name)
        if (
            measure.column
            and is_unnamed(measure.column)
            and asked.name == measure.column.name
            and not measure.latest
        ):
            label = f"Sum of column {measure.column.letter}"
        rows = {total.row for total in study.meaning.printed if total.column == asked.name}
        if asked.name.isdecimal() and (
            node := next((n for n in study.meaning.table.tree if n.row in rows), None)
        ):
            label = f"{label}: {short(node.label or 'Total')}"  # a year alone doesn't say what was added up
        if label == "Total" and not measure.column:
            label = _named_by_the_file(study) or label
        if (printed := _contradicted(study, asked.measure, value)) is not None:
            label, value = f"{label} (the file's own total)", printed
        yield Headline(label, float(value), measure, study.totals.sql, line)


def _named_by_the_file(study: Study) -> str:
    """Rows that the file adds up to a profit are profits, which Total wouldn't say."""
    table = study.meaning.table
    for node in table.tree if study.meaning.long and study.meaning.reading == "plain" else ():
        covers = sum(last - first + 1 for first, last in node.added) >= table.rows
        if covers and not node.subtracted and PROFIT.found_in(node.label):
            return short(node.label)
    return ""


def _contradicted(study: Study, measure: Measure, value: float) -> float | None:
    """A sum that differs from the file's total may be our misreading. The reader's warning gives both."""
    meaning = study.meaning
    if not measure.column or measure.once or measure.latest or study.totals.apart or meaning.wholes:
        return None
    doubted = any(
        (note.kind, note.severity) == ("total_mismatch", "warning") and note.column == measure.column.name
        for note in meaning.table.notes
    )
    printed = [p.value for p in meaning.printed if doubted and p.column == measure.column.name]
    return next(
        (total for total in printed if not agrees(float(value), float(total), meaning.table.rows)), None
    )


def _by_part(study: Study) -> Iterator[Headline]:
    asked = study.totals.question.figures[0]
    parts = [part for part in study.parts if part.values[0] is not None]
    for part in parts[:_MOST_PARTS]:
        measure, value = in_part(asked.measure, part), float(part.values[0])
        apart = [(a.kind, v) for a, v in part.parts if a in study.totals.apart]
        names = [short(v or BLANK) for kind, v in apart if kind != "currency" or v is None]
        if asked.measure.adds_up and not measure.adds_up and not study.frame.unlike_rows:
            names.insert(0, "Average")
        if any(kind == "metric" for kind, _ in apart):
            measure = replace(measure, percent=not measure.adds_up and abs(value) <= 1, currency="")
        elif part is parts[0]:
            names.insert(0, short(asked.name))
        yield Headline(" ".join(names), value, measure, study.totals.sql)


def _by_status(study: Study) -> list[Headline]:
    if (status := study.meaning.status) is None:
        return []
    counts = answer(study.meaning, Question((Asked(ROWS),), (Dimension(status),)))
    rest = sum(group.values[0] for group in counts.rows[_MOST_PARTS:])
    shown = [(short(Dimension(status).label(g.labels[0])), g.values[0]) for g in counts.rows[:_MOST_PARTS]]
    return [Headline(label, count, ROWS, counts.sql) for label, count in [*shown, ("others", rest)] if count]


def remarks(study: Study) -> Iterator[Finding]:
    meaning, totals, main = study.meaning, study.totals, study.meaning.lead[0]
    for apart in (apart for apart in totals.apart if apart.kind in _PLURALS):
        names = list(dict.fromkeys(short(dict(part.parts)[apart] or BLANK, 20) for part in study.parts))
        text = (
            f"{len(names)} {_PLURALS[apart.kind]} are mixed ({first_few(names)}), "
            "so there is no overall total."
        )
        text += f" Findings cover {names[0]} only." if study.parts[0].rows > 1 else ""
        yield Finding("mixed units", text, totals.sql, 1, "warning", apart.column.name)
    for whole in meaning.wholes if main.adds_up else ():
        yield Finding("double count", whole_caution(whole), totals.sql, 0.95, "warning", whole.column.name)
    notes = [*meaning.notes, *(f"{m.name} is {m.basis.rstrip('.')}." for m in meaning.lead if m.basis)]
    notes += (
        [f"{main.name} counts once for each {main.once.key.name}."] if main.once and not meaning.doubt else []
    )
    sides = sum(part.values[0] is not None for part in study.parts)
    if sides > _MOST_PARTS and totals.apart and {apart.kind for apart in totals.apart} == {"side"}:
        notes.append(f"Those are the {_MOST_PARTS} largest of {sides} totals.")
    unproved = main.name == "Total" and not (main.latest or main.source or totals.apart or totals.tie)
    if unproved and meaning.long and not meaning.long.series[1:]:
        first, *_, last = [column.name for column in meaning.long.series[0] if column] * 2
        notes.append(f"Total adds up every row of the columns {short(first)} to {short(last)}.")
    yield from (Finding("basis", note, totals.sql, tone="note") for note in notes)
    if totals.tie:
        yield Finding("total", totals.tie, totals.sql, 1, "check")
