"""Where the layout is in doubt, or the table is one of several, the reply says so and claims no more."""

from datetime import date

import pytest

from core.sheets.cautions import cautions_of
from core.sheets.findings import analyse, report_data, report_page, report_sheets, summarise
from core.sheets.meaning import meaning_of
from core.sheets.questions import Asked, Question, answer
from tests.support.tables import tables_of, write_xlsx

UNSURE = "I can't be sure of the layout, so nothing is added up."
WEEKS = [date(2025, 1, day) for day in (3, 10, 17)]


@pytest.fixture
def book(tmp_path):
    def book(rows=None, **sheets):
        analysis = analyse(meaning_of(tables_of(tmp_path, write_xlsx(tmp_path / "b.xlsx", rows, **sheets))))
        assert report_sheets(analysis, report_page(analysis, date(2025, 6, 1))) and report_data(analysis)
        summary = summarise(analysis)
        return "\n".join([*summary.body, *summary.footer])

    return book


def weekly(scale):
    return [[name, *(n * scale for n in (7 + k, 11 + 3 * k, 5 + k * k))] for k, name in enumerate("PQRS")]


def test_blocks_of_the_same_periods_with_no_names(book):
    rows = [[*hours, *pay[1:]] for hours, pay in zip(weekly(1), weekly(31), strict=True)]
    assert book([["Who", *WEEKS, *WEEKS], *rows]).startswith(f"⚠ {UNSURE} Several blocks")


def test_a_question_and_a_query_carry_the_same_doubt(tmp_path):
    rows = [[*hours, *pay[1:]] for hours, pay in zip(weekly(1), weekly(31), strict=True)]
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "b.xlsx", [["Who", *WEEKS, *WEEKS], *rows]))
    meaning, doubt = meaning_of(tables), "I can't be sure of the layout. Several blocks"
    assert answer(meaning, Question((Asked(meaning.lead[0]),))).cautions[0].startswith(doubt)
    assert cautions_of(tables, 'SELECT sum("2025-01-03") FROM data')[0].text.startswith(doubt)


def test_the_names_of_blocks_under_another_table(book):
    rows = [[*hours, *pay[1:]] for hours, pay in zip(weekly(1), weekly(31), strict=True)]
    first = [["Grade", "Rate"], ["A", 10], ["B", 12], ["C", 15], []]
    text = book([*first, ["", "Hours", "", "", "Pay"], ["Who", *WEEKS, *WEEKS], *rows])
    assert text.startswith("Pay 4,030")


def test_several_columns_with_no_header(tell):
    assert f"{UNSURE} Columns B and C hold" in tell(["Ann", 120, 7100], ["Bo", 45, 310], ["Cy", 980, 52])
    assert tell(["Ann", 120], ["Bo", 45], ["Cy", 980]).startswith("Sum of column B 1,145")


def test_a_grid_of_days_is_not_one_days_total(book):
    days = [*range(25, 32), *range(1, 15)]
    rows = [[f"Task {k}", *(2.5 if (k + d) % 3 == 0 else None for d in days)] for k in range(8)]
    assert UNSURE in book([["Activity", *days], *rows])


def test_a_report_that_goes_on_under_a_spoilt_header(book):
    header = ["Account", "Doc", "Text", "Vendor", "Amount"]
    fuel = [["Fuel", f"D{n}", "diesel", "Esso", 10 + n * n] for n in range(4)]
    power = [["Power", f"E{n}", "meter", "Eon", 31 + n * n] for n in range(3)]
    rows = [header, *fuel, ["Total Fuel", "", "", "", 54], *power, [], ["Power", *header[1:]], *power]
    text = book(rows)
    assert UNSURE in text and "seems to go on" in text


def test_one_sheet_of_several_says_so(book):
    header = ["Item", "Amount"]
    text = book(Jan=[header, ["a", 5], ["b", 9]], Feb=[header, ["a", 7], ["b", 11]])
    assert text.startswith("Both sheets: Amount 32\nSheet Jan only: Amount 14")


def test_one_of_several_like_tables_says_so(book):
    rows = [[f"a{n}", 10 + n * n, "", f"b{n}", 30 + n] for n in range(4)]
    text = book([["January", "", "", "February"], ["Item", "Amount", "", "Item", "Amount"], *rows])
    assert text.startswith("January only: Amount 54")


def test_a_months_title_is_no_entry(book):
    rows = []
    for month, name in enumerate(("Jan", "Feb", "Mar"), 1):
        rows += [[f"{name} 2025"], ["Date", "Item", "Amount"]]
        rows += [*([date(2025, month, day), f"i{day}", day + month] for day in (3, 9, 20)), []]
    assert "blank in" not in book(rows) and book(rows).startswith("Amount 114")


