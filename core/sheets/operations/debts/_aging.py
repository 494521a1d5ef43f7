"""/aging: what is open by days overdue and by party, and whom to chase first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.sheets import ROW, Column, literal, to_json
from core.sheets.charts import ChartSpec
from core.sheets.language import counted, format_amount, listed, short
from core.sheets.language import words as say
from core.sheets.meaning import Debts
from core.sheets.operations._brief import brief, money, money_field, notes_sheet
from core.sheets.operations._task import (
    Outcome,
    Preview,
    Task,
    caveats,
    provenance,
    source_of,
    stem_of,
    table_data,
)
from core.sheets.operations._totals import all_of, fields_of, totals
from core.sheets.operations.debts._ages import (
    Account,
    Band,
    Ledger,
    bands_by_days,
    bands_of_report,
    ledgers_of,
)
from core.sheets.operations.debts._request import Request, read_request
from core.sheets.operations.output._saving import QueryRows, save
from core.sheets.writing import Field, Sheet

_MOST_TO_CHASE = 3
_MOST_LEDGERS_SHOWN = 3


def aging(task: Task) -> Outcome:
    """`task.text` is `[AMOUNT, DATE] [by COLUMN] [terms 30] [bands 15, 30] [where CONDITION]`."""
    with task.tables.groundwork():
        request, table = read_request(task), task.meaning.table
    debts, where = request.debts, request.condition.sql if request.condition else ""
    days, from_due, basis = _days(request, debts) if debts else ("", True, "The bands are the file's own.")
    if debts:
        where = all_of(where, f"{debts.owed.sql} IS NOT NULL")
        bands = bands_by_days(debts, days, request.edges, from_due)
        ledgers = ledgers_of(
            debts.meaning, bands, request.by, where, f"if({debts.owed.sql} > 0, {days}, NULL)"
        )
    else:
        bands = bands_of_report(task.meaning)
        ledgers = ledgers_of(task.meaning, bands, request.by, where)
    ledgers = [ledger for ledger in ledgers if ledger.side in ("", request.side) or not request.side]
    if debts and not any(ledger.whole.amounts[-1] for ledger in ledgers):  # every row has its date
        bands.pop()
    used = [c for c in table.columns if c.numeric or (debts and c in (debts.due_column, debts.issued))]
    warnings = [
        *(_cautions(request, debts, where, days) if debts else ()),
        *caveats(table, used, totalled=True),
    ]
    notes = [f"Only the rows that fit “{request.condition.text}”."] if request.condition else []
    notes += [basis, *(debts.notes if debts else ()), *provenance(task.tables, table, used)]
    if not ledgers:
        return brief(
            Outcome(f"Nothing is open in {table.file}.", (), None, warnings, notes, data=_data([], []))
        )
    payable = (
        ledgers[0].side or request.side or _side(task, debts.party if debts else request.by)
    ) == "Payable"
    by_party = not debts or request.by == debts.party
    opening = "Most" if not by_party else "Pay first" if payable else "Chase first"
    when = f" at {request.today.day} {request.today:%b %Y}" if debts and days != _own_days(debts) else ""
    late = "overdue" if from_due else f"over {request.edges[0]} days old"
    sheets = [_summary(ledger, bands, request.by, when, basis) for ledger in ledgers]
    sheets += [_items(request, debts, bands, where, days, from_due)] if debts else []
    sheets.append(notes_sheet(warnings, notes))
    outcome = Outcome(
        _headline(ledgers, when, late),
        details=list(_first(ledgers[0], opening, late)),
        preview=_preview(ledgers[:_MOST_LEDGERS_SHOWN], bands),
        warnings=warnings,
        notes=notes,
        saved=save(task.output, f"{stem_of(table)} - ageing", sheets, source_of(table)),
        data=_data(ledgers, bands),
    )
    return brief(outcome)


def _own_days(debts: Debts) -> str:
    return debts.late.sql if debts.late else ""


def _days(request: Request, debts: Debts) -> tuple[str, bool, str]:
    """SQL for each row's age, whether that is counted from when it fell due, and a note that says how."""
    issued, today = debts.issued, literal(request.today)
    if issued and request.terms is not None:
        own = [f"{debts.due_column.as_written()}::DATE"] if debts.due_column else []
        due = ", ".join([*own, f"{issued.as_written()}::DATE + {request.terms}"])
        note = f"A row with no due date falls due {counted(request.terms, 'day')} after {issued.name}."
        return f"date_diff('day', coalesce({due}), {today})", True, note
    if debts.due:
        start = debts.due_column.name if debts.due_column else "the end of each row's terms"
        return debts.days_late(request.today), True, f"Days are counted from {start}."
    if debts.late:
        return debts.late.sql, True, f"Days are the file's own {debts.late.name}."
    assert issued
    note = (
        f"There are no due dates, so days are counted from {issued.name}. For days overdue, add “terms 30”."
    )
    return f"date_diff('day', {issued.as_written()}::DATE, {today})", False, note


def _side(task: Task, party: Column | None) -> str:
    table = task.meaning.table
    owing = party and say.CREDITOR.found_in(party.name)
    called = f"{stem_of(table)} {table.sheet or ''} {table.title}"
    return "Payable" if owing or say.PAYABLE.found_in(called) else "Receivable"


