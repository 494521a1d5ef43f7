"""What a question's periods are for: to choose rows, or to be set against one another."""

from dataclasses import replace
from typing import Literal

from core.sheets import Column
from core.sheets.questions._calendar import Span
from core.sheets.questions._columns import is_dated
from core.sheets.questions._comparisons import Comparer, Condition
from core.sheets.questions._dimensions import period_of
from core.sheets.questions._question import EARLIER, PERIOD_BEFORE, YEAR_BEFORE, Versus
from core.sheets.questions._spans import lacks_year, span_of
from core.sheets.questions._subject import Subject
from core.sheets.questions._words import Phrase, spelt
from core.sheets.questions.grammar._draft import Draft
from core.sheets.questions.grammar._terms import UNITS, AmbiguousError, NotUnderstoodError, Term, Terms
from core.sheets.questions.grammar._times import CHANGES

_BEFORE_IT = {
    "since": ">=",
    "after": ">",
    "before": "<",
    "until": "<=",
    "end": "<=",
    ">=": ">=",
    "<=": "<=",
    "=": "=",
}
_AFTER_IT = {"onwards": ">=", "afterwards": ">", "beforehand": "<", "end": "<="}
_AGAINST = ("year-before", "period-before", "earlier")
_Keep = Literal["", "new", "lost", "kept", "up", "down"]


def the_date(subject: Subject, term: Term) -> Column:
    """The table's own, where the question names none."""
    dates = [column for column in subject.meaning.table.columns if is_dated(column)]
    if subject.date:
        return subject.date
    if not dates:
        raise NotUnderstoodError(
            term, f"{subject.meaning.table.file} has no column of dates, so I can't tell “{term.text}”."
        )
    spellings = [
        f"{term.text} of {spelt(c.name)}" if term.kind == "word" else f"{spelt(c.name)} in {term.text}"
        for c in dates
    ]
    raise AmbiguousError(term, [column.name for column in dates], spellings)


def take_periods(terms: Terms, draft: Draft, subject: Subject, earlier: Condition | None) -> None:
    """`earlier` is the period of the question before, which a follow-up may compare with."""
    whens = terms.of_kind("when")
    if earlier and whens and not subject.date:  # The same one of several dates.
        terms.insert(terms.index(whens[0]) + 1, Term(0, 0, "", kind="column", columns=[earlier.columns[0]]))
    by_time = any(terms.at(at - 1).says("by", "per", "which") for at, t in enumerate(terms) if t.says(*UNITS))
    changes = terms.saying(*CHANGES, "new", "lost", "kept", *_AGAINST)
    compared = [
        t for at, t in enumerate(terms) if t.says("versus", ">", "<") and terms.at(at + 1).kind == "when"
    ]
    if len(whens) != 2 and not terms.saying(*_AGAINST) and len(terms.of_kind("figure", "test")) > 1:
        changes = [term for term in changes if not term.says("compare", "difference")]
    if len(whens) < 2 and not compared and not terms.saying(*_AGAINST):
        changes = [term for term in changes if not term.says("compare", "difference")]
    lone = terms.saying(*_AGAINST) if not (whens or earlier or terms.saying("versus", *CHANGES)) else []
    if lone:
        raise NotUnderstoodError(
            lone[0], f"Say which period “{lone[0].text}” is, or what to compare with it."
        )
    absent = _absence(terms)
    series = (
        by_time and len(whens) < 2 and not (compared or terms.saying("yoy", "new", "lost", "kept", *_AGAINST))
    )
    if (changes or compared or absent) and not series and len(whens) <= 2:
        _take_versus(terms, draft, subject, absent, earlier)
    elif series and terms.take("growth", "up", "down"):
        draft.extra = "growth"
    _take_tests(terms, draft, subject)


