"""One column compared with typed values, as SQL and in words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from itertools import compress

from core.errors import UserError
from core.sheets import Column, TableInfo, Tables, literal
from core.sheets.language import MONTH_NAMES, listed, month_number, parse_number
from core.sheets.questions._calendar import parse_span
from core.sheets.questions._columns import is_dated
from core.sheets.questions._names import could_be_column, exact_column, match_column
from core.sheets.questions._spans import span_of, span_words
from core.sheets.questions._spellings import Spellings, plain_sql
from core.sheets.questions._subject import Subject
from core.sheets.questions._words import Phrase, spelt, spelt_value

_BLANKS = frozenset({"blank", "empty", "null", "missing", "nothing"})
_TRUTHS = {
    "true": True,
    "yes": True,
    "y": True,
    "1": True,
    "false": False,
    "no": False,
    "n": False,
    "0": False,
}
_PATTERNS = {"contains": "%{}%", "starts with": "{}%", "ends with": "%{}", "like": "{}", "mentions": ""}
_NEGATIVES = {
    "=": "≠", "between": "not between", "contains": "does not contain", "like": "not like",
    "starts with": "does not start with", "ends with": "does not end with", "mentions": "does not mention",
}  # fmt: skip
_ORDERED_TYPES = {
    "date": "a date, such as 2024-03-31, March 2024 or Q1 2024",
    "time": "a time, such as 14:30",
}
_MOST_VALUES_LISTED = 8


@dataclass(frozen=True)
class Condition:
    """`sql` is a boolean expression over the table's columns, and never NULL once negated."""

    sql: str
    description: str
    """What was understood, to show back."""
    columns: tuple[Column, ...] = ()
    joiner: str = ""
    text: str = ""
    """As it is typed in a command."""
    parts: tuple["Condition", ...] = ()

    def negated(self) -> "Condition":
        sql = f"(({self.sql}) IS NOT TRUE)"
        return Condition(sql, f"not ({self.description})", self.columns, text=f"not ({self.text})")

    @property
    def each(self) -> tuple["Condition", ...]:
        """The conditions that must all hold."""
        return self.parts if self.joiner == "and" else (self,)

    @classmethod
    def joined(cls, parts: Sequence["Condition"], word: str) -> "Condition":
        parts = list(
            dict.fromkeys(p for part in parts for p in (part.parts if part.joiner == word else [part]))
        )
        if len(parts) == 1:
            return parts[0]
        return cls(
            f"({f' {word.upper()} '.join(part.sql for part in parts)})",
            f" {word} ".join(f"({part.description})" if part.joiner else part.description for part in parts),
            tuple(column for part in parts for column in part.columns),
            word,
            f" {word} ".join(f"({part.text})" if part.joiner else part.text for part in parts),
            tuple(parts),
        )


def all_of(*conditions: Condition | None) -> Condition | None:
    given = [condition for condition in conditions if condition]
    return Condition.joined(given, "and") if given else None


@dataclass(frozen=True)
class _Value:
    """Both ends are the same, but for a period such as a month."""

    subject: str
    low: str
    high: str
    shown: str

    def sql(self, operator: str) -> str:
        if operator == "=" and self.low != self.high:
            return f"{self.subject} BETWEEN {self.low} AND {self.high}"
        return f"{self.subject} {operator} {self.high if operator in ('>', '<=') else self.low}"


