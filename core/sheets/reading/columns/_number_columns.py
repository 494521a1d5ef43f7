"""Decides whether a column holds numbers, and by which convention they are written."""

import re
from collections import Counter
from dataclasses import replace

from core.sheets._model import Column, Note
from core.sheets._sql import literal
from core.sheets.language import Spelling, counted, first_few, spell_number
from core.sheets.language._currencies import CURRENCY_CODES, THREE_DECIMALS
from core.sheets.language._numbers import DEBIT_MARKS, NARROW, WIDE
from core.sheets.language.words import NUMBERED, amount_kind, names_an_identifier
from core.sheets.reading.cells._sheet import FormatRuns
from core.sheets.reading.cells._wording import quoted
from core.sheets.reading.cells._words import AMOUNT
from core.sheets.reading.columns._plan import (
    Plan,
    date_as_text,
    described,
    first_of,
    holds,
    plan_text,
    strangers,
)
from core.sheets.reading.columns._survey import INEXACT, PLAIN_NUMBER, Form, Survey, shape_of
from core.sheets.reading.columns._units import (
    Spelled,
    debit_rows,
    shown_with_currency,
    usual_format,
    with_units,
)

MARKS = {"point": ".", "comma": ","}
_REMARKED = re.compile(r"(.+?)(\s*[(（\[][^()（）]*[)）\]])", re.DOTALL)
_SERIAL = re.compile(r"[A-Z]{3}\d{6,}")
_MAX_SCALE = 10
_MAX_DIGITS = 38
# Two numbers of this many digits multiply without overflowing the engine's fast 18-digit decimals.
_SMALL_DIGITS = 9
_LONG_CODE_DIGITS, _EXACT_DIGITS = 12, 15


def mark_votes(survey: Survey) -> Counter[str]:
    """How many of a column's numbers make sense with only one of the two decimal marks."""
    votes: Counter[str] = Counter()
    spelled, failed = _spell(survey)
    if survey.guess == "number" and holds(sum(form.count for form, _ in spelled), failed):
        for form, spelling in spelled:
            if len(spelling.marks) == 1:
                votes[spelling.marks] += form.count
    return votes


def plan_number(
    survey: Survey, formats: FormatRuns, given: str, nearby: Counter[str], european: bool
) -> Plan:
    """`given` is the mark the user chose; `nearby` are the votes of the table's other columns."""
    spelled, failed = _spell(survey)
    converted = survey.numbers + sum(form.count for form, _ in spelled)
    shown = usual_format(formats)
    zeros = len(shown) if re.fullmatch("00+", shown) and not survey.scale else 0
    if zeros or _is_code(survey, spelled, failed) or _are_sizes(survey, spelled, failed):
        return plan_text(survey, zeros)
    if not holds(converted, [*failed, Form("", "date", "date", survey.dates)]):
        return plan_text(survey, notes=_mixed_note(survey, converted))
    mark, notes = _choose_mark(survey, spelled, given, nearby, european)
    kind, engine_type, scale = _storage(survey, spelled, mark)
    parts = [f"n{survey.column}::{engine_type}"] if survey.numbers else []
    if debits := debit_rows(formats):
        parts = [f"CASE WHEN {debits} THEN -{parts[0]} ELSE {parts[0]} END"]
        notes.append(Note("sign", f"Read Dr in {survey.name} as negative.", survey.name))
        formats = []
    if spelled:
        parts.append(_text_to_number(survey, spelled, bool(failed), mark, engine_type))
    column = with_units(described(survey, kind), spelled, formats, scale)
    notes += _unit_notes(column, survey, spelled)
    raw = _raw(survey, mark)
    if column.mixed_units and formats:  # keeps each row's currency within reach
        raw.append(shown_with_currency(survey.column, formats))
    return Plan(column, first_of(parts), first_of(raw) if raw else "", tuple(notes), scale)