def _absence(terms: Terms) -> Term | None:
    """The period of “didn't buy in 2024”, or of “in 2023 but not in 2024”."""
    asks_who = terms.saying("who") or terms.of_kind("column")
    for at, term in enumerate(terms) if asks_who else ():
        following = terms.at(at + 1)
        deed = following.kind == "record" or following.senses & {"buy", "spend", "selling", "revenue", "paid"}
        contrasted = len(terms.of_kind("when")) == 2 and following.kind == "when"
        if term.says("not") and (deed or contrasted) and (whens := terms.of_kind("when")):
            del terms[at : at + 1 + bool(deed)]
            return next((when for when in whens if when.start > term.start), whens[-1])
    return None


def _date_for(terms: Terms, when: Term | None, subject: Subject) -> Column:
    dates = [
        t
        for at, t in enumerate(terms)
        if t.kind == "column" and is_dated(t.columns[0]) and _is_free(terms, at)
    ]
    beside = [terms.at(terms.index(when) + step) for step in (-2, -1, 1)] if when else []
    dates = [term for term in dates if term in beside or term.columns != [subject.date]]
    if not dates:
        return the_date(subject, when or terms[0])
    nearest = min(dates, key=lambda term: abs(terms.index(term) - terms.index(when) + 0.1) if when else 0)
    if len(terms.of_kind("when")) <= len(dates):
        terms.remove(nearest)
    return nearest.column


def _is_free(terms: Terms, at: int) -> bool:
    return not (
        terms.at(at - 1).says("by", "per", "sort", "columns", *UNITS) or terms.at(at + 1).says(*UNITS)
    )


def _span(subject: Subject, column: Column, term: Term, text: str = "") -> Span:
    if span := span_of(subject, column, text or term.when):
        return span
    raise NotUnderstoodError(term, f"“{term.text}” is not a day or a period that I know.")


def _take_versus(
    terms: Terms, draft: Draft, subject: Subject, absent: Term | None, earlier: Condition | None
) -> None:
    whens = terms.of_kind("when")
    anchor = whens[0] if whens else terms.saying(*CHANGES, "new", "lost", "kept", *_AGAINST)[0]
    column = _date_for(terms, whens[0], subject) if whens else _date_for(Terms([anchor]), None, subject)
    terms[:] = [term for term in terms if not (term.kind == "column" and term.columns == [column] and whens)]
    is_base = (
        len(whens) == 1 and terms.at(terms.index(anchor) - 1).says("versus", ">", "<", "since") and not absent
    )
    if absent and terms.at(terms.index(absent) - 1).says("since", "after"):
        first = _span(subject, column, absent)
        start = (
            first.first
            if terms.at(terms.index(absent) - 1).says("since")
            else first.moved(first.months).first
        )
        absent.when = f"{start} to {max(subject.today, start)}"
    for when in whens:
        at = terms.index(when)
        draft.words |= terms.at(at - 1).senses & {">", "<"}
        del terms[at - terms.at(at - 1).says("versus", ">", "<", "since", "after", "between") : at + 1]
    said = terms.take(*CHANGES, "new", "lost", "kept", "versus", *_AGAINST) | draft.words
    whens.sort(key=lambda when: _span(subject, column, when).first)
    if len(whens) == 2:
        before, now = (when.when for when in whens)
        if lacks_year(before) != lacks_year(now) and not subject.lacks_years(column):
            before, now = (
                f"{when.when} {_span(subject, column, when).last.year}"
                if lacks_year(when.when)
                else when.when
                for when in whens
            )
    elif is_base:
        now, before = _against(subject, column, anchor, earlier)
    else:
        now = anchor.when or _period_in(earlier) or _latest(subject, column, anchor)
        before = _before(now, said | ({"earlier"} if absent else set()))
    if (
        not whens
        and "yoy" in said
        and not terms.of_kind("column")
        and not terms.saying("by", "per")
        and not earlier
    ):
        draft.extra = "growth"
        draft.groups.append(period_of(subject, column, "year"))
        return
    draft.versus = Versus(column, now, before, _kept(terms, said, absent, whens))
    if rank := terms.take("fastest") or (
        said & {"growth", "up", "down"}
        and terms.saying("most", "largest", "top", "fewest", "smallest", "bottom")
    ):
        draft.versus = replace(draft.versus, keep="", rank="rate" if "fastest" in rank else "change")
        draft.direction = "ascending" if "down" in said else ""
        draft.words |= {"ranked"} if said & {"up", "down"} else set()


