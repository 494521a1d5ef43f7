"""Every command totals in the same way, and an explicit sum is obeyed with a caution."""

import pytest

from core.errors import UserError
from core.sheets.operations import clean, compare, convert, filter_rows, merge, pivot, run_query, split
from tests.support.operations import perform, said, workbook_of
from tests.support.tables import tables_of

HEADCOUNT = "Month,Team,Headcount|2025-01-01,a,41|2025-01-01,b,61|2025-02-01,a,42|2025-02-01,b,65"
ORDERS = (
    "Order,Region,Item,Qty,Order "
    "Total|S1,N,Pen,1,266|S1,N,Ink,2,266|S2,S,Pen,3,370|S2,S,Pad,1,370|S3,N,Ink,1,15"
)
SHOP = (
    "Name,Country,Total,Lineitem name,Lineitem "
    "price|#1,US,110,Mug,10|#1,,,Hat,100|#2,DE,210,Mug,10|#2,,,Hat,200"
)
SCENARIOS = "Team,Scenario,Amount|a,Actual,1200|a,Budget,1000|b,Actual,830|b,Budget,900"
COUNTRIES = "Country,GDP|France,2900|World,101000|Italy,2100|Japan,4200"
STATEMENT = (
    "Account,Nov|Income,|Sales,820|Fees,35|Total Income,855|Expenses,|Rent,55|Wages,365|Total Expenses,420"
)


@pytest.fixture
def ask(table, tmp_path):
    return lambda operation, text, words, **others: perform(operation, table(text, **others), words, tmp_path)


@pytest.mark.parametrize(
    ("text", "question", "rows"),
    [
        (HEADCOUNT, "Headcount by Team", [["b", 65], ["a", 42]]),
        (HEADCOUNT, "total Headcount", [[107]]),
        (HEADCOUNT, "Headcount by month", [["2025-01", 102], ["2025-02", 107]]),
        (HEADCOUNT, "Headcount in January", [[102]]),
        (ORDERS, "Order Total by Region", [["S", 370], ["N", 281]]),
        (ORDERS, "Order Total where Item = Ink", [[281]]),
        (ORDERS, "average Order Total, Qty", [[217, 8]]),
        (SHOP, "Total where Lineitem name = Hat", [[320]]),
        (SHOP, "count by Country", [["DE", 2], ["US", 2]]),
        (SHOP, "Lineitem price by Lineitem name", [["Hat", 150], ["Mug", 10]]),
        (SCENARIOS, "Amount", [["Actual", 2030], ["Budget", 1900]]),
        (SCENARIOS, "Variance by Team", [["a", 200], ["b", -70]]),
        (COUNTRIES, "GDP", [[9200]]),
        (COUNTRIES, "GDP where Country = World", [[101000]]),
        (STATEMENT, "Nov", [["Costs", 420], ["Income", 855]]),
        ("Region,Sales Rep,Revenue|N,Ann,9000|S,Ben,100", "sales by region", [["N", 9000], ["S", 100]]),
        ("Shop,Revenue,Cost|a,1000,900|a,3000,1100|b,500,250", "margin by shop", [["a", 0.5], ["b", 0.5]]),
        ("User,Duration|Ben,00:30:00|Ben,00:45:00", "duration by user", [["Ben", 1.25]]),
        ("Date,Revenue|2025-03-10,100|2026-03-10,250|2026-04-10,50", "revenue in March", [[250]]),
    ],
)
def test_each_figure_adds_up_in_its_own_way(ask, text, question, rows):
    assert ask(pivot, text, question).data["rows"] == rows


def test_groups_that_overlap_have_no_shares_and_say_why(ask):
    outcome = ask(pivot, ORDERS, "Order Total by Item")
    assert "651 overall" in outcome.headline and "Share" not in outcome.preview.columns
    assert "counts in full under each" in outcome.warnings[0]