def _spell(survey: Survey) -> tuple[Spelled, list[Form]]:
    spellings = [(form, spell_number(form.low)) for form in survey.forms]
    codes = {spelling.currency for _, spelling in spellings if spelling} & CURRENCY_CODES
    if len(codes) == 1:
        spellings = [(form, spelling or _with_code(form.low, *codes)) for form, spelling in spellings]
    # Alone, 401 (Sales) is a name. Among plain figures, 235.61 (refunded) is a figure.
    plain = survey.numbers + sum(form.count for form, spelling in spellings if spelling)
    if plain * 2 >= survey.filled and not names_an_identifier(survey.name):
        spellings = [
            (form, spelling or _before_remark(form.low) or _in_thousands(form.low))
            for form, spelling in spellings
        ]
    return [(f, s) for f, s in spellings if s], [f for f, s in spellings if not s]


def _with_code(text: str, code: str) -> Spelling | None:
    """The column's one currency, typed in another case or with its letters out of order."""
    typed = re.search(r"[A-Za-z]+", text)
    if typed and sorted(typed[0].upper()) == sorted(code) and typed[0].upper() not in CURRENCY_CODES - {code}:
        return spell_number(text.replace(typed[0], code))
    return None


def _before_remark(text: str) -> Spelling | None:
    match = _REMARKED.fullmatch(text)
    spelling = match and spell_number(match[1])
    return replace(spelling, trail=spelling.trail + len(match[2])) if match and spelling else None


def _in_thousands(text: str) -> Spelling | None:
    """Alone, 18k may be gold. Among plain figures it is 18,000."""
    spelling = spell_number(text[:-1]) if text.endswith(("k", "K")) else None
    return spelling and replace(spelling, power=3, trail=spelling.trail + 1)


def _are_sizes(survey: Survey, spelled: Spelled, failed: list[Form]) -> bool:
    """26cm and 28cm, among several others such as 24-28 or 1.2L, name kinds of a thing."""
    measured = not survey.numbers and all(s.unit and not s.currency for _, s in spelled)
    return measured and len(strangers(failed)) > 2 and not amount_kind(survey.name)


def _is_code(survey: Survey, spelled: Spelled, failed: list[Form]) -> bool:
    """Leading zeros, phone numbers, long identifiers, and references that are only mostly digits."""
    named = names_an_identifier(survey.name)
    levels = [text for text in survey.sample.values() if re.fullmatch(r"\d+(?:\.\d+){2,}", text)]
    # A chart of accounts has 5001.01 above 5001.01.01, where a slip such as 1.200.50 stands alone.
    if levels and (named or any(text.rpartition(".")[0] in survey.sample.values() for text in levels)):
        return True
    # NPR26020061 and NPR26020079 are documents, although NPR is a currency too.
    serials = spelled and not survey.numbers and all(_SERIAL.fullmatch(form.low) for form, _ in spelled)
    if serials and len({len(form.low) for form, _ in spelled}) == 1 and not AMOUNT.search(survey.name):
        return True
    whole = [form for form, _ in spelled if form.low.lstrip("+'").isdigit()]
    if not named and (AMOUNT.search(survey.name) or survey.scale or len(whole) < len(spelled)):
        return False
    if any(re.match(r"'?0\d+$|\+\d{9}", form.low) for form in whole):
        return True
    odd = strangers(failed)
    if odd and (named or sum(f.count for f in odd if re.fullmatch(r"[A-Z]+-?\d+|\d+[A-Z]", f.low)) > 1):
        return True
    if named and any(spelling.exponent or " " in spelling.digits for _, spelling in spelled):
        return True
    lengths = {len(form.low) for form in whole}
    if survey.numbers and not survey.scale:
        lengths |= {len(f"{survey.low:.0f}"), len(f"{survey.high:.0f}")}
    longest = max(lengths, default=0)
    return longest > _EXACT_DIGITS or (longest >= _LONG_CODE_DIGITS and (named or len(lengths) == 1))


def _mixed_note(survey: Survey, numbers: int) -> tuple[Note, ...]:
    if numbers * 4 < survey.filled or NUMBERED.found_in(survey.name):
        return ()
    message = f"{survey.name} mixes {counted(numbers, 'number')} with text, so it is read as text."
    return (Note("mixed_types", message, survey.name, count=numbers, severity="warning"),)


