import openpyxl
import pytest

from core.errors import UserError
from core.sheets.operations import variance
from tests.support.operations import perform, said, workbook_of
from tests.support.tables import tables_of, write_xlsx

BOTH = (
    "Account,Type,Budget,Actual|Goods,Income,100,80|Fees,Income,20,25|Staff,Expense,60,70|Site,Expense,10,9"
)
MONTHS = "Account,Jan,Feb,Mar|4000 Sales,1000,1100,1200|6100 Rent,300,300,300|6300 Salaries,400,400,400"
BANKED = (
    "Date,Category,Amount|2026-01-05,Sales,900|2026-01-06,Rent,-300|2026-02-03,Sales,1500|2026-02-06,rent,-330"
    "|2026-02-20,Rent,20|2026-02-27,Taxi,-45"
)


@pytest.fixture(autouse=True)
def no_image(request, monkeypatch):
    """Drawing takes most of the time."""
    if "chart" not in request.node.name:
        monkeypatch.setattr("core.sheets.operations.budgeting._variance.write_png", lambda *_: None)


def lines(outcome):
    return {row[0]: (row[3], row[5]) for row in outcome.data["rows"]}


def test_less_income_and_more_cost_are_adverse_and_the_chart_leads_to_the_net(job):
    found = job(variance, "are we over budget?", bva=BOTH)
    assert found.headline == "Net: 26 against 50, 24 under budget (48%), adverse."
    assert lines(found) == {
        "Goods": (-20, "Adverse"), "Fees": (5, "Favourable"), "Staff": (10, "Adverse"),
        "Site": (-1, "Favourable"),
    }  # fmt: skip
    assert found.image.read_bytes().startswith(b"\x89PNG")
    assert len(openpyxl.load_workbook(found.saved.paths[0])["Variance"]._charts) == 1
    tops = [unseen + above for _, unseen, above, _ in workbook_of(found)["Chart data"][1:]]
    assert tops == [50, 50, 30, 25, 26, 26]


def test_transactions_are_summed_and_meet_only_their_own_months(job):
    found = job(variance, "budget vs actual", plan=MONTHS, spend=BANKED)
    assert lines(found) == {
        "4000 Sales": (300, "Favourable"), "6100 Rent": (10, "Adverse"),
        "6300 Salaries": (-800, "Favourable"), "Taxi": (45, "Adverse"),
    }  # fmt: skip
    assert "Only in the actual figures: Taxi (45)." in said(found)
    assert "With no actual figure: 6300 Salaries (800)." in said(found)
    assert lines(job(variance, "for February", plan=MONTHS, spend=BANKED))["4000 Sales"][0] == 400
    with pytest.raises(UserError, match="no actual figures for that period"):
        job(variance, "for March", plan=MONTHS, spend=BANKED)


def test_a_yearly_budget_is_scaled_unless_it_is_wanted_in_full(job):
    files = {
        "jahr": "Kostenart,Jahresbudget|Miete,12000|Reisen,2400",
        "buchungen": "Datum,Kostenart,Betrag|05.01.2026,Miete,1000|25.02.2026,Miete,1050",
    }
    assert lines(job(variance, **files))["Miete"][0] == 50
    assert lines(job(variance, "in full", **files))["Miete"][0] == -9950


def test_nothing_is_called_adverse_until_the_kind_is_known(job):
    teams = "Department,Scenario,Amount|Sales,Actual,12|Sales,Budget,10|Ops,Actual,8|Ops,Budget,9"
    assert lines(job(variance, teams=teams)) == {"Sales": (2, None), "Ops": (-1, None)}
    assert lines(job(variance, "as costs", teams=teams))["Sales"] == (2, "Adverse")


def test_a_line_is_of_the_kind_that_it_stands_among(job):
    table = "Line,Budget,Actual|Widgets,9,8|Service revenue,5,5|Grants,2,3|Rent,4,4|Gadgets,1,2"
    found = job(variance, plan=table)
    assert [lines(found)[name][1] for name in ("Widgets", "Grants", "Gadgets")] == [
        "Adverse",
        None,
        "Adverse",
    ]
    assert found.headline.startswith("Net of the known lines: 7 against 9") and "Grants" in found.warnings[0]


def test_any_two_columns_can_be_named(job):
    found = job(variance, "2026 vs 2025", years="Account,2025,2026|Sales,100,120|Rent,10,12|Wages,50,49")
    assert found.headline == "Net: 59 against 40, 19 over 2025 (47.5%), favourable."


def test_a_budget_beside_each_transaction_counts_once(job):
    rows = "|".join(
        f"2026-01-{n * n:02},{name},{n * 10},{plan}"
        for n in range(1, 6)
        for name, plan in (("Rent", 90), ("Travel", 200))
    )
    assert lines(job(variance, spend=f"Date,Category,Actual,Budget|{rows}")) == {
        "Rent": (60, "Adverse"), "Travel": (-50, "Favourable"),
    }  # fmt: skip


def test_price_volume_and_mix_add_up_to_the_variance(job):
    table = (
        "Product,Budget Units,Budget Price,Actual Units,Actual Price|A,100,10,150,9|B,100,20,90,22|C,,,10,5"
    )
    found = job(variance, sales=table)
    assert list(found.data["split"].values()) == [30, 600, -300, 50]
    assert found.data["totals"][0]["variance"] == 380


def test_sheets_hold_the_sides_or_the_months(tmp_path):
    plan, spent = (
        [["Line", "Amount"], ["Rent", 10], ["Travel", 5]],
        [["Line", "Amount"], ["Rent", 12], ["Travel", 4]],
    )
    sides = tables_of(tmp_path, write_xlsx(tmp_path / "a.xlsx", Budget=plan, Actuals=spent))
    assert lines(perform(variance, sides, "", tmp_path))["Rent"] == (2, "Adverse")
    head = ["Line", "Budget", "Actual"]
    months = {name: [head, ["Rent", 10, rent], ["Travel", 5, 4]] for name, rent in (("Oct", 11), ("Nov", 13))}
    found = perform(
        variance, tables_of(tmp_path, write_xlsx(tmp_path / "b.xlsx", **months)), "by month", tmp_path
    )
    assert lines(found) == {"Oct": (0, None), "Nov": (2, "Adverse")}


def test_what_is_missing_is_named(job):
    with pytest.raises(UserError, match="no column of figures headed Budget"):
        job(variance, spend=BANKED)
    with pytest.raises(UserError, match="can't follow “wibble”"):
        job(variance, "wibble", bva=BOTH)


def test_a_year_that_has_only_begun_is_set_against_as_much_of_the_other(job):
    months = [(2025, month, 100) for month in range(1, 13)] + [(2026, month, 110) for month in range(1, 4)]
    sales = "|".join(["Date,Product,Sales", *(f"{y}-{m:02}-28,Tea,{amount}" for y, m, amount in months)])
    found = job(variance, "2026 vs 2025", sales=sales)
    assert "330 against 300" in found.headline and "Like for like" in found.warnings[0]
    assert "300 against 330" in job(variance, "2025 vs 2026", sales=sales).headline
    assert "330 against 1,200" in job(variance, "2026 vs 2025 in full", sales=sales).headline
