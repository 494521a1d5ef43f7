"""Two tables as lists of dated, signed amounts that go the same way."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from core.errors import UserError
from core.sheets import ROW, Column
from core.sheets.language import currency_code, listed
from core.sheets.language import words as say
from core.sheets.meaning import Measure, one_of
from core.sheets.operations._task import stem_of
from core.sheets.operations._totals import all_of, net_of
from core.sheets.operations.matching._sides import Side
from core.sheets.operations.reconciling._model import Entry
from core.sheets.questions import is_dated

_DAY_ZERO = f"DATE '{date.min}'"
# Another column is taken for the amount or the date only where it fits this many times better.
_CLEARLY = 2
_MOST_ALTERNATIVES = 4
_MOST_ACCOUNTS = 300


@dataclass(frozen=True)
class Book:
    side: Side
    amounts: Sequence[Measure]
    """The one in use comes first. Money in is positive, as far as the table itself can say."""
    dates: Sequence[Column]
    where: str = ""
    sign: int = 1
    """0 where amounts are taken without their signs."""
    notes: tuple[str, ...] = ()
    entries: list[Entry] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.side.name

    @property
    def day(self) -> str:
        return f"date_diff('day', {_DAY_ZERO}, {self.dates[0].as_written()}::DATE) + 1"

    @property
    def rows(self) -> str:
        filled = f"({self.amounts[0].sql}) <> 0"
        return f"{self.side.meaning.rows} WHERE {all_of(self.where, filled)}"

    @property
    def currency(self) -> Column | None:
        return next((each.column for each in self.amounts[0].apart if each.kind == "currency"), None)

    def noting(self, note: str) -> "Book":
        return replace(self, notes=(*self.notes, note))


def is_statement(side: Side) -> int:
    """How far a table looks like the bank's own, and not the books."""
    table = side.table
    called = f"{stem_of(table)} {table.sheet or ''} {table.title}"
    headers = [column.name for column in table.columns]
    by_name = say.STATEMENT.found_in(called) - 2 * say.BOOKS.found_in(called)
    by_headers = any(map(say.BANKING.found_in, headers)) - any(map(say.JOURNAL.found_in, headers))
    return (
        3 * by_name + by_headers + (side.meaning.reading in ("ledger", "card")) + bool(side.meaning.running)
    )


def book_of(side: Side, named: Sequence[Column], where: str, bank: bool) -> Book:
    meaning = side.meaning
    dates = [column for column in side.table.columns if is_dated(column)]
    dates = [c for c in named if c in dates][:1] or sorted(dates, key=lambda column: column != meaning.date)
    amounts = [figure for column in named if (figure := meaning.figure_of(column))][:1] or _amounts(
        side, bank
    )
    columns = listed([column.name for column in side.table.columns if column.letter], most=20)
    for found, kind, header in ((amounts, "amount", "Amount"), (dates, "date", "Date")):
        if not found:
            raise UserError(
                f"{side.name} has no column of {kind}s. Add one headed {header}, or if it is there, send "
                f"“/columns NAME is {kind}”. Its columns: {columns}."
            )
    book = Book(side, amounts[:_MOST_ALTERNATIVES], dates[:_MOST_ALTERNATIVES], where)
    if (once := amounts[0].once) is not None:
        firsts = (
            f"SELECT min({ROW}) FROM {book.rows} GROUP BY coalesce({once.key.sql}::VARCHAR, '_' || {ROW})"
        )
        book = replace(book, where=all_of(where, f"{ROW} IN ({firsts})"))
    if status := meaning.status:
        labels = [
            label for (label,) in meaning.tables.query(f"SELECT DISTINCT {status.sql} FROM {book.rows}").rows
        ]
        void = sorted(x for x in labels if x and say.VOID.found_in(x) and not say.MOVED_BACK.found_in(x))
        if void:
            book = replace(book, where=all_of(book.where, f"{one_of(status, void)} IS NOT TRUE"))
            return book.noting(f"Left out of {side.name}: rows whose {status.name} is {listed(void, 'or')}.")
    return book


