"""The headline never adds up what doesn't add up."""

from datetime import date, timedelta

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun"]


def day(offset):
    return date(2024, 1, 1) + timedelta(offset)


def headline(text):
    return text.splitlines()[0]


def test_currencies_are_totalled_apart(tell):
    rows = [["a", "USD", 10], ["b", "USD", 25], ["c", "JPY", 9000], ["d", "USD", 7]]
    text = tell(["Customer", "Currency", "Amount"], *rows)
    assert headline(text) == "Amount USD 42 · JPY 9,000"
    assert "2 currencies are mixed" in text


def test_a_converted_column_is_preferred(tell):
    rows = [["a", "USD", 10, 8], ["b", "JPY", 9000, 45], ["c", "GBP", 7, 7]]
    assert headline(tell(["Customer", "Currency", "Amount", "Amount GBP"], *rows)) == "Amount GBP 60"


def test_units_are_totalled_apart(tell):
    rows = [["Flour", 50, "kg"], ["Milk", 20, "l"], ["Sugar", 35, "kg"]]
    assert headline(tell(["Item", "Quantity", "Unit"], *rows)) == "Quantity kg 85 · l 20"


def test_an_all_category_is_not_counted_twice(tell):
    sales = {"All": 60, "North": 10, "South": 20, "West": 30}
    rows = [
        [product, region, value * n] for region, value in sales.items() for n, product in ((1, "x"), (2, "y"))
    ]
    assert headline(tell(["Product", "Region", "Sales"], *rows)) == "Sales 180"


def test_a_small_category_named_all_is_kept(tell):
    rows = [["Adults", 500], ["All", 40], ["Children", 300]]
    assert headline(tell(["Audience", "Sales"], *rows)) == "Sales 840"


def test_a_price_series_is_followed_and_not_summed(tell):
    text = tell(["Date", "ACME"], *([day(n), f"{100 + n / 2:.2f}"] for n in range(41)))
    assert headline(text) == "10 Feb 2024: ACME 120"
    assert "ACME rose 20% since 1 Jan 2024, from 100." in text


def test_several_price_series_are_not_averaged_together(tell):
    rows = [
        [day(n), name, base + n * step]
        for n in range(11)
        for name, base, step in (("AA", 50, 1), ("BB", 200, -2))
    ]
    text = tell(["Date", "Ticker", "Close"], *rows)
    assert "AA rose 20%" in text and "BB fell 10%" in text and "Average" not in text


def test_headcount_is_not_summed_over_months(tell):
    rows = [
        [date(2024, month, 1), team, size + month]
        for month in range(1, 7)
        for team, size in (("a", 20), ("b", 30))
    ]
    assert headline(tell(["Month", "Team", "Headcount"], *rows)) == "Jun 2024: Headcount 62"


def test_stock_is_valued_and_checked_against_its_reorder_level(tell):
    rows = [["Bolt", 100, 20, "0.50"], ["Nut", 5, 20, "0.20"], ["Gear", 30, 10, "12.00"]]
    text = tell(["Item", "On hand", "Reorder level", "Unit cost"], *rows)
    assert headline(text) == "Value 411 · On hand 135"
    assert "Value is On hand × Unit cost." in text and "• Nut is below its reorder level." in text


def test_a_price_list_is_averaged(tell):
    rows = [["Tea", "4.00", "1.50"], ["Coffee", "6.00", "2.50"], ["Cocoa", "5.00", "2.00"]]
    assert headline(tell(["Product", "Price", "Cost"], *rows)) == "Average price 5 · Average cost 2"


def test_a_survey_is_averaged_and_its_questions_are_not_quarters(tell):
    rows = [
        [team, base + n % 2, 3 + n % 2, 1 + n % 4]
        for n in range(20)
        for team, base in (("Ops", 1), ("Dev", 4))
    ]
    text = tell(["Team", "Q1", "Q2", "Q3"], *rows)
    assert headline(text).startswith("Average Q1 3 ")
    assert "Q1 averages 4.5 for Dev, 1.5 for Ops." in text


def test_a_bank_statement_shows_money_in_and_out(tell):
    rows = [[day(0), "Pay", 900, 900], [day(1), "Rent", -500, 400], [day(2), "Food", -150, 250]]
    text = tell(["Date", "Payee", "Amount", "Balance"], *rows)
    assert headline(text) == "Money out 650 · Money in 900 · Net 250"


def test_a_journal_is_checked_for_balance(tell):
    rows = [["Cash", 120, ""], ["Fees", "", 120], ["Rent", 75, ""], ["Bank", "", 75]]
    text = tell(["Account", "Debit", "Credit"], *rows)
    assert "Debits equal credits." in text and "Blanks" not in text
    assert "Total debit is 30 more than total credit." in tell(
        ["Account", "Debit", "Credit"], *rows, ["Tax", 30, ""]
    )


