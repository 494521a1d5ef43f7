"""Other sheets with the same columns, such as one for each month, and the tables beside the main one."""

from dataclasses import replace

from core.sheets import TableInfo
from core.sheets.findings._misreading import misreading, under_its_header
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._study import Study
from core.sheets.findings._wording import side_named
from core.sheets.language import first_few, read_periods, short
from core.sheets.language.words import GOODS, line_side, side_of
from core.sheets.meaning import Meaning, meaning_of
from core.sheets.questions import Answer, Asked, Question, answer, like_sheets, undated

_MOST_SHEETS = 13
_MOST_NEIGHBOURS = 4
_MOST_ROWS = 50_000
_SIDES = ("amount", "revenue", "cost")


def find(study: Study, found: Harvest) -> None:
    sheets = _like_sheets(study)
    elsewhere = _counterpart(study) or (None if sheets else _totalled_elsewhere(study))
    found.add(sheets, _neighbours(study), elsewhere)
    scope = f"Sheet {short(study.meaning.table.sheet or '', 24)}" if sheets else _part_of_sheet(study)
    if scope and found.headlines:
        first = found.headlines[0]
        joint = ", " if ": " in first.label else ": "
        found.headlines[0] = replace(first, label=f"{scope} only{joint}{first.label}")


def _part_of_sheet(study: Study) -> str:
    """Its title or its cells, where the sheet goes on with another table under much the same header."""
    main = study.meaning.table
    alike = (other for other in under_its_header(study.meaning) if side_named(other) == side_named(main))
    others = [other.title for other in alike]
    return "" if not others else short(main.title, 24) if main.title not in ("", *others) else main.range


def _totalled_elsewhere(study: Study) -> Finding | None:
    """Totals that other sheets print and bear out. One that is the main table's again says nothing."""
    tables, main = study.meaning.tables, study.meaning.table
    known = {round(float(column.sum), 2) for column in study.meaning.columns if column.sum}
    known |= {round(float(value), 2) for part in study.parts for value in part.values if value}
    others = [t for t in tables.of_file(main.file) if t.sheet != main.sheet and t.tree and not t.hidden]
    quoted, queries = [], []
    for table in [t for t in others if t.rows <= _MOST_ROWS][:_MOST_NEIGHBOURS]:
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


def _neighbours(study: Study) -> Finding | None:
    """A budget often has its income beside its costs. Others are quoted only if the file totals them."""
    meaning = study.meaning
    tables, main = meaning.tables, meaning.table
    beside = [
        t for t in tables.of_file(main.file) if t.sheet == main.sheet and t.name != main.name and not t.hidden
    ]
    beside = sorted(
        (t for t in beside if t.rows <= _MOST_ROWS and (t.tree or t.rows > 1)),
        key=lambda table: not table.tree,
    )
    if not beside:
        return None
    totals = {}
    for own in (meaning, *(meaning_of(tables, table) for table in beside[:_MOST_NEIGHBOURS])):
        total = answer(own, Question((Asked(own.lead[0]),)))
        # With no total of its own, a table on the same side may be an extract, such as the top three.
        sides = {line_side(_subject(each)) for each in (meaning, own)}
        apart = own is meaning or own.table.tree or sides == {"revenue", "cost"}
        quotable = total.tie or (apart and _is_a_side(own, total))
        totals[own.table.name] = (_subject(own), total) if quotable else None
    first, *others = totals.values()
    # A summary of the main table has nothing to add.
    quoted = [
        (name, total)
        for name, total in filter(None, others)
        if total.total() != study.totals.total() or side_named(total.meaning.table, name)
    ]
    if not quoted:
        return None
    text = (
        f"Also on this sheet: {first_few([f'{short(name, 32)} {total.total()}' for name, total in quoted])}."
    )
    sizes = {line_side(name): total.overall[""].values[0] for name, total in filter(None, [first, *quoted])}
    if first and len(others) == 1 and sizes.keys() == {"revenue", "cost"}:
        gap = abs(float(sizes["revenue"])) - abs(float(sizes["cost"]))
        text += f" Income less costs is {meaning.lead[0].show(round(gap, 2), compact=False)}."
    return Finding("tables", text, quoted[0][1].sql, 0.97)


