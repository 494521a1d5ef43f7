"""Folds the words of each period into one term, spelt as a command would have it."""

from core.sheets.language import MONTH_NAMES, YEARS, full_year
from core.sheets.language.phrases import ATTRIBUTES, THINGS
from core.sheets.questions._calendar import span_around
from core.sheets.questions._spans import lacks_year
from core.sheets.questions._subject import Subject
from core.sheets.questions.grammar._terms import COMPARISONS, UNITS, Fit, Term, Terms

_MONTHS = {f"m{number}": name for number, name in enumerate(MONTH_NAMES, 1)}
_PARTS_OF_YEAR = ("q1", "q2", "q3", "q4", "h1", "h2")
_TO_DATE = {"ytd": "year to date", "qtd": "quarter to date", "mtd": "month to date"}
_PERIODS = UNITS[1:]
CHANGES = ("growth", "up", "down", "yoy", "compare", "comparing", "difference")

_Found = tuple[str, int] | None
"""A period, and the index after its last word."""


def fold_times(terms: Terms, subject: Subject) -> None:
    reader, at = _Reader(terms, subject), 0
    while at < len(terms):
        if found := reader.period(at):
            terms.fold(at, found[1], kind="when", when=found[0])
        at += 1
    extent = subject.extent(subject.date) if subject.date and terms.saying("whole-year") else None
    for term in terms.saying("whole-year"):
        if extent and (extent.last - extent.first).days > 366 and not terms.of_kind("when"):
            term.kind, term.when = "when", "latest year"
    terms.take("whole-year")
    for unit in terms.saying("year") if subject.date and subject.lacks_years(subject.date) else ():
        before = terms.at(terms.index(unit) - 1)  # The annual budget, where the months are one year's.
        terms[:] = [t for t in terms if t not in (before, unit)] if before.start == unit.start else terms
    _lend_months(terms)
    _lend_years(terms)
    by_time = any(t.says("by", "per") and terms.at(n + 1).says(*UNITS) for n, t in enumerate(terms))
    _fold_ranges(terms, compared=bool(terms.saying(*CHANGES)) and not (by_time or terms.saying("versus")))


