"""The rows that break arithmetic which holds between columns, such as Sales − COGS = Profit."""

from core.sheets import ROW, Column
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._study import Study
from core.sheets.findings._wording import noun, percent
from core.sheets.findings.rules._quality import MOST_CELLS
from core.sheets.language import counted, first_few, short
from core.sheets.meaning import CENT, PRODUCT_SLACK, Relation

_MOST_RELATIONS = 4
_MOST_SUSPECTS = 20
_FEWEST_ROWS = 5


def find(study: Study, found: Harvest) -> None:
    meaning = study.meaning
    leading = {measure.column for measure in (*meaning.lead, *meaning.usual)}
    relations = sorted(meaning.relations, key=lambda r: -len(leading.intersection(r.columns)))[
        :_MOST_RELATIONS
    ]
    if not relations:
        return
    figures = [f"count({_gap(r)}), count(*) FILTER ({_broken(r)}), max({_gap(r)})" for r in relations]
    [row] = study.frame.ask(f"SELECT {', '.join(figures)} FROM {meaning.table.sql}")
    judged = [_judge(study, r, *row[3 * index : 3 * index + 3]) for index, r in enumerate(relations)]
    findings = list(filter(None, judged))
    found.add(*[finding for finding in findings if finding.tone == "warning"] or findings[:1])
    found.add(next(filter(None, (_largest_part(study, relation) for relation in relations)), None))


def _text(relation: Relation) -> str:
    first, *rest = (short(term.name, 24) for term in relation.terms)
    signs = ["+" if sign > 0 else "−" for sign in relation.signs[1:]] or ["×"]
    terms = [f"{sign} {name}" for sign, name in zip(signs, rest, strict=True)]
    terms = terms if len(terms) <= 3 else [f"{signs[0]} …", terms[-1]]
    return f"{first} {' '.join(terms)} = {short(relation.result.name, 24)}"


def _gap(relation: Relation) -> str:
    terms = [f"coalesce({term.sql}::DOUBLE, 0)" for term in relation.terms]
    signed = (f"{'+' if sign > 0 else '-'} {term}" for sign, term in zip(relation.signs, terms, strict=False))
    worked = (
        " ".join(signed) if relation.signs else " * ".join(f"{term.sql}::DOUBLE" for term in relation.terms)
    )
    return f"abs({worked} - {relation.result.sql})"


def _broken(relation: Relation) -> str:
    """A row that gives the result and none of its terms breaks nothing."""
    slack = "" if relation.signs else f" + {PRODUCT_SLACK} * abs({relation.result.sql})"
    given = " OR ".join(f"{term.sql} <> 0" for term in relation.terms)
    return f"({_gap(relation)} > {CENT}{slack} AND ({given}))"


def _judge(study: Study, relation: Relation, tested: int, broken: int, widest: float) -> Finding | None:
    table, column = study.meaning.table, relation.result
    sql = f"SELECT {ROW} FROM {table.source} WHERE {_broken(relation)} ORDER BY 1"
    if not broken:
        where = "every row" if tested == table.rows else "every filled row"
        legible = len({short(each.name, 24) for each in relation.columns}) > 2
        holds = (widest or 0) < 1 and tested >= _FEWEST_ROWS and legible
        return Finding("relation", f"{_text(relation)} on {where}.", sql, 0.5, "check") if holds else None
    rounding = (column.type == "integer") * len(relation.terms) * (5 if broken > 2 else 0.5)
    if broken > max(1, tested / 10) or widest <= rounding or _is_explained(study, relation, broken):
        return None
    cells = [f"{column.letter}{row}" for (row,) in study.frame.ask(f"{sql} LIMIT {MOST_CELLS}")]
    text = f"{_text(relation)} fails on {counted(broken, 'row')}: {first_few(cells, count=broken)}."
    return Finding("relation", text, sql, 0.9, "warning", column.name, cells, broken)


def _is_explained(study: Study, relation: Relation, broken: int) -> bool:
    """By columns, such as a discount, that have a figure on just those rows."""
    others: list[Column] = [
        f.column for f in study.meaning.figures if f.column and f.column not in relation.columns
    ][:_MOST_SUSPECTS]
    counts = [
        f"count(*) FILTER ({c.sql} <> 0), count(*) FILTER ({c.sql} <> 0 AND {_broken(relation)})"
        for c in others
    ]
    [row] = study.frame.ask(f"SELECT {', '.join([*counts, 'count(*)'])} FROM {study.meaning.table.sql}")
    pairs = zip(row[:-1:2], row[1::2], strict=True)
    return bool(sum(among for everywhere, among in pairs if among >= everywhere / 2) >= broken)


def _largest_part(study: Study, relation: Relation) -> Finding | None:
    """Where the categories are across the columns, and not down one."""
    frame, main = study.current, study.frame.main
    across = len(relation.signs) > 2 and relation.only_adds and relation.result == main.column
    if not across or main.sql != relation.result.sql or study.meaning.bands:
        return None
    sql = frame.select([f"sum({column.sql})" for column in relation.columns])
    [(*sizes, total)] = frame.ask(sql)
    size, name = max((size or 0, term.name) for size, term in zip(sizes, relation.terms, strict=True))
    text = (
        f"{short(name)} is the largest part of {noun(main.name)}: "
        f"{main.show(size)} ({percent(size / (total or 1))})."
    )
    return (
        Finding("concentration", text, sql, 0.6) if 0 < size < (total or 0) and not name.isdecimal() else None
    )
