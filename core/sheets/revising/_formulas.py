"""From a formula over column names, such as `Amount * 20%`, to one over cells, with a format that fits it."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from core.errors import UserError
from core.sheets import Column, TableInfo
from core.sheets.operations import match_column
from core.sheets.revising._finding import rows_spanned

_TOTALS = frozenset({"SUM", "AVERAGE", "MIN", "MAX", "COUNT", "COUNTA", "MEDIAN", "STDEV", "COUNTBLANK"})
_EVERY = range(255)
# The arguments in which a column's name stands for all of the column, and not for this row's cell.
_WHOLE_COLUMN: dict[str, Collection[int]] = {
    **dict.fromkeys(("SUMIF", "AVERAGEIF"), (0, 2)),
    **dict.fromkeys(("SUMIFS", "AVERAGEIFS", "MAXIFS", "MINIFS"), (0, *_EVERY[1::2])),
    **dict.fromkeys(("COUNTIF", "COUNTIFS"), _EVERY[::2]),
    **dict.fromkeys(("INDEX", "LARGE", "SMALL", "PERCENTILE", "QUARTILE", "PERCENTRANK"), (0,)),
    **dict.fromkeys(("RANK", "RANK.EQ", "RANK.AVG", "MATCH", "XMATCH"), (1,)),
    "XLOOKUP": (1, 2),
    "SUMPRODUCT": _EVERY,
}
_IN_WORDS = {
    "times": "*", "multiplied by": "*", "x": "*", "of": "*", "divided by": "/", "over": "/", "per": "/",
    "plus": "+", "minus": "-", "less": "-", "percent": "%",
}  # fmt: skip
_KEPT = r"""["“„][^"“”]*["“”]|'[^']+'![$\w:]+|[\w.]+![$\w:]+|[\w.]+\[(?:[^\[\]]|\[[^\]]*\])*\]|#[\w/]+[!?]?"""
_CELLS = r"\$?[A-Za-z]{1,3}\$?\d+(?::\$?[A-Za-z]{1,3}\$?\d+)?(?![\w(])|\$?[A-Za-z]{1,3}:\$?[A-Za-z]{1,3}\b"
_GIVE_COUNTS = re.compile(
    r"=\s*(?:YEAR|MONTH|DAY|WEEK\w+|ISOWEEKNUM|DAYS|NETWORKDAYS|DATEDIF|HOUR|LEN|RANK|COUNT|MATCH)[\w.]*\(",
    re.I,
)
_GIVE_DATES = re.compile(
    r"=\s*(?:DATE|EDATE|EOMONTH|WORKDAY|DATEVALUE)\(|=\s*TODAY\(\)\s*(?:[-+]\s*\d+)?$", re.I
)
_SAYS_SHARE = re.compile(r"%|\b(?:pct|percent\w*|margin|share|growth|rate|markup)\b", re.IGNORECASE)


class Written(NamedTuple):
    formula: str
    """For the table's first row."""
    columns: Sequence[Column]
    """Those that it names, in order."""
    reads_whole_column: bool


class _Piece(NamedTuple):
    text: str
    column: Column | None = None


def over_cells(formula: str, table: TableInfo, defined_names: Collection[str]) -> Written:
    pieces = list(_pieces(formula.strip().removeprefix("=").strip(), table, defined_names))
    first, last = rows_spanned(table.data_range)
    solid = [piece for piece in pieces if piece.text.strip()]
    calls, wholes = [("", 0)], []
    for position, (text, column) in enumerate(solid):
        function, argument = calls[-1]
        if column:
            alone = solid[position - 1].text.endswith("(") and solid[position + 1 :][:1] == [_Piece(")")]
            wholes.append(argument in _WHOLE_COLUMN.get(function, ()) or (function in _TOTALS and alone))
        elif text.endswith("("):
            name = text[:-1].strip().upper()
            calls.append((name, 0) if name else calls[-1] if function == "SUMPRODUCT" else ("", 0))
        elif text in (",", ";"):
            calls[-1] = function, argument + 1
        elif text == ")" and len(calls) > 1:
            calls.pop()
    is_whole = iter(wholes)
    cells = [
        text
        if not c
        else f"${c.letter}${first}:${c.letter}${last}"
        if next(is_whole)
        else f"{c.letter}{first}"
        for text, c in pieces
    ]
    return Written("=" + "".join(cells), [piece.column for piece in pieces if piece.column], any(wholes))


def _pieces(text: str, table: TableInfo, defined_names: Collection[str]) -> Iterator[_Piece]:
    # A header such as 2024 is a number in a formula, unless it is in brackets.
    by_name = {" ".join(c.name.casefold().split()): c for c in table.columns if re.search(r"[^\W\d]", c.name)}
    names = "|".join(
        re.escape(name).replace(r"\ ", r"\s+") for name in sorted(by_name, key=len, reverse=True)
    )
    operators = "|".join(_IN_WORDS)
    token = re.compile(
        rf"(?P<kept>{_KEPT})|\[@?\[?(?P<bracketed>[^\[\]]+)\]?\]|(?P<name>{names or '(?!)'})(?![\w(:$!])"
        rf"|(?P<cells>{_CELLS})|[^\W\d][\w.]*\s*\(|\d+\.?\d*(?:E[-+]?\d+)?"
        rf"|(?P<operator>{operators})(?![\w(])|(?P<words>[^\W\d]\w*"
        rf"(?: (?!(?:{operators})\b)[^\W\d]\w*(?![\w(]))*)|.",
        re.IGNORECASE | re.DOTALL,
    )
    has_variables = re.search(r"\b(?:LET|LAMBDA)\(", text, re.IGNORECASE)
    for found in token.finditer(text):
        column = None
        if found["name"]:
            column = by_name.get(" ".join(found["name"].casefold().split()))
        elif found["bracketed"]:
            column = match_column(table, found["bracketed"])
        elif (words := found["words"]) and not has_variables:
            with suppress(UserError):
                is_known = words.casefold() in (*defined_names, "true", "false")
                column = None if is_known else match_column(table, words)
        is_operator = found["operator"] and not has_variables and found[0].casefold() not in defined_names
        yield _Piece(_IN_WORDS[found[0].lower()] if is_operator else found[0], column)


def fitting_format(header: str, written: Written) -> str:
    formula = re.sub(r'"[^"]*"', '""', written.formula)
    # What IF tests has no bearing on what it gives.
    formula = re.sub(r"(?<![\w.])IF\((?:[^,;()]|\((?:[^()]|\([^()]*\))*\))*[,;]", "(", formula, flags=re.I)
    columns = [column for column in written.columns if re.search(rf"\b{column.letter}\$?\d", formula)]
    dates = [column for column in columns if column.type in ("date", "datetime")]
    figures = [column for column in columns if column.numeric]
    amounts = [column for column in figures if not column.percent]
    if "&" in formula or re.match(r"=\s*(?:TEXT|LEFT|RIGHT|MID|CONCAT\w*|UPPER|LOWER|TRIM)\(", formula, re.I):
        return ""
    if _GIVE_COUNTS.match(formula):
        return "0"
    if _GIVE_DATES.match(formula) or dates:
        return _date_or_days(formula, dates)
    if "/" in formula and _is_share(header, formula, amounts):
        return "0.0" if re.search(r"\*\s*100\b|\b100\s*\*", formula) else "0.0%"
    if not amounts:
        return (figures[0].number_format or "0.0%") if figures else ""
    model = next((column for column in amounts if column.currency), None)
    model = model or next((column for column in amounts if column.type == "decimal"), amounts[0])
    code = model.number_format if model.number_format.lower() not in ("general", "@") else ""
    has_fractions = bool(re.search(r"[/%]|\d\.\d|AVERAGE", formula, re.I)) or any(
        c.type == "decimal" for c in figures
    )
    if has_fractions and "." not in code:
        return re.sub(r"0(?![0#,])(?=(?:[^\[\]]|\[[^\]]*\])*$)", "0.00", code) if code else "#,##0.00"
    return code


def _date_or_days(formula: str, dates: Sequence[Column]) -> str:
    code = next((column.number_format for column in dates if column.number_format), "yyyy-mm-dd")
    if _GIVE_DATES.match(formula):
        return code
    if re.search(r"[<>*/]|.=|\b(?!TODAY|MIN|MAX)\w+\(", formula, re.IGNORECASE):
        return ""
    is_difference = "-" in formula and len(dates) + ("TODAY" in formula.upper()) > 1
    return ("0" if dates[0].type == "date" else "0.00") if is_difference else code


def _is_share(header: str, formula: str, amounts: Sequence[Column]) -> bool:
    """Like divided by like: money by money, or a column by its own total."""
    divisor = re.findall(r"[A-Z]+", formula.rpartition("/")[2].replace("$", ""))
    below = next((column for column in amounts if column.letter in divisor), None)
    if below is None:
        return False
    above = amounts[0]
    if above.currency != below.currency:
        return False
    return (
        above == below
        or (bool(above.currency) and "price" not in below.name.casefold())
        or bool(_SAYS_SHARE.search(header))
    )
