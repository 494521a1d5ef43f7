"""A payment processor's list, in which each row's gross less its fee is its net."""

from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._measure import one_of
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._profile import Evidence

_MOST_TYPES = 40


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    sums = (r for r in plain.relations if len(r.signs) == 2 and say.FEE.found_in(r.terms[1].name))
    relation = next((r for r in sums if not say.WHOLE.found_in(r.result.name)), None)
    gross, fee, net = map(plain.figure_of, relation.columns) if relation else (None, None, None)
    if not (relation and gross and fee and net):
        return None
    fees = replace(fee, name="Fees", kind="deduction")
    fees = fees.times("-1") if relation.signs[1] > 0 else fees
    net = replace(net, kind="amount")
    amounts = seen[relation.terms[0]].numbers
    if min(amounts) >= 0:
        return replace(plain, reading="payments", lead=(replace(gross, plan=None), fees, net))
    for types in (
        p for p in seen.of_type("text") if p.distinct <= _MOST_TYPES and p.filled == seen.table.rows
    ):
        outgoing = {label for label, amount in zip(types.sample, amounts, strict=True) if amount < 0}
        payouts = [label for label in types.labels if say.PAYOUT.found_in(label)]
        refunds = [label for label in types.labels if say.REVERSAL.found_in(label) and label not in payouts]
        if not outgoing & {*payouts, *refunds}:
            continue
        trade = f"NOT {one_of(types.column, payouts)}"
        refund = one_of(types.column, refunds)
        sale = f"{trade} AND NOT {refund}"
        lead = [gross.only(f"{sale} AND {gross.sql} > 0", name="Gross", kind="amount", plan=None)]
        lead += [gross.only(refund, name="Refunds", kind="deduction").times("-1")] * bool(refunds)
        if outgoing - {*payouts, *refunds}:
            lead.append(
                gross.only(f"{sale} AND {gross.sql} < 0", name="Other out", kind="deduction").times("-1")
            )
        lead += [fees.only(trade), net.only(trade, name="Net before payouts" if payouts else "Net")]
        lead += [net.only(f"NOT ({trade})", name="Paid out", kind="deduction").times("-1")] * bool(payouts)
        labels = tuple(label for label in plain.labels if label != types.column)
        return replace(plain, reading="payments", lead=tuple(lead), labels=labels)
    inflow = gross.only(f"{gross.sql} > 0", name="Gross in", kind="amount")
    outflow = gross.only(f"{gross.sql} < 0", name="Gross out", kind="deduction").times("-1")
    return replace(plain, reading="payments", lead=(inflow, outflow, fees, net))