def _counterpart(study: Study) -> Finding | None:
    """The sheet of payments beside that of receipts, or of stock beside that of sales."""
    tables, main = study.meaning.tables, study.meaning.table
    if study.meaning.lead[0].kind == "rows":
        return None
    opposite = {"in": "out", "out": "in"}.get(side_of(main.sheet or ""))
    others = [t for t in tables.of_file(main.file) if t.sheet and t.sheet != main.sheet and not t.hidden]
    for table in sorted(others, key=lambda table: -table.rows)[:_MOST_SHEETS]:
        sheet = table.sheet or ""
        names = [sheet, *(column.name for column in table.columns if column.numeric)]
        stock = any(map(GOODS.found_in, names)) and study.meaning.reading != "inventory"
        alone = sum(other.sheet == sheet for other in others) == 1
        if not (alone and table.rows <= _MOST_ROWS and (stock or side_of(sheet) == opposite)):
            continue
        own = meaning_of(tables, table)
        total = answer(own, Question((Asked(own.lead[0]),)))
        plain = own.reading == "plain" and own.lead[0].kind in _SIDES and not own.doubt
        if (own.reading == "inventory" if stock else plain) and total.overall and total.total():
            text = f"Also in sheet {short(sheet, 24)}: {short(own.lead[0].name, 24)} {total.total()}."
            return Finding("tables", text, total.sql, 0.96)
    return None


def _is_a_side(meaning: Meaning, total: Answer) -> bool:
    plain = meaning.reading == "plain" and meaning.lead[0].kind in _SIDES
    return plain and bool(
        total.overall and not total.apart and total.total() and line_side(_subject(meaning))
    )


def _subject(meaning: Meaning) -> str:
    table = meaning.table
    return (
        side_named(table, meaning.lead[0].name) or table.title or f"{meaning.lead[0].name} in {table.range}"
    )


def _of_one_series(meaning: Meaning) -> list[TableInfo]:
    """With periods across the columns, the sheet of a year that isn't over has fewer of them."""
    tables, main = meaning.tables, meaning.table
    alike = like_sheets(tables, main)
    others = [t for t in tables.of_file(main.file) if t.sheet and not t.hidden and t not in alike]
    if not (meaning.long and alike and read_periods([main.sheet or ""])):
        return alike
    more = [t for t in others if read_periods([t.sheet or ""]) and _headers(t) == _headers(main)]
    series = sorted([*alike, *more], key=lambda table: table.position)
    return series if len({table.sheet for table in series}) == len(series) else alike


def _headers(table: TableInfo) -> set[str]:
    return set(undated([column.name for column in table.columns if column.letter]))


def _span(own: Meaning, main: Meaning) -> str:
    if not (own.long and own.timeline and main.long) or len(own.long.starts) == len(main.long.starts):
        return ""
    return f" ({own.timeline.name(own.long.starts[0])} to {own.timeline.name(own.long.starts[-1])})"


def _like_sheets(study: Study) -> Finding | None:
    meaning, main = study.meaning, study.meaning.lead[0]
    tables, alike = meaning.tables, _of_one_series(meaning)
    if not (alike[1:] and study.has_amounts) or main.kind == "rows":
        return None
    if alike[_MOST_SHEETS:] or sum(table.rows for table in alike) > _MOST_ROWS:
        text = f"{len(alike):,} sheets have these columns, and the figures are for one of them."
        return Finding("sheets", text, study.totals.sql, 0.97)
    sizes, spans, queries = {}, {}, []
    for table in alike:
        own = meaning_of(tables, table)
        # Another sheet may lead with another of its columns.
        same = (m for m in (*own.lead, *own.figures) if undated([m.name]) == undated([main.name]))
        figure = next((m for m in same if m.currency == main.currency and m.adds_up), None)
        if figure and (total := answer(own, Question((Asked(figure),)))).overall and not total.apart:
            sizes[table.sheet or ""] = float(total.overall[""].values[0] or 0)
            spans[table.sheet or ""] = _span(own, meaning)
            queries.append(total.sql)
    each = [f"{short(name, 20)} {main.show(size)}{spans[name]}" for name, size in sizes.items() if size]
    which = "each sheet" if len(each) == len(alike) else f"{len(each)} of the {len(alike)} sheets"
    text = f"{short(main.name)} on {which} with these columns: {first_few(each, most=4)}"
    # Sheets may as well be copies or scenarios, unless they are named for periods.
    periods = read_periods(list(sizes)).values()
    by_period = len({p.start for p in periods}) == len(alike) and len({p.grain for p in periods}) == 1
    if by_period and main.kind != "stock":
        text += f"; {main.show(sum(sizes.values()), compact=False)} in all"
    if not (each[1:] and (len(set(sizes.values())) > 1 or periods)):
        return None
    return Finding("sheets", text + ".", " UNION ALL ".join(f"({sql})" for sql in queries), 0.97)
