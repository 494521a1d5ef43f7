"""Figures that the question works out: quantity × price, revenue per unit, days from one date to another."""

from dataclasses import replace

from core.sheets import Column
from core.sheets.language.phrases import EVENTS, RECORDS
from core.sheets.meaning import Measure
from core.sheets.questions._columns import is_dated
from core.sheets.questions._question import Computed
from core.sheets.questions._words import spelt
from core.sheets.questions.grammar._terms import Fit, NotUnderstoodError, Term, Terms
from core.sheets.questions.grammar.naming._synonyms import Synonyms, margin_of
from core.sheets.questions.grammar.naming._things import senses_of

_SIGNS = {"times": "*", "over": "/", "minus": "-", "plus": "+"}
_SHOWN = {"*": "×", "/": "÷", "-": "−", "+": "+"}


def fold_workings(terms: Terms, synonyms: Synonyms) -> None:
    _fold_lines(terms, synonyms)
    _fold_days(terms, synonyms)
    _settle_by_or_times(terms)
    _spell_out(terms)
    _fold_parts(terms, synonyms)
    for senses in (("times", "over"), ("minus", "plus")):
        at = 1
        while at < len(terms) - 1:
            left, sign, right = terms[at - 1 : at + 2]
            if sign.says(*senses) and left.kind == "figure" and right.kind in ("figure", "number"):
                figure = _worked(synonyms, left.figure, _SIGNS[sign.sense(senses)], right)
                terms.fold(at - 1, at + 2, kind="figure", figures=[figure])
                if at > 2 and _is_its_name(terms[at - 3], terms[at - 2], (left, right)):
                    del terms[at - 3 : at - 1]
                    at -= 2
            else:
                at += 1


def _is_its_name(name: Term, joint: Term, operands: tuple[Term, Term]) -> bool:
    """In “overtime, hours × rate”, the first word only names what is worked out."""
    is_loose = name.kind == "figure" and name.named < Fit.INFLECTED and joint.says(",")
    return is_loose and any(figure in name.figures for operand in operands for figure in operand.figures)


def _settle_by_or_times(terms: Terms) -> None:
    """Spanish has one word for both. It multiplies a quantity by a price, but a price per unit is a price."""
    for at, term in enumerate(terms):
        if term.says("by") and term.says("times"):
            left, right = terms.at(at - 1), terms.at(at + 1)
            multiplies = left.kind == right.kind == "figure" and _counts(left) != _counts(right)
            if multiplies and _counts(right):
                multiplies = left.figure.kind == "level" and right.named == Fit.EXACT
            term.senses -= {"by" if multiplies else "times"}


def _counts(term: Term) -> bool:
    return term.figure.kind in ("quantity", "stock")


def _spell_out(terms: Terms) -> None:
    """Revenue per unit, the difference between two figures, and one as a share of another."""
    for at, term in reversed(list(enumerate(terms))):
        if (
            term.says("share", *_SIGNS)
            and terms.at(at + 1).says("total")
            and terms.at(at - 1).kind == "figure"
        ):
            del terms[at + 1]
        left, right = terms.at(at - 1), terms.at(at + 1)
        if left.kind == right.kind == "figure" and term.says("per", "share"):
            term.senses = frozenset({"over"})
        if (
            term.says("rate")
            and right.kind == terms.at(at + 2).kind == "figure"
            and "to" in terms[at + 2].after
        ):
            term.senses = frozenset({"over"})
            terms.insert(at + 1, terms.pop(at))
        if (
            term.says("per")
            and left.kind == "figure"
            and right.kind == "record"
            and not terms.saying("average", "total")
        ):
            term.senses = frozenset({"average"})  # Profit per order.
        start = at + 1 + right.says("between")
        pair = [terms.at(start + step).kind for step in (0, 2)] == ["figure", "figure"]
        if term.says("difference") and pair and terms.at(start + 1).says("and", "versus"):
            terms[start + 1].senses = frozenset({"minus"})
            del terms[at:start]


def _fold_parts(terms: Terms, synonyms: Synonyms) -> None:
    """Sales with or without tax, where the file's own sums show that the one takes in the other."""
    for word in terms.saying("including", "not", "before"):
        at = terms.index(word)
        whole, part = terms.at(at - 1), terms.at(at + 1)
        if whole.kind == part.kind == "figure" and any(
            relation.result == whole.figure.column
            and any(
                pair == (part.figure.column, 1) for pair in zip(relation.terms, relation.signs, strict=False)
            )
            for relation in synonyms.subject.meaning.relations
        ):
            word.senses = frozenset({"minus"}) if word.says("not", "before") else word.senses
            del terms[at : at + 2 * word.says("including")]


def _words(figure: Measure) -> str:
    return figure.words if isinstance(figure, Computed) else spelt(figure.name)


