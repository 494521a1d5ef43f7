"""Forms that add a column, and that set, change or replace values."""

import re
from dataclasses import replace

from core.errors import UserError
from core.sheets import TableInfo
from core.sheets.language import parse_number, read_date
from core.sheets.meaning import meaning_of
from core.sheets.revising._finding import unquoted
from core.sheets.revising._formulas import over_cells
from core.sheets.revising._step import Step
from core.sheets.revising.words._form import CELLS, COLUMN, DELETE, QUOTED, Form, Said

_NEW = r"(?:add|insert|create|append|make) (?:an? |the )?(?:new |blank |empty |calculated )*"
_IS = r"(?:\s*[=:]\s*|,? (?:as|equal to|equals|that is|which is|with formula|with|showing|set to) |, )"
_PLACE = r"(?: (?P<{0}>after|before|at) (?P<{0}_column>[^=\"“]+?))?"
_TEXT = rf"{QUOTED}|.+?"
_NOTHING = ("nothing", "blank", "blanks", "empty", "an empty cell", '""', "“”")
_SIGNS = str.maketrans("×÷−", "*/-")
_CHANGES = {
    "upper": r"upper ?case|upper|capitals|all caps",
    "lower": r"lower ?case|lower",
    "proper": r"title ?case|proper ?case|proper",
    "number": r"(?:real |a )?numbers?|numeric",
    "date": r"(?:real |a )?dates?",
    "text": r"text",
    "values": r"(?:plain |fixed )?values",
}
_ARITHMETIC = {
    "multiply": "*",
    "divide": "/",
    "increase": "+",
    "raise": "+",
    "decrease": "-",
    "reduce": "-",
    "lower": "-",
}


def _value(said: Said, text: str) -> str:
    """A formula gets its `=`. Plain words that name no column are a value."""
    if text.casefold() in _NOTHING:
        return ""
    if (
        text.startswith("=")
        or re.fullmatch(QUOTED, text)
        or parse_number(text) is not None
        or read_date(text)
    ):
        return text
    tables: list[TableInfo] = list(said.bench.tables_on(said.sheet))
    words = re.sub(QUOTED, '""', text)
    named = any(
        re.search(rf"(?<!\w){re.escape(c.name)}(?!\w)", words, re.I) for t in tables for c in t.columns
    )
    is_formula = re.search(rf"[*^&<>=\[]|\s[-+/]\s|%\s*of\s|\w\(|^{CELLS}\b", words, re.IGNORECASE)
    return f"={text}" if named or is_formula else text


def _add_column(said: Said) -> Step | None:
    side, text = "place" if said["place"] else "later", said["value"]
    if re.search(r"^(?:,|that |which |with |showing )", said["is"], re.I) and not _is_all_formula(said, text):
        return None  # It is a description of the column, which only a model can follow.
    name = unquoted(said["name"])
    if name.casefold() in ("a", "an", "the", "new", "another") or re.match("with |for |that ", name, re.I):
        return None
    if not text and not re.fullmatch(QUOTED, said["name"]) and len(name.split()) > 3:
        return None
    at = (
        f"{said[side].lower().replace('at', 'before')} {said.column(said[f'{side}_column'])}"
        if said[side]
        else ""
    )
    return Step("add_column", name=name, value=_value(said, text) if text else _implied(said, name), at=at)


def _implied(said: Said, name: str) -> str:
    """The formula for a figure that follows from the table's columns, as Margin does."""
    if re.search(r"\b(?:blank|empty)\b", said.found[0], re.IGNORECASE):
        return ""
    for table in said.bench.tables_on(said.sheet)[:1]:
        for figure in meaning_of(said.bench.tables, table).figures:
            formula = figure.basis.translate(_SIGNS)
            is_named = figure.name.casefold() == name.casefold() and not (figure.column or figure.shaped)
            if is_named and _is_all_formula(said, formula):
                return f"={formula}"
    return ""


