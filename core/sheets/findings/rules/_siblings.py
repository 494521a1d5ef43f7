"""The file's other tables: those beside the main one, and sheets that have totals of their own."""

from dataclasses import replace
from decimal import Decimal

from core.sheets import TableInfo
from core.sheets.findings._headlines import headlines
from core.sheets.findings._model import Finding, Harvest, Headline
from core.sheets.findings._study import Study, study_of
from core.sheets.findings._wording import side_named
from core.sheets.findings.rules._sheets import MOST_ROWS, MOST_SHEETS
from core.sheets.language import first_few, short
from core.sheets.language.words import GOODS, PROFIT, line_side, side_of, without_numbering
from core.sheets.meaning import Meaning, Measure, agrees, meaning_of, misreading, under_its_header
from core.sheets.questions import Answer, Asked, Question, answer

_MOST_NEIGHBOURS = 4
_MOST_LINES = 500
_SIDES = ("amount", "revenue", "cost")


def find(study: Study, found: Harvest) -> None:
    sheets = any(finding.kind == "sheets" for finding in found.findings)
    elsewhere = (
        _other_statement(study) or _counterpart(study) or (None if sheets else _totalled_elsewhere(study))
    )
    found.add(_neighbours(study, found), elsewhere)
    scope = f"Sheet {short(study.meaning.table.sheet or '', 24)}" if sheets else _part_of_sheet(study)
    if scope and found.headlines:
        first = found.headlines[0]
        joint = ", " if ": " in first.label else ": "
        found.headlines[0] = replace(first, label=f"{scope} only{joint}{first.label}")


def _part_of_sheet(study: Study) -> str:
    """Its title or its cells, where the sheet goes on with another table under much the same header."""
    main = study.meaning.table
    others = [other.title for other in _other_parts(study.meaning)]
    telling = main.title not in ("", side_named(main), *others)
    return "" if not others else short(main.title, 24) if telling else main.range


def _other_parts(meaning: Meaning) -> list[TableInfo]:
    """Those with its header, but for the other side of a budget or a balance sheet."""
    own = side_named(meaning.table)

    def is_same_side(name: str) -> bool:
        if not name:  # the sheet's title stands over the first table alone
            return own in ("", meaning.table.title)
        return name == own or bool(_side(own) and _side(name) == _side(own))

    return [other for other in under_its_header(meaning) if is_same_side(side_named(other))]


def _other_statement(study: Study) -> Finding | None:
    """The statement of income beside a balance sheet, or the other way round, in the file's own figures."""
    tables, main = study.meaning.tables, study.meaning.table
    wanted = {"statement", "balance sheet"} - {study.meaning.reading}
    others = [t for t in tables.of_file(main.file) if t.sheet != main.sheet and t.tree[1:] and not t.hidden]
    for table in [t for t in others if t.rows <= _MOST_LINES][:_MOST_NEIGHBOURS]:
        own = meaning_of(tables, table)
        if own.reading in wanted and not (own.doubt or misreading(own)):
            figures = headlines(study_of(own, study.fiscal_start))
            amounts = [figure for figure in figures if figure.measure.adds_up]
            printed = {short(without_numbering(node.label)) for node in table.tree}
            if amounts and (amounts[-1].label in printed or PROFIT.found_in(amounts[-1].label)):
                quoted = " · ".join(amount.text(compact=True) for amount in amounts)
                return Finding(
                    "tables", f"Also in sheet {short(table.sheet or '', 24)}: {quoted}.", figures[0].sql, 0.96
                )
    return None


def _totalled_elsewhere(study: Study) -> Finding | None:
    """Totals that other sheets print and bear out. One that is the main table's again says nothing."""
    tables, main = study.meaning.tables, study.meaning.table
    known = {round(float(column.sum), 2) for column in study.meaning.columns if column.sum}
    known |= {round(float(value), 2) for part in study.parts for value in part.values if value}
    others = [t for t in tables.of_file(main.file) if t.sheet != main.sheet and t.tree and not t.hidden]
    quoted, queries = [], []
    for table in [t for t in others if t.rows <= MOST_ROWS][:_MOST_NEIGHBOURS]:
        own = meaning_of(tables, table)
        lead, alone = own.lead[0], sum(other.sheet == table.sheet for other in others) == 1
        # A pivot table of the main one would only say again what the findings do.
        summary = any(node.label.casefold().startswith("grand") for node in table.tree)
        if alone and own.printed and lead.kind in _SIDES and not (summary or misreading(own)):
            total = answer(own, Question((Asked(lead),)))
            if total.tie and round(float(total.overall[""].values[0]), 2) not in known:
                quoted.append(f"{short(table.sheet or '', 24)} ({short(lead.name, 24)} {total.total()})")
                queries.append(total.sql)
    text = f"Other sheets have totals of their own: {first_few(quoted)}."
    return Finding("tables", text, queries[0], 0.8) if quoted else None


