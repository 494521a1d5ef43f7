"""The special readings. Each takes the evidence and the plain reading, and gives a better one or None."""

from core.sheets.meaning.readings import (
    _aged,
    _balance_sheet,
    _below_total,
    _each_or_all,
    _indicators,
    _marked,
    _open_items,
    _payroll,
    _processor,
    _sections,
    _signed,
    _statement,
    _stock,
    _tickets,
    _trial_balance,
    _two_columns,
    _unlike_rows,
    _unpaid,
)

# The first that the file bears out is taken, so those that need most evidence come first.
READINGS = (
    _aged.read,
    _processor.read,
    _unpaid.read,
    _open_items.read,
    _stock.read,
    _two_columns.read,
    _balance_sheet.read,
    _trial_balance.read,
    _statement.read,
    _payroll.read,
    _marked.read,
    _signed.read,
    _sections.read,
    _below_total.read,
    _indicators.read,
    _unlike_rows.read,
    _each_or_all.read,
    _tickets.read,
)