def _cautions(request: Request, debts: Debts, where: str, days: str) -> Iterator[str]:
    yield from debts.cautions
    tests = {}
    if debts.issued:
        text = f"Included, though dated after {request.today.day} {request.today:%b %Y}: {{}}."
        tests[text] = f"{debts.issued.sql}::DATE > {literal(request.today)}"
    if debts.issued and debts.due_column and request.terms is None:
        tests["Counted from the invoice's date or terms, for want of a due date: {}."] = (
            f"{debts.due_column.sql} IS NULL AND {days} IS NOT NULL AND {debts.owed.sql} > 0"
        )
    for text, test in tests.items():
        if (found := totals(debts.meaning, all_of(where, test), [debts.owed])) and found.overall:
            yield text.format(found.total())


def _headline(ledgers: Sequence[Ledger], when: str, late: str) -> str:
    def each(amounts: Sequence[object]) -> str:
        pairs = zip(amounts, ledgers, strict=True)
        return listed([f"{money(a, own.currency)} {own.side.lower()}".strip() for a, own in pairs], most=4)

    total, overdue = each([own.whole.total for own in ledgers]), each([own.whole.late for own in ledgers])
    if not any(ledger.whole.late for ledger in ledgers):
        return f"Open{when}: {total}, none of it {late}."
    whole = ledgers[0].whole
    is_share = not ledgers[1:] and 0 < whole.late <= whole.total
    share = (
        f" ({format_amount(round(whole.late / whole.total, 3), percent=True, compact=True)})"
        if is_share
        else ""
    )
    return f"Open{when}: {total}, of which {overdue}{share} is {late}."


def _first(ledger: Ledger, opening: str, late: str) -> Iterator[str]:
    """Someone whose credits cover all that they owe is not to be chased."""
    owing = [account for account in ledger.accounts if account.late > 0 and account.total > 0]
    for place, account in enumerate(owing[:_MOST_TO_CHASE]):
        age = f" (oldest {counted(account.oldest, 'day')})" if account.oldest else ""
        amount = money(account.late, ledger.currency)
        yield f"{'Then' if place else opening}: {short(account.name)}, {amount} {late}{age}"


def _preview(ledgers: Sequence[Ledger], bands: Sequence[Band]) -> Preview:
    rows = [
        [short(band.name, 20), *(format_amount(float(own.whole.amounts[at])) for own in ledgers)]
        for at, band in enumerate(bands)
    ]
    return Preview(["Age", *(ledger.name or ledger.currency or "Open" for ledger in ledgers)], rows)


def _row(account: Account, bands: Sequence[Band]) -> list[object]:
    return [account.name, *account.amounts[: len(bands)], account.total, account.late, account.oldest]


def _summary(ledger: Ledger, bands: Sequence[Band], by: Column | None, when: str, basis: str) -> Sheet:
    names = [*(band.name for band in bands), "Total open", "Of which late"]
    fields = [
        Field(by.name if by else "Account"),
        *(money_field(n, ledger.currency, total=True) for n in names),
    ]
    rows = [_row(account, bands) for account in ledger.accounts or [replace(ledger.whole, name="All")]]
    fields += [Field("Oldest (days)", "integer", "#,##0")] if bands[0].test else []
    amounts = ledger.whole.amounts[: len(bands)]
    labels = [band.name for band in bands]
    chart = ChartSpec(
        "bar", f"Open amounts by age{when}", labels, {"Open": amounts}, currency=ledger.currency
    )
    return Sheet(
        f"Ageing {ledger.name}".strip(),
        fields,
        [row[: len(fields)] for row in rows],
        title=" · ".join(filter(None, [f"Open amounts{when}", ledger.name])),
        note=f"{basis} The account with most that is late comes first.",
        chart=chart,
    )


def _items(
    request: Request, debts: Debts, bands: Sequence[Band], where: str, days: str, from_due: bool
) -> Sheet:
    meaning = debts.meaning
    apart = [each.column for each in debts.owed.apart]
    named = (request.by, debts.party, debts.document, debts.issued, debts.due_column, meaning.status, *apart)
    columns = list(dict.fromkeys(column for column in named if column and not column.hidden))
    band = " ".join(f"WHEN {band.test} THEN {literal(band.name)}" for band in bands)
    cells = [*(column.as_written() for column in columns), days, f"CASE {band} END", debts.owed.sql, ROW]
    rows = f"FROM {meaning.rows} WHERE {where}"
    [(count,)] = meaning.tables.query(f"SELECT count(*) {rows}").rows
    fields = [
        *fields_of(columns),
        Field("Days overdue" if from_due else "Days old", "integer", "#,##0"),
        Field("Band"),
        money_field("Open", "" if apart else debts.owed.currency, total=not apart),
        Field("Source row", "integer", "0"),
    ]
    sql = f"SELECT {', '.join(cells)} {rows} ORDER BY {days} DESC NULLS LAST, {ROW}"
    return Sheet("Open items", fields, QueryRows(meaning.tables, sql), count)


def _data(ledgers: Sequence[Ledger], bands: Sequence[Band]) -> dict[str, object]:
    columns = ["Account", *(band.name for band in bands), "Total", "Late", "Oldest", "Part"]
    accounts = [(own, account) for own in ledgers for account in own.accounts or [own.whole]]
    rows = [[*_row(account, bands), ledger.name or None] for ledger, account in accounts]
    sums = [
        {
            "part": ledger.name or None,
            "open": ledger.whole.total,
            "late": ledger.whole.late,
            "bands": {band.name: amount for band, amount in zip(bands, ledger.whole.amounts, strict=False)},
        }
        for ledger in ledgers
    ]
    return {**table_data(columns, rows, len(rows)), "totals": to_json(sums)}
