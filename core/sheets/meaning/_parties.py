"""Which column of a bank's lines says whom each was with."""

from core.sheets import Column
from core.sheets.language import words as say
from core.sheets.meaning._model import Meaning


def payee_source(meaning: Meaning) -> Column | None:
    def fit(column: Column) -> tuple[bool | int, ...]:
        distinct, named = meaning.of(column).distinct, not say.names_an_identifier(column.name)
        filled = 2 * column.nulls <= meaning.table.rows
        return distinct > 1, filled, named and say.PAYEE.found_in(column.name), named, distinct

    return max(
        (c for c in meaning.with_role("label", "text", "id") if c.type == "text"), key=fit, default=None
    )
