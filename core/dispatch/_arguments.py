"""Finding the file names, links and key=value options among a command's arguments."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields
from datetime import date
from itertools import takewhile
from typing import Any

from core.dispatch._names import same_name
from core.errors import UserError
from core.formats import format_named, is_spreadsheet
from core.sheets import ReadOptions
from core.skillpacks import Skillpack, parse_override, split_spans

_READ_OPTIONS = frozenset(option.name for option in fields(ReadOptions))

# Phones turn a double hyphen into a dash.
_OPTION = re.compile(r"(?P<dashes>--|[—–])?(?P<key>[A-Za-z][\w-]*)(?:=(?P<value>.*))?", re.DOTALL)
_LINK = re.compile(r"https?://\S+", re.IGNORECASE)
_SHARING_LINK = re.compile(
    r"https?://[^/\s]*(?:(?:docs|drive|sheets)\.google\.com|sharepoint\.com|1drv\.ms|onedrive\.live\.com"
    r"|dropbox\.com|box\.com|airtable\.com)(?:/|$)",
    re.IGNORECASE,
)
_COMPARISONS = frozenset({"=", "==", "!=", "<>", "is", "not", "contains", "like"})
_CONDITIONS = frozenset({"where", "and", "or"})
_LONGEST_NAME_WORDS = 12
_PUNCTUATION = ",;:?!."

_Span = tuple[str, int, int]


@dataclass
class Arguments:
    names: list[str] = field(default_factory=list)
    """File names or patterns, as typed."""
    links: list[str] = field(default_factory=list)
    read_options: dict[str, str] = field(default_factory=dict)
    overrides: dict[str, Any] = field(default_factory=dict)
    today: str = ""
    rest: str = ""


def read_arguments(
    text: str,
    skill: Skillpack | None,
    known_names: Collection[str],
    is_listed: Callable[[str], bool] = lambda _link: False,
) -> Arguments:
    found = Arguments()
    spans = split_spans(text)
    takes_files = skill is None or skill.files != "none"
    if skill and skill.files == "many":
        found.names = _by_stem([word for word, _, _ in spans], known_names)
    index = len(found.names)
    kept, position = [], spans[index - 1][2] if index else 0
    while index < len(spans):
        previous = spans[index - 1][0].lower() if index else ""
        if previous in _COMPARISONS:
            used = 0
        elif previous not in _CONDITIONS and _take_option(spans[index], text, skill, found):
            used = 1
        elif _LINK.fullmatch(word := spans[index][0]):
            is_shared = _SHARING_LINK.match(word) or is_spreadsheet(word.partition("?")[0]) or is_listed(word)
            found.links += [word] if takes_files and (index == len(found.links) or is_shared) else []
            used = 0
        else:
            used = _take_file(spans[index:], known_names, found) if takes_files else 0
        if used:
            kept.append(text[position : spans[index][1]])
            position = spans[index + used - 1][2]
        elif skill and skill.raw_arguments:
            break
        index += used or 1
    found.rest = " ".join(piece.strip() for piece in [*kept, text[position:]] if piece.strip())
    return found


def _by_stem(words: list[str], known_names: Collection[str]) -> list[str]:
    """`/compare jan feb` means jan.csv and feb.csv. One such word alone is likelier a sheet or a column."""
    fitting = ([name for name in known_names if same_name(word, name.rpartition(".")[0])] for word in words)
    names = [found[0] for found in takewhile(bool, fitting)]
    return names if len(names) > 1 else []


def _take_option(span: _Span, text: str, skill: Skillpack | None, found: Arguments) -> bool:
    word, start, _ = span
    match = _OPTION.fullmatch(word)
    quoted = text[start] != word[:1]
    if not match or quoted or (match["value"] is None and not match["dashes"]):
        return False
    key = _plain(match["key"])
    if own := next((option for option in (skill.options if skill else ()) if _plain(option) == key), None):
        found.overrides[own] = True if match["value"] is None else parse_override(f"_={match['value']}")[1]
        return True
    if key in _READ_OPTIONS and match["value"] is not None and (skill is None or skill.files != "none"):
        found.read_options[key] = match["value"]
        return True
    if key == "today" and match["value"] is not None:
        found.today = _day(match["value"].rstrip(_PUNCTUATION))
        return True
    return False


def _day(typed: str) -> str:
    try:
        return date.fromisoformat(typed).isoformat()
    except ValueError:
        raise UserError(
            f"“{typed[:40]}” is not a day. Write it year first, as in today=2026-03-31."
        ) from None


def _plain(key: str) -> str:
    return key.lower().replace("-", "_")


def _take_file(spans: list[_Span], known_names: Collection[str], found: Arguments) -> int:
    """How many arguments name a file. People leave out the quotes around `Q3 sales.xlsx`."""
    words = [word for word, _, _ in spans[:_LONGEST_NAME_WORDS]]
    for count in range(len(words), 0, -1):
        name = " ".join(words[:count]).rstrip(_PUNCTUATION)
        if "/" in words[0]:  # The terminal attaches a file that is named by its path.
            name = name.rpartition("/")[2]
        if "." in name and any(same_name(name, known) for known in known_names):
            found.names.append(name)
            return count
    name = words[0].rstrip(_PUNCTUATION)
    if format_named(name) and "=" not in name:
        found.names.append(name)
        return 1
    return 0