def _choose_mark(
    survey: Survey, spelled: Spelled, given: str, nearby: Counter[str], european: bool
) -> tuple[str, list[Note]]:
    own = mark_votes(survey)
    unclear = [(form, spelling) for form, spelling in spelled if spelling.ambiguous]
    if len(own) > 1:
        message = f"{survey.name} mixes decimal points and decimal commas. Check its figures."
        return given or own.most_common(1)[0][0], [Note("decimal", message, survey.name, severity="warning")]
    if given or not unclear:
        mark = next(iter(own), ".") if not unclear else given
        message = "Read with decimal commas."
        return mark, [Note("decimal", message)] if mark == "," and not given else []
    evidence = own or (nearby if len(nearby) == 1 else None)
    mark = next(iter(evidence)) if evidence else _likelier_mark(spelled, unclear, european)
    if evidence and mark == ".":
        return mark, []
    digits = unclear[0][1].digits
    meaning = digits.replace("," if mark == "." else ".", "").replace(",", ".")
    meaning = f"a decimal ({meaning})" if "." in meaning else meaning
    other = "point" if mark == "," else "comma"
    message = f"Read {quoted(digits)} in {survey.name} as {meaning}. If not, add decimal={other}."
    doubtful = not evidence and (european or mark == ",")
    return mark, [Note("decimal", message, survey.name, severity="warning" if doubtful else "info")]


def _likelier_mark(spelled: Spelled, unclear: Spelled, european: bool) -> str:
    """For a column whose only separators have three digits after them."""
    separator = "." if "." in unclear[0][1].digits else ","
    bare = [spelling for _, spelling in spelled if spelling.digits.isdigit()]
    zeros = any(re.search(r"0\D*$", text) for form, _ in unclear for text in (form.low, form.high))
    # Whatever writes 3.500 for three and a half would also write 12.000 for twelve.
    if bare and zeros and all(len(spelling.digits) <= 3 for spelling in bare):
        return "," if separator == "." else "."
    if any(len(spelling.digits) > 3 for spelling in bare):
        return separator
    currencies = {spelling.currency for _, spelling in spelled}
    if currencies & THREE_DECIMALS:
        return separator
    if currencies - {""}:  # other money has no third decimal
        return "," if separator == "." else "."
    return "," if european else "."


def _mark_of(spelling: Spelling, mark: str) -> str:
    return mark if mark in spelling.marks else spelling.marks


def _places(form: Form, spelling: Spelling, mark: str) -> tuple[int, int]:
    """The most digits before and after the decimal mark that numbers of this form can have."""
    before, after = spelling.places(_mark_of(spelling, mark))
    if not spelling.exponent:
        return before, 0 if form.key is None and form.low.endswith(".0") else after
    if form.count > 2:  # only the two examples' exponents are known
        return before, INEXACT
    powers = [int(power) for power in re.findall(r"\d[eE]([-+]?\d+)", f"{form.low} {form.high}")]
    return before + max(powers, default=0), max(0, after - min(powers, default=-INEXACT))


def _storage(survey: Survey, spelled: Spelled, mark: str) -> tuple[str, str, int]:
    """The column's type, the engine's type, and the decimal places."""
    places = [_places(form, spelling, mark) for form, spelling in spelled]
    largest = max(abs(survey.low), abs(survey.high))
    whole = max([len(f"{largest:.0f}"), *(before for before, _ in places)])
    scale = max([survey.scale, *(after for _, after in places)])
    if scale > _MAX_SCALE or whole + scale > _MAX_DIGITS - 8:
        return "decimal", "DOUBLE", INEXACT
    if not scale:
        return "integer", "BIGINT" if whole <= 18 else "HUGEINT", 0
    return "decimal", f"DECIMAL({18 if whole + scale <= _SMALL_DIGITS else _MAX_DIGITS}, {scale})", scale


def _negative_sides(spelled: Spelled) -> list[str]:
    """A statement marks debits, or both sides; a ledger marks only its credits."""
    sides = {spelling.side for _, spelling in spelled}
    debits = sorted(sides.intersection(DEBIT_MARKS))
    return debits or (sorted(sides - {""}) if "" in sides else [])


