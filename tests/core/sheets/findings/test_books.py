"""What accountants and operations people check first, in the files that they keep."""

from datetime import date, timedelta

import pytest

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul"]


def day(offset):
    return date(2024, 1, 1) + timedelta(offset)


def test_an_order_total_on_each_line_is_counted_once(tell):
    rows = [[f"#{n}", day(n), 100 + n, item] for n in range(10) for item in ("Desk", "Lamp")]
    text = tell(["Name", "Date", "Order total", "Item"], *rows)
    assert text.startswith("Order total 1,045\n") and "so it counts once for each." in text


def test_the_same_fee_each_month_is_counted_each_month(tell):
    rows = [[date(2024, month, 1), f"Firm {n}", 100 + n] for month in (1, 2) for n in range(10)]
    assert tell(["Date", "Customer", "Total"], *rows).startswith("Total 2,090\n")


def test_cancelled_and_unpaid_rows_are_named(tell):
    rows = [["Paid", 500], ["Cancelled", 200], ["Overdue", 250], ["Partially refunded", 50]]
    text = tell(["Status", "Amount"], *rows)
    assert "⚠ Amount includes 200 marked Cancelled; the rest is 800." in text
    assert "• Overdue (250) makes up 25% of amount." in text


@pytest.mark.parametrize(
    ("amount", "header", "sides"), [("Umsatz", "Soll/Haben", "SH"), ("Amount", "D/C", "DC")]
)
def test_a_column_of_initials_gives_each_row_its_side(tell, amount, header, sides):
    rows = [["Rent", 900, sides[0]], ["Pay", 2400, sides[1]], ["Food", 50, sides[0]]]
    assert tell(["Text", amount, header], *rows).startswith("Debits 950 · Credits 2,400\n")


def test_groups_of_countries_are_not_added_to_their_members(tell):
    rows = [["Euro area", 300], ["France", 70], ["Low income", 90], ["South Africa", 60], ["World", 800]]
    text = tell(["Country", "Exports"], *rows, ["India", 140])
    assert text.startswith("Exports 270\n") and text.count("twice") == 1
    assert "Left out “World”, “Euro area” and 1 more in Country" in text


def test_a_total_among_groups_of_countries_is_left_out_too(tell):
    places = [("France", 70), ("Total", 905), ("EU27", 300), ("India", 140), ("Kenya", 20)]
    rows = [[flow, place, value] for place, value in places for flow in ("Goods", "Services")]
    assert tell(["Kind", "Country", "Exports"], *rows).startswith("Exports 460\n")


def test_totals_that_head_their_groups_tell_income_from_costs(tell):
    income = [["Revenue", 91530], ["Products", 61010], ["Services", 30520]]
    costs = [["Costs", 57650], ["People", 48401], ["Core", 44000], ["Temps", 4401], ["Premises", 9249]]
    assert tell(["Line", "Amount"], *income, *costs).startswith("Revenue 91,530 · Costs 57,650 · Net 33,880")


def test_ageing_without_a_total_column(tell):
    header = ["Customer", "Current", "1-30 days", "31-60 days", "61-90 days", "Over 90"]
    text = tell(header, ["Ash", 400, 110, "", "", 20], ["Elm", 200, "", 90, "", 180])
    assert text.startswith("Total 1,000\n• 400 is overdue, 40% of the total.") and "Blanks" not in text
    assert "The oldest band, Over 90, holds 200 (20%), led by Elm (180)." in text


@pytest.mark.parametrize("order", [1, -1])
def test_a_gap_in_a_running_balance(tell, order):
    amounts = [-300, 50, -20, 400, -75, -30, 60, -45]
    rows = [[day(n), amount, 500 + sum(amounts[: n + 1])] for n, amount in enumerate(amounts)]
    del rows[4]
    text = tell(["Date", "Amount", "Balance"], *rows[::order])
    assert "Balance closed at 540; the lowest was 200 on 1 Jan 2024." in text
    assert f"doesn't follow from the one before on 1 row: {'C6' if order > 0 else 'C4'}." in text


