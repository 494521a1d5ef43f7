"""Folds the words that choose rows into conditions: values, states and blanks."""

import calendar
from collections.abc import Sequence

from core.sheets import Column
from core.sheets.language.phrases import ATTRIBUTES, THINGS
from core.sheets.questions._columns import is_dated
from core.sheets.questions._comparisons import Comparer, Condition
from core.sheets.questions._subject import DAYS_OVERDUE, OWED, WEEKDAY
from core.sheets.questions._words import Phrase, spelt, spelt_value
from core.sheets.questions.grammar._terms import (
    AmbiguousError,
    Fit,
    Held,
    NotUnderstoodError,
    Term,
    Terms,
)
from core.sheets.questions.grammar.naming._synonyms import Synonyms
from core.sheets.questions.grammar.naming._things import senses_of

_MOST_NAMED = 12
_TIMES_AS_MANY = 3
_YES = frozenset({"yes", "y", "j", "x", "true", "1", "ja", "si", "sí", "да", "是"})
_NO = frozenset({"no", "n", "false", "0", "nein", "нет", "否"})


def _stands_alone(terms: Terms, at: int) -> bool:
    """“With no discount” chooses rows. “Sales without tax” and “no sales in May” don't."""
    said_with = terms[at - 1].text.casefold() in ("no", "keine", "keinen", "没有", "无") or terms.of_kind(
        "record"
    )
    return (
        bool(said_with)
        and terms.at(at + 1).kind not in ("when", "number")
        and not terms[at].senses & {"revenue", "buy", "selling", "spend"}
    )


def _names_a_kind(term: Term) -> bool:
    return term.kind == "unknown" and not term.senses.isdisjoint(ATTRIBUTES | THINGS)


