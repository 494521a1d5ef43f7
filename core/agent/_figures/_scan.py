"""Find the figures in a text, with their signs, scales and hedges."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from core.agent._figures import _words as words
from core.agent._figures._masks import BLANK, mask
from core.agent._figures._numerals import NUMERAL, Reading, decimal_mark_of, normalise, read
from core.sheets.language import CURRENCY_SIGNS

Hedge = Literal["", "about", "above", "below"]

_LOOK_AROUND = 32
_SENTENCE = 120
_FEW_DIGITS = 2
_LONGEST_NUMERAL = 60
_CJK = "".join([*words.CJK_SMALL, *words.CJK_LARGE])
_CJK_PIECE = re.compile(rf"([\d.,]+)? ?([{_CJK}])|([\d.,]+)")
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)")
_SCALE_WORD = "|".join(sorted(words.SCALES, key=len, reverse=True))
_FIGURE = (
    rf"(?P<compound>(?:{NUMERAL} ?[{_CJK}]+(?!克|米|瓦))+(?:\d{{1,4}}(?![\d.,%]))?)"
    rf"|(?P<numeral>{NUMERAL})(?:e(?P<exponent>[-+]?\d\d?)(?!\d))?"
    rf"(?: ?(?P<scale>{_SCALE_WORD})(?!{words.LETTER}|\d|-\w\w))?"
)
_SIGN = (
    rf"(?<![\d%)\-{BLANK}])(?<!{words.LETTER})([-–+])(?:{words.CURRENCY} ?)?\Z"
    rf"|{words.CURRENCY} ?([-+])\Z"
)
_RANGE_LINK = rf" ?(?:[-–—~]|to|and|bis|à|a|至|到) ?(?:{words.CURRENCY})?"
_HEDGES: dict[Hedge, str] = {"about": words.ABOUT, "above": words.ABOVE, "below": words.BELOW}


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    text: str
    readings: tuple[Reading, ...]
    """The sizes it may stand for, without sign."""
    sign: int = 0
    percent: bool = False
    hedge: Hedge = ""
    may_be_negative: bool = False
    """Its sentence speaks of a fall or a loss, or it stands in an accountant's brackets."""
    bound: bool = False
    """It reads as the limit of a filter, as in "orders over 500"."""
    year: Literal["", "likely", "possible"] = ""
    money: bool = False

    @property
    def is_short(self) -> bool:
        """It has so few digits that some cell of a long result is likely to equal it."""
        return len(re.sub(r"\D", "", self.text).strip("0")) <= _FEW_DIGITS


def find_figures(
    text: str, labels: Iterable[str] = (), decimal_mark: str = "", context: str = ""
) -> list[Figure]:
    """`context` is text that also speaks about these figures, such as a table's headings."""
    if not re.search(r"\d", text):
        return []
    masked = mask(normalise(text), map(normalise, labels))
    matches = list(_matches(masked))
    figures = []
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        # In "10–20%" and "1.2 to 1.5 million", the second figure's unit covers the first.
        linked = following and pattern(_RANGE_LINK).fullmatch(masked, match.end(), following.start())
        unit = following if following and linked and _shares_unit(match, following) else match
        figures.append(_figure(text, match, unit, decimal_mark, context))
    return [figure for figure in figures if figure.readings]


def warm_up() -> None:
    """Compile every pattern."""
    find_figures("(5 to 7 in 2020")


def decimal_mark_in(text: str) -> str:
    return decimal_mark_of(match["numeral"] for match in _matches(mask(normalise(text))) if match["numeral"])


def values_in(text: str, decimal_mark: str = "") -> list[float]:
    """Every value that a text states. A percentage counts both ways: 15% gives 15 and 0.15."""
    values = []
    for figure in find_figures(text, decimal_mark=decimal_mark):
        signs = (figure.sign,) if figure.sign else (1, -1) if figure.may_be_negative else (1,)
        stated = [reading.value * sign for reading in figure.readings for sign in signs]
        values += stated + [value / 100 for value in stated if figure.percent]
    return values


def names_a_change(heading: str) -> bool:
    """As `yoy_growth` does. A `decline` may be given either sign."""
    spaced = heading.replace("_", " ")
    return bool(pattern(words.CHANGE).search(spaced)) and not pattern(rf"{words.FALL}|\babs").search(spaced)


def years_in(text: str) -> set[int]:
    return set(map(int, _YEAR.findall(text)))


def scales_named(heading: str) -> set[float]:
    """The scales that a heading such as "Revenue (£m)" or "in thousands" puts its numbers in."""
    scales = {1e3} if re.search(r"(?<![\d,.])000s?\b", heading) else set()
    scales |= {scale for sign, scale in (words.CJK_SMALL | words.CJK_LARGE).items() if sign in heading}
    for word in re.finditer(r"[^\W\d_]+", heading.lower()):
        is_unit = len(word[0]) > 2 or heading[: word.start()].endswith(("(", "_", *CURRENCY_SIGNS))
        scales.update(words.SCALES.get(word[0], ()) if is_unit else ())
    return scales


