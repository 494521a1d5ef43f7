"""The decision about one column: its type, and the SQL that gives its values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from core.sheets._address import column_letter
from core.sheets._model import Column, Note
from core.sheets._sql import literal
from core.sheets.reading.cells._words import BALANCE, ERRORS, MARKER, TOTAL_WORD
from core.sheets.reading.columns._survey import Form, Survey

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MOST = 0.8
_FEW_WORDS = 3
_BOUND = re.compile(r"[<≤] ?\d[\d.,]*")  # a small figure, withheld


@dataclass(frozen=True)
class Plan:
    column: Column
    value: str
    raw: str = ""  # SQL for the text of the cells that were changed, if any were
    notes: tuple[Note, ...] = ()
    scale: int = 0


def described(survey: Survey, kind: str) -> Column:
    return Column(survey.name, kind, column_letter(survey.column))


def strangers(forms: Sequence[Form]) -> list[Form]:
    """Of the texts that didn't convert, those that aren't a usual stand-in for a value."""
    patterns = (MARKER.fullmatch, _BOUND.fullmatch, TOTAL_WORD.search, BALANCE.fullmatch)
    return [form for form in forms if not any(pattern(form.low) for pattern in patterns)]


def holds(converted: int, failed: Sequence[Form]) -> bool:
    """Whether enough of a column converts for the rest to count as faults in it."""
    odd = strangers(failed)
    share = converted / max(1, converted + sum(form.count for form in odd))
    return share >= _MOST or (share > 0.5 and len(odd) <= _FEW_WORDS)


def first_of(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"coalesce({', '.join(parts)})"


def number_as_text(column: int, zeros: int = 0) -> str:
    number = f"n{column}"
    whole = f"printf('%0{zeros or ''}d', {number}::HUGEINT)" if zeros else f"{number}::HUGEINT::VARCHAR"
    is_whole = f"{number} = floor({number}) AND abs({number}) < 1e30"
    return f"CASE WHEN {is_whole} THEN {whole} ELSE {number}::VARCHAR END"


def date_as_text(column: int) -> str:
    return f"replace(d{column}::VARCHAR, ' 00:00:00', '')"


def plan_text(survey: Survey, zeros: int = 0, notes: tuple[Note, ...] = ()) -> Plan:
    """Text is kept as written, but for padding and error cells. `zeros` is the width numbers are shown at."""
    source = f"t{survey.column}"
    parts, raw = [], ""
    if survey.untidy:
        error = f"{survey.text} IN ({', '.join(map(literal, ERRORS))})"
        parts.append(f"CASE WHEN NOT {error} THEN nullif({survey.text}, '') END")
        raw = f"CASE WHEN {survey.text} <> '' AND ({source} <> {survey.text} OR {error}) THEN {source} END"
    elif survey.texts:
        parts.append(source)
    if survey.numbers:
        parts.append(number_as_text(survey.column, zeros))
    if survey.dates:
        parts.append(date_as_text(survey.column))
    return Plan(described(survey, "text"), first_of(parts or ["NULL::VARCHAR"]), raw, notes)


def lookup(survey: Survey, text: str, values: Mapping[str, datetime | float]) -> str:
    """SQL that maps texts to values. An enum is a hash table that, unlike a join, keeps the rows in order."""
    kind = "TIMESTAMP" if isinstance(next(iter(values.values())), datetime) else "DOUBLE"
    if all(ISO_DATE.fullmatch(key) for key in values):
        return f"CASE WHEN strlen({text}) = 10 THEN TRY_CAST({text} AS DATE)::TIMESTAMP END"
    name, keys = survey.stage.new_name(), sorted(values)
    listing = literal("\x1f".join(keys))
    survey.stage.db.execute(
        f"CREATE TYPE {name} AS ENUM (SELECT unnest(string_split({listing}, chr(31))) ORDER BY 1)"
    )
    results = ",".join(str(values[key]) for key in keys)
    return f"(string_split('{results}', ',')::{kind}[])[enum_code(TRY_CAST({text} AS {name}))::INT + 1]"
