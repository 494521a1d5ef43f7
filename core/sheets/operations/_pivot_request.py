"""`average Profit by Segment, month where Sales > 0 top 5`, parsed."""

from dataclasses import dataclass

from core.errors import UserError
from core.sheets import Column, TableInfo, Tables
from core.sheets.operations._calendar import PERIODS
from core.sheets.operations._comparisons import Condition
from core.sheets.operations._conditions import parse_condition
from core.sheets.operations._grouping import BY, Dimension, parse_dimensions
from core.sheets.operations._names import candidates, could_be_column, exact_column, match_column
from core.sheets.operations._roles import is_count, is_dated, is_identifier, is_level, is_measure, main_figure
from core.sheets.operations._words import Phrase

_HOW_MANY = "how many"
_FUNCTIONS = {
    "sum": "sum", "total": "sum", "count": "count", "rows": "count", "number": _HOW_MANY, "many": _HOW_MANY,
    "average": "average", "avg": "average", "mean": "average", "median": "median",
    "min": "min", "minimum": "min", "lowest": "min", "smallest": "min", "earliest": "min", "first": "min",
    "max": "max", "maximum": "max", "highest": "max", "largest": "max", "latest": "max", "last": "max",
    "distinct": "distinct", "unique": "distinct",
}  # fmt: skip
_SQL = {
    "sum": "sum({})", "count": "count({})", "average": "avg({})", "median": "median(CAST({} AS DOUBLE))",
    "min": "min({})", "max": "max({})", "distinct": "count(DISTINCT {})",
}  # fmt: skip
_FILLERS = frozenset({"of", "the", "how", "show", "me", "(", ")", "*"})
_OPENERS = frozenset({"show", "give", "list", "me", "the", "what", "is", "are", "please"})
_GROUPING = frozenset({"group", "grouped", "split", "breakdown"})
_WHERE = frozenset({"where", "when", "if", "for", "with", "only", "filter"})
_WHEN = frozenset({"in", "since", "before", "after", "during", "between", "from", "until"})
_EXCEPT = frozenset({"except", "excluding"})
_LIMITS = frozenset({"top", "bottom"})
_ROW_WORDS = frozenset({"records", "lines", "entries", "items", "transactions", "orders"})
_DEFAULT_LIMIT = 10


@dataclass(frozen=True)
class Measure:
    function: str
    column: Column | None = None
    """None counts rows."""

    @property
    def name(self) -> str:
        if self.column is None:
            return "Rows"
        prefix = {"sum": "", "count": "Count of "}.get(self.function, f"{self.function.title()} ")
        return prefix + self.column.name

    @property
    def sql(self) -> str:
        return _SQL[self.function].format(self.column.sql if self.column else "*")

    @property
    def additive(self) -> bool:
        return self.function in ("sum", "count")

    @property
    def unit_column(self) -> Column | None:
        """The column whose format and currency the figures share; counts have none."""
        return None if self.function in ("count", "distinct") else self.column


@dataclass(frozen=True)
class PivotRequest:
    table: TableInfo
    measures: tuple[Measure, ...]
    dimensions: tuple[Dimension, ...]
    condition: Condition | None = None
    top: int = 0
    """Keep this many groups; negative for the smallest."""

    @property
    def where(self) -> str:
        return self.condition.sql if self.condition else "TRUE"

    @property
    def columns(self) -> list[Column]:
        used = [measure.column for measure in self.measures if measure.column]
        used += [dimension.column for dimension in self.dimensions]
        return used + list(self.condition.columns if self.condition else ())

    @property
    def headings(self) -> list[str]:
        return [dimension.name for dimension in self.dimensions] + [measure.name for measure in self.measures]


def parse_pivot(tables: Tables, table: TableInfo, phrase: Phrase, fiscal_start: int) -> PivotRequest:
    phrase, top = _take_limit(table, phrase)
    phrase = _without_filler(table, phrase)
    phrase, condition = take_condition(tables, table, phrase, fiscal_start)
    left, right = _sides(table, phrase)
    if left and right and not _is_figure(table, left) and _is_figure(table, right):
        left, right = right, left  # top 5 Customers by Sales
    measures = _measures(tables, table, left)
    return PivotRequest(
        table, tuple(measures), tuple(parse_dimensions(table, right, fiscal_start)), condition, top
    )


def take_condition(
    tables: Tables, table: TableInfo, phrase: Phrase, fiscal_start: int
) -> tuple[Phrase, Condition | None]:
    """The phrase without its `where …` or `in 2024`, which may come before or after the `by …`."""
    if (each := phrase.find({"for"})) is not None and phrase.word(each + 1) in ("each", "every"):
        phrase = Phrase.of(
            f"{phrase[:each].text} by {phrase[each + 2 :].text}", (c.name for c in table.columns)
        )
    start = phrase.find({word for word in _WHERE | _WHEN | _EXCEPT if not exact_column(table, word)})
    if start is None:
        return phrase, None
    grouped_already = phrase[:start].find(BY) is not None
    end = (None if grouped_already else phrase.find(BY, start)) or len(phrase)
    clause = phrase[start + (phrase.word(start) in _WHERE) : end]
    typed = f'"{clause.text}"' if clause.quoted else clause.text
    return phrase.without(start, end), parse_condition(tables, table, typed, fiscal_start)