@dataclass(frozen=True)
class Comparer:
    subject: Subject
    year_named: bool = False
    """Some other part of the condition says which year is meant."""
    expected: Sequence[str] = ()
    """Texts that may turn out to be values."""

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.subject, self.expected)

    @property
    def tables(self) -> Tables:
        return self.subject.meaning.tables

    @property
    def table(self) -> TableInfo:
        return self.subject.meaning.table

    def compare(
        self, column: Column, operator: str, values: Sequence[Phrase], negated: bool = False
    ) -> Condition:
        if (
            len(values) == 1
            and operator not in _PATTERNS
            and (other := self._other_column(column, values[0]))
        ):
            return self.between_columns(column, operator, other, negated)
        if operator == "between":
            low, high = (self._ordered(column, value.text) for value in values)
            typed = " and ".join(spelt_value(value.text) for value in values)
            tests = [(f"{low.sql('>=')} AND {high.sql('<=')}", f"{low.shown} and {high.shown}", typed)]
        else:
            tests = [self._test(column, operator, value) for value in values]
        sql = _any_of(column, [test for test, _, _ in tests])
        shown = listed([words for _, words, _ in tests], "or")
        if shown == "blank":
            verb = written = "is not" if negated else "is"
        elif operator == "=" and is_dated(column):
            verb = written = "not in" if negated else "in"
        else:
            verb = _NEGATIVES.get(operator, f"not {operator}") if negated else operator
            written = "not " * negated + ("in" if operator == "=" and tests[1:] else operator)
        typed = ", ".join(typed for _, _, typed in tests)
        text = f"{spelt(column.name)} {written.replace('not =', '!=')} {f'({typed})' if tests[1:] else typed}"
        sql = f"({sql} IS NOT TRUE)" if negated else sql
        return Condition(sql, f"{column.name} {verb} {shown}", (column,), text=text)

    def between_columns(
        self, column: Column, operator: str, other: Column, negated: bool = False
    ) -> Condition:
        condition = Condition(
            f"({_comparable(column, other)} {operator} {_comparable(other, column)})",
            f"{column.name} {operator} the {other.name} column",
            (column, other),
            text=f"{spelt(column.name)} {operator} {spelt(other.name)}",
        )
        return condition.negated() if negated else condition

    def spellings(self, column: Column, value: str) -> list[str]:
        """The ways in which a text column writes `value`."""
        return self._spellings.of([column], value)[0]

    def columns_holding(self, value: str) -> list[Column]:
        columns = [column for column in self.table.columns if column.type == "text"]
        return list(compress(columns, self._spellings.of(columns, value)))

    def _test(self, column: Column, operator: str, value: Phrase) -> tuple[str, str, str]:
        """In SQL, in words, and as it is typed."""
        text = value.text
        if operator in _PATTERNS:
            return _pattern(column, operator, text), f"“{text}”", spelt_value(text)
        if operator == "=" and column.type == "text" and (spellings := self.spellings(column, text)):
            sql = f"{column.sql} IN ({', '.join(map(literal, spellings))})"
            return sql, spellings[0], spelt_value(spellings[0])
        if operator == "=" and (not text or (len(value) == 1 and value.word(0) in _BLANKS)):
            return f"{column.sql} IS NULL", "blank", "blank"
        if operator == "=" and column.type == "text":
            if "*" in text:
                return _pattern(column, "like", text), text, spelt_value(text)
            raise self._unknown_value(column, text)
        ordered = self._ordered(column, text)
        is_member = operator == "=" and column.numeric
        sql = f"{column.sql} IN ({ordered.low})" if is_member else ordered.sql(operator)
        return sql, ordered.shown, text if "," not in text else spelt_value(text)

    def _other_column(self, column: Column, value: Phrase) -> Column | None:
        """The Budget of `Actual > Budget`. What reads as a value is one, even if a column is called 2024."""
        text = value.text
        if value.word(0) in _BLANKS or (text[:1].isdigit() and not value.quoted):
            return None
        if column.numeric and (worked := self.subject.worked_column(text)) and worked.numeric:
            return worked
        if not could_be_column(self.table, text):
            return None
        if column.type == "text":
            other = None if self.spellings(column, text) else exact_column(self.table, text)
            return other if other and other.type == "text" and other != column else None
        if is_dated(column) and (month_number(text, english=True) or parse_span(text)):
            return None
        other = match_column(self.table, text)
        alike = (other.numeric and column.numeric) or (is_dated(other) and is_dated(column))
        return other if alike and other != column else None

    def _unknown_value(self, column: Column, text: str) -> UserError:
        typed, held = plain_sql(literal(text)), plain_sql(column.sql)
        nearest = self.tables.query(
            f"SELECT DISTINCT {column.sql} FROM {self.table.sql} WHERE {column.sql} IS NOT NULL "
            f"ORDER BY contains({held}, {typed}) DESC, jaro_winkler_similarity({held}, {typed}) DESC, 1",
            max_rows=_MOST_VALUES_LISTED,
        )
        label = "Its values" if nearest.row_count <= _MOST_VALUES_LISTED else "The closest"
        values = listed([row[0] for row in nearest.rows]) or "none"
        return UserError(f"No row of {self.table.file} has {column.name} = “{text}”. {label}: {values}.")

    def _ordered(self, column: Column, text: str) -> _Value:
        if is_dated(column):
            value = self._date(column, text)
        elif column.type == "time":
            value = _time(column, text)
        elif column.type == "boolean":
            truth = _TRUTHS.get(text.casefold())
            value = None if truth is None else _point(column.sql, str(truth).upper(), str(truth).lower())
        elif column.numeric:
            value = _number(column, text)
        else:
            value = self._ordered_text(column, text)
        if value is None:
            wanted = "yes or no" if column.type == "boolean" else "a number"
            wanted = _ORDERED_TYPES.get("date" if is_dated(column) else column.type, wanted)
            raise UserError(f"I can't compare {column.name} with “{text}”: it needs {wanted}.")
        return value

    def _date(self, column: Column, text: str) -> _Value | None:
        if self.year_named and (month := month_number(text, english=True)):
            return _point(f"month({column.as_written()})", str(month), MONTH_NAMES[month - 1])
        if ":" in text:
            try:
                moment = datetime.fromisoformat(text)
            except ValueError:
                return None
            return _point(column.as_written(), literal(moment), str(moment))
        if (span := span_of(self.subject, column, text)) is None:
            return None
        day = f"CAST({column.as_written()} AS DATE)"
        return _Value(day, literal(span.first), literal(span.last), span_words(span, text))

    def _ordered_text(self, column: Column, text: str) -> _Value:
        """Codes and years kept as text compare as numbers; alphabetical order would put 9 after 10."""
        number = parse_number(text)
        if number is None:
            return _point(plain_sql(column.sql), plain_sql(literal(text)), f"“{text}”")
        as_number = f"TRY_CAST({column.sql} AS DOUBLE)"
        other = self.tables.query(f"SELECT min({column.sql}) FROM {self.table.sql} WHERE {as_number} IS NULL")
        if other.rows[0][0] is not None:
            raise UserError(f"{column.name} holds text, such as “{other.rows[0][0]}”, not numbers.")
        return _point(as_number, f"{number:f}", f"{number:f}")


