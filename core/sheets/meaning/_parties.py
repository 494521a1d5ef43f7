"""Which column of a bank's lines says whom each was with."""

from core.sheets import Column
from core.sheets.language import words as say
from core.sheets.meaning._model import Meaning

_WORD = r"(^|[^\pL\pN])\pL{2,}([^\pL\pN]|$)"
_ROWS_LOOKED_AT = 1_000


def payee_source(meaning: Meaning) -> Column | None:
    """One that holds words on most rows, and no codes: by its header, or else the one with most values."""
    texts = [column for column in meaning.with_role("label", "text", "id") if column.type == "text"]
    if not texts:
        return None
    shares = ", ".join(f"avg(coalesce(regexp_matches({c.sql}, '{_WORD}'), FALSE)::INTEGER)" for c in texts)
    [found] = meaning.tables.query(f"SELECT {shares} FROM (FROM {meaning.rows} LIMIT {_ROWS_LOOKED_AT})").rows
    worded = {column: share for column, share in zip(texts, found, strict=True) if share}

    def fit(column: Column) -> tuple[bool | int, ...]:
        distinct, named = meaning.of(column).distinct, not say.names_an_identifier(column.name)
        headed = say.PAYEE.found_in(column.name) or say.PARTY.is_all_of(column.name)
        return (
            distinct > 1,
            worded[column] >= 0.5,
            named,
            headed and not say.HOLDER.found_in(column.name),
            distinct,
        )

    return max(worded, key=fit, default=None)
