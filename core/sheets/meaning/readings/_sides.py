"""A column that says which side of a report each line is on, so that no command adds the sides."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from core.sheets import Column, literal
from core.sheets.meaning._measure import Apart, among
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.plain._lead import split_by


def with_sides(meaning: Meaning, sides: Mapping[str, Sequence[int]]) -> Meaning:
    cases = " ".join(f"WHEN {among(rows)} THEN {literal(name)}" for name, rows in sides.items() if rows)
    return with_side_column(meaning, f"CASE {cases} ELSE 'Other' END") if cases else meaning


def with_side_column(meaning: Meaning, sql: str) -> Meaning:
    taken = {column.name.casefold() for column in meaning.table.columns}
    side = Column(
        next(name for n in range(len(taken) + 1) if (name := "Side" + "'" * n).casefold() not in taken),
        "text",
    )
    return split_by(replace(meaning, added=(*meaning.added, (side.name, sql))), Apart(side, "side"))