@cache
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def _matches(masked: str) -> Iterator[re.Match[str]]:
    for match in pattern(_FIGURE).finditer(masked):
        numeral = match["numeral"]
        if len(match[0]) > _LONGEST_NUMERAL:
            continue
        if not numeral or read(numeral):
            yield match
        elif "," in numeral:  # A list with no spaces; with dots alone it is a version or a section.
            for item in re.compile(r"[^,]+").finditer(masked, *match.span("numeral")):
                yield from pattern(_FIGURE).finditer(masked, *item.span())


def _shares_unit(first: re.Match[str], second: re.Match[str]) -> bool:
    if first["scale"] or not (first["numeral"] and second["numeral"]) or _YEAR.fullmatch(first[0]):
        return False
    low, high = read(first["numeral"]), read(second["numeral"])
    return bool(low and high) and (not second["scale"] or low[0].value < high[0].value)


def _figure(text: str, match: re.Match[str], unit: re.Match[str], decimal_mark: str, context: str) -> Figure:
    masked, (start, end) = match.string, match.span()
    before = masked[max(0, start - _LOOK_AROUND) : start]
    after = masked[unit.end() : unit.end() + _LOOK_AROUND]

    def preceded(source: str) -> re.Match[str] | None:
        return pattern(rf"{source} ?[-+]?(?:[A-Z]{{0,2}}{words.CURRENCY} ?)?\Z").search(before)

    def followed(source: str) -> re.Match[str] | None:
        return pattern(rf" ?{source}").match(after)

    money = bool(pattern(rf"{words.CURRENCY} ?\Z").search(before) or followed(words.CURRENCY))
    readings = _readings(match, unit["scale"] or "", decimal_mark, money)
    if unit is not match and unit["scale"]:
        readings += _readings(match, "", decimal_mark, money)
    suffix = followed(words.PERCENT) or followed(words.BASIS_POINTS)
    if suffix and (per := 100 if followed(words.BASIS_POINTS) else 10 if "‰" in suffix[0] else 0):
        readings = [reading.times(1 / per) for reading in readings]
    if suffix and unit is match and suffix[0].strip() == "%":
        end += suffix.end()
    sign = pattern(_SIGN).search(before)
    if sign and sign.start(sign.lastindex or 0) == len(before) - 1:
        start -= 1
    hedge: Hedge = next((name for name, source in _HEDGES.items() if preceded(source)), "")
    bracketed = preceded(r"[(△▲]") and (followed(r"%?\)") or not preceded(r"\("))
    plain_year = _YEAR.fullmatch(match[0]) and not (money or suffix or sign or followed(words.MONEY_WORD))
    counted = preceded(words.AMOUNT_VERB) or followed(words.COUNTED) or masked.strip() == match[0]
    return Figure(
        start,
        end,
        text[start:end],
        tuple(readings),
        sign=0 if not sign else 1 if "+" in sign[0] else -1,
        percent=bool(suffix) or before.endswith("%"),
        hedge=hedge,
        may_be_negative=bool(bracketed or pattern(words.NEGATIVE).search(f"{context} {_sentence(match)}")),
        bound=hedge in ("above", "below") or bool(preceded(words.BOUND) or followed(words.BOUND_AFTER)),
        year="" if not plain_year else "possible" if counted else "likely",
        money=money,
    )


def _sentence(match: re.Match[str]) -> str:
    breaks, start = r"[.!?] (?=[A-ZА-Я])|[\n。]", match.start()
    before, after = match.string[max(0, start - _SENTENCE) : start], match.string[start : start + _SENTENCE]
    return re.split(breaks, before)[-1] + re.split(breaks, after)[0]


def _readings(match: re.Match[str], scale: str, decimal_mark: str, money: bool) -> list[Reading]:
    if match["compound"]:
        return _compound(match["compound"])
    factors = words.SCALES.get(scale.lower(), (1.0,))
    if scale in words.UNIT_LOOKALIKES and not money:
        factors += (1.0,)
    power = 10.0 ** int(match["exponent"] or 0)
    return [each.times(factor * power) for each in read(match["numeral"], decimal_mark) for factor in factors]


def _compound(text: str) -> list[Reading]:
    """1億2345万, 3千5百万 and 1.2万亿: small units add up inside a section, which a large unit closes."""
    total = section = 0.0
    step = 1.0
    for numeral, unit, tail in _CJK_PIECE.findall(text):
        readings = read(numeral or tail, ".") if numeral or tail else [Reading(0, step)]
        if not readings:
            return []
        value, step = readings[0].value, readings[0].step
        if unit in words.CJK_LARGE:
            factor = words.CJK_LARGE[unit]
            total = total + (section + value) * factor if numeral or section else total * factor
            section = 0
        else:
            factor = words.CJK_SMALL.get(unit, 1)
            section += value * factor
        step *= factor
    return [Reading(total + section, step)]