def _kept(terms: Terms, said: frozenset[str], absent: Term | None, whens: list[Term]) -> _Keep:
    if absent:
        return "lost" if absent is whens[-1] else "new"
    for keep in ("new", "lost", "kept"):
        if keep in said:
            return keep
    if not (
        terms.saying("who", "which", "only", "count") and (terms.of_kind("column") or terms.saying("who"))
    ):
        return ""
    if len(whens) == 2 and not said & {*CHANGES}:
        said |= terms.take("most", "fewest", "largest", "smallest")
    if terms.saying("by", "per") and not terms.saying("only"):
        return ""
    return (
        "up"
        if said & {"up", ">", "most", "largest"}
        else "down"
        if said & {"down", "<", "fewest", "smallest"}
        else ""
    )


def _period_in(condition: Condition | None) -> str:
    return condition.text.partition(" in ")[2].strip('"') if condition and not condition.parts else ""


def _latest(subject: Subject, column: Column, anchor: Term) -> str:
    """Years, where the file has more than one."""
    extent = subject.extent(column)
    if not extent or (extent.first.year, extent.first.month) == (extent.last.year, extent.last.month):
        raise NotUnderstoodError(anchor, f"{subject.meaning.table.file} has no two periods to compare.")
    long = (extent.last - extent.first).days > 366 or subject.grain(column) == "year"
    return "latest year" if long else f"latest {subject.grain(column) or 'month'}"


def _against(subject: Subject, column: Column, base: Term, earlier: Condition | None) -> tuple[str, str]:
    """Against last year is this year against it, or the period that was just asked about."""
    span = _span(subject, column, base)
    if (now := _period_in(earlier)) and now != base.when:
        shorter = _span(subject, column, base, now).months != span.months and base.when == "last year"
        return now, YEAR_BEFORE if shorter else base.when
    if base.when.startswith("last ") and span.grain:
        return f"this {span.grain}", base.when
    if not span.grain:
        raise NotUnderstoodError(base, f"Say which period to compare with {base.text}.")
    return f"latest {span.grain}", base.when


def _before(now: str, said: frozenset[str]) -> str:
    if said & {"earlier", "new"} and not said & {"year-before", "period-before"}:
        return EARLIER
    return YEAR_BEFORE if said & {"yoy", "year-before"} or now == "year to date" else PERIOD_BEFORE


def _take_tests(terms: Terms, draft: Draft, subject: Subject) -> None:
    found: dict[tuple[Column, str, bool], list[Term]] = {}
    while whens := terms.of_kind("when"):
        when = whens[0]
        column, at = _date_for(terms, when, subject), terms.index(when)
        before, following = terms.at(at - 1), terms.at(at + 1)
        first = before.kind == "word" and (
            _BEFORE_IT.get(before.sense(_BEFORE_IT)) or before.sense((">", "<"))
        )
        last = following.kind == "word" and _AFTER_IT.get(following.sense(_AFTER_IT))
        start = at - bool(first)
        negated = terms.at(start - 1).says("not")
        del terms[start - negated : at + 1 + bool(last)]
        _span(subject, column, when)
        held = [f.latest and not f.latest.snapshots for term in terms.of_kind("figure") for f in term.figures]
        on_a_day = "<=" if held and all(held) and _span(subject, column, when).grain == "day" else "="
        found.setdefault((column, last or first or on_a_day, negated), []).append(when)
    for (column, operator, negated), whens in found.items():
        test = Comparer(subject).compare(column, operator, [Phrase.whole(w.when) for w in whens], negated)
        terms.insert(
            0, Term(whens[0].start, whens[0].end, whens[0].text, frozenset({"dated"}), "test", test=test)
        )
        grains = {_span(subject, column, when).grain for when in whens}
        if whens[1:] and operator == "=" and not negated and len(grains) == 1 and (grain := grains.pop()):
            draft.shown_apart.append(period_of(subject, column, grain))