def test_dated_entries_lead_the_list_that_they_look_up(book):
    products = [
        ["SKU", "Name", "Kind", "Price"],
        *([f"S{n}", f"p {n}", "x", 9 + n * 7 % 13] for n in range(20)),
    ]
    sales = [["Date", "SKU", "Amount"], *([date(2025, 1, n + 1), f"S{n}", 5 + n * n] for n in range(12))]
    assert book(Products=products, Sales=sales).startswith("Amount 566")


def test_with_nothing_else_to_say_a_duration_is_averaged(tell):
    rows = [[days, amount] for days, amount in ((7, 180), (31, 210), (10, 950))]
    assert "Days averages 16." in tell(["Days", "Amount"], *rows)


def test_the_summary_leads_its_parts(book):
    parts = {
        name: [["Item", "Qty", "Value"], *([f"{name}{n}", n + 1, size + n * n] for n in range(9))]
        for name, size in (("Dead", 11), ("Slow", 23), ("Fast", 47))
    }
    summary = [["Store", "Value"], ["Oil", 641], ["Parts", 700], ["Total", 1341], ["Sold in the year", 5210]]
    text = book(**parts, Summary=summary)
    assert text.startswith("Value 1,341") and "without the 1 row under it (5,210)" in text


def test_of_two_like_lists_the_totalled_one_leads(book):
    wishes = [["Part", "Shop", "Amount"], *([f"w{n}", "A", 30 + n] for n in range(4))]
    bought = [["Part", "Shop", "Amount"], *([f"b{n}", "B", 7 + n * n] for n in range(5))]
    assert "Amount 65" in book(Wishes=wishes, Bought=[*bought, ["Total", "", 65]]).splitlines()[0]


def test_the_totals_that_other_sheets_print(book):
    sales = [["Customer", "Town", "Amount"], *([f"c{n}", "Ely", 100 + n * n] for n in range(9))]
    fees = [["Bank", "Cost"], ["X", 12], ["Y", 31], ["Total", 43]]
    assert "Other sheets have totals of their own: Fees (Cost 43)." in book(Orders=sales, Fees=fees)


def test_workings_under_a_long_list(book):
    rows = [[f"T{n}", "Ely", "Ann", "Web", 20 + n % 7 * 13] for n in range(35)]
    workings = [["Sum of all", 2065], ["those above fifty", 1570], ["sum of the others", 495]]
    text = book(
        [["Ref", "Town", "Rep", "Channel", "Amount"], *rows, [], *([a, "", "", "", b] for a, b in workings)]
    )
    assert text.startswith("Amount 2,065\n") and "Ties out" in text


def test_a_ledgers_accounts_are_titles_and_keep_like_rows_apart(book):
    rows = [["", "", "Date", "Comment", "Debits", "Credits", "Balance"]]
    for code, name, side in ((1060, "Bank", "Dr"), (2410, "Staff", "Cr"), (2420, "Firm", "Cr")):
        sides = [(540, 0), (180, 0)] if side == "Dr" else [(0, 270), (0, 90)]
        rows += [[code, name, "", "", "", "", 680, side]]
        rows += [
            ["", "", day, "Pay", *pair, 680 + sum(pair), side]
            for day, pair in zip(WEEKS, sides, strict=False)
        ]
        rows += [[]]
    text = book(rows)
    assert text.startswith("Debits 720 · Credits 720") and "repeat" not in text and "Dr" not in text


def test_years_above_the_header_name_the_columns(book):
    rows = [["", 2023, 2024], ["", "Prior year", "Current year"], ["Line", "Year 1", "Year 2"]]
    assert "2024" in book([*rows, ["Rent", 510, 620], ["Power", 75, 81], ["Fuel", 33, 47]]).splitlines()[0]


def test_test_payments_are_named(tell):
    rows = [["Test", 25], ["Test", 27.5], ["Live", 10]]
    assert "includes 52.5 marked Test; the rest is 10" in tell(["Mode", "Amount"], *rows)


def test_ticks_and_shared_surnames_make_no_groups(tell):
    people = [["Ann", "Khan"], ["Bo", "Khan"], ["Cy", "Khan"], ["Di", "Lee"]]
    rows = [[*who, "üüüû"[n], 100 + n * n] for n, who in enumerate(people)]
    text = tell(["First name", "Last name", "Checked", "Amount"], *rows)
    assert "Khan" not in text and "ü" not in text


def test_a_gap_names_its_figure_where_there_are_several(tell):
    rows = [
        ["Revenue", "N", 900, 1000],
        ["Revenue", "S", 520, 500],
        ["Costs", "N", 450, 400],
        ["Costs", "S", 280, 300],
    ]
    assert "Costs most over: " in tell(["Type", "Region", "Actual", "Budget"], *rows)
