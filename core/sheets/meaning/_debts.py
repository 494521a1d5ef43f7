"""Which invoices are open, how much of each is owed, by whom and since when."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from core.sheets import ROW, Column, literal, quote
from core.sheets.language import listed
from core.sheets.language import words as say
from core.sheets.meaning._measure import MONEY, Apart, Measure, one_of
from core.sheets.meaning._model import Meaning

_OPEN = "_open"
_SIDE = Column("Owed as", "text")
_MOST_LABELS = 30


@dataclass(frozen=True)
class Debts:
    meaning: Meaning
    """The table's, with a further column that `owed` reads. Ask questions of this one."""
    owed: Measure
    """What is still open on each row: negative for a credit, and NULL where nothing is."""
    due: str
    """SQL for each row's due date. Empty where the file gives neither one nor terms."""
    due_column: Column | None
    late: Column | None
    """The file's own count of days overdue."""
    issued: Column | None
    party: Column | None
    document: Column | None
    notes: tuple[str, ...]
    """How the open amounts were arrived at."""
    cautions: tuple[str, ...]

    def days_late(self, today: date) -> str:
        """SQL that is above zero for what is overdue. Empty where the file can't say."""
        if self.due:
            return f"date_diff('day', {self.due}, {literal(today)})"
        return self.late.sql if self.late else ""

    def overdue(self, today: date) -> Measure | None:
        days = self.days_late(today)
        return self.owed.only(f"{days} > 0", name="Overdue") if days else None


@dataclass(frozen=True)
class Named:
    """The columns that a person has named, which go before any that headers propose."""

    amount: Measure | None = None
    due: Column | None = None
    party: Column | None = None


def debts_of(meaning: Meaning, named: Named | None = None) -> Debts | None:
    """None where the table isn't a list of invoices or bills. Given `named`, it takes less to be one."""
    asked, named = named is not None, named or Named()
    dates = [column for column in meaning.table.columns if column.type in ("date", "datetime")]
    due = named.due or _first(dates, say.DUE)
    paid_on = _first([column for column in dates if column != due], say.PAID_ON)
    others = [column for column in dates if column not in (due, paid_on)]
    issued = meaning.date if meaning.date in others else _first(others, say.INVOICE_NUMBER, say.DATE)
    names = meaning.with_role("label", "text", "id")
    counts = [c for c in meaning.table.columns if c.numeric and say.DAYS.found_in(c.name)]
    late = _first(counts, say.DAYS_LATE)
    figure = named.amount or _less_credits(meaning, _figure(meaning, counts))
    if figure is None or meaning.bands:
        return None
    party = named.party or _party(meaning, _of_whole_orders(figure, names))
    document = _document(meaning, [column for column in names if column != party])
    is_balance = bool(figure.column and meaning.reading == "open items" and _is_open(figure))
    closed, notes, cautions = _closed(meaning, figure, paid_on, is_balance)
    numbered = bool(document and say.INVOICE_NUMBER.found_in(document.name))
    trading = party and (say.DEBTOR.found_in(party.name) or say.CREDITOR.found_in(party.name))
    banked = meaning.reading in ("ledger", "card") and not (numbered and trading and not meaning.running)
    invoices = party and not banked and ((asked and (trading or numbered)) or (numbered and closed))
    if not (due or late or named.amount or meaning.reading == "open items" or invoices):
        return None
    value, has_payments = _signed(meaning, figure)
    if not (closed or has_payments or _is_open(figure) or figure.basis):
        (notes if due else cautions).append(
            "Nothing in the file marks a row as paid, so each counts as open."
        )
    side = _side(meaning)
    value = f"CASE WHEN ({' OR '.join(closed) or 'FALSE'}) IS NOT TRUE THEN {value} END"
    due_sql = _due(meaning, due, issued)
    age = due_sql or (issued.sql if issued else ROW)
    within, note = _allocation(meaning, value, party, document, has_payments and not is_balance)
    value = _after_credits(value, within, age) if within else value
    apart = tuple(each for each in figure.apart if each.kind == "currency")
    apart += (Apart(_SIDE, "side"),) if side else ()
    owed = Measure("Open", quote(_OPEN), currency=figure.currency, apart=apart, basis=figure.basis)
    added = (
        *meaning.added,
        (_OPEN, f"nullif(round({value}, 4), 0)"),
        *([(_SIDE.name, side)] if side else []),
    )
    return Debts(
        replace(meaning, added=added), owed, due_sql, due, late, issued, party, document,
        (f"Open amounts are {figure.basis or figure.name}.", *notes, *filter(None, [note])), tuple(cautions),
    )  # fmt: skip


def _first(columns: Sequence[Column], *kinds: say.Words) -> Column | None:
    return next((column for words in kinds for column in columns if words.found_in(column.name)), None)


