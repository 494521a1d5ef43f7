"""Digits that are not figures: dates, times, list numbers, names, cell addresses and formulas."""

import re
from collections.abc import Iterable
from functools import cache

from core.agent._figures._words import (
    COUNTED,
    CURRENCY,
    LABEL_NOUN,
    LETTER,
    MEASURED,
    MONTH,
    PERCENT,
    PERIOD_NOUN,
    RATE,
    SCALES,
    SELECTION,
)
from core.sheets.language import CURRENCY_SIGNS

BLANK = "\x00"
_LONGEST_WORD = 20
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:1[89]|2[01])\d\d"
_START = r"(?<![\w.,])"
_END = r"(?![.,]?\d)"
_SCALE = "|".join(SCALES)
# What follows a bare whole number, as opposed to an amount.
_BARE = rf"(?![.,']?\d| \d{{3}}\b| ?(?:[%{CURRENCY_SIGNS}万亿億]|(?:{_SCALE}|units|dollars|euros)\b))"
_AND_MORE = r"(?:(?: ?[-–] ?| (?:to|and|&|und|et|y) )\d{1,7})?"
_PLURALS = "(?:rows|lines|weeks|stores|orders|invoices|accounts|ids|steps|zeilen|lignes|filas)"
_ARGUMENTS = r"\((?:[^()\n]|\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\))*\)"
_CELL = r"\$?[A-Z]{1,3}\$?\d+"
_RANGE = rf"(?:'[^'\n]{{1,31}}'!|\w{{1,31}}!)?{_CELL}(?::{_CELL})?"
_OPERAND = rf"(?:[A-Za-z][\w.]{{0,30}}{_ARGUMENTS}|\w{{0,40}}\[[^\n\]]{{1,60}}\]|{_RANGE})"
_TERM = rf"(?:{_OPERAND}|{_ARGUMENTS}|\d+(?:\.\d+)?%?)"

_INTERVAL = r"range|interval\w*|confidence|ci\b|prediction|band|konfidenz|confian[zc]|довери|置信"
P_BOUND = (
    r"\bp(?:[- ](?:values?|wert))?(?: is| was)? ?(?P<side>[<>≤≥]|below|under|above) ?"
    r"(?P<bound>0?[.,]0*[15]0?)(?!\d)"
)
# A span of the calendar says which rows are meant. An average or a wait is a result.
_SPAN = rf"{_START}(?:2[0-4]|1\d|[1-9])(?: (?:full|complete|consecutive|straight))? ?{PERIOD_NOUN}"