def _amounts(side: Side, bank: bool) -> list[Measure]:
    meaning, lead = side.meaning, side.meaning.lead
    plain = [f for f in meaning.figures if f.column and f.adds_up and not f.latest and f.kind != "quantity"]
    plain = [f for f in plain if f.column in side.table.columns]
    if (net := net_of(meaning)) is None:
        worked_out = [figure for figure in meaning.usual if figure.adds_up and figure.basis]
        return sorted(plain or worked_out, key=lambda figure: figure not in meaning.usual)
    # A bank's debit is money out, and a debit to the bank account in the books is money in.
    sql = f"-({net.sql})" if meaning.reading == "journal" and not bank else net.sql
    # A row that is marked as neither still moved money.
    net = replace(net, sql=f"coalesce({sql}, {net.source})" if net.source else sql)
    parts = {sql for part in lead[:2] for sql in (part.sql, part.source)}
    return [net, *(figure for figure in plain if figure.sql not in parts)]


def _agreement(left: Book, right: Book, window: int) -> tuple[int, int]:
    """How many amounts are on both sides at about one time: with the same sign, and with the opposite."""

    def spells(book: Book) -> str:
        cells = (
            f"round({book.amounts[0].sql}, 2)::DOUBLE AS amount, ({book.day}) // {2 * window + 2} AS spell"
        )
        return f"(SELECT {cells}, count(*) AS n FROM {book.rows} GROUP BY ALL)"

    sums = ", ".join(
        f"coalesce(sum(least(a.n, b.n)) FILTER (a.amount {test} b.amount), 0)" for test in ("=", "<>")
    )
    around = (
        f"(SELECT amount, spell + step AS spell, n FROM {spells(right)}, unnest([-1, 0, 1]) AS steps(step))"
    )
    joined = f"{spells(left)} a JOIN {around} b ON abs(a.amount) = abs(b.amount) AND a.spell = b.spell"
    [(same, opposite)] = left.side.meaning.tables.query(f"SELECT {sums} FROM {joined}").rows
    return int(same), int(opposite)


def aligned(books: Sequence[Book], bank: int, window: int) -> list[Book]:
    """With the columns, the account and the signs under which the two agree best."""
    books = list(books)
    for at in (1 - bank, bank):
        books[at] = _one_account(books[at], books[1 - at])
    same, opposite = _agreement(books[0], books[1], window)
    for at in (1 - bank, bank):
        for choices in (_other_amounts, _other_dates):
            for other in choices(books[at]):
                fits = _agreement(other, books[1 - at], window)
                if max(fits) > max(1, _CLEARLY * max(same, opposite)):
                    books[at], (same, opposite) = other, fits
    one_way = [_goes_one_way(book) for book in books]
    if one_way[0] != one_way[1] and min(same, opposite) >= max(1, max(same, opposite) / 10):
        note = (
            f"{books[one_way.index(True)].name} doesn't show which way its amounts go, so signs are ignored."
        )
        return [replace(books[0], sign=0).noting(note), replace(books[1], sign=0)]
    if opposite > same:
        # A list with no minus sign is the one to turn, since the other says which way its money went.
        at = one_way.index(True) if one_way[0] != one_way[1] else 1 - bank
        books[at] = replace(books[at], sign=-1).noting(
            f"The signs in {books[at].name} are taken the other way round."
        )
    return books


def _other_amounts(book: Book) -> Iterator[Book]:
    return (replace(book, amounts=[amount]) for amount in book.amounts[1:])


def _other_dates(book: Book) -> Iterator[Book]:
    return (replace(book, dates=[day]) for day in book.dates[1:])


def _goes_one_way(book: Book) -> bool:
    [(lowest,)] = book.side.meaning.tables.query(f"SELECT min({book.amounts[0].sql}) FROM {book.rows}").rows
    return bool(lowest and lowest > 0)