def _of_whole_orders(figure: Measure, names: Sequence[Column]) -> Sequence[Column]:
    """One party owes an order. What differs between its lines, such as a product's vendor, is not that."""
    if (once := figure.once) is None:
        return names
    return sorted((c for c in names if c.name in once.split_by), key=lambda column: column == once.key)


def _party(meaning: Meaning, names: Sequence[Column]) -> Column | None:
    """A name before a number that stands for it."""
    names = [c for c in names if not say.DOCUMENT_KIND.ends(c.name) and c != meaning.status]
    worded = [c for c in names if c.type == "text" and not say.names_an_identifier(c.name)]
    kinds = say.DEBTOR, say.CREDITOR
    return _first(worded, *kinds, say.PARTY) or _first(names, *kinds)


def _document(meaning: Meaning, names: Sequence[Column]) -> Column | None:
    kinds = say.DOCUMENT_KIND, say.DEBTOR, say.CREDITOR, say.STATUS
    names = [column for column in names if not any(words.found_in(column.name) for words in kinds)]
    names.sort(key=lambda column: -meaning.of(column).distinct)
    return _first(names, say.INVOICE_NUMBER) or next((c for c in names if meaning.of(c).role == "id"), None)


def _is_open(figure: Measure) -> bool:
    return say.OWED.found_in(figure.name) or say.BALANCE.found_in(figure.name)


def _figure(meaning: Meaning, counts: Sequence[Column]) -> Measure | None:
    if meaning.reading == "open items":
        return next(filter(_is_open, meaning.lead), meaning.lead[0])
    if meaning.reading == "journal":
        # Invoices are debits in a customer's account, and credits in a supplier's.
        bought = any(say.CREDITOR.found_in(column.name) for column in meaning.table.columns)
        billed, paid = meaning.lead[1::-1] if bought else meaning.lead[:2]
        return replace(billed.less(paid, "Open", "amount"), basis=f"{billed.name} − {paid.name}")
    amounts = (f for f in meaning.figures if f.kind in (*MONEY, "unknown") and not f.shaped)
    return next((f for f in amounts if f.column not in counts and not f.source), None)


def _less_credits(meaning: Meaning, figure: Measure | None) -> Measure | None:
    """What was credited or written off, in a column of its own, unless the file has taken it off already."""
    if figure is None or (figure.column and _is_open(figure)) or meaning.reading == "journal":
        return figure
    for other in meaning.figures:
        if (
            other.column
            and other.adds_up
            and say.CREDITED.found_in(other.name)
            and other.sql not in figure.sql
        ):
            less = figure.less(replace(other, sql=f"abs({other.sql})"), figure.name, "amount")
            figure = replace(less, basis=f"{figure.basis or figure.name} − {other.name}")
    return figure


def _labels(meaning: Meaning, column: Column) -> list[object]:
    if meaning.of(column).distinct > _MOST_LABELS:
        return []
    found = meaning.tables.query(f"SELECT DISTINCT {column.sql} FROM {meaning.rows} ORDER BY 1").rows
    return [label for (label,) in found if label is not None]


def _closed(
    meaning: Meaning, figure: Measure, paid_on: Column | None, is_balance: bool
) -> tuple[list[str], list[str], list[str]]:
    """Tests for the rows on which nothing is owed, then notes and cautions. A balance outweighs a mark."""
    tests, notes, cautions = [], [], []
    marks = [
        column
        for column in meaning.table.columns
        if column.type in ("text", "boolean")
        and (column == meaning.status or say.STATUS.found_in(column.name) or _asks_if_paid(column))
    ]
    partly = []
    for column in marks:
        labels = _labels(meaning, column)
        part = [label for label in labels if say.IN_PART.found_in(str(label))]
        void = [label for label in labels if label not in part and is_void(str(label))]
        paid = [label for label in labels if label not in part and is_paid(column, str(label))]
        partly += [one_of(column, part)] * bool(part)
        if gone := void + ([] if is_balance else paid):
            tests.append(one_of(column, gone))
            notes.append(f"Left out: rows whose {column.name} is {listed(list(map(str, gone)), 'or')}.")
        if part and not (_is_open(figure) or figure.basis):
            cautions.append(f"Rows marked “{part[0]}” count in full, as no column says how much was paid.")
    # Beside an amount paid, the date is only that of the last payment.
    if paid_on and not _is_open(figure):
        tests.append(f"({paid_on.sql} IS NOT NULL AND ({' OR '.join(partly) or 'FALSE'}) IS NOT TRUE)")
        notes.append(f"Left out: rows with a date under {paid_on.name}.")
    return tests, notes, cautions


def _asks_if_paid(column: Column) -> bool:
    return say.SETTLED.is_all_of(column.name.removeprefix("Is ").removeprefix("is_"))


def is_void(label: str) -> bool:
    return (say.VOID.found_in(label) or say.NOT_ISSUED.found_in(label)) and not say.NOT_YET.found_in(label)


