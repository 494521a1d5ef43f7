"""Every account's balance in one signed column, whose two sides cancel out."""

from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._lines import has_every_class, read_lines
from core.sheets.meaning.evidence._profile import Evidence
from core.sheets.meaning.readings._flows import flows

_FEWEST_ACCOUNTS = 6
# So many lines don't cancel out by design, as a household's budget may, so their names don't matter.
_TOO_MANY_TO_PLAN = 60
_ROUNDING = 1e-6
_HELD = (say.ASSET, say.LIABILITY, say.EQUITY, say.OWNED, say.OWING)


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    main = plain.lead[0]
    if plain.date or not main.column or main.apart or seen[main.column].min >= 0:
        return None
    accounts = [line for line in read_lines(seen, plain) if line.value and not line.printed]
    held = any(words.found_in(line.label) for line in accounts for words in _HELD)
    gap, size = abs(sum(line.value for line in accounts)), sum(abs(line.value) for line in accounts)
    cancels = len(accounts) >= (_FEWEST_ACCOUNTS if held else _TOO_MANY_TO_PLAN) and gap <= _ROUNDING * size
    if not (cancels or has_every_class(accounts)):
        return None
    note = f"Debits are the positive balances in {main.name}, and credits the negative."
    main, plain = replace(main, plan=None), replace(plain, notes=(*plain.notes, note))
    return flows(plain, main.only(f"{main.sql} > 0"), main.only(f"{main.sql} < 0").times("-1"), "journal")
