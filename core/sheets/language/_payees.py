"""Who a bank line was with: “POS STAPLES 68356 BOSTON” and “Staples 11920” are both Staples."""

import re
from collections.abc import Mapping
from functools import lru_cache

from core.sheets.language import words as say
from core.sheets.language._months import month_number

# A payment service puts its own name before the shop's, as in SQ *BLUE BOTTLE.
_SERVICE = re.compile(
    r"\b(?:sq|tst|sp|pp|paypal|zettle_?|iz|sumup|dd|py|fs|ck|dlo|mp)\s?\*\s*(?=[^\W\d])", re.I
)
_PIECES = re.compile(r"[^\s*/:;,|#()（）]+")
_DOMAIN = re.compile(r"^www\.|\.(?:com|net|org|io|co\.\w\w|de|fr|es|it|nl)$", re.IGNORECASE)
_SHORTEST_TO_LEAD = 4


@lru_cache(maxsize=65_536)
def _role(piece: str) -> str:
    if not any(map(str.isalnum, piece)):
        return "mark"
    if sum(map(str.isdigit, piece)) > 1 or piece.isdigit():
        return "number"
    if say.LEGAL_FORM.is_all_of(piece.replace(".", "")):
        return "form"
    return "filler" if say.BANK_TERM.is_all_of(piece) else "name"


def _key(name: str) -> str:
    return "".join(say.words_of(name))


def _payee_of(line: str) -> str:
    """The first run of words that are neither the bank's own nor numbers. Empty where the line has none."""
    pieces = _PIECES.findall(_SERVICE.sub(" ", line))
    name: list[str] = []
    for at, whole in enumerate(pieces):
        # A branch's number may be written against its name.
        glued = re.fullmatch(r"([^\W\d]{4,}|[^\W\d\x00-\u2e7f]{2,})[-_]?\d{3,}", whole)
        piece = _DOMAIN.sub("", glued[1] if glued else whole)
        role = _role(piece)
        dated = month_number(piece) and any(_role(p) == "number" for p in pieces[max(0, at - 1) : at + 2])
        if (role == "name" and not (dated and not name and pieces[at + 2 :])) or (
            name and (piece == "&" or piece.casefold() in ("of", "de", "and", "the"))
        ):
            name.append(piece)
        elif name:
            break
        if name and piece != whole:
            break
    while name and _role(name[-1]) != "name":
        name.pop()
    return " ".join(name).strip(".-_ ")


def group_payees(lines: Mapping[str, int]) -> dict[str, str]:
    """Each line's payee, given how many rows have it. One that names nobody loses only its numbers."""
    own = {line: _payee_of(line) for line in lines}
    named = {_key(name) for name in own.values() if len(_key(name)) >= _SHORTEST_TO_LEAD}
    keys, spellings = {}, dict[str, dict[str, int]]()
    for line, name in own.items():
        words = name.split()
        name = (
            name or " ".join(p for p in _PIECES.findall(line) if _role(p) not in ("number", "mark")) or line
        )
        # STAPLES BOSTON joins STAPLES only where the file also has that by itself.
        starts = (_key(" ".join(words[:end])) for end in range(1, len(words)))
        keys[line] = next((start for start in starts if start in named), _key(name) or name)
        if keys[line] == (_key(name) or name):
            counts = spellings.setdefault(keys[line], {})
            counts[name] = counts.get(name, 0) + lines[line]
    usual = {key: min(found, key=lambda n: (n.isupper(), -found[n], n)) for key, found in spellings.items()}
    return {line: usual.get(key, own[line]) for line, key in keys.items()}
