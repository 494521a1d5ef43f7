"""Conditions in plain words, such as `Country = France or Germany and Sales > 1.5M`, as SQL."""

import re
from collections.abc import Callable
from datetime import date
from itertools import accumulate

from core.errors import UserError
from core.sheets import Column, TableInfo, Tables
from core.sheets.language import listed, month_number, parse_number
from core.sheets.meaning import Meaning, meaning_of
from core.sheets.questions._calendar import parse_span
from core.sheets.questions._clauses import (
    AND,
    JOINERS,
    OR,
    Operator,
    clause_end,
    find_operator,
    possible_values,
    value_ends,
)
from core.sheets.questions._columns import date_column, figures_named, is_dated
from core.sheets.questions._comparisons import Comparer, Condition
from core.sheets.questions._names import could_be_column, exact_column, match_column
from core.sheets.questions._subject import Subject
from core.sheets.questions._words import Phrase

_RANGE_JOINERS = frozenset({"and", "to", "-", "–", "&", "until"})
_OPENERS = frozenset({"where", "rows", "with", "for", "only", "if", "when", "the"})
_LIST_OPERATORS = frozenset({"=", "contains", "starts with", "ends with", "like", "mentions"})
_TIME_WORDS = frozenset({"in", "on", "during", "since", "before", "after", "until", "from"})
_DEEPEST = 20
_YEAR_NAMED = re.compile(r"\b(in|year\W*(is)?)\s*(19|20)\d\d\b", re.IGNORECASE)


class TwoReadingsError(UserError):
    """No looser reading of the words may settle it."""


def parse_condition(tables: Tables, table: TableInfo, text: str, fiscal_start: int = 1) -> Condition:
    """SQL for the rows of `table` that `text` describes. Unknown columns and values raise UserError."""
    return condition_on(meaning_of(tables, table), text, fiscal_start)


def condition_on(meaning: Meaning, text: str, fiscal_start: int, today: date | None = None) -> Condition:
    return strict_condition(Subject(meaning, fiscal_start, today or date.today()), text)


def strict_condition(subject: Subject, text: str) -> Condition:
    phrase = Phrase.of(text, [column.name for column in (*subject.meaning.table.columns, *subject.worked)])
    if max(accumulate((word == "(") - (word == ")") for word in phrase.words), default=0) > _DEEPEST:
        raise UserError(f"The condition has more than {_DEEPEST} brackets inside one another. Use fewer.")
    parser = _Parser(Comparer(subject, bool(_YEAR_NAMED.search(text)), possible_values(phrase)), phrase)
    condition = parser.any_of()
    if parser.rest:
        raise UserError(f"I can't follow “{parser.rest.text}”. Join conditions with “and” or “or”.")
    return condition