@pytest.mark.parametrize(
    ("text", "figure", "total", "caution"),
    [
        (HEADCOUNT, "Headcount", 209, "is a balance"),
        (ORDERS, '"Order Total"', 1287, "repeats on the rows of each Order"),
        (SHOP, '"Lineitem price"', 320, "is a price or a rate"),
        (SCENARIOS, "Amount", 3930, "holds Actual and Budget"),
    ],
)
def test_an_explicit_sum_is_obeyed_with_a_caution(ask, text, figure, total, caution):
    for outcome in (
        ask(pivot, text, f"sum {figure}"),
        ask(run_query, text, f"SELECT sum({figure}) FROM data"),
    ):
        assert outcome.data["rows"] == [[total]] and caution in outcome.warnings[0]


def test_a_sound_query_gets_no_caution(ask):
    assert not ask(run_query, HEADCOUNT, "SELECT Month, sum(Headcount) FROM data GROUP BY 1").warnings
    assert not ask(run_query, "Qty,Price|2,5|3,7", "SELECT sum(Qty * Price) FROM data").warnings


def test_a_looked_up_budget_counts_once(ask, tmp_path):
    actuals = (
        "Date,Category,Amount|2026-11-01,Rent,600|2026-11-15,Rent,650|2026-11-03,Fuel,300|2026-11-20,Fuel,400"
    )
    merged = ask(merge, actuals, "on Category", budget="Category,Budget|Rent,1000|Fuel,500")
    tables = tables_of(tmp_path, merged.saved.table)
    assert perform(pivot, tables, "Amount, Budget", tmp_path).data["rows"] == [[1950, 1500]]


def test_an_exact_key_wins_over_one_in_another_case(ask):
    outcome = ask(merge, "Id,Amount|a1B,5|A1b,6|c1c,7", "on Id", owners="Id,Owner|a1B,Ann|A1b,Bob|C1C,Cy")
    assert [row[2] for row in workbook_of(outcome)["Merged"][1:]] == ["Ann", "Bob", "Cy"]
    changed = ask(compare, "Id,Amount|a1B,5|A1b,6", "on Id", later="Id,Amount|A1b,60|a1B,50")
    assert changed.details[1:] == ["a1B: Amount 5 → 50", "A1b: Amount 6 → 60"]


def test_times_in_two_files_are_compared_as_moments(ask):
    west = "Id,At|a,2024-01-31T09:00:00-08:00|b,2024-01-31T10:00:00-08:00"
    outcome = ask(compare, west, "on Id", utc="Id,At|a,2024-01-31T17:00:00Z|b,2024-01-31T10:00:00Z")
    assert (outcome.data["same"], outcome.data["changed"]) == (1, 1)


def test_a_cell_that_excel_cuts_is_reported(ask):
    assert "32,767" in " ".join(ask(convert, f"Id,Text|1,{'x' * 40_000}|2,y", "xlsx").saved.notes)


@pytest.mark.parametrize("condition", ["(" * 900 + "Team = a" + ")" * 900, "not " * 2001 + "Team = b"])
def test_deep_conditions_get_an_answer_or_a_plain_refusal(ask, condition):
    try:
        assert ask(filter_rows, HEADCOUNT, condition).data["row_count"] == 2
    except UserError as error:
        assert "brackets inside one another" in str(error)


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    import xlsxwriter

    path = tmp_path_factory.mktemp("staff") / "staff.xlsx"
    with xlsxwriter.Workbook(path) as book:
        for name in ("Staff", "Secret"):
            sheet = book.add_worksheet(name)
            rows = [["Name", "Region", "Salary", "Days"], ["Ann", "N", "71234", 3], [name, "S", "58765", 4]]
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
            sheet.set_column(2, 2, options={"hidden": True})
        sheet.hide()
    return path


@pytest.mark.parametrize(
    ("operation", "words"), [(split, "by Region"), (filter_rows, "Days > 0"), (clean, ""), (convert, "xlsx")]
)
def test_hidden_columns_and_sheets_stay_out_of_generated_files(staff, tmp_path, operation, words):
    outcome = perform(operation, tables_of(tmp_path, staff), words, tmp_path)
    written = str([workbook_of(outcome), outcome.preview, outcome.data, outcome.headline])
    assert (
        "71234" not in written
        and "Secret" not in workbook_of(outcome)
        and "hidden in staff.xlsx: Salary" in said(outcome)
    )
    assert "71234" in str(
        workbook_of(perform(operation, tables_of(tmp_path, staff, hidden="keep"), words, tmp_path))
    )
