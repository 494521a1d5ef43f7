import json
import random
from datetime import date
from decimal import Decimal

import pytest

from core.errors import UserError
from core.sheets.reading.formats.pdf import _pages
from tests.support.pdfs import Pdf, Style, entries, scan, statement

ITEMS = (40, -330, -420, -520)
LEDGER = (40, 100, -520)


def figures(found, name):
    return [None if value is None else float(value) for value in found.values(name)]


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 60))]
)
def test_a_statement_in_any_layout_gives_its_entries(read, seed):
    chance = random.Random(seed)
    style, listed = Style.at_random(chance), entries(chance.choice((8, 20, 60)), seed)
    found = read(statement(listed, style))
    assert found.values("Description") == [" ".join(entry.lines) for entry in listed]
    assert found.values("Date") == [entry.day for entry in listed]
    if style.sides == "two columns":
        assert [-value for value in found.values("Paid out") if value] == [
            e.amount for e in listed if e.amount < 0
        ]
    else:
        assert found.values("Amount") == [entry.amount for entry in listed]
    assert found.note("proof")


def test_a_missing_row_is_found_by_the_balance_and_its_page_is_named(read):
    found = read(statement(entries(60), skip=50))
    assert found.main.sheet == "Pages 1–3" and not found.note("proof")
    assert (
        found.note("no_proof").severity == "warning" and "first on page 2" in found.note("no_proof").message
    )


def test_a_missing_last_row_is_found_by_the_closing_balance(read):
    assert "Closing balance" in read(statement(entries(8), skip=7)).note("no_proof").message


def test_line_3_is_not_the_sum_of_lines_1_and_2(read):
    places, items = (
        (40, 70, 200, -400),
        [(1, "Nut", "M4", "60.00"), (2, "Bolt", "M5", "30.00"), (3, "Pin", "", "5.00")],
    )
    found = read(Pdf().rows(places, ("No.", "Item", "Size", "Amount"), *items).content())
    assert figures(found, "Amount") == [60, 30, 5] and not found.note("proof")


def test_a_ruled_cell_beside_several_rows_holds_for_each(read):
    pdf = Pdf().rows((40, 140, -400, -480), ("Date", "Details", "Debit", "Credit"))
    for day in ("13/02/2026", "14/02/2026"):
        for at in range(3):
            pdf.canvas.line(130 if at else 36, pdf.y - 4, 500, pdf.y - 4)
            pdf.rows((40, 140, -400), (day if at == 1 else "", "Shop", "1.00"))
    found = read(pdf.content())
    assert [day.day for day in found.values("Date")] == [13, 13, 13, 14, 14, 14] and "Credit" in found.names


def invoice(*foot):
    pdf = Pdf().rows((40, 200, 360), ("Invoice number", "Date", "Due"), ("1042", "3 May 2026", "2 June 2026"))
    pdf.rows(ITEMS, ("Description", "Qty", "Unit price", "Amount"), bold=True, down=40)
    pdf.rows(ITEMS, ("Design work", "10", "$80.00", "$800.00"), down=20).line((40, "Logo and cards"), down=11)
    pdf.rows(ITEMS, ("Total care plan", "1", "$45.50", "$45.50"), ("Delivery", "", "", "$9.00"), down=20)
    return (
        pdf.rows((360, -520), *foot, down=20)
        .line((40, "Pay within 30 days to account 4411."), down=40)
        .content()
    )


@pytest.mark.parametrize(
    "foot",
    [
        [
            ("Subtotal", "$854.50"),
            ("VAT 20%", "$170.90"),
            ("Total", "$1,025.40"),
            ("Amount due", "$1,025.40"),
        ],
        [("Net", "$854.50"), ("Tax", "$170.90"), ("To pay", "$1,025.40")],
        [("Sales tax", "$170.90"), ("Total", "$1,025.40")],
    ],
)
def test_an_invoice_is_its_lines_without_tax_and_totals(read, foot):
    found = read(invoice(*foot))
    assert found.values("Description") == ["Design work Logo and cards", "Total care plan", "Delivery"]
    assert figures(found, "Amount") == [800, 45.5, 9] and found.note("proof")


def test_a_total_that_the_rows_do_not_reach_is_a_warning(read):
    found = read(invoice(("Total", "$900.00")))
    assert (
        found.main.rows == 3
        and "854.50, but page 1 prints a total of 900.00" in found.note("no_proof").message
    )