def _is_all_formula(said: Said, text: str) -> bool:
    for table in said.bench.tables_on(said.sheet):
        written = over_cells(text, table, said.bench.outline.names)
        if written.columns and not re.search(
            r"[^\W\d]{2,}(?![\w(])\s|\w\s+\w", re.sub(QUOTED, "", written.formula)
        ):
            return True
    return False


def _set(said: Said) -> Step | None:
    target = said.target(said["target"])
    if target.range:
        value = said["value"]
        return (
            None
            if said["where"]
            else replace(target, action="set", value="" if value.casefold() in _NOTHING else value)
        )
    if len(target.columns) != 1 or (
        "loose" in said.found.groupdict() and not said.is_column(target.columns[0])
    ):
        return None
    return replace(target, action="set", value=_value(said, said["value"]), where=said["where"])


def _clear(said: Said) -> Step:
    return replace(said.target(said["target"]), action="set", value="", where=said["where"])


def _fill_blanks(said: Said) -> Step:
    column = said.column(said["target"])
    if re.fullmatch(r"(?:the )?(?:value|one|cell) above|above", said["value"], re.IGNORECASE):
        return Step("transform", columns=[column], how="fill_down")
    return Step("set", columns=[column], value=_value(said, said["value"]), where=f"{column} is blank")


def _arithmetic(said: Said) -> Step | None:
    column, number = said.column(said["target"]), said["number"].replace(" ", "")
    if (amount := parse_number(number.removesuffix("%"))) is None:
        return None
    sign, share = _ARITHMETIC[said["verb"].lower()], "%" * number.endswith("%")
    change = f"* (1 {sign} {amount:f}%)" if share and sign in "+-" else f"{sign} {amount:f}{share}"
    return Step("set", columns=[column], value=f"=[{column}] {change}", where=said["where"])


def _round(said: Said) -> Step:
    column = said.column(said["target"])
    return Step("set", columns=[column], value=f"=ROUND([{column}], {int(said['places'] or 0)})")


def _transform(said: Said, how: str = "") -> Step | None:
    how = how or next(name for name, words in _CHANGES.items() if re.fullmatch(words, said["how"], re.I))
    everything = re.fullmatch(r"|everything|all(?: the)?(?: cells| columns| text)?", said["target"], re.I)
    return replace(Step("") if everything else said.target(said["target"]), action="transform", how=how)


def _replace(said: Said) -> Step | None:
    new, step = said["new"], Step("replace", find=unquoted(said["old"]))
    if said["verb"].lower() == "change" and not said["scope"] and said.is_column(said.column(said["old"])):
        return None
    if re.fullmatch(r"(?:the )?(?:blank|empty)(?: cell)?s?", said["old"], re.IGNORECASE):
        blanks = said.column(said["scope"])
        return Step("set", columns=[blanks], value=new, where=f"{blanks} is blank") if blanks else None
    scope = said["scope"]
    if said["everywhere"] or re.fullmatch(
        r"(?:all|every)(?: the)? (?:sheet|tab)s?|the (?:whole )?(?:workbook|file)", scope, re.I
    ):
        step = replace(step, sheet="*")
    elif scope and (target := said.target(scope)):
        is_place = target.range or all(said.is_column(name) or len(name) == 1 for name in target.columns)
        if is_place or re.search(COLUMN, scope, re.IGNORECASE) or re.fullmatch(QUOTED, new):
            step = replace(step, range=target.range, columns=target.columns)
        else:
            raise UserError(
                f"I can't tell whether “in {scope}” is a place or part of the new text. Put the new text in "
                f"quotes."
            )
    how = {"exactly": "exact", "matching case": "case", "match case": "case"}.get(said["how"].lower(), "")
    return replace(step, value="" if new.casefold() in _NOTHING else new, how=how)


_SCOPE = (
    r"(?: in (?P<scope>.+?)| (?P<everywhere>everywhere|on (?:all|every) (?:sheet|tab)s?))?"
    r"(?:,? (?P<how>exactly|match(?:ing)? case))?"
)
_IF = rf"(?: (?:for (?:all |the )?rows )?(?:where|when|if) (?P<where>(?>{QUOTED}|[^\"“”])+))?"
_VALUE = rf"(?P<value>(?>{QUOTED}|.)+?)"
_ANY_CHANGE = "|".join(_CHANGES.values())
_SPACES = r"(?:the )?(?:extra |leading and trailing |trailing )?(?:white ?)?spaces?"

