"""Which column a question means by a kind of thing: a date, a figure."""

from core.errors import UserError
from core.sheets import Column
from core.sheets.language import listed
from core.sheets.language import words as say
from core.sheets.meaning import Meaning, Measure
from core.sheets.questions._names import candidates, exact_column, exact_names

_SYNONYMS = {"revenue": say.REVENUE, "cost": say.COST, "profit": say.PROFIT, "quantity": say.QUANTITY}


def is_dated(column: Column) -> bool:
    return column.type in ("date", "datetime")


def date_column(meaning: Meaning) -> Column:
    table = meaning.table
    dates = [column for column in table.columns if is_dated(column)]
    if not dates:
        names = listed([column.name for column in table.columns], most=40)
        raise UserError(f"{table.file} has no column of dates. Its columns: {names}.")
    if meaning.date or not dates[1:]:
        return meaning.date or dates[0]
    choices, first = listed([column.name for column in dates], "or"), dates[0].name
    raise UserError(f"Which date: {choices}? Name it, as in “month of {first}” or “{first} in 2024”.")


def figures_named(meaning: Meaning, typed: str) -> list[Measure]:
    """Where a figure is due, a word means a figure: sales is Revenue, and never Sales Rep."""
    if column := exact_column(meaning.table, typed):
        return list(filter(None, [meaning.figure_of(column)]))
    own = {figure.column.name: figure for figure in meaning.figures if figure.column}
    worked_out = {figure.name: figure for figure in meaning.figures if not figure.column}
    if names := exact_names(typed, list(worked_out)):
        return [worked_out[name] for name in names]
    if names := candidates(typed, list(own)):
        return [own[name] for name in names]
    kind = next((kind for kind, words in _SYNONYMS.items() if words.is_all_of(typed)), None)
    kinds = ("profit", "net") if kind == "profit" else (kind,)
    alike = [figure for figure in (*meaning.lead, *meaning.figures) if figure.kind in kinds]
    # In a list of amounts, those are its sales or its spending.
    usual = [
        f
        for f in meaning.usual
        if f.kind == "amount" and kind in ("revenue", "cost") and meaning.reading == "plain"
    ]
    return (alike or usual)[:1]