def test_income_is_not_added_to_expenses(tell):
    rows = [["Income", 700], ["Expense", 210], ["Expense", 90], ["Income", 300]]
    assert headline(tell(["Type", "Amount"], *rows)) == "Income 1,000 · Expense 300 · Net 700"


def test_a_profit_and_loss_account_with_months_across(tell):
    text = tell(
        ["Line", *MONTHS],
        ["Revenue", 1000, 1100, 1200, 1300, 1400, 1500],
        ["Cost of sales", *[-400] * 6],
        ["Salaries", *[-650] * 6],
        ["Headcount", *[12] * 6],
    )
    assert headline(text) == "Revenue 7,500 · Costs 6,300 · Net 1,200 · Margin 16.0%"
    assert "Revenue rose 50% from Jan to Jun." in text and "There was a loss in Jan." in text


def test_a_sales_department_is_not_revenue(tell):
    rows = [["Sales", 100, 110, 130], ["Marketing", 50, 50, 55], ["Legal", 20, 25, 20]]
    assert headline(tell(["Department", *MONTHS[:3]], *rows)) == "Total 560"


def test_years_across_headline_the_latest(tell):
    text = tell(["Region", "2022", "2023"], ["North", 100, 170], ["South", 100, 80])
    assert headline(text) == "2023: Total 250"
    assert "Total rose 25% in 2023 on 2022, led by North (+70)." in text


def test_unlike_indicators_are_not_added(tell):
    rows = [
        ["Visitors", 900, 950, 990],
        ["Orders", 20, 25, 30],
        ["Conversion rate", "0.022", "0.026", "0.030"],
    ]
    text = tell(["KPI", *MONTHS[:3]], *rows)
    assert "Orders rose 50% since Jan" in text and "Total" not in text


def test_actual_is_set_against_the_budget_so_far(tell):
    rows = [
        [m, team, 100, spent if m in MONTHS[:3] else ""]
        for m in MONTHS
        for team, spent in (("IT", 140), ("HR", 90))
    ]
    text = tell(["Month", "Team", "Budget", "Actual"], *rows)
    assert "Actual came in 90 (15%) over the budget of 600." in text
    assert (
        "Most over: IT (+120, 40%); most under: HR (-30, 10%)." in text
        and "Actual figures end in Mar" in text
    )


def test_scenarios_in_one_column_are_not_added(tell):
    rows = [["IT", "Actual", 120], ["IT", "Budget", 100], ["HR", "Actual", 45], ["HR", "Budget", 50]]
    text = tell(["Team", "Scenario", "Amount"], *rows)
    assert headline(text) == "Actual 165 · Budget 150" and "15 (10%) over the budget of 150" in text


def test_actual_and_budget_under_each_month(tell):
    header = ["Team", "Jan Actual", "Jan Budget", "Feb Actual", "Feb Budget"]
    text = tell(header, ["IT", 110, 100, 130, 100], ["HR", 45, 50, 45, 50])
    assert headline(text) == "Actual 330 · Budget 300" and "30 (10%) over the budget of 300" in text


def test_the_files_own_bottom_line_is_used(tell):
    rows = [["Revenue", 910, 1020], ["Rent", 130, 130], ["Salaries", 415, 425], ["Net profit", 365, 465]]
    text = tell(["Line", "2022", "2023"], *rows)
    assert headline(text) == "2023: Revenue 1,020 · Costs 555 · Net profit 465 · Margin 45.6%"


def test_figures_per_capita_are_not_added(tell):
    rows = [
        [name, "GDP per capita", value] for name, value in (("Peru", 6100), ("Chile", 13200), ("Kenya", 1900))
    ]
    assert headline(tell(["Country", "Subject", "2020"], *rows)) == "Average 2020 GDP per capita 7,067"


def test_a_running_count_is_not_summed(tell):
    assert (
        headline(tell(["Date", "Cases"], *([day(n), n * n] for n in range(30)))) == "30 Jan 2024: Cases 841"
    )


def test_exchange_rates_are_not_summed(tell):
    rows = [[day(n), f"{1.08 + n % 3 / 100:.2f}"] for n in range(12)]
    assert headline(tell(["Date", "USD"], *rows)) == "12 Jan 2024: USD 1.1"


def test_a_salary_is_income_in_a_household_budget(tell):
    rows = [["Salary", 3000, 3000], ["Rent", 1000, 1000], ["Groceries", 410, 390]]
    assert headline(tell(["Item", "Jan", "Feb"], *rows)).startswith("Salary 6,000 · Costs 2,800")


def test_a_list_of_key_figures_is_not_summed(tell):
    rows = [["Visitors", 9100], ["Orders", 340], ["Churn rate", "0.03"]]
    assert headline(tell(["Item", "Value"], *rows)) == "Visitors 9,100 · Orders 340 · Churn rate 3.0%"