def test_an_invoice_of_one_line_comes_before_its_table_of_taxes(read):
    pdf = Pdf().rows((40, -520), ("Description", "Amount"), ("Annual licence", "1.200,00 €"))
    pdf.rows((360, -520), ("Summe netto", "1.200,00 €"), ("MwSt. 19 %", "228,00 €"), ("Gesamt", "1.428,00 €"))
    pdf.rows((40, -200, -300), ("Rate", "Base", "Tax"), down=50).rows(
        (40, -200, -300), ("19 %", "1.200,00", "228,00")
    )
    assert read(pdf.content()).rows == [("Annual licence", Decimal("1200.00"))]


def test_a_statement_of_income_keeps_its_sections_and_loses_its_totals(read):
    pdf, places = Pdf().line((250, "Income statement"), bold=True), (50, -420, -520)
    pdf.line((400, "Year ended 31 December"), down=30).rows(places, ("", "2025", "2024"), bold=True)
    pdf.line((40, "Revenue"))
    pdf.line((50, "Products . . . . . . . ."), (350, "$"), (-420, "9,100"), (450, "$"), (-520, "8,000"))
    pdf.rows(places, ("Services", "1,250", "900")).rows(
        (60, -420, -520), ("Total revenue", "10,350", "8,900")
    )
    pdf.line((40, "Expenses")).rows(places, ("Wages", "4,000", "3,700"), ("Depreciation of property and",))
    pdf.rows(places, ("equipment", "610", "—")).rows((60, -420, -520), ("Total expenses", "4,610", "3,700"))
    found = read(pdf.rows((40, -420, -520), ("Net income", "5,740", "5,200")).content())
    assert [row[:2] for row in found.rows] == [
        *(("Products", 9100), ("Services", 1250)),
        *(("Wages", 4000), ("Depreciation of property and equipment", 610)),
    ]
    assert "2025" in found.names[1] and "2024" in found.names[2] and found.note("proof")


def test_parts_with_titles_of_their_own_are_tables_of_their_own(read):
    pdf = Pdf().line((40, "March 1, 2026 through March 31, 2026"))
    for title, amounts in (("Deposits", ("900.00", "15.25")), ("Withdrawals", ("1.10", "2.20", "30.45"))):
        pdf.line((40, title), bold=True, down=30).rows(LEDGER, ("DATE", "DESCRIPTION", "AMOUNT"))
        pdf.rows(LEDGER, *((f"03/0{day}", "Card payment", amount) for day, amount in enumerate(amounts, 2)))
        pdf.line((40, f"Total {title}"), (-520, sum(map(Decimal, amounts))))
    found = read(pdf.content())
    assert {table.sheet: table.rows for table in found.tables} == {
        "Withdrawals, page 1": 3,
        "Deposits, page 1": 2,
    }
    assert found.values("DATE")[0] == date(2026, 3, 2) and found.note("proof")


def test_each_statement_in_one_file_gives_its_own_year(read):
    pdf = Pdf()
    for month, year in (("Nov", 2025), ("Dec", 2025), ("Jan", 2026)):
        pdf.line((40, f"Statement period 1 {month} {year} to 30 {month} {year}"))
        pdf.rows(LEDGER, ("Date", "Details", "Amount"), (f"12 {month}", "Rent", "9.00"), down=60).new_page()
    assert read(pdf.content()).values("Date") == [date(2025, 11, 12), date(2025, 12, 12), date(2026, 1, 12)]


def test_columns_that_move_from_page_to_page_are_paired_by_name(read):
    pdf = Pdf()
    for places, rows in (
        ((40, -300, -400), [("a", 1, 2), ("b", 3, 4)]),
        ((60, -420, -540), [("c", "", 6), ("d", 7, 8)]),
    ):
        pdf.rows(places, ("Item", "Units", "Cost"), *rows).new_page()
    assert read(pdf.content()).rows == [("a", 1, 2), ("b", 3, 4), ("c", None, 6), ("d", 7, 8)]


def test_a_box_beside_the_table_and_a_watermark_stay_out(read):
    pdf, places = Pdf().line((40, "Statement date 30/04/2026")), (40, 100, -360)
    pdf.rows(places, ("Date", "Details", "Amount"), down=30)
    for day, aside in (
        (13, "Your limit 5,000.00"),
        (14, ""),
        (15, "Call us on 0345 300"),
        (16, ""),
        (17, ""),
    ):
        pdf.line((40, f"{day}/04"), (100, "Shop"), (-360, "10.00"), *[(440, aside)] * bool(aside))
    pdf.canvas.rotate(40)
    pdf.canvas.drawString(560, 450, "COPY 2026")
    assert {row[1:] for row in read(pdf.content()).rows} == {("Shop", 10)}