def test_the_entry_that_is_out_of_balance(tell):
    rows = [
        row for n in range(8) for row in ([n + 1, "Rent", 70 + n], [n + 1, "Bank", -70 - n + 9 * (n == 4)])
    ]
    assert "⚠ Out of balance: Journal 5 (by 9)." in tell(["Journal", "Account", "Amount"], *rows)


def test_a_claim_made_twice_under_a_new_number(tell):
    rows = [[f"C{n}", day(n), ("Ann", "Bo")[n % 2], 40 + 7 * n] for n in range(30)]
    text = tell(["Claim No", "Date", "Person", "Amount"], *rows, ["C99", *rows[0][1:]])
    assert "Row 32 repeats row 2 apart from Claim No, worth 40." in text


def test_a_slip_in_one_line_of_a_budget(tell):
    text = tell(["Cost centre", *MONTHS], ["IT", *[9000] * 7], ["Legal", 300, 300, 3000, *[300] * 4])
    assert "⚠ Legal has 3,000 in Mar, 10 times the usual 300." in text


def test_pay_less_its_deductions(tell):
    rows = [
        [f"P{n}", 3000 + 170 * n, 610 + n * n, 95 + n % 4, 2295 + 170 * n - n * n - n % 4] for n in range(9)
    ]
    assert "Gross − Tax − Pension = Net on every row." in tell(
        ["Name", "Gross", "Tax", "Pension", "Net"], *rows
    )


def test_a_line_that_goes_against_a_level_total(tell):
    rows = [["Web", *range(400, 1100, 100)], ["Shop", *range(700, 0, -100)]]
    assert "Shop fell 67% from the first 3 months to the last 3 (-1,200)." in tell(
        ["Channel", *MONTHS], *rows
    )


def test_a_discount_that_loses_money(tell):
    rows = [[200 + n, (0, 0.5)[n % 2], (60, -30)[n % 2]] for n in range(10)]
    assert "Discount 50% loses 150 on 1,025 of sales." in tell(["Sales", "Discount", "Profit"], *rows)


def test_a_rate_is_weighted_by_what_it_is_a_rate_of(tell):
    runs = [("L1", 1000, 10), ("L1", 100, 2), ("L2", 1000, 80), ("L2", 100, 10)] * 5
    rows = [[line, units, bad, bad / units] for line, units, bad in runs]
    assert "8.2% for L2, 1.1% for L1." in tell(["Line", "Units", "Bad pieces", "Defect rate"], *rows)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([["Payee", "Amount"], ["a", "$10"], ["b", "€7"], ["c", "$25"]], "Amount $35 · €7\n"),
        ([["Item", "Qty", "UoM"], ["a", 50, "kg"], ["b", 20, "l"], ["c", 35, "kg"]], "Qty kg 85 · l 20\n"),
        ([["Way", "Qty"], ["IN", 50], ["OUT", 20], ["IN", 35]], "Qty out 20 · Qty in 85 · Net 65\n"),
        ([["Team", "Resolution hours"], ["a", 4], ["b", 30], ["a", 11]], "Average resolution hours 15\n"),
        (
            [["Team", "Budget YTD", "Actual YTD", "Budget"], ["a", 50, 70, 99], ["b", 50, 40, 99]],
            "10 (10%) over",
        ),
        (
            [["Shop", "This year", "Last year"], ["a", 3000, 2500], ["b", 2500, 5000]],
            "most down: Shop b (-2,500, 50%)",
        ),
        ([["Rep", "Week 1", "Week 2"], ["a", 10, 30], ["b", 20, 15]], "Total 75\n"),
        ([["Period", "Sales"], [202411, 100], [202412, 150]], "Sales rose 50% in Dec 2024 on Nov 2024."),
        ([["£000", "Jan", "Feb"], ["Ash", 500, 520], ["Elm", 70, 90]], "as the file gives them: £000."),
    ],
)
def test_headers_that_change_what_a_figure_means(tell, rows, said):
    assert said in tell(*rows)
