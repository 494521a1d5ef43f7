"""`average Profit by Segment, month where Sales > 0 top 5`, parsed."""

from core.errors import UserError
from core.sheets import TableInfo
from core.sheets.language import listed
from core.sheets.language.words import names_an_identifier
from core.sheets.meaning import ROWS, Meaning, Measure
from core.sheets.questions._calendar import PERIODS
from core.sheets.questions._columns import figures_named, is_dated
from core.sheets.questions._comparisons import Condition
from core.sheets.questions._conditions import condition_on
from core.sheets.questions._dimensions import BY, parse_dimensions
from core.sheets.questions._names import candidates, could_be_column, exact_column, match_column
from core.sheets.questions._question import Asked, Question
from core.sheets.questions._words import Phrase

_HOW_MANY = "how many"
_FUNCTIONS = {
    "sum": "sum", "total": "total", "count": "count", "rows": "count", "number": _HOW_MANY, "many": _HOW_MANY,
    "average": "average", "avg": "average", "mean": "average", "median": "median",
    "min": "min", "minimum": "min", "lowest": "min", "smallest": "min", "earliest": "min", "first": "min",
    "max": "max", "maximum": "max", "highest": "max", "largest": "max", "latest": "max", "last": "max",
    "distinct": "distinct", "unique": "distinct",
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


def parse_question(meaning: Meaning, phrase: Phrase, fiscal_start: int) -> Question:
    phrase, top = _take_limit(meaning.table, phrase)
    phrase = _without_filler(meaning.table, phrase)
    phrase, condition = take_condition(meaning, phrase, fiscal_start)
    left, right = _sides(meaning, phrase)
    if left and right and not _is_figure(meaning, left) and _is_figure(meaning, right):
        left, right = right, left  # top 5 Customers by Sales
    figures = _figures(meaning, left)
    if len({asked.measure.shaped for asked in figures}) > 1:
        raise UserError(
            f"{listed([asked.name for asked in figures])} come from different rows. Ask for one at a time."
        )
    return Question(tuple(figures), tuple(parse_dimensions(meaning, right, fiscal_start)), condition, top)


def take_condition(meaning: Meaning, phrase: Phrase, fiscal_start: int) -> tuple[Phrase, Condition | None]:
    """The phrase without its `where …` or `in 2024`, which may come before or after the `by …`."""
    table = meaning.table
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
    return phrase.without(start, end), condition_on(meaning, typed, fiscal_start)


def _take_limit(table: TableInfo, phrase: Phrase) -> tuple[Phrase, int]:
    for index, word in enumerate(phrase.words):
        keyword = word.rstrip("0123456789")
        count = word.removeprefix(keyword)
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


def _sides(meaning: Meaning, phrase: Phrase) -> tuple[Phrase, Phrase]:
    """The figures and what to group them by. Without `by`, the figures are at one end or the other."""
    if phrase.find(BY) is not None:
        return phrase.partition(BY)
    if (at := phrase.find({"over", "vs", "versus", "against"})) is not None:
        return phrase[:at], phrase[at + 1 :]
    if phrase.word(0) in PERIODS and len(phrase) > 1 and not exact_column(meaning.table, phrase.word(0)):
        return phrase[1:], phrase[:1]  # monthly Sales
    for end in range(len(phrase), 0, -1):
        if _is_figure(meaning, phrase[:end]):
            return phrase[:end], phrase[end:]
    for start in range(1, len(phrase)):
        if _is_figure(meaning, phrase[start:]):
            return phrase[start:], phrase[:start]
    return phrase[:0], phrase


def _is_figure(meaning: Meaning, phrase: Phrase) -> bool:
    for part in _parts(phrase):
        function, name = _function_and_name(meaning.table, part)
        figure = bool(name and figures_named(meaning, name))
        if name and not figure and not could_be_column(meaning.table, name):
            return False
        if not function and (part.word(0) in PERIODS or not figure):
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


def _figures(meaning: Meaning, phrase: Phrase) -> list[Asked]:
    typed = [_function_and_name(meaning.table, part) for part in _parts(phrase)] or [("", "")]
    figures = []
    for index, (function, name) in enumerate(typed):
        if not name and function not in ("count", _HOW_MANY):  # min and max Sales
            name = next((later for _, later in typed[index:] if later), "")
        means_rows = name.casefold() in _ROW_WORDS and not could_be_column(meaning.table, name)
        if function in ("count", _HOW_MANY) and (means_rows or not name):
            figures.append(Asked(ROWS))
        elif function == _HOW_MANY:
            figures.append(_how_many(meaning, name))
        elif name:
            figures.append(
                _asked(
                    meaning,
                    function,
                    _measure(meaning, name, figure_due=function not in ("count", "distinct")),
                )
            )
        elif function and not meaning.usual:
            raise UserError(f"Say which column to take the {function} of.")
        else:
            figures += [_asked(meaning, function, measure) for measure in meaning.usual] or [Asked(ROWS)]
    return list(dict.fromkeys(figures))


def _measure(meaning: Meaning, name: str, figure_due: bool) -> Measure:
    """A column that holds no figure can still be counted, and has a first and a last value."""
    figures = figures_named(meaning, name)
    if figures and (figure_due or not could_be_column(meaning.table, name)):
        if figures[1:]:
            raise UserError(
                f"“{name}” could be {listed([figure.name for figure in figures], 'or')}. Say which one."
            )
        return figures[0]
    column = match_column(meaning.table, name)
    return meaning.figure_of(column) or Measure(column.name, column.sql, "unknown", column=column)


def _how_many(meaning: Meaning, name: str) -> Asked:
    """Each customer or invoice counts once however many rows it has, and units are added up."""
    codes = list(
        filter(names_an_identifier, candidates(name, [column.name for column in meaning.table.columns]))
    )
    measure = _measure(meaning, codes[0] if len(codes) == 1 else name, figure_due=False)
    if measure not in meaning.figures:
        return Asked(measure, "distinct")
    return Asked(measure, "" if measure.kind in ("quantity", "stock") else "count")


def _asked(meaning: Meaning, function: str, measure: Measure) -> Asked:
    column = measure.column
    if function in ("sum", "total", "average", "median") and column and not column.numeric:
        held = "dates" if is_dated(column) else "text"
        raise UserError(f"{column.name} holds {held}, so it has no {function}. Try “count” or “distinct”.")
    if column and column.mixed_units and not measure.apart and function not in ("count", "distinct"):
        mix = listed(column.mixed_units)
        raise UserError(f"{column.name} mixes {mix}. Add a column named Currency that gives each row's.")
    is_figure = not column or meaning.figure_of(column)
    if function == "total":  # the total headcount is still the latest
        return Asked(measure, "" if measure.adds_up and is_figure else "sum")
    if function == "average" and measure.ratio:
        return Asked(measure, function if measure.column else "")
    return Asked(measure, function or ("" if is_figure else "count"))
