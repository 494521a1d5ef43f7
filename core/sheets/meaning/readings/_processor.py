"""A payment processor's list, in which each row's gross less its fee is its net."""

from dataclasses import replace

from core.sheets.language import first_few, short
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
        return _with_no_net(seen, plain)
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


def _with_no_net(seen: Evidence, plain: Meaning) -> Meaning | None:
    """Each charge has its fee and what was refunded of it, in whole or in part, on its own row."""
    gross = plain.lead[0]
    fee = next((f for f in plain.figures if f.adds_up and say.FEE.is_all_of(f.name)), None)
    refunds = [f for f in plain.figures if f.adds_up and f is not gross and say.names_refunds(f.name)]
    refunds = [f for f in refunds if say.CONVERTED.found_in(f.name) == say.CONVERTED.found_in(gross.name)]
    if not (fee and fee.column and gross.column and len(refunds) == 1 and refunds[0].column):
        return None
    rows = zip(*(seen[c].numbers for c in (gross.column, refunds[0].column, fee.column)), strict=True)
    within = all(0 <= back <= charge and kept >= 0 for charge, back, kept in rows)
    if not within or any(f.apart or f.once or f.latest for f in (gross, fee, *refunds)):
        return None
    notes, charged = plain.notes, replace(gross, name="Gross", plan=None)
    statuses = seen[plain.status].labels if plain.status else []
    failed = [label for label in statuses if say.VOID.found_in(label) and not say.UNDONE.found_in(label)]
    back = replace(refunds[0], name="Refunds", kind="deduction")
    if plain.status and failed:
        charged, back = (m.only(f"({one_of(plain.status, failed)}) IS NOT TRUE") for m in (charged, back))
        notes += (f"Gross is without the rows marked {first_few([f'“{short(x)}”' for x in failed])}.",)
    fees = replace(fee, name="Fees")
    net = charged.less(back, "Net", "amount").less(fees, "Net", "amount")
    net = replace(net, basis=f"{gross.name} − {refunds[0].name} − {fee.name}")
    return replace(plain, reading="payments", lead=(charged, back, fees, net), notes=notes)
