"""Tables of known meaning, in varied words and layouts: every command gives the true total, so all agree."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

import pytest

from core.sheets.findings import analyse
from core.sheets.meaning import meaning_of
from core.sheets.operations import chart, clean, compare, filter_rows, merge, pivot, run_query, split
from core.sheets.operations.pivoting import _answering
from tests.support.operations import perform, said
from tests.support.tables import tables_of, write_csv, write_xlsx

# The last language is nobody's, so only the figures can settle anything.
WORDS = {
    "date": ("Date", "Datum", "Fecha", "Дата", "日期", "Orv"),
    "who": ("Team", "Gruppe", "Equipo", "Отдел", "部门", "Plin"),
    "amount": ("Amount", "Betrag", "Importe", "Сумма", "金额", "Vosk"),
    "balance": ("Balance", "Saldo", "Saldo", "Остаток", "余额", "Tesh"),
    "out": ("Paid out", "Ausgang", "Cargo", "Расход", "支出", "Ux"),
    "in": ("Paid in", "Eingang", "Abono", "Приход", "收入", "Iv"),
    "type": ("Type", "Art", "Tipo", "Тип", "类型", "Vorn"),
    "order": ("Order", "Auftrag", "Pedido", "Заказ", "订单", "Order"),
    "total": ("Total", "Gesamt", "Total", "Итого", "合计", "Total"),
    "qty": ("Qty", "Menge", "Cantidad", "Количество", "数量", "Ib"),
    "stock": ("Headcount", "Bestand", "Existencias", "Остаток", "库存", "Stock"),
    "income": ("Income", "Einnahmen", "Ingresos", "Доходы", "收入", "Income"),
    "costs": ("Expenses", "Ausgaben", "Gastos", "Расходы", "支出", "Expenses"),
    "profit": ("Net profit", "Ergebnis", "Resultado neto", "Чистая прибыль", "净利润", "Zent"),
}
NAMES = ("Alder", "Birch", "Cedar", "Damson", "Hazel", "Larch", "Maple", "Rowan")


@dataclass
class Known:
    rows: list
    figure: str
    label: str
    totals: set
    """Of `figure`, one for each part that must be kept apart."""
    headline: set
    any_order: bool = True


def cents(random):
    return random.randrange(1_001, 90_000, 2) / 100


def ledger(random, say, convention):
    amounts = [cents(random) * (1 if n % 4 == 1 else -1) for n in range(random.randint(8, 24))]
    out, into = -sum(a for a in amounts if a < 0), sum(a for a in amounts if a > 0)
    header, cells, totals = {
        "signs": ([say["amount"]], lambda a: [a], {into - out}),
        "marks": (
            [say["amount"], say["type"]],
            lambda a: [abs(a), say["in" if a > 0 else "out"]],
            {out, into},
        ),
        "both": ([say["amount"], say["type"]], lambda a: [a, say["in" if a > 0 else "out"]], {into - out}),
        "columns": ([say["out"], say["in"]], lambda a: [-a, ""] if a < 0 else ["", a], {out}),
        "negative columns": ([say["out"], say["in"]], lambda a: [a, ""] if a < 0 else ["", a], {-out}),
    }[convention]
    balanced = say["date"] == "Orv" or random.random() < 0.5
    rows = [
        [date(2025, 3, 1) + timedelta(n), NAMES[n % 3], *cells(amount)]
        + [round(5000 + sum(amounts[: n + 1]), 2)] * balanced
        for n, amount in enumerate(amounts)
    ]
    header = [say["date"], say["who"], *header, *[say["balance"]] * balanced]
    return Known([header, *rows[:: random.choice((1, -1))]], header[2], say["who"], totals, {out, into})


def orders(random, say, convention):
    rows, whole = [], 0
    for number in range(random.randint(6, 12)):
        whole += (total := cents(random))
        for line in range(1 + (number % 3 > 0) + (number % 3 > 1)):
            shown = total if convention == "repeated" or not line else ""
            day = date(2025, 3, 1) + timedelta(number)
            rows.append([f"A-{number}", day, NAMES[number % 2], line + 1 + number % 2, shown])
    header = [say["order"], say["date"], say["who"], say["qty"], say["total"]]
    return Known([header, *rows], say["total"], say["who"], {whole}, {whole})


def snapshots(random, say, convention):
    days = [
        date(2025, month, 1) if convention == "monthly" else date(2025, 3, month) for month in range(1, 6)
    ]
    rows = [[day, name, random.randint(20, 900)] for day in days for name in NAMES[:3]]
    latest = {sum(row[2] for row in rows[-3:])}
    random.shuffle(rows)
    return Known([[say["date"], say["who"], say["stock"]], *rows], say["stock"], say["who"], latest, latest)


def currencies(random, say, convention):
    codes = random.sample(("USD", "THB", "KES", "PLN", "TRY"), 2)
    rows = [[NAMES[n % 3], cents(random), codes[n % 2]] for n in range(12)]
    totals = {sum(row[1] for row in rows if row[2] == code) for code in codes}
    return Known([[say["who"], say["amount"], convention], *rows], say["amount"], say["who"], totals, totals)


def statement(random, say, convention):
    sign = -1 if convention == "negative costs" else 1
    income, costs = [4 * cents(random) + 900 for _ in range(3)], [sign * cents(random) for _ in range(4)]
    rows = [[say["who"], say["amount"]]]
    for title, names, lines in ((say["income"], NAMES[:3], income), (say["costs"], NAMES[3:], costs)):
        lines[:] = [round(line, 2) for line in lines]
        rows += [[title, ""], *map(list, zip(names, lines, strict=False))]
        rows.append([f"{say['total']} {title}", round(sum(lines), 2)])
    net = sum(income) - sign * sum(costs)
    rows.append([say["profit"], round(net, 2)])
    headline = {sum(income), sign * sum(costs), net}
    return Known(rows, say["amount"], say["who"], {sum(income), sum(costs)}, headline, any_order=False)


KINDS = [
    *((ledger, way) for way in ("signs", "marks", "both", "columns", "negative columns")),
    *((orders, way) for way in ("repeated", "on the first line")),
    *((snapshots, way) for way in ("monthly", "daily")),
    *((currencies, header) for header in ("Currency", "Paid with")),
    *((statement, way) for way in ("positive costs", "negative costs")),
]


def saved(known, random, folder):
    rows = known.rows
    if known.any_order and random.random() < 0.5:
        rows = [row[1:] + row[:1] for row in rows]
    if random.random() < 0.5:
        rows = [["Report"], [], *rows]
    form = random.choice(("csv", "semicolons", "xlsx"))
    if form == "xlsx":
        return write_xlsx(folder / "file.xlsx", rows)
    comma = form == "semicolons"
    rows = [
        [f"{c:.2f}".replace(".", ",."[not comma]) if isinstance(c, float) else c for c in row] for row in rows
    ]
    return write_csv(folder / "file.csv", rows, delimiter=";" if comma else ",")


def rounded(values):
    return {round(float(value), 2) for value in values}


def figures_in(text):
    return rounded(found.replace(",", "") for found in re.findall(r"-?\d[\d,]*(?:\.\d+)?", text))


def check(kind, convention, seed, folder, monkeypatch):
    monkeypatch.setattr(_answering, "write_png", lambda path, spec: None)
    random = Random(f"{kind.__name__} {convention} {seed}")
    language = (seed + len(convention)) % len(WORDS["date"])
    known = kind(random, {key: words[language] for key, words in WORDS.items()}, convention)
    path, totals = saved(known, random, folder), rounded(known.totals)
    tables = tables_of(folder, path, path)

    def do(operation, text):
        return perform(operation, tables, text, folder, **({} if operation is chart else {"form": "csv"}))

    assert rounded(known.headline) <= rounded(h.value for h in analyse(meaning_of(tables)).headlines)
    for operation in (pivot, chart):
        found = do(operation, f"{known.figure} by {known.label}").data["totals"]
        assert rounded(total["values"][0] for total in found) == totals
    assert totals <= figures_in(do(filter_rows, f"{known.figure} is not blank").headline)
    assert totals <= figures_in(totals_sheet(do(clean, "")))
    compared = do(compare, "").data["totals"]
    if compared[0]["column"] == known.figure:
        assert rounded(total["left"] for total in compared) == totals
    parts, stacked = do(split, f"by {known.label}"), do(merge, "stack")
    for outcome in (parts, stacked):
        if outcome.preview.columns[-1] == known.figure and outcome.preview.rows[-1][-1]:
            assert figures_in(outcome.preview.rows[-1][-1]) == totals
    plain = do(run_query, f'SELECT sum("{known.figure}") FROM data')
    assert rounded(plain.data["rows"][0]) == totals or known.figure in " ".join(plain.warnings), said(plain)


def totals_sheet(outcome):
    return next(path for path in outcome.saved.paths if "Totals" in path.name).read_text().replace(",", " ")


@pytest.mark.parametrize(("kind", "convention"), KINDS)
def test_every_command_gives_the_true_total(kind, convention, tmp_path, monkeypatch):
    check(kind, convention, 0, tmp_path, monkeypatch)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize(("kind", "convention"), KINDS)
def test_in_every_language_and_layout(kind, convention, seed, tmp_path, monkeypatch):
    check(kind, convention, seed, tmp_path, monkeypatch)