FORMS: tuple[Form, ...] = (
    (
        rf"(?:{_NEW}|new ){COLUMN} (?:named |called )?(?P<name>{_TEXT}){_PLACE.format('place')}"
        rf"(?:(?P<is>{_IS})(?P<value>.+?){_PLACE.format('later')})?",
        _add_column,
    ),
    (
        rf"{_NEW}(?P<name>{_TEXT}) {COLUMN}{_PLACE.format('place')}"
        rf"(?:(?P<is>{_IS})(?P<value>.+?){_PLACE.format('later')})?",
        _add_column,
    ),
    (
        rf"add (?P<name>{QUOTED}|[^=]+?){_PLACE.format('place')}(?P<is>\s*=\s*)"
        rf"(?P<value>.+?){_PLACE.format('later')}",
        _add_column,
    ),
    (
        rf"(?P<verb>replace|substitute) (?:all |every )?(?P<old>{_TEXT}) (?:with|by|to|->|→) "
        rf"(?P<new>{_TEXT}){_SCOPE}",
        _replace,
    ),
    (rf"(?P<verb>find) (?P<old>{_TEXT}),? (?:and )?replace (?:it )?with (?P<new>{_TEXT}){_SCOPE}", _replace),
    (rf"{DELETE} (?P<old>{QUOTED}) (?:from|in) (?P<scope>.+)", _replace),
    (
        r"fill (?:in )?(?:the |all )?(?:blanks|gaps|(?:blank|empty) cells) (?:in|of) (?P<target>.+?) "
        r"(?:with|from) (?P<value>.+)",
        _fill_blanks,
    ),
    (
        r"fill (?:down (?P<target>.+)|(?P<other>.+) down)",
        lambda said: Step(
            "transform", columns=said.columns(said["target"] or said["other"]), how="fill_down"
        ),
    ),
    (
        rf"(?:trim(?: {_SPACES})?|(?:strip|{DELETE}) {_SPACES})(?:(?: in| from| of)? (?P<target>.+))?",
        lambda said: _transform(said, "trim"),
    ),
    (r"(?P<how>upper ?case|lower ?case|title ?case) (?P<target>.+)", _transform),
    (r"capitali[sz]e (?P<target>.+)", lambda said: _transform(said, "proper")),
    (rf"(?:convert|turn|change|make) (?P<target>.+?) (?:to |into |in )?(?P<how>{_ANY_CHANGE})", _transform),
    (rf"(?P<verb>{'|'.join(_ARITHMETIC)}) (?P<target>.+?) by (?P<number>-?[\d.,]+ ?%?){_IF}", _arithmetic),
    (
        r"round (?P<target>.+?)(?: to (?:(?P<places>\d) ?(?:decimals?(?: places?)?|places?|dp)?"
        r"|whole numbers))?",
        _round,
    ),
    (
        rf"(?:clear|empty|blank out) (?!(?:the |all )?(?:highlight|colou?r|fill|format))(?P<target>.+?){_IF}",
        _clear,
    ),
    (rf"(?:set|update|fill) (?P<target>.+?)(?: to | with |\s*=\s*){_VALUE}{_IF}", _set),
    (
        rf"(?P<loose>change) (?P<target>.+?) to (?P<value>(?>{QUOTED}|.)+?) (?:where|when|if) (?P<where>.+)",
        _set,
    ),
    (rf"change (?:cell )?(?P<target>{CELLS}) to (?P<value>.+)", _set),
    (
        rf"(?P<verb>change) (?:all |every )?(?P<old>{QUOTED}|\S+(?: \S+)?) to "
        rf"(?P<new>{QUOTED}|\S+(?: \S+)??){_SCOPE}",
        _replace,
    ),
    (rf"(?P<loose>)(?P<target>[^=]+?)\s*=\s*{_VALUE}{_IF}", _set),
)