class _Parser:
    """Recursive descent over `rest`, the words not yet read."""

    def __init__(self, comparer: Comparer, phrase: Phrase) -> None:
        self.rest = phrase
        self._comparer = comparer
        self._subject = comparer.subject
        self._table = comparer.table
        self._previous: Column | None = None

    def any_of(self) -> Condition:
        return self._chain(self._all_of, OR, "or")

    def _all_of(self) -> Condition:
        return self._chain(self._single, AND, "and")

    def _chain(self, read: Callable[[], Condition], joiners: frozenset[str], word: str) -> Condition:
        parts = [read()]
        while self.rest.word(0) in joiners:
            while self.rest.word(0) in joiners:
                self._take(1)
            if self.rest.word(0) in OR:
                break
            parts.append(read())
        return Condition.joined(parts, word)

    def _take(self, count: int) -> Phrase:
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def _single(self) -> Condition:
        while self.rest.word(0) in _OPENERS and not exact_column(self._table, self.rest.word(0)):
            self._take(1)
        if not self.rest:
            raise UserError("The condition is unfinished. Give a column, a comparison and a value.")
        if self.rest.word(0) == "not":
            count = next(at for at in range(len(self.rest) + 1) if self.rest.word(at) != "not")
            self._take(count)
            return self._single().negated() if count % 2 else self._single()
        if self.rest.word(0) == "(":
            self._take(1)
            inner = self.any_of()
            self._close_bracket()
            return inner
        operator = self._find_operator(self.rest[: clause_end(self.rest)])
        if operator is None or self._is_bare_value(operator):
            return self._without_operator()
        taken = self._take(operator.end)
        name, word = taken[: operator.start].text, taken.word(-1)
        column = self._column_named(name, operator.name) if name else self._implied_column(word)
        if word == "not" and column.type == "text":
            self._refuse_two_readings(column)
        if word == "from" and self.rest.word(self.rest.find(_RANGE_JOINERS) or 0) not in _RANGE_JOINERS - AND:
            return self._compare(column, "=" if column.type == "text" else ">=", operator.negated)
        return self._compare(column, operator.name, operator.negated)

    def _column_named(self, name: str, operator: str) -> Column:
        """In `sales > 100` a figure is due."""
        if not exact_column(self._table, name) and (worked := self._subject.worked_column(name)):
            return worked
        figures = figures_named(self._subject.meaning, name) if operator in (">", "<", ">=", "<=") else []
        if len(figures) == 1 and figures[0].column and parse_number(self.rest[:1].text) is not None:
            return figures[0].column
        return match_column(self._table, name)

    def _refuse_two_readings(self, column: Column) -> None:
        """`Status is not paid`, where one of the statuses is Not paid."""
        value = self.rest[: clause_end(self.rest)].text
        if held := self._comparer.spellings(column, f"not {value}"):
            raise TwoReadingsError(
                f"{column.name} has a value “{held[0]}”. "
                f"Write {column.name} = {held[0]} for just those rows, or {column.name} != {value}."
            )

    def _find_operator(self, clause: Phrase) -> Operator | None:
        """A column may be called From, which is otherwise an operator."""
        return find_operator(clause, first=1 if exact_column(self._table, clause[:1].text) else 0)

    def _close_bracket(self) -> None:
        if self._take(1).word(0) != ")":
            raise UserError("A bracket is opened and not closed.")

    def _is_bare_value(self, operator: Operator) -> bool:
        """In `France in 2014`, what comes before the operator is a condition of its own."""
        name = self.rest[: operator.start].text
        if not name or could_be_column(self._table, name) or not self._comparer.columns_holding(name):
            return False
        return self._is_date(self.rest[operator.end : clause_end(self.rest, operator.end)].text)

    def _is_date(self, text: str) -> bool:
        return bool(parse_span(text, self._subject.fiscal_start) or month_number(text, english=True))

    def _implied_column(self, word: str = "in") -> Column:
        """The column of `and < 500`, of `in 2014` or of `in France`."""
        value = self.rest[: min(clause_end(self.rest), self.rest.find(_RANGE_JOINERS) or len(self.rest))].text
        if self._previous and (is_dated(self._previous) or word not in _TIME_WORDS):
            return self._previous
        if self._is_date(value) and any(map(is_dated, self._table.columns)):
            return date_column(self._subject.meaning)
        if self._is_date(value) and (year := exact_column(self._table, "year")):
            return year
        return self._column_holding(value)

    def _column_holding(self, value: str) -> Column:
        holders = self._comparer.columns_holding(value)
        if len(holders) == 1:
            return holders[0]
        if holders:
            choices = listed([f"{column.name} = {value}" for column in holders], "or")
            raise UserError(f"“{value}” is in several columns. Say which: {choices}.")
        if could_be_column(self._table, value):
            name = match_column(self._table, value).name
            raise UserError(f"Say what {name} should be, with =, >, <, between, contains or is blank.")
        names = listed([column.name for column in self._table.columns], most=40)
        raise UserError(
            f"“{value}” is neither a column nor a value in {self._table.file}. Its columns: {names}."
        )

    def _without_operator(self) -> Condition:
        """`Country France`, `Paid`, `France` or `March 2014`."""
        clause = self.rest[: clause_end(self.rest)]
        for length in range(len(clause), 0, -1):
            column = exact_column(self._table, clause[:length].text.rstrip(":"))
            if column and length < len(clause):
                self._take(length)
                return self._compare(column, "=", negated=False)
            if column and column.type == "boolean":
                self._take(length)
                return self._comparer.compare(column, "=", [Phrase.of("true")])
        if self._is_date(clause.text) and not self._comparer.columns_holding(clause.text):
            self._previous = None
            return self._compare(self._implied_column(), "=", negated=False)
        operator = find_operator(clause)
        if operator is None and len(clause) > 1 and self._starts_with_column(clause):
            return self._compare(match_column(self._table, self._take(1).text), "=", negated=False)
        if operator is None:
            return self._compare(self._column_holding(clause.text), "=", negated=False)
        value = self._take(operator.start)
        first = self._comparer.compare(self._column_holding(value.text), "=", [value])
        return Condition.joined([first, self._single()], "and")

    def _starts_with_column(self, clause: Phrase) -> bool:
        """`date last month`, where the column is Invoice Date."""
        whole = self._comparer.columns_holding(clause.text) or could_be_column(self._table, clause.text)
        return not whole and could_be_column(self._table, clause[:1].text)

    def _compare(self, column: Column, operator: str, negated: bool) -> Condition:
        self._previous = column
        if operator == "between":
            values = self._bounds(column)
        elif operator in _LIST_OPERATORS:
            values = self._values(column, operator)
        else:
            values = [self._value(column)]
        return self._comparer.compare(column, operator, values, negated)

    def _bounds(self, column: Column) -> list[Phrase]:
        at = self.rest.find(_RANGE_JOINERS)
        if not at:
            raise UserError(f"Give both ends, as in “{column.name} between A and B”.")
        low = self._take(at + 1)[:at]
        return [low, self._value(column)]

    def _values(self, column: Column, operator: str) -> list[Phrase]:
        """One value, or a list: `France, Germany or Canada`, with or without brackets."""
        bracketed = self.rest.word(0) == "(" and self._value_length(column) is None
        if bracketed:
            self._take(1)
        values = [self._value(column, in_list=True)]
        while self.rest.word(0) in JOINERS:
            joiners = 2 if self.rest.word(0) == "," and self.rest.word(1) in JOINERS else 1
            wants_both = operator != "=" and self.rest.word(joiners - 1) in AND - {","}
            if not bracketed and (wants_both or not self._list_goes_on(column, self.rest[joiners:])):
                break
            self._take(joiners)
            values.append(self._value(column, in_list=True))
        if bracketed:
            self._close_bracket()
        return values

    def _list_goes_on(self, column: Column, rest: Phrase) -> bool:
        clause = rest[: clause_end(rest)]
        if not clause or clause.word(0) in ("(", "not"):
            return False
        if column.type == "text" and self._comparer.spellings(column, clause.text):
            return True
        if find_operator(clause) or exact_column(self._table, clause[:1].text):
            return False
        return not self._comparer.columns_holding(clause.text)

    def _value(self, column: Column, in_list: bool = False) -> Phrase:
        length = self._value_length(column) or clause_end(self.rest)
        if self._comma_is_inside(column, length, in_list):
            length = clause_end(self.rest, length + 1)
        if not length:
            raise UserError(f"Give a value to compare {column.name} with.")
        return self._take(length)

    def _value_length(self, column: Column) -> int | None:
        """The words of a value that has `and`, a comma or brackets in it, such as `Trinidad and Tobago`."""
        ends = value_ends(self.rest)
        if column.type != "text" or (len(ends) < 2 and self.rest.word(0) != "("):
            return None
        return next(
            (end for end in ends[::-1] if self._comparer.spellings(column, self.rest[:end].text)), None
        )

    def _comma_is_inside(self, column: Column, length: int, in_list: bool) -> bool:
        """The comma of `March 1, 2014` or of `2,5` belongs to the value."""
        following = self.rest.word(length + 1)
        if not length or self.rest.word(length) != "," or not following[:1].isdigit():
            return False
        if is_dated(column):
            return not self._is_date(self.rest[:length].text) or bool(
                month_number(self.rest[:length].text, english=True)
            )
        unspaced = " " not in self.rest[length - 1 : length + 2].text
        return unspaced and column.numeric and (column.type == "decimal" or not in_list)