def _neighbours(study: Study, found: Harvest) -> Finding | None:
    """A budget often has its income beside its costs. Others are quoted only if the file totals them."""
    meaning = study.meaning
    tables, main = meaning.tables, meaning.table
    beside = [
        t for t in tables.of_file(main.file) if t.sheet == main.sheet and t.name != main.name and not t.hidden
    ]
    beside = sorted(
        (t for t in beside if t.rows <= MOST_ROWS and (t.tree or t.rows > 1)),
        key=lambda table: not table.tree,
    )
    if not beside:
        return None
    totals, parts = {}, _other_parts(meaning)
    for own in (meaning, *(meaning_of(tables, table) for table in beside[:_MOST_NEIGHBOURS])):
        total = answer(own, Question((Asked(own.lead[0]),)))
        # With no total of its own, a table on the same side may be an extract, such as the top three.
        sides = {_side(_subject(each)) for each in (meaning, own)}
        apart = own is meaning or (
            _is_printed(own, total) if own.table.tree else sides == {"revenue", "cost"}
        )
        part = own.table in parts and own.lead[0].name == meaning.lead[0].name and _is_one_sum(own, total)
        quotable = total.tie or part or (apart and _is_a_side(own, total))
        subject = _subject(own)
        subject += (
            f" in {own.table.range}"
            if own is not meaning and subject in (_subject(meaning), meaning.lead[0].name)
            else ""
        )
        totals[own.table.name] = (subject, total) if quotable else None
    first, *others = totals.values()
    # A summary of the main table has nothing to add.
    quoted = [
        (name, total)
        for name, total in filter(None, others)
        if total.total() != study.totals.total() or side_named(total.meaning.table, name)
    ]
    if not quoted:
        return None
    by_side = {_side(name): (name, total) for name, total in filter(None, [first, *quoted])}
    if first and len(others) == 1 and by_side.keys() == {"revenue", "cost"}:
        found.foremost += _both_sides(meaning.lead[0], by_side["revenue"], by_side["cost"])
        return None
    text = (
        f"Also on this sheet: {first_few([f'{short(name, 32)} {total.total()}' for name, total in quoted])}."
    )
    return Finding("tables", text, quoted[0][1].sql, 0.97)


def _both_sides(main: Measure, *sides: tuple[str, Answer]) -> list[Headline]:
    income, costs = (
        Headline(short(name, 32), abs(float(total.overall[""].values[0])), main, total.sql)
        for name, total in sides
    )
    sql = f"({income.sql}) UNION ALL BY NAME ({costs.sql})"
    return [income, costs, Headline("Net", round(income.value - costs.value, 2), main, sql)]


def _counterpart(study: Study) -> Finding | None:
    """The sheet of payments beside that of receipts, or of stock beside that of sales."""
    tables, main = study.meaning.tables, study.meaning.table
    if study.meaning.lead[0].kind == "rows":
        return None
    opposite = {"in": "out", "out": "in"}.get(side_of(main.sheet or ""))
    others = [t for t in tables.of_file(main.file) if t.sheet and t.sheet != main.sheet and not t.hidden]
    for table in sorted(others, key=lambda table: -table.rows)[:MOST_SHEETS]:
        sheet = table.sheet or ""
        names = [sheet, *(column.name for column in table.columns if column.numeric)]
        stock = any(map(GOODS.found_in, names)) and study.meaning.reading != "inventory"
        alone = sum(other.sheet == sheet for other in others) == 1
        if not (alone and table.rows <= MOST_ROWS and (stock or side_of(sheet) == opposite)):
            continue
        own = meaning_of(tables, table)
        total = answer(own, Question((Asked(own.lead[0]),)))
        plain = own.reading == "plain" and own.lead[0].kind in _SIDES and not own.doubt
        if (own.reading == "inventory" if stock else plain) and total.overall and total.total():
            text = f"Also in sheet {short(sheet, 24)}: {short(own.lead[0].name, 24)} {total.total()}."
            return Finding("tables", text, total.sql, 0.96)
    return None


def _is_printed(meaning: Meaning, total: Answer) -> bool:
    """Whether one of the table's own total rows has that figure."""
    size = next((group.values[0] for group in total.overall.values()), None)
    rows = meaning.tables.query(f"FROM {meaning.tables.totals(meaning.table)}").rows
    figures = (float(cell) for row in rows for cell in row[1:] if isinstance(cell, int | float | Decimal))
    return size is not None and any(agrees(abs(float(size)), abs(figure)) for figure in figures)


def _is_a_side(meaning: Meaning, total: Answer) -> bool:
    return _is_one_sum(meaning, total) and bool(_side(_subject(meaning)))


def _is_one_sum(meaning: Meaning, total: Answer) -> bool:
    plain = meaning.reading == "plain" and meaning.lead[0].kind in _SIDES
    return plain and bool(total.overall and not total.apart and total.total())


def _side(name: str) -> str:
    way = side_of(name) if len(name.split()) < 3 else ""
    return line_side(name) or {"in": "revenue", "out": "cost"}.get(way, "")


def _subject(meaning: Meaning) -> str:
    table = meaning.table
    return (
        side_named(table, meaning.lead[0].name) or table.title or f"{meaning.lead[0].name} in {table.range}"
    )