def _take_limit(table: TableInfo, phrase: Phrase) -> tuple[Phrase, int]:
    for index, word in enumerate(phrase.words):
        keyword, count = word.rstrip("0123456789"), word.lstrip("topbm")
        if keyword not in _LIMITS or (phrase.word(index - 1) in ("=", "is") and index):
            continue
        end = index + 1
        if not count and phrase.word(end).isdecimal():
            count, end = phrase.word(end), end + 1
        elif not count and exact_column(table, word):
            continue
        size = int(count or _DEFAULT_LIMIT)
        if size == 0:
            raise UserError(f"“{keyword} 0” would show nothing. Give a number from 1 up.")
        return phrase.without(index, end).strip({","}), size if keyword == "top" else -size
    return phrase, 0


def _without_filler(table: TableInfo, phrase: Phrase) -> Phrase:
    """Drops an opening such as `show me the`, and the `group` of `group by`."""
    while phrase.word(0) in _OPENERS and not exact_column(table, phrase.word(0)):
        phrase = phrase[1:]
    at = phrase.find(BY)
    if at and phrase.word(at - 1) in _GROUPING and not could_be_column(table, phrase.word(at - 1)):
        return phrase.without(at - 1, at)
    return phrase


def _sides(table: TableInfo, phrase: Phrase) -> tuple[Phrase, Phrase]:
    """The figures and what to group them by. Without `by`, the figures are at one end or the other."""
    if phrase.find(BY) is not None:
        return phrase.partition(BY)
    if (at := phrase.find({"over", "vs", "versus", "against"})) is not None:
        return phrase[:at], phrase[at + 1 :]
    if phrase.word(0) in PERIODS and len(phrase) > 1 and not exact_column(table, phrase.word(0)):
        return phrase[1:], phrase[:1]  # monthly Sales
    for end in range(len(phrase), 0, -1):
        if _is_figure(table, phrase[:end]):
            return phrase[:end], phrase[end:]
    for start in range(1, len(phrase)):
        if _is_figure(table, phrase[start:]):
            return phrase[start:], phrase[:start]
    return phrase[:0], phrase


def _is_figure(table: TableInfo, phrase: Phrase) -> bool:
    for part in _parts(phrase):
        function, name = _function_and_name(table, part)
        if name and not could_be_column(table, name):
            return False
        if not function and (part.word(0) in PERIODS or not is_measure(match_column(table, name))):
            return False
    return True


def _parts(phrase: Phrase) -> list[Phrase]:
    return [part for part in phrase.split({",", "and", "&", "+"}) if part.strip(_FILLERS)]


def _function_and_name(table: TableInfo, phrase: Phrase) -> tuple[str, str]:
    if exact_column(table, phrase.text):
        return "", phrase.text
    function = ""
    phrase = phrase.strip(_FILLERS)
    while phrase.word(0) in _FUNCTIONS and not (function and exact_column(table, phrase.text)):
        function = "distinct" if function == "distinct" else _FUNCTIONS[phrase.word(0)]
        phrase = phrase[1:].strip(_FILLERS)
    if not function and phrase.word(-1) in _FUNCTIONS and not could_be_column(table, phrase.text):
        function, phrase = _FUNCTIONS[phrase.word(-1)], phrase[:-1]
    return function, phrase.text


def _measures(tables: Tables, table: TableInfo, phrase: Phrase) -> list[Measure]:
    asked = [_function_and_name(table, part) for part in _parts(phrase)] or [("", "")]
    measures = []
    for index, (function, name) in enumerate(asked):
        if function == _HOW_MANY:
            measures.append(_how_many(table, name))
            continue
        if not name and function != "count":  # min and max Sales
            name = next((later for _, later in asked[index:] if later), "")
        if function == "count" and name.casefold() in _ROW_WORDS and not could_be_column(table, name):
            name = ""
        if name or function == "count":
            measures.append(_measure(function, match_column(table, name) if name else None))
        else:
            column = main_figure(tables, table)
            averaged = column and is_level(tables, table, column)
            measures.append(_measure(function or ("average" if averaged else ""), column))
    return list(dict.fromkeys(measures))


def _how_many(table: TableInfo, name: str) -> Measure:
    """Each customer or invoice counts once however many rows it has, and units are added up."""
    fitting = candidates(name, [column.name for column in table.columns])
    if not name or (not fitting and name.casefold() in _ROW_WORDS):
        return Measure("count")
    codes = [column for column in table.columns if column.name in fitting and is_identifier(column)]
    column = codes[0] if len(codes) == 1 else match_column(table, name)
    if not is_measure(column):
        return Measure("distinct", column)
    return Measure("sum" if is_count(column) else "count", column)


def _measure(function: str, column: Column | None) -> Measure:
    if column is None:
        if function not in ("", "count"):
            raise UserError(f"Say which column to take the {function} of.")
        return Measure("count")
    if not function:
        countable = not column.numeric or is_identifier(column)
        function = "count" if countable else "average" if column.percent else "sum"
    if function in ("sum", "average", "median") and not column.numeric:
        held = "dates" if is_dated(column) else "text"
        raise UserError(f"{column.name} holds {held}, so it has no {function}. Try “count” or “distinct”.")
    return Measure(function, column)