_DATES = (
    rf"{_YEAR}([-/.]){_MONTH}\1{_DAY}{_END}(?:T[\d:.]+Z?)?",
    rf"{_START}{_DAY}([-/.]){_DAY}\1(?:{_YEAR}|\d\d){_END}",
    rf"{_START}{_YEAR}[-/](?:\d\d|[QWH]\d\d?){_END}|{_START}{_MONTH}/{_YEAR}{_END}",
    rf"(?:{_START}|\b[FC]Y)20[1-3]\d[–/][1-4]\d{_BARE}|\b[QH][1-4] ?'\d\d{_END}",
    rf"{_START}(?:0[1-9]|1[0-2])\.{_YEAR}{_END}(?! ?%)(?<=20[1-3]\d)",
    rf"\b(?:on|le|el|em|il) {_DAY}/{_DAY}{_BARE}|\b(?:am|vom|bis|zum) {_DAY}\.{_MONTH}\.(?!\d)",
    rf"{_START}(?:{_DAY} ?(?:[-–]|to|and) ?)?{_DAY}(?:\.|er)?[ -](?:de |of )?{MONTH}"
    rf"(?! (?:be|not|have)\b)(?:-\d\d{_BARE})?",
    rf"{MONTH}\.?[ -]{_DAY}(?: ?[-–] ?{_DAY})?{_BARE}|{MONTH}-\d\d{_BARE}|(?<!\d)'\d\d{_BARE}",
    r"(?<![\d.,])(?:\d{4} ?[年년]|\d\d? ?[月日号월일時时](?!元)|\d ?(?:季度|분기))|第 ?\d+",
    rf"{_START}\d\d?:[0-5]\d(?::[0-5]\d)?(?!\d)|{_START}\d\d? ?[ap]m\b",
)
_NAMES = (
    # Telephone numbers, unlike "+12 345 678", aren't grouped in threes throughout.
    rf"{_START}(?<!\d[ '])"
    r"(?=(?:[ ()+-]{0,2}\d){9})(?!\+\d{1,3}(?: \d{3})+(?![ -]?\d))"
    rf"(?:\+\d{{1,3}}|\(0\d{{1,4}}\)|0\d{{1,4}})(?:[ -]\(?\d{{1,10}}\)?){{1,5}}{_END}",
    rf"{_START}(?:\(\d{{3}}\) ?|\d{{3}}-)\d{{3}}-\d{{4}}{_END}",
    rf"{_START}\d{{3}}\([a-k]\)(?:\(\d\))?|\bnet \d\d?(?= terms)|\b(?:v|version )\d\d?\.\d\d?{_BARE}",
    rf"\bper (?:100|1,?000|10,?000|100,?000){_END}",
    rf"{_START}\d+(?:st|nd|rd|th|er|re|(?<!\d{{3}})e|ème|º|ª|\.º|-?(?:й|я|м|го))(?!\w)",
    rf"{_START}\d\d?\. (?:quartal|halbjahr|woche|platz|monat|stelle)|{_START}[1-4] (?:квартал|полугоди)",
    rf"{_START}[1-4][QH](?:\d\d|{_YEAR})?\b|#\d+{_BARE}|№ ?\d+|{_START}(?<!\d[ '])0\d+(?:-\d+)*{_END}",
    rf"{SELECTION}[ -]?(?:100|\d\d?)(?: ?%|(?![.,]?\d| ?(?:{_SCALE})\b))",
    rf"{_START}\d{{1,3}}-(?:day|week|month|year|hour|digit)\b",
    rf"\b{_PLURALS} (?:\d{{1,7}}, ){{0,20}}\d{{1,7}}"
    rf"(?: ?[-–] ?|,? (?:to|and|or|bis|und|à|et|a|y) )\d+{_BARE}",
    rf"\b(?:FY|CY|GJ) \d\d{_BARE}|\brow \d{{1,3}}(?:,\d{{3}})+",
    rf"{_START}[1-4]T\d\d\b|{_START}[23]D\b|\d\ufe0f?\u20e3",
    r"[#,]*#0(?:\.0+)?|\[\^\d+\]",
    # The conventions of statistics: a threshold for p, and how sure an interval is.
    rf"{P_BOUND}|(?:\balpha|α) ?(?:=|of|is)? ?0?[.,](?:0*[15]|10){_END}",
    rf"{_START}(?:80|9[059]|99[.,][59]) ?%[- ](?:de |d')?(?:{_INTERVAL})",
    rf"(?:{_INTERVAL})\w*(?: \w+){{0,3}} \(?(?:80|9[059]) ?%",
    rf"{_START}(?:(?:10|[15]) ?%|0?[.,]0[15])[- ](?:significance|level|threshold|niveau)",
    rf"\b(?:other|remaining) \d\d?{_BARE}",
    rf"{_START}\d decimal|\b80/20\b|\b24/7\b",
    r"(?<!\S)\S*(?:\[:\]//|\[\.\])\S*|(?<![\w.-])[\w.-]+\.(?:xls[xmb]?|csv|tsv|ods|json|png|parquet|zip)\b",
    r"(?m:^\s*(?:\d{1,2}[.)]|\(\d{1,2}\))(?= +\S))",
)
_FORMULAS = (
    rf"=[-(]{{0,5}}(?:{_TERM} ?[-+*/^&] ?){{0,5}}{_OPERAND}(?: ?[-+*/^&<>=]{{1,2}} ?{_TERM})*",
    rf"(?<![\w$]){_OPERAND}(?:[*^]{_TERM})+",
    rf"\b[A-Z][A-Z.]+(?=\([^()\n]*[A-Za-z]){_ARGUMENTS}",
    r"\$[A-Z]{1,3}\$?\d+|\b[A-Z]{1,3}\$\d+(?=:)|(?<=:)[A-Z]{1,3}\$\d+",
    rf"{_START}(?:[2-6]G|[34]PL|2FA|\d\d?-[A-Z])\b",
    rf"\b(?:IFRS|IAS|ASC|FRS|PO|ZIP|S&P|FTSE|DAX|Nikkei|Fortune) \d+{_BARE}",
    # Letters that run into digits make a name (Q3, B12, SKU-204), unless they are a currency.
    rf"(?<!{LETTER})(?!{CURRENCY}|x\d)(?<!\d)(?:{LETTER}+_?|[A-Z]+-)\d+(?:[-_]\d+|[A-Za-z]+\d*)*+(?![.,]?\d|%)",
)
_INLINE_LIST = re.compile(r"(?<![\w.,])\(?([1-9])\)(?= \w)")


def mask(text: str, labels: Iterable[str] = ()) -> str:
    """Blank out what is no figure, leaving every other character in its place."""
    for label in sorted(labels, key=len, reverse=True):
        any_dash = "[-–]".join(map(re.escape, re.split("[-–]", label)))
        whole = rf"(?<![A-Za-z0-9])(?<!\d[.,]){any_dash}(?![.,]?\d|%)"
        text = re.sub(whole, _blank, text, flags=re.IGNORECASE)
    *patterns, span, measured, named, rate = _patterns()
    for pattern in patterns:
        text = pattern.sub(_blank, text)
    clauses = re.split(r"([,;:(] |\n|\. )", text)
    text = "".join(clause if measured.search(clause) else span.sub(_blank, clause) for clause in clauses)
    before = text
    text = named.sub(
        lambda name: (
            name[0]
            if rate.search(before, max(0, name.start() - _LONGEST_WORD), name.start())
            else _blank(name)
        ),
        text,
    )
    numbers = [item[1] for item in _INLINE_LIST.finditer(text)]
    if len(numbers) > 1 and numbers == [str(n + 1) for n in range(len(numbers))]:
        text = _INLINE_LIST.sub(_blank, text)
    return text


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"\d", BLANK, match[0])


@cache
def _patterns() -> list[re.Pattern[str]]:
    named = rf"{LABEL_NOUN} \d+{_AND_MORE}{_BARE}(?! ?(?:{PERCENT}|{COUNTED}))"
    caseless = [re.compile(pattern, re.IGNORECASE) for pattern in (*_DATES, *_NAMES)]
    last = [re.compile(pattern, re.IGNORECASE) for pattern in (_SPAN, MEASURED, named, rf"{RATE} ?\Z")]
    return [*caseless, *map(re.compile, _FORMULAS), *last]