def is_paid(column: Column, label: str) -> bool:
    if _asks_if_paid(column) and (say.YES.is_all_of(label) or label in ("✓", "✔")):
        return True
    waiting = say.UNSETTLED.found_in(say.Words("late").removed_from(label)) or say.NOT_YET.found_in(label)
    return say.SETTLED.found_in(label) and not waiting


def _signed(meaning: Meaning, figure: Measure) -> tuple[str, bool]:
    """Each row's amount, with credits negative however they are written, and whether any is a payment."""
    value, has_payments = f"({figure.sql})", meaning.reading == "journal"
    if figure.once:
        key = f"coalesce({figure.once.key.sql}::VARCHAR, '_' || {ROW})"
        firsts = f"SELECT min({ROW}) FROM {meaning.rows} WHERE {value} IS NOT NULL GROUP BY {key}"
        value = f"if({ROW} IN ({firsts}), {value}, NULL)"
    for column in meaning.with_role("label", "direction"):
        labels = list(map(str, _labels(meaning, column))) if say.DOCUMENT_KIND.found_in(column.name) else []
        payments = [label for label in labels if say.RECEIPT.found_in(label)]
        credits = [label for label in labels if say.CREDIT_NOTE.found_in(label) or label in payments]
        # Cash and Credit are ways to buy, so one of the others has to say that it is an invoice.
        if credits and any(say.INVOICE.found_in(label) for label in labels if label not in credits):
            return f"if({one_of(column, credits)}, -abs({value}), {value})", bool(payments) or has_payments
    # What a firm owes is often written with a minus sign.
    [(signs, total)] = meaning.tables.query(
        f"SELECT avg(sign(nullif({value}, 0))), sum({value}) FROM {meaning.rows}"
    ).rows
    return f"(-{value})" if (signs or 0) < -0.5 and total < 0 else value, has_payments


def _side(meaning: Meaning) -> str:
    """SQL for Receivable or Payable, where one list has both invoices and bills."""
    for column in meaning.with_role("label", "direction"):
        labels = list(map(str, _labels(meaning, column))) if say.DOCUMENT_KIND.found_in(column.name) else []
        bills = [label for label in labels if say.PAYABLE.found_in(label)]
        if bills and any(say.RECEIVABLE.found_in(label) for label in labels if label not in bills):
            return f"if({one_of(column, bills)}, 'Payable', 'Receivable')"
    return ""


def _due(meaning: Meaning, due: Column | None, issued: Column | None) -> str:
    """With no due date of its own, a row falls due by its terms, or else when it was issued."""
    ways = [f"{due.as_written()}::DATE"] if due else []
    terms = _first([c for c in meaning.table.columns if c.numeric or c.type == "text"], say.TERMS)
    terms = terms if terms and meaning.of(terms).distinct else None
    if issued and terms:
        # The last number, since 2/10 Net 30 is due in 30 days.
        days = rf"try_cast(regexp_extract_all({terms.sql}::VARCHAR, '\d+(?:\.\d+)?')[-1] AS INTEGER)"
        ways.append(f"{issued.as_written()}::DATE + {days}")
    ways += [f"{issued.as_written()}::DATE"] if issued and ways else []
    return f"coalesce({', '.join(ways)})" if ways[1:] else "".join(ways)


def _allocation(
    meaning: Meaning, value: str, party: Column | None, document: Column | None, has_payments: bool
) -> tuple[list[str], str]:
    """What a credit must share with an invoice to reduce it, and a note that says so."""
    same = [column.sql for column in (party, *meaning.with_role("currency")) if column]
    others = [c for c in meaning.with_role("id", "label", "text") if c not in (party, document)]
    if document:
        columns = [document, *others]
        invoices = f"SELECT {document.sql}::VARCHAR FROM {meaning.rows} WHERE {value} > 0"
        counts = ", ".join(f"count(*) FILTER ({column.sql}::VARCHAR IN ({invoices}))" for column in columns)
        [found] = meaning.tables.query(f"SELECT {counts} FROM {meaning.rows} WHERE {value} < 0").rows
        if max(found):
            named = f"if({value} < 0, {columns[found.index(max(found))].sql}::VARCHAR, NULL)"
            key = f"coalesce({named}, {document.sql}::VARCHAR, '_' || {ROW})"
            return [*same, key], "Payments and credit notes are taken off the invoices that they name."
    if has_payments and party:
        return same, "Payments and credit notes name no invoice, so they are taken off the oldest."
    return [], ""


def _after_credits(value: str, within: Sequence[str], age: str) -> str:
    """Credits pay off the oldest first. What is left of them stays on the latest."""
    over = f"PARTITION BY {', '.join(within)}"
    billed, credited = f"greatest(coalesce({value}, 0), 0)", f"greatest(-coalesce({value}, 0), 0)"

    def left(own: str, other: str) -> str:
        so_far = f"sum({own}) OVER ({over} ORDER BY {age}, {ROW}) - sum({other}) OVER ({over})"
        return f"greatest(0, least({own}, {so_far}))"

    return f"({left(billed, credited)} - {left(credited, billed)})"