def test_the_text_beside_a_table_on_a_page_of_two_columns_stays_out(read):
    prose, rows = (
        "and prices rose in most of the regions that year",
        [("North", 1), ("South", 2), ("East", 4)],
    )
    pdf = Pdf().rows((40, 320, -520), *((prose, *row) for row in (("Region", "Output"), *rows)))
    assert read(pdf.content()).rows == rows


def test_a_typewritten_listing_whose_columns_nearly_touch(read):
    lines = (
        "NAME         CURRENT  OVERDUE",
        "ALPHA INC.  1,200.00   300.00",
        "BETA 2000      10.00    20.00",
    )
    pdf = Pdf("Courier").rows((40,), *((line,) for line in (*lines, "GAMMA & CO  1,075.00     5.00")))
    assert figures(read(pdf.line((40, "DELTA & SON 2,000.00     1.00")).content()), "CURRENT") == [
        1200,
        10,
        1075,
        2000,
    ]


def test_dates_that_are_titles_become_a_column(read):
    pdf = Pdf().rows((40, -520), ("Description", "Amount"))
    for day in ("2 March 2026", "5 March 2026"):
        pdf.line((40, day), bold=True, down=22).rows((40, -520), ("Bakery", "-4.20"), ("Refund", "+10.00"))
    assert read(pdf.content()).values("Date") == [date(2026, 3, day) for day in (2, 2, 5, 5)]


def test_dates_under_each_description_become_a_column(read):
    pdf = Pdf().rows((40, -520), ("Description", "Amount"))
    for day in (2, 5):
        pdf.rows((40, -520), ("Bakery", "-4.20"), down=22).line(
            (40, f"{day} March 2026 | Card 4417"), down=11
        )
    assert read(pdf.content()).values("Date") == [date(2026, 3, 2), date(2026, 3, 5)]


def test_a_table_of_words_alone(read):
    rows = [("Ana", "Oslo", "Sales"), ("Bo", "Lima", "Legal"), ("Cy", "Rome", "Audit")]
    assert read(Pdf().rows((40, 200, 360), ("Name", "City", "Team"), *rows).content()).rows == rows


def test_a_scanned_page_among_others_is_a_warning(read, tmp_path):
    from PIL import Image

    Image.new("L", (6, 8)).save(tmp_path / "page.png")
    pdf = Pdf().rows((40, -300), ("Item", "Cost"), ("a", "1.00"), ("b", "2.00")).new_page()
    pdf.canvas.drawImage(tmp_path / "page.png", 0, 0, 595, 842)
    assert "page 2" in read(pdf.content()).note("unread_pages").message


REFUSALS = {
    "is a scan or a photo": scan,
    "is locked with a password": lambda: Pdf(encrypt="secret").line((40, "a")).content(),
    "damaged or incomplete": lambda: statement(entries(5))[:900],
    "has no table": lambda: Pdf().line((40, "Dear Ana,")).line((40, "We paid 40.00 on 3 May.")).content(),
    "has 3 pages, and the limit is 2": lambda: Pdf().new_page().new_page().line((40, "a")).content(),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause(read, cause, monkeypatch):
    monkeypatch.setattr(_pages, "MOST_PAGES", 2)
    with pytest.raises(UserError, match=cause):
        read(REFUSALS[cause]())


def test_a_password_that_only_guards_printing_is_no_lock(read):
    from reportlab.lib.pdfencrypt import StandardEncryption

    pdf = Pdf(encrypt=StandardEncryption("", "owner", canPrint=0))
    assert read(pdf.rows((40, -300), ("Item", "Cost"), ("a", 1), ("b", 2)).content()).main.rows == 2


@pytest.mark.slow
@pytest.mark.parametrize("index", range(9))
def test_the_public_corpus(shared, read, index):
    folder = shared / "corpus" / "pdfs"
    case = json.loads((folder / "expected.json").read_text())[index]
    if "refuse" in case:
        with pytest.raises(UserError, match=case["refuse"]):
            read(folder / case["file"])
        return
    found = read(folder / case["file"])
    assert found.main.rows == case["rows"]
    for heading, expected in zip(case["columns"], case["sums"], strict=True):
        name = next(name for name in found.names if heading.casefold() in name.casefold())
        assert abs(sum(filter(None, figures(found, name)))) == pytest.approx(expected)
