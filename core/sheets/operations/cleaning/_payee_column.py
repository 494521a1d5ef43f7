"""A column that gives each bank line its payee, and the sheets that show how."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.sheets import Column, literal
from core.sheets.language import counted, group_payees, short
from core.sheets.meaning import BLANK, ROWS, Meaning
from core.sheets.operations._task import Preview
from core.sheets.operations._totals import net_of
from core.sheets.operations.output._saving import distinct
from core.sheets.operations.pivoting._sheets import figure_field
from core.sheets.questions import Asked, Condition, Dimension, Question, answer
from core.sheets.writing import Field, Sheet

_MOST_SHOWN = 5
_PAYEE = Column("_payee", "text")


@dataclass(frozen=True)
class PayeeColumn:
    name: str
    source: Column
    mapping: str
    """A relation of each line and its payee."""
    count: int
    summary: str
    preview: Preview | None
    sheets: Sequence[Sheet]

    def joined(self, rows: str) -> str:
        return f"{rows} LEFT JOIN {self.mapping} ON _line = {self.source.sql}::VARCHAR"


def payee_column(meaning: Meaning, source: Column, relabelled: str, kept: str) -> PayeeColumn:
    """`relabelled` has the rows as they will be written, and `kept` is SQL for those that stay."""
    ask, line = meaning.tables.query, f"{source.sql}::VARCHAR"
    counts = dict(
        ask(f"SELECT {line}, count(*) FROM {relabelled} WHERE {line} NOT NULL AND {kept} GROUP BY 1").rows
    )
    payees = group_payees(counts)
    lines, names = (", ".join(map(literal, texts)) for texts in (payees, payees.values()))
    mapping = f"(SELECT unnest([{lines}]::VARCHAR[]) AS _line, unnest([{names}]::VARCHAR[]) AS _payee)"
    name = distinct([*(column.name for column in meaning.table.columns), "Payee"])[-1].replace("(2)", "group")
    groups: dict[str, list[str]] = {}
    for text, payee in sorted(payees.items()):
        groups.setdefault(payee, []).append(text)
    joined = sorted((group for group in groups.items() if group[1][1:]), key=lambda group: -len(group[1]))
    shown = [
        [short(payee, 20), f"{len(texts):,}", short(texts[0], 28)] for payee, texts in joined[:_MOST_SHOWN]
    ]
    column = PayeeColumn(
        name,
        source,
        mapping,
        len(groups),
        f"Added the column {name}: {counted(len(counts), 'wording')} of {source.name} "
        f"became {counted(len(groups), 'payee')}. The Mapping sheet has each.",
        Preview([name, "Wordings", "Such as"], shown, len(joined) - len(shown)) if shown else None,
        (),
    )
    rows = [
        [payee, text, counts[text]] for payee in sorted(groups, key=str.casefold) for text in groups[payee]
    ]
    fields = [Field(name), Field(source.name), Field("Rows", "integer", "#,##0")]
    return replace(
        column, sheets=[_totals(meaning, column, relabelled, kept), Sheet("Mapping", fields, rows)]
    )


def _totals(meaning: Meaning, column: PayeeColumn, relabelled: str, kept: str) -> Sheet:
    own = (
        f"(SELECT _payee FROM (SELECT _row AS _at, _payee FROM {column.joined(relabelled)}) WHERE _at = _row)"
    )
    amounts = [net] if (net := net_of(meaning)) else [m for m in meaning.usual if m.adds_up and not m.shaped]
    figures = tuple(
        map(
            Asked,
            (
                *(
                    replace(amount, apart=tuple(a for a in amount.apart if a.kind != "side"))
                    for amount in amounts
                ),
                ROWS,
            ),
        )
    )
    question = Question(figures, (Dimension(_PAYEE),), Condition(kept, ""))
    found = answer(replace(meaning, added=(*meaning.added, (_PAYEE.name, own))), question)
    fields = [*(Field(apart.column.name) for apart in found.apart), Field(column.name)]
    rows = [[*(label or BLANK for label in group.labels), *group.values] for group in found.rows]
    return Sheet("Payees", [*fields, *(figure_field(asked, not found.apart) for asked in figures)], rows)
