"""Making PDFs for tests: lines of text at given places, and bank statements in the layouts that banks use."""

import io
import random
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from reportlab.pdfgen.canvas import Canvas

_PAYEES = (
    *("Northwind Traders", "Café Lumen 24", "TOTAL ENERGIES 0042", "City Water", "Payroll ref 2210 May"),
    *("ACME Supplies Ltd", "Balance Yoga Studio", "Transfer to savings", "Online order 114-2290"),
)
_DETAILS = ("Card ending 4417", "Ref 88213407", "invoice 17 of 03/02", "Foreign amount USD 12.50", "20451187")


class Pdf:
    """A cell is (x, text), or (-x, text) to end at x."""

    def __init__(self, font="Helvetica", size=9, turned=False, **options):
        self._content, self._font, self.size, self._turned = io.BytesIO(), font, size, turned
        self.canvas = Canvas(self._content, (842, 595) if turned else (595, 842), **options)
        self._begin()

    def _begin(self):
        self.y = 800
        if self._turned:
            self.canvas.translate(842, 0)
            self.canvas.rotate(90)

    def line(self, *cells, bold=False, down=14):
        self.y -= down
        self.canvas.setFont(self._font + "-Bold" * bold, self.size)
        for x, text in cells:
            (self.canvas.drawRightString if x < 0 else self.canvas.drawString)(abs(x), self.y, str(text))
        return self

    def rows(self, places, *rows, **options):
        for row in rows:
            self.line(*((x, text) for x, text in zip(places, row, strict=False) if text != ""), **options)
        return self

    def rule(self):
        self.canvas.line(36, self.y - 4, 562, self.y - 4)

    def new_page(self):
        self.canvas.showPage()
        self._begin()
        return self

    def content(self):
        self.canvas.save()
        return self._content.getvalue()


@dataclass(frozen=True)
class Entry:
    day: date
    lines: tuple[str, ...]
    amount: Decimal


@dataclass(frozen=True)
class Style:
    dates: str = "%d/%m/%Y"
    sides: str = "two columns"
    """Or signed, brackets, marked or trailing."""
    balance: str = "each row"
    """Or each day, or none."""
    figures_on: str = "first"
    """Or the last or the middle of an entry's lines."""
    date_once: bool = False
    repeats_header: bool = True
    carries: bool = False
    ruled: bool = False
    comma: bool = False
    headings_left: bool = False
    spacing: int = 15
    font: str = "Helvetica"
    turned: bool = False

    @classmethod
    def at_random(cls, chance):
        def maybe(share):
            return chance.random() < share

        return cls(
            chance.choice(("%d/%m/%Y", "%m/%d", "%d %b", "%b %d", "%d.%m.", "%d %b %y", "%Y-%m-%d", "%d.%m")),
            chance.choice(("two columns", "two columns", "signed", "brackets", "trailing")),
            chance.choice(("each row", "each day", "none")),
            chance.choice(("first", "first", "last", "middle")),
            *map(maybe, (0.25, 0.7, 0.4, 0.3, 0.3, 0.2)),
            chance.choice((11, 15, 20)),
            chance.choice(("Helvetica", "Courier")),
            maybe(0.1),
        )


def entries(count, seed=0):
    """From mid-December into January."""
    chance = random.Random(seed)
    days = sorted(date(2025, 12, 15) + timedelta(chance.randrange(30)) for _ in range(count))
    return [
        Entry(
            day,
            (chance.choice(_PAYEES), *chance.sample(_DETAILS, chance.choice((0, 0, 1, 2)))),
            Decimal(chance.randrange(100, 250_000)).scaleb(-2) * chance.choice((-1, -1, -1, 1)),
        )
        for day in days
    ]


def statement(listed, style=Style(), skip=None):
    """With `skip`, that entry is not printed, though the balance counts it."""
    pdf, balance, page = Pdf(style.font, 8, style.turned), Decimal("50000.00"), 1
    two, has_balance = style.sides == "two columns", style.balance != "none"
    places = [-410, -480] if two else [-480]
    names = ["Paid out", "Paid in"] if two else ["Amount"]

    def figure(value):
        text = f"{value:,.2f}"
        return text.translate(str.maketrans(",.", ".,")) if style.comma else text

    def amount_cells(value):
        if two:
            return [(places[value > 0], figure(abs(value)))]
        forms = {"signed": "-{}", "brackets": "({})", "trailing": "{}-"}
        return [(-480, (forms[style.sides] if value < 0 else "{}").format(figure(abs(value))))]

    def header():
        heads = zip([*places, -560], [*names, *["Balance"] * has_balance], strict=False)
        heads = [(-x - 62 if style.headings_left else x, name) for x, name in heads]
        pdf.line((40, "Date"), (105, "Description"), *heads, bold=True, down=24).rule()

    def balance_line(label):
        pdf.line(
            (105, label), (-560 if has_balance else -480, figure(balance)), bold=True, down=style.spacing + 3
        )

    def footer():
        pdf.y = 40
        pdf.line((40, "Harbour Bank plc, registered in England 1026167"), (-560, f"Page {page}"))

    pdf.line((40, "Harbour Bank"), (-560, "Account 12345678"), bold=True)
    pdf.line((40, "Statement period 15 December 2025 to 14 January 2026"))
    pdf.line((40, "Overdraft limit"), (-220, figure(500)), down=24).line(
        (40, "Interest rate"), (-220, "1.25%")
    )
    header()
    balance_line("Opening balance")
    for at, entry in enumerate(listed):
        is_new_day = not at or entry.day != listed[at - 1].day
        if pdf.y < 110:
            if style.carries:
                balance_line("Balance carried forward")
            footer()
            page += 1
            pdf.new_page().line((40, "Harbour Bank"), (-560, "Account 12345678"), bold=True)
            header() if style.repeats_header else pdf.line(down=14)
            if style.carries:
                balance_line("Balance brought forward")
        balance += entry.amount
        if at == skip:
            continue
        ends_day = at + 1 == len(listed) or entry.day != listed[at + 1].day
        cells = amount_cells(entry.amount)
        cells += [(-560, figure(balance))] * (has_balance and (ends_day or style.balance == "each row"))
        day = [(40, entry.day.strftime(style.dates))] * (is_new_day or not style.date_once)
        is_even = style.spacing == 11 and style.figures_on != "middle"
        top = pdf.y - (11 if is_even else max(style.spacing, 14))
        for number, text in enumerate(entry.lines):
            pdf.y = top - number * (11 if is_even else 10)
            pdf.line((105, text), down=0)
        bottom = pdf.y
        pdf.y = (top + bottom) / 2 if style.figures_on == "middle" else top
        pdf.line(*day, down=0)
        pdf.y = bottom if style.figures_on == "last" else pdf.y
        pdf.line(*cells, down=0)
        pdf.y = bottom
        if style.ruled:
            pdf.rule()
    balance_line("Closing balance")
    pdf.line(
        (40, "Deposits are protected up to 85,000.00 by the compensation scheme. Call us for details."),
        down=30,
    )
    footer()
    return pdf.content()


def scan():
    from PIL import Image

    content = io.BytesIO()
    Image.new("L", (60, 80), 230).save(content, "PDF")
    return content.getvalue()