def _any_of(column: Column, tests: Sequence[str]) -> str:
    """The engine takes one long IN far better than as many ORs."""
    opening = f"{column.sql} IN ("
    members = [test[len(opening) : -1] for test in tests if test.startswith(opening)]
    others = [test for test in tests if not test.startswith(opening)]
    return f"({' OR '.join([opening + ', '.join(members) + ')', *others] if members else others)})"


def _point(subject: str, sql: str, shown: str) -> _Value:
    return _Value(subject, sql, sql, shown)


def _comparable(column: Column, other: Column) -> str:
    if column.type == "text":
        return plain_sql(column.sql)
    return f"CAST({column.sql} AS DATE)" if other.type == "date" else column.sql


def _pattern(column: Column, operator: str, text: str) -> str:
    if operator == "mentions":
        before, after = (r"\d" if edge.isdigit() else r"\pL" for edge in (text[:1], text[-1:]))
        words = plain_sql(literal(re.escape(text)))
        pattern = f"'(^|[^{before}])' || {words} || '($|[^{after}])'"
        return f"regexp_matches({plain_sql(f'CAST({column.sql} AS VARCHAR)')}, {pattern})"
    if operator == "like":
        pattern = re.sub(r"[\\_]", r"\\\g<0>", text).replace("*", "%")
        pattern = pattern if "%" in pattern else f"%{pattern}%"
    else:
        pattern = _PATTERNS[operator].format(re.sub(r"[\\%_]", r"\\\g<0>", text))
    return f"{plain_sql(f'CAST({column.sql} AS VARCHAR)')} LIKE {plain_sql(literal(pattern))} ESCAPE '\\'"


def _number(column: Column, text: str) -> _Value | None:
    number = parse_number(text)
    if number is None:
        return None
    if column.percent and "%" not in text and abs(number) > 1:
        number = number.scaleb(-2)
    shown = (
        f"{number.scaleb(2):,f}%"
        if column.percent
        else f"{number:,f}"
        if "," in text or not text.isdigit()
        else text
    )
    return _point(column.sql, f"{number:f}", shown)


def _time(column: Column, text: str) -> _Value | None:
    match = re.fullmatch(r"(\d{1,2})(?:[:.](\d\d))?(?::(\d\d))?\s*(am|pm)?", text.casefold())
    if not match:
        return None
    hour = int(match[1]) % 12 + 12 * (match[4] == "pm") if match[4] else int(match[1])
    try:
        moment = time(hour, int(match[2] or 0), int(match[3] or 0))
    except ValueError:
        return None
    return _point(column.sql, f"TIME '{moment}'", str(moment))