def _worked(synonyms: Synonyms, left: Measure, sign: str, term: Term) -> Measure:
    number = f"{term.number or 0:f}"
    right = (
        term.figure
        if term.kind == "figure"
        else Measure(number, number, "level", once=left.once, latest=left.latest)
    )
    names = {
        "name": f"{left.name} {_SHOWN[sign]} {right.name}",
        "column": None,
        "plan": None,
        "basis": "",
        "ratio": (),
    }
    words = f"{_words(left)} {sign} {number if term.kind == 'number' else _words(right)}"
    unlike = (left.once, left.shaped) != (right.once, right.shaped) and term.kind == "figure"
    if unlike or left.ratio or right.ratio or (sign in "+-" and left.adds_up != right.adds_up):
        raise NotUnderstoodError(
            term, f"{left.name} and {right.name} add up in different ways, so I can't work that out."
        )
    one, other = (_as_fraction(synonyms, figure) for figure in (left, right))
    adding = left if left.adds_up or not right.adds_up else right
    worked = replace(adding, apart=tuple(dict.fromkeys((*left.apart, *right.apart))), source="", **names)  # type: ignore[arg-type]
    if sign == "*":
        kind = "amount" if adding.adds_up and term.kind == "figure" and not adding.latest else adding.kind
        worked = replace(
            worked,
            sql=f"({one})::DOUBLE * {other}",
            kind=kind,
            currency=left.currency or right.currency,
            percent=False,
        )
    elif sign == "/" and term.kind == "figure":
        same_kind = (left.kind in ("quantity", "stock")) == (right.kind in ("quantity", "stock"))
        ratio = (one, other) if left.adds_up and right.adds_up else ()
        worked = replace(
            worked,
            sql=f"({one}) / nullif({other}, 0)",
            kind="level",
            ratio=ratio,
            percent=same_kind and bool(ratio),
            currency="" if same_kind else left.currency,
        )
    elif sign == "/":
        worked = replace(worked, sql=f"({one}) / nullif({other}, 0)")
    else:
        worked = replace(worked, sql=f"coalesce(({one}) {sign} coalesce({other}, 0), {sign}({other}))")
    return Computed(
        **{key: value for key, value in vars(worked).items() if key not in ("row", "words")}, words=words
    )


def _as_fraction(synonyms: Synonyms, figure: Measure) -> str:
    """Under Probability (%), 40 is 0.4."""
    in_hundreds = (
        figure.column and not figure.percent and "share" in senses_of(figure.name) and not figure.adds_up
    )
    if in_hundreds and figure.column and synonyms.subject.meaning.of(figure.column).max > 1:
        return f"({figure.sql} / 100)"
    return f"({figure.sql})"


def _is_date(term: Term) -> bool:
    return term.kind == "column" and all(map(is_dated, term.columns))


def _fold_days(terms: Terms, synonyms: Synonyms) -> None:
    """Days from Created to Resolved; with one date, from the table's main one."""
    unit = next((t for t in terms if t.says("day") or (t.kind == "unknown" and "hours" in t.senses)), None)
    for term in terms[terms.index(unit) + 1 :] if unit else ():  # Between order and invoice.
        ends = term.after & {"from", "to"} or terms.at(terms.index(term) - 1).says("between", "and")
        if ends and not _is_date(term) and (own := synonyms.dates_of(term.senses & (RECORDS | EVENTS))):
            term.kind, term.columns = "column", own
    dates = [term for term in terms if _is_date(term)]
    if unit is None or not dates or (terms.at(terms.index(unit) - 1).says("by", "per") and not dates[1:]):
        return
    if terms.at(terms.index(unit) - 1).kind == "number" and not dates[1:] and "to" not in dates[0].after:
        return
    main = synonyms.subject.date
    start, end = (dates[0].column, dates[1].column) if dates[1:] else (main, dates[0].column)
    if start is None or start == end:
        return
    if terms.at(terms.index(dates[-1]) - 1).says("after", "minus"):
        start, end = end, start
    last = max(terms.index(term) for term in (unit, *dates[:2]))
    spent = [
        t for t in terms[terms.index(unit) : last] if t.says("between", "and", "after", "minus", "until")
    ]
    terms[:] = [term for term in terms if term not in (*dates[:2], *spent)]
    unit.kind, unit.figures = "figure", [_days(start, end, unit.text.casefold() in ("hours", "hrs"))]


def _days(start: Column, end: Column, in_hours: bool) -> Measure:
    unit, seconds = ("hours", 3600) if in_hours else ("days", 86400)
    sql = f"(epoch({end.in_utc()}) - epoch({start.in_utc()})) / {seconds}"
    words = f"{unit} from {spelt(start.name)} to {spelt(end.name)}"
    return Computed(
        f"{unit.title()} from {start.name} to {end.name}", sql, "level", words=words, is_time=True
    )


def _fold_lines(terms: Terms, synonyms: Synonyms) -> None:
    """A report's line is taken from the column that is named with it: the budget for Total Expenses."""
    figures = terms.of_kind("figure") if not terms.saying("share", "over", "minus", "plus") else []
    lines = [
        term
        for term in figures
        if not term.figures[1:] and term.figure.source and term.figure.shaped and term.figure.adds_up
    ]
    columns = [term for term in figures if term not in lines]
    if len(lines) != 1 or not columns:
        return
    line = lines[0].figure
    if (
        line.kind != "level"
        and all("margin" in term.senses for term in columns)
        and (top := synonyms.figures("revenue"))
    ):
        columns[0].figures = [margin_of(line, top[0], named=True)]
    elif line.ratio or any(term.figure.ratio for term in columns):
        return
    else:
        for term in columns:
            sql, name = (
                line.sql.replace(line.source, f"({term.figure.sql})"),
                f"{line.name} {term.figure.name}",
            )
            same = term.figure.sql == line.source and len(columns) == 1
            own = {
                key: value for key, value in vars(replace(line, name=name, sql=sql)).items() if key != "row"
            }
            term.figures = [
                line if same else Computed(**own, words=f"{spelt(line.name)} {_words(term.figure)}")
            ]
    terms.remove(lines[0])