def _text_to_number(survey: Survey, spelled: Spelled, failures: bool, mark: str, engine_type: str) -> str:
    text = survey.text
    regrouped = mark == "," and any(form.key is None and s.ambiguous for form, s in spelled)
    plain = text
    if regrouped:
        grouped = rf"regexp_full_match({text}, '-?[1-9]\d?\d?\.\d\d\d')"
        plain = f"CASE WHEN {grouped} THEN replace({text}, '.', '') ELSE {text} END"
    recipes: dict[str, list[str]] = {}
    negative_sides = _negative_sides(spelled)
    for form, spelling in spelled:
        if form.key is not None:
            recipes.setdefault(_recipe(text, spelling, mark, negative_sides), []).append(literal(form.key))
    if not recipes and not failures:
        return f"TRY_CAST({plain} AS {engine_type})"
    cases = [f"WHEN regexp_full_match({text}, {PLAIN_NUMBER}) THEN {plain}"]
    if len(recipes) == 1 and not failures:
        cases.append(f"ELSE {next(iter(recipes))}")
    else:
        cases += [f"WHEN {shape_of(text)} IN ({', '.join(keys)}) THEN {sql}" for sql, keys in recipes.items()]
    return f"TRY_CAST(CASE {' '.join(cases)} END AS {engine_type})"


def _recipe(text: str, spelling: Spelling, mark: str, negative_sides: list[str]) -> str:
    """SQL that rewrites numbers spelled this way as plain ones."""
    mark = _mark_of(spelling, mark)
    if spelling.wide:
        text = f"translate({text}, '{WIDE}', {literal(NARROW)})"
    if spelling.lead or spelling.trail:
        text = f"{text}[{spelling.lead + 1}:{-spelling.trail - 1}]"
    sql = f"regexp_replace({text}, '[^-+0-9eE{mark}]', '', 'g')"
    if mark == ",":
        sql = f"replace({sql}, ',', '.')"
    if spelling.negative or spelling.side in negative_sides:
        sql = f"'-' || {sql}"
    return f"{sql} || 'e{spelling.power}'" if spelling.power and not spelling.exponent else sql


def _raw(survey: Survey, mark: str) -> list[str]:
    """In a text file a plain number is no change. Among a workbook's numbers, any text is."""
    parts = [date_as_text(survey.column)] if survey.dates else []
    source = f"t{survey.column}"
    if survey.forms and (survey.numbers or mark == "," or not survey.text_file):
        parts.append(f"CASE WHEN {survey.text} <> '' THEN {source} END")
    elif any(form.key is not None for form in survey.forms):
        changed = f"{survey.text} <> '' AND NOT regexp_full_match({source}, {PLAIN_NUMBER})"
        parts.append(f"CASE WHEN {changed} THEN {source} END")
    return parts


def _unit_notes(column: Column, survey: Survey, spelled: Spelled) -> list[Note]:
    notes = []
    if column.mixed_units:
        message = f"{column.name} mixes {first_few(column.mixed_units, most=5)}, so it can't be totalled."
        notes.append(Note("mixed_units", message, column.name, severity="warning"))
    if sides := _negative_sides(spelled):
        notes.append(Note("sign", f"Read {first_few(sides)} in {column.name} as negative.", column.name))
    if remarked := [form for form, _ in spelled if not spell_number(form.low) and _before_remark(form.low)]:
        count = sum(form.count for form in remarked)
        message = (
            f"{column.name}: counted the figure before the brackets in {counted(count, 'cell')}, "
            f"such as {quoted(remarked[0].low)}."
        )
        notes.append(Note("remarks", message, column.name, count=count, severity="warning"))
    if survey.numbers and spelled:
        count = sum(form.count for form, _ in spelled)
        message = (
            f"{column.name}: counted {counted(count, 'number')} stored as text, which Excel's SUM skips."
        )
        notes.append(Note("text_numbers", message, column.name, count=count, severity="warning"))
    return notes
