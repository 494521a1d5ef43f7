"""What a report's page shows of a bank statement or an invoice list, beyond the analysis."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from core.sheets.charts import ChartSpec
from core.sheets.findings._exhibits import number_format
from core.sheets.findings._study import Study
from core.sheets.language import format_amount, group_payees, short
from core.sheets.meaning import debts_of, payee_source
from core.sheets.questions import Asked, Question, answer
from core.sheets.writing import Figure, KeyFigure

_MOST_LINES = 50_000


def overdue(study: Study, today: date) -> Iterator[KeyFigure]:
    debts = debts_of(study.meaning) if study.meaning.reading in ("open items", "plain") else None
    if not (debts and debts.party and debts.document) or not (late := debts.overdue(today)):
        return
    found = answer(debts.meaning, Question((Asked(late), Asked(debts.owed))))
    if len(found.overall) == 1 and (group := next(iter(found.overall.values()))).values[0]:
        size, whole = group.values
        label = f"Overdue at {today.day} {today:%b %Y}" if debts.due else "Overdue"
        share = (
            f"{format_amount(size / whole, percent=True, compact=True)} of what is open"
            if size <= whole
            else ""
        )
        shown = replace(late, currency=study.frame.main.currency)
        yield KeyFigure(
            label, shown.show(size, compact=False), share, [Figure(size, number_format(shown, [size]))]
        )


def by_payee(study: Study) -> Iterator[ChartSpec]:
    """A bank words each line differently, so its own column makes no groups."""
    meaning, frame = study.meaning, study.current
    column = payee_source(meaning) if meaning.reading in ("ledger", "card") else None
    if not column or meaning.of(column).distinct > _MOST_LINES:
        return
    groups = [group for group in frame.groups(column) if group.key]
    payees = group_payees({group.key: group.rows for group in groups})
    for at, measure in enumerate(frame.measures[:2]):
        sums: dict[str, float] = {}
        for group in (group for group in groups if group.values[at]):
            sums[payees[group.key]] = sums.get(payees[group.key], 0) + (group.values[at] or 0)
        if len(sums) > 1:
            names = sorted(sums, key=lambda name: -sums[name])
            title = f"{short(measure.name)} by {'payer' if at else 'payee'}"
            yield ChartSpec(
                "bar", title, names, {measure.name: [sums[n] for n in names]}, currency=measure.currency
            )