class _Reader:
    def __init__(self, terms: Terms, subject: Subject) -> None:
        self._at, self._terms, self._subject = terms.at, terms, subject

    def period(self, at: int) -> _Found:
        term = self._at(at)
        if (
            term.figures
            and term.named == Fit.EXACT
            and not self._at(at - 1).says(*COMPARISONS, "top", "bottom")
        ):
            if term.kind != "word" or not term.senses.isdisjoint({*_MONTHS, *_PARTS_OF_YEAR, *_TO_DATE}):
                term.kind, term.senses = "word", frozenset()  # A column is called that.
            return None
        if term.kind == "when":
            return None
        return (
            self._days(at)
            or self._to_date(at)
            or self._in_a_year(at)
            or self._relative(at)
            or self._year(at, alone=True)
        )

    def _days(self, at: int) -> _Found:
        """Between 5 and 12 March."""
        start = at + self._at(at).says("between")
        first, joiner = self._at(start).whole, self._at(start + 1)
        if not (first and first <= 31 and joiner.says("to", "until", "by", "and" * (start > at))):
            return None
        last = self._at(start + 2).whole and self._in_a_year(start + 2)
        if not last or not last[0][0].isdigit():
            return None
        return f"{first} {last[0].partition(' ')[2]} to {last[0]}", last[1]

    def _to_date(self, at: int) -> _Found:
        before = self._year(at) if self._at(at + 1).says("ytd") else None
        start = before[1] if before else at
        if not (self._at(start).kind == "word" and (sense := self._at(start).sense(_TO_DATE))):
            return None
        year, today = before or (sense == "ytd" and self._year(start + 1)), self._subject.today
        end = max(start + 1, year[1] if year else 0)
        if year and year[0].isdigit() and int(year[0]) != today.year:
            return (
                f"{year[0]}-01-01 to "
                f"{year[0]}-{today.month:02}-{min(today.day, 28 if today.month == 2 else 31):02}",
                end,
            )
        return _TO_DATE[sense], end

    def _relative(self, at: int) -> _Found:
        term = self._at(at)
        if term.whole and (unit := self._unit(at + 1)) and self._at(at + 2).says("ago"):
            return f"{term.whole} {unit}s ago", at + 3
        which = term.sense(("this", "last", "next", "latest")) if term.kind == "word" else ""
        count = self._at(at + 1).whole
        end = at + 1 + bool(count) + self._at(at + 1 + bool(count)).says("fiscal", "calendar")
        if not (which and (unit := self._unit(end))):
            return None
        if count and count > 1:
            return f"{which} {count} {unit}s", end + 1
        if self._at(end - 1).says("calendar") and unit == "year" and which != "latest":
            return str(self._subject.today.year + {"this": 0, "last": -1, "next": 1}[which]), end + 1
        days = {"this": "today", "last": "yesterday"}
        return days.get(which, f"{which} day") if unit == "day" else f"{which} {unit}", end + 1

    def _unit(self, at: int) -> str:
        return self._at(at).sense(_PERIODS) if self._at(at).kind == "word" else ""

    def _year(self, at: int, alone: bool = False) -> _Found:
        start = at
        fiscal = self._at(at).says("fiscal")
        at += fiscal + self._at(at).says("calendar")
        at += self._at(at).says("year")
        at += at > start and self._at(at).says("=", "is")
        term = self._at(at)
        if term.whole is not None and fiscal and len(term.text) in (2, 4):
            return f"FY{full_year(term.text)}", at + 1
        if (
            term.whole in YEARS
            and term.text.isdigit()
            and not (alone and start == at and self._is_amount(at))
        ):
            return term.text, at + 1 + (
                self._at(at + 1).says("year") and not self._at(at + 2).says("to", "by", "per")
            )
        if not alone and (found := self._relative(start)) and found[0] in ("this year", "last year"):
            step = -(found[0] == "last year")
            return str(span_around(self._subject.today, "year", 1, step).first.year), found[1]
        return None

    def _is_amount(self, at: int) -> bool:
        """Over 2000, or invoice 2019."""
        term, before = self._at(at), self._at(at - 1)
        partner = self._at(at - 2) if before.says("and", "to") else self._at(at + 2)
        ranged = (before.says("and", "to") or self._at(at + 1).says("and", "to")) and partner.kind == "number"
        coded = term.holds >= Fit.INFLECTED or bool(before.senses & {"code", "invoice", "ticket", "account"})
        coded = coded or bool(
            before.kind == "word"
            and before.senses & (THINGS | ATTRIBUTES) - {"date"}
            and self._is_code(before, term)
        )
        dated = self._at(at - 2).says("year") or "date" in self._at(at - 2).senses
        compared = before.says(*COMPARISONS, "top", "bottom") and not dated
        return bool(
            "money" in term.senses
            or compared
            or (ranged and partner.whole not in YEARS)
            or (coded and not before.says("in"))
        )

    def _is_code(self, name: Term, number: Term) -> bool:
        """Dept 2001."""
        meaning = self._subject.meaning
        own = [meaning.of(c) for c in name.columns if c.numeric and c in meaning.table.columns]
        return bool(number.held) or any(each.min <= number.number <= each.max for each in own)

    def _in_a_year(self, at: int) -> _Found:
        """A day, a month, a quarter or a half, with its year before or after it if it has one."""
        year = self._year(at)
        part = year and self._part(year[1] + (self._at(year[1]).text == "-"), leading=False)
        if year and part:
            return f"{part[0]} {year[0]}", part[1]
        if not (part := self._part(at, leading=True)):
            return None
        joined = self._at(part[1]).says("of", "in", ",") or self._at(part[1]).text == "-"
        if year := self._year(part[1] + joined):
            return (f"{part[0].replace(' to ', f' {year[0]} to ')} {year[0]}"), year[1]
        short = self._at(part[1] + joined)
        if len(short.text) == 2 and short.whole and (short.whole > 31 or not part[0][0].isdigit()):
            return f"{part[0]} {full_year(short.text)}", part[1] + joined + 1
        return None if self._at(at).says("last") and self._unit(at + 1) else part

    def _part(self, at: int, leading: bool) -> _Found:
        term, following = self._at(at), self._at(at + 1)
        if term.kind == "word" and (sense := term.sense(_PARTS_OF_YEAR)):
            return sense.upper(), at + 1
        if term.whole in (1, 2, 3, 4) and following.says("quarter") and not self._is_count(at):
            return f"Q{term.whole}", at + 2
        if term.says("quarter") and following.whole in (1, 2, 3, 4):
            return f"Q{following.whole}", at + 2
        if leading and term.says("last") and (unit := self._unit(at + 1)) in ("quarter", "month"):
            return "Q4" if unit == "quarter" else "December", at + 2
        if (
            term.says("first")
            and following.whole
            and following.whole <= 12
            and self._at(at + 2).says("month")
        ):
            return f"January to {MONTH_NAMES[following.whole - 1]}", at + 3
        skipped = 1 + following.says("of")
        may_be_a_day = term.whole and term.whole <= 31 and not self._is_count(at)
        if may_be_a_day and not self._at(at + skipped).whole and (month := self._month(at + skipped)):
            return f"{term.whole} {month[0]}", month[1]
        if not (month := self._month(at + (leading and term.says("last")))):
            return None
        day = self._at(month[1])
        is_day = (
            day.whole
            and day.whole <= 31
            and (day.start - self._at(month[1] - 1).end == 1 or month[1] > at + 1)
        )
        named = (
            not day.text.isdigit()
            or self._at(month[1] + 1).says("day", ",", "to", "and")
            or self._year(month[1] + 1)
        )
        if is_day and (named or day.whole not in self._short_years()):
            return f"{day.whole} {month[0]}", month[1] + 1 + self._at(month[1] + 1).says("day")
        return month

    def _short_years(self) -> range:
        """Mar 24 is a month, in a file of 2024."""
        extent = self._subject.extent(self._subject.date) if self._subject.date else None
        return range(extent.first.year % 100, extent.last.year % 100 + 1) if extent else range(0)

    def _is_count(self, at: int) -> bool:
        return self._at(at - 1).says("top", "bottom", "last", "next", "first", "latest", *COMPARISONS)

    def _month(self, at: int) -> _Found:
        term, following = self._at(at), self._at(at + 1)
        if term.kind == "word" and (sense := term.sense(_MONTHS)) and not self._is_a_name(at):
            return _MONTHS[sense], at + 1 + (following.says("month") and not following.text.isascii())
        if term.whole and term.whole <= 12 and following.says("month") and following.text >= "\u2e80":
            return (
                None
                if self._is_count(at) or following.start > term.end
                else (MONTH_NAMES[term.whole - 1], at + 2)
            )
        after = at + 1 + following.says("=", "is")
        if term.says("month") and term.text < "\u2e80" and not self._at(at - 1).says("by", "per"):
            number = self._at(after).whole
            return (MONTH_NAMES[number - 1], after + 1) if number and number <= 12 else self._month(after)
        return None

    def _is_a_name(self, at: int) -> bool:
        """April may be a colleague."""
        timed = self._at(at - 1).says("in", "since", "before", "after", "until") or self._at(at + 1).whole
        return self._at(at).holds >= Fit.INFLECTED and not (timed and self._subject.date)