def _one_account(book: Book, other: Book) -> Book:
    """A whole journal has each amount twice. Its bank account is the one that has most of the other's."""
    meaning, amount = book.side.meaning, book.amounts[0].sql
    if meaning.reading != "journal" or book.where:
        return book
    [(net,)] = meaning.tables.query(f"SELECT round(sum({amount}), 2) FROM {book.rows}").rows
    theirs = f"SELECT abs(round({other.amounts[0].sql}, 2)) FROM {other.rows}"
    found = []
    for column in meaning.with_role("label", "id") if net == 0 else ():
        if 1 < meaning.of(column).distinct <= _MOST_ACCOUNTS:
            shared = f"count(DISTINCT abs({amount})) FILTER (abs(round({amount}, 2)) IN ({theirs}))"
            sql = (
                f"SELECT {column.sql}, {shared} FROM {book.rows} GROUP BY 1 HAVING abs(sum({amount})) > 0.005"
            )
            for value, count in meaning.tables.query(f"{sql} ORDER BY 2 DESC, 1 LIMIT 3").rows:
                hints = say.STATEMENT.found_in(str(value)), say.HOLDER.found_in(column.name)
                found.append(((count, *hints), column, value))
    if not found or not (best := max(found, key=lambda each: each[0]))[0][0]:
        return book
    _, column, value = best
    note = f"{book.name} is a whole journal, so only its rows where {column.name} = {value} are taken."
    return replace(book, where=one_of(column, [value])).noting(note)


def places_of(books: Sequence[Book]) -> int:
    """Cents, unless both sides count in thousandths, as dinars are."""
    tests = (
        f"SELECT bool_or(round({b.amounts[0].sql}, 2) <> round({b.amounts[0].sql}, 3)) FROM {b.rows}"
        for b in books
    )
    return 3 if all(books[0].side.meaning.tables.query(test).rows[0][0] for test in tests) else 2


def with_entries(books: Sequence[Book], places: int) -> list[Book]:
    """A side with none of the other's currencies is taken to be in the one that has most of its amounts."""
    books = [replace(book, entries=list(_entries(book, places))) for book in books]
    for book, other in (books, books[::-1]):
        codes = {entry.currency for entry in other.entries}
        if not book.currency and currency_code(book.amounts[0].currency) not in codes:
            amounts = {entry.amount for entry in book.entries}
            votes = Counter(entry.currency for entry in other.entries if entry.amount in amounts)
            code = next(iter([code for code, _ in votes.most_common(1)] or sorted(codes)), "")
            for entry in book.entries if code else ():
                entry.currency = code
    return books


def _describing(book: Book) -> list[Column]:
    """The columns that tell entries apart, the one to know them by first."""
    meaning = book.side.meaning
    columns = [c for c in meaning.with_role("label", "text", "id") if c in book.side.table.columns]
    columns = [c for c in columns if c.type not in ("boolean", "time") and c != meaning.status]
    told = [c for c in columns if not (say.DOCUMENT_KIND.ends(c.name) or say.SIDE_HEADER.is_all_of(c.name))]
    counts = "".join(f", count({c.sql}), approx_count_distinct({c.sql})" for c in told)
    [(rows, *found)] = meaning.tables.query(f"SELECT count(*){counts} FROM {book.rows}").rows
    filled, distinct = dict(zip(told, found[::2], strict=True)), dict(zip(told, found[1::2], strict=True))
    # What is the same on every row, such as the account's own number, says nothing.
    telling = [column for column in told if distinct[column] > 1 or filled[column] < rows]

    def rank(column: Column) -> tuple[bool | int, ...]:
        sparse, coded = 2 * filled[column] < rows, meaning.of(column).role == "id"
        named = say.PAYEE.found_in(column.name) or say.PARTY.is_all_of(column.name)
        return coded, sparse, not named or say.HOLDER.found_in(column.name), -distinct[column]

    return sorted(telling or told, key=rank) or columns


def _entries(book: Book, places: int) -> Iterator[Entry]:
    meaning, amount = book.side.meaning, book.amounts[0]
    shown = _describing(book)
    text = f"concat_ws(' · ', {', '.join(f'{c.sql}::VARCHAR' for c in shown)})" if shown else "''"
    units = f"(round(({amount.sql})::DECIMAL(38, 8), {places}) * {10**places})::HUGEINT"
    units = f"{book.sign} * {units}" if book.sign else f"abs({units})"
    currency = f"coalesce({book.currency.sql}, '')" if book.currency else "''"
    codes = {"": "" if book.currency else currency_code(amount.currency)}
    sql = f"SELECT {ROW}, coalesce({book.day}, 0), {units}, {text}, {currency} FROM {book.rows} ORDER BY 1"
    for row, day, size, words, code in meaning.tables.stream(sql):
        if code not in codes:
            codes[code] = currency_code(code)
        if size:
            yield Entry(row, day, size, words, codes[code])