class Tester:
    def __init__(self, terms: Terms, synonyms: Synonyms) -> None:
        self._terms, self._synonyms, self._subject = terms, synonyms, synonyms.subject
        self._comparer = Comparer(synonyms.subject)
        self.shown_apart: list[Column] = []
        """Columns of which several values are meant, so that the answer shows each."""

    def compare(self, column: Column, operator: str, *values: str, negated: bool = False) -> Condition:
        return self._comparer.compare(column, operator, list(map(Phrase.whole, values)), negated)

    def fold_all(self) -> None:
        for fold in (self._blank, self._contains, self._code, self._value, self._yes, self._state):
            at = 0
            while at < len(self._terms):
                fold(at)
                at += 1
        self._join_alternatives()
        self._join_rivals()
        for word in self._terms.saying("including", "included", "throughout"):  # Every row counts anyway.
            at = self._terms.index(word)
            other = self._terms.at(at - 1 if word.says("included") else at + 1)
            if other.kind == "test" or (word.says("throughout") and other.kind in ("column", "record")):
                self._terms[:] = [term for term in self._terms if term not in (word, other)]

    def _finish(self, start: int, end: int, test: Condition, negated: Condition | None = None) -> None:
        """Takes in a `not` before it, which may stand before a verb: not paid to Acme."""
        terms = self._terms
        if terms.at(start - 1).says("not"):
            start, test = start - 1, negated or test.negated()
        terms.fold(start, end, kind="test", test=test)

    def _blank(self, at: int) -> None:
        terms = self._terms
        term, following = terms[at], terms.at(at + 1)
        is_column = following.kind == "column" and terms.at(at + 2).kind not in ("value", "number", "when")
        if term.says("not") and is_column and not self._yes_and_no(following.columns[0]):
            start, end, column = at, at + 2, following.column
        elif (
            term.says("not")
            and following.kind == "figure"
            and following.figure.column
            and _stands_alone(terms, at + 1)
        ):
            column = following.figure.column
            none = [self.compare(column, "=", "0"), self._comparer.compare(column, "=", [Phrase.of("blank")])]
            terms.fold(at, at + 2, kind="test", test=Condition.joined(none, "or"))
            return
        elif term.says("blank") and following.kind in ("column", "figure"):
            start, end, column = at, at + 2, self._column_of(following)
        elif term.kind in ("column", "figure") and terms.at(end := at + 1 + following.says("not", "=")).says(
            "blank"
        ):
            test = self._comparer.compare(
                self._column_of(term), "=", [Phrase.of("blank")], following.says("not")
            )
            terms.fold(at, end + 1, kind="test", test=test)
            return
        else:
            return
        self._finish(start, end, self._comparer.compare(column, "=", [Phrase.of("blank")]))

    def _column_of(self, term: Term) -> Column:
        return term.column if term.kind == "column" else self._subject.column_of(term.figure)

    def _contains(self, at: int) -> None:
        terms = self._terms
        if not terms[at].says("contains") or (sought := terms.at(at + 1)).text == "":
            return
        if terms.at(at - 1).kind == "column" and (sought.quoted or sought.kind != "value"):
            test = self.compare(terms[at - 1].column, "contains", sought.text)
            terms.fold(at - 1, at + 2, kind="test", test=test)
        elif sought.kind == "value":
            del terms[at]

    def _code(self, at: int) -> None:
        """Store 5, or invoice 1042."""
        terms = self._terms
        term, skipped = terms[at], terms.at(at + 1).says("=") or "code" in terms.at(at + 1).senses
        number = terms.at(at + 1 + skipped)
        if term.kind not in ("column", "record") or number.whole is None or number.after - {"is"}:
            if term.kind == "number" and term.held and (term.holds == Fit.EXACT or len(term.text) > 3):
                ranked = any(
                    t.says("top", "bottom", ">", "<", ">=", "<=", "between", "and")
                    for t in terms[max(at - 1, 0) : at]
                )
                term.kind = "number" if ranked or len(term.text) < 3 else "value"
            return
        keys = term.columns or self._subject.meaning.with_role("id")[:1]
        if own := [held for held in number.held if held.column in keys or len(number.text) > 3]:
            number.kind, number.held = "value", own
            del terms[at + 1 : at + 1 + skipped]
        elif keys and keys[0].numeric and not terms.at(at - 1).says("by", "per"):
            test = self.compare(keys[0], "=", number.text)
            term.columns = keys
            self._finish(at + (term.kind == "record"), at + 2 + skipped, test)

    def _value(self, at: int) -> None:
        terms = self._terms
        if terms[at].kind != "value":
            return
        start, end, values = at, at + 1, [terms[at]]
        negated = False
        before = at - 1
        while terms.at(before).says("not", "=", "!="):
            negated ^= not terms[before].says("=")
            before -= 1
        columns = {held.column for held in terms[at].held}
        if named := columns & set(
            terms.at(before).columns if terms.at(before).kind in ("column", "record") else ()
        ):
            # By country excluding Spain groups too, as does by country in Spain.
            is_apart = terms[at].after - {"is"} if before == at - 1 else terms[before + 1].says("not")
            is_grouping = terms.at(before - 1).says("by", "per") and is_apart
            columns, start = named, (before + 1 if is_grouping or terms[before].kind == "record" else before)
        elif terms.at(before + 1).says("=", "!=") and terms.at(before).kind == "column":
            name = terms[before].column.name
            raise NotUnderstoodError(terms[at], f"No row has {name} = “{terms[at].text}”.")
        else:
            start = before + 1
        compared = False
        while True:
            joiners = next(
                n for n in range(len(terms)) if not terms.at(end + n).says("and", "or", "versus", "compare")
            )
            following = terms.at(end + joiners)
            shared = columns & {held.column for held in following.held}
            if (
                following.kind != "value"
                or not shared
                or (not joiners and not following.after and self._narrows(values[-1], following))
            ):
                break
            compared |= any(term.says("versus", "compare") for term in terms[end : end + joiners])
            columns, end = shared, end + joiners + 1
            values.append(following)
        if (
            terms.at(end).kind == "column"
            and (named := columns & set(terms[end].columns))
            and not terms[end].after - {"of"}
        ):
            columns, end = named, end + 1
        # The Travel category, in a file that calls that column something else.
        start -= (
            _names_a_kind(terms.at(start - 1))
            and not terms[start].after
            and not terms.at(start - 2).says("by", "per")
        )
        end += _names_a_kind(terms.at(end)) and not terms.at(end).after
        column = self._holder(values[0], columns)
        held = [next(held for held in term.held if held.column == column) for term in values]
        if terms.at(start - 1).says("not"):
            start, negated = start - 1, not negated
        if not negated and (values[1:] or self._are_several(held[0])):
            self.shown_apart.append(column)
        term = terms.fold(start, end, kind="test", test=self._holding(held, negated))
        term.senses = frozenset({"versus"} if compared else ())
        term.held = [] if negated or self._subject.meaning.of(column).role == "text" else held

    def _narrows(self, first: Term, second: Term) -> bool:
        """Two words of one name, as in Smith John, and not two names."""
        return first.holds == second.holds == Fit.PART and any(
            set(one.values) & set(other.values) for one in first.held for other in second.held
        )

    def _are_several(self, held: Held) -> bool:
        role = self._subject.meaning.of(held.column).role
        return bool(held.forms) and 1 < len(held.values) <= _MOST_NAMED and role == "label"

    def _holder(self, term: Term, columns: set[Column]) -> Column:
        """A label before a description. Of two labels, the one whose rows take in the other's."""
        meaning = self._subject.meaning
        held = [each for each in term.held if each.column in columns]
        ranks = {each.column: meaning.of(each.column).role != "label" for each in held}
        held = [each for each in held if ranks[each.column] == min(ranks.values())]
        sizes = {each.column: meaning.of(each.column).distinct for each in held}
        if all(each.forms for each in held):  # A category before a remark.
            held = [each for each in held if sizes[each.column] < _TIMES_AS_MANY * min(sizes.values())]
        if len(held) > 1:
            tests = [self._holding([each], False).sql for each in held]
            counts = ", ".join(f"count(*) FILTER ({test})" for test in (*tests, " OR ".join(tests)))
            *each_count, either = meaning.tables.query(f"SELECT {counts} FROM {meaning.rows}").rows[0]
            if either not in each_count:
                texts = [f"{spelt(each.column.name)} = {spelt_value(term.text)}" for each in held]
                raise AmbiguousError(term, [f"{term.text} in {each.column.name}" for each in held], texts)
            return held[each_count.index(either)].column
        return held[0].column

    def _holding(self, held: Sequence[Held], negated: bool) -> Condition:
        column = held[0].column
        is_text = self._subject.meaning.of(column).role == "text" or column not in self._subject.known_values
        if any(each.forms and (is_text or len(each.values) > _MOST_NAMED) for each in held):
            forms = list(dict.fromkeys(form for each in held for form in each.forms or each.values))
            unspaced = any(form >= "\u2e80" for form in forms)
            return self.compare(
                column, "contains" if unspaced else "mentions", *forms[:_MOST_NAMED], negated=negated
            )
        values = {value.casefold().strip(): value for each in held for value in each.values}
        return self.compare(column, "=", *values.values(), negated=negated)

    def _yes_and_no(self, column: Column) -> str:
        """How the column says yes, if that and no are all that it says."""
        if column.type == "boolean":
            return "true"
        own = self._subject.meaning.of(column) if column in self._subject.meaning.table.columns else None
        if own and column.type == "integer" and (own.min, own.max) == (0, 1):
            return "1"
        values = self._subject.known_values.get(column, [])
        yes = [value for value in values[:4] if value.casefold() in _YES]
        return yes[0] if yes and all(value.casefold() in _YES | _NO for value in values[:4]) else ""

    def _yes(self, at: int) -> None:
        """Billable hours, or tickets that were resolved."""
        term, terms = self._terms[at], self._terms
        if (
            term.kind != "column"
            or term.columns[1:]
            or terms.at(at - 1).says("by", "per", "sort", "columns", "and")
        ):
            return
        if yes := self._yes_and_no(term.column):
            if terms.at(at + 1).says("versus", "or", "and") and terms.at(at + 2).says("not"):
                terms[at : at + 3 + (terms.at(at + 3).columns == term.columns)] = [term]
                return
            self._finish(at, at + 1, *(self.compare(term.column, "=", yes, negated=n) for n in (False, True)))

    def _state(self, at: int) -> None:
        term = self._terms[at]
        if term.kind == "word" and (test := self._test_for(term)):
            self._finish(at, at + 1, test)
            self._terms[min(at, len(self._terms) - 1)].senses |= term.senses

    def _test_for(self, term: Term) -> Condition | None:
        subject, synonyms = self._subject, self._synonyms
        debts = subject.debt_figures if term.says("overdue", "unpaid", "paid") else {}
        if days := [
            name for n, name in enumerate(calendar.day_name) if term.says(f"d{n}", "weekend" * (n > 4))
        ]:
            weekday = subject.worked_column(WEEKDAY)
            subject.known_values.update({weekday: list(calendar.day_name)} if weekday else {})
            return self.compare(weekday, "=", *days) if weekday else None
        if term.says("paid-late"):
            late, paid, due = synonyms.figures("lateness"), *(synonyms.dates_of([s]) for s in ("paid", "due"))
            if paid and due:
                return self._comparer.between_columns(paid[0], ">", due[0])
            return self.compare(late[0].column, ">", "0") if late and late[0].column else None
        if term.says("active") and (left := synonyms.dates_of(["terminated"])):
            return self._comparer.compare(left[0], "=", [Phrase.of("blank")])
        if term.says("overdue") and DAYS_OVERDUE in debts:
            return self.compare(subject.column_of(debts[DAYS_OVERDUE]), ">", "0")
        if term.says("unpaid", "paid") and debts:
            owed = subject.column_of(debts[OWED])
            return self._comparer.compare(owed, "=", [Phrase.of("blank")], negated=term.says("unpaid"))
        if term.says("unresolved", "resolved") and (status := subject.meaning.status):
            values = subject.known_values.get(status, [])
            if done := [
                v
                for v in values
                if senses_of(v) & {"resolved", "cancelled" if term.says("unresolved") else ""}
            ]:
                return self.compare(status, "=", *done, negated=term.says("unresolved"))
        event = (
            "resolved"
            if term.says("unresolved")
            else term.sense(("resolved", "shipped", "paid", "terminated"))
        )
        if event and (dates := [column for column in synonyms.columns(event) if is_dated(column)]):
            return self._comparer.compare(dates[0], "=", [Phrase.of("blank")], not term.says("unresolved"))
        stock = synonyms.figures("stock") if term.says("low-stock", "no-stock") else []
        if stock and term.says("no-stock"):
            return self.compare(subject.column_of(stock[0]), "<=", "0")
        if stock and (floor := subject.meaning.reorder_point):
            return self._comparer.between_columns(subject.column_of(stock[0]), "<", floor)
        return None

    def _join_rivals(self) -> None:
        """No row is both North and South, so each is wanted, as in “did North sell more than South”."""
        first: dict[Column, Term] = {}
        for term in [term for term in self._terms if term.kind == "test" and term.held]:
            column = term.held[0].column
            if (other := first.setdefault(column, term)) is not term:
                other.held += term.held
                other.test = self._holding(other.held, negated=False)
                self._terms.remove(term)
                self.shown_apart.append(column)

    def _join_alternatives(self) -> None:
        terms, at = self._terms, 1
        while at < len(terms) - 1:
            left, joiner, right = terms[at - 1 : at + 2]
            if joiner.says("or") and left.test and right.test:
                terms.fold(at - 1, at + 2, kind="test", test=Condition.joined([left.test, right.test], "or"))
            else:
                at += 1