def _lend_months(terms: Terms) -> None:
    """March 5 to 12."""
    for at, term in enumerate(terms):
        day = terms.at(at + 2)
        if (
            term.when.partition(" ")[0].isdigit()
            and " " in term.when
            and terms.at(at + 1).says("to", "until")
            and day.whole
            and day.whole <= 31
        ):
            terms.fold(
                at + 2,
                at + 3 + terms.at(at + 3).says("day"),
                kind="when",
                when=f"{day.whole} {term.when.partition(' ')[2]}",
            )


def _lend_years(terms: Terms) -> None:
    """In March and April 2024, or 2024 sales in March, the year is each month's."""
    whens = terms.of_kind("when")
    years = {term.when.rpartition(" ")[2] for term in whens if not lacks_year(term.when)}
    lacking = [term for term in whens if lacks_year(term.when)]
    if len(years) != 1 or not lacking:
        return
    year = years.pop()
    if not year.isdigit():
        return
    for term in lacking:
        if any(other.when == f"{term.when} {year}" for other in whens):  # Q3 against Q3 last year.
            continue
        ranged = terms.at(terms.index(term) + 1).says("to", "until", "by") or terms.at(
            terms.index(term) - 1
        ).says("between")
        term.when += "" if ranged else f" {year}"
    terms[:] = [term for term in terms if term.when != year]


def _fold_ranges(terms: Terms, compared: bool) -> None:
    at = 0
    while at < len(terms):
        first, joiner, last = terms[at], terms.at(at + 1), terms.at(at + 2)
        opener = terms.at(at - 1)
        closed = terms.at(at + 3).says("both-ends")
        joins = joiner.says("to", "until", "by") or (
            joiner.says("and") and (opener.says("between") or closed)
        )
        if first.kind == last.kind == "when" and joins:
            start = at - opener.says("between", "from", "since")
            if compared:
                joiner.senses = frozenset({"versus"})
                del terms[start:at]
            else:
                terms.fold(start, at + 3 + closed, kind="when", when=_range(first, last))
        at += 1


def _range(first: Term, last: Term) -> str:
    if lacks_year(last.when) and first.when[-4:].isdigit():
        return f"{first.when} to {last.when} {first.when[-4:]}"
    return f"{first.when} to {last.when}"
