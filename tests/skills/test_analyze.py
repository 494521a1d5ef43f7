from pathlib import Path

import openpyxl
import pytest

from tests.support.skills import run_skill
from tests.support.tables import write_csv, write_xlsx

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "sales.xlsx"


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return run_skill("sample", "", tmp_path=tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    return run_skill("analyze", "", EXAMPLE, tmp_path=tmp_path_factory.mktemp("analysed"))


@pytest.fixture
def costs(tmp_path):
    return write_csv(tmp_path / "costs.csv", [["Team", " Cost"], ["=1+1", "0.105"], ["<b>", "0.2"]])


def cells(path):
    return list(openpyxl.load_workbook(path, data_only=True).active.values)


def test_the_sample_is_the_example_file_and_becomes_the_current_one(sample):
    [file], [button] = sample.attachments, sample.buttons
    assert (file.role, button.command) == ("current", "/analyze sales.xlsx")
    assert cells(file.path) == cells(EXAMPLE)


@pytest.mark.parametrize(
    "planted",
    ["Filing cabinet loses", "for Reseller", "led by West", "repeats row", "Norht", "fails on 1 row"],
)
def test_what_the_sample_hides_is_found(analysed, planted):
    assert planted in " ".join(finding["text"] for finding in analysed.data["findings"])


def test_the_reply_fits_a_phone_and_ties_to_the_files_own_total(analysed):
    table = analysed.data["tables"][0]
    sums = {column["name"]: column["sum"] for column in table["columns"]}
    assert sums["Revenue"] == cells(EXAMPLE)[-1][7] and sums["Date"] is None
    assert (
        len(analysed.text.splitlines()) <= 13
        and f"Read Orders {table['range']} of sales.xlsx" in analysed.text
    )
    assert not analysed.ask_agent


def test_the_workbook_has_native_charts_addresses_and_sql(analysed):
    image, workbook = analysed.attachments
    book = openpyxl.load_workbook(workbook.path)
    assert image.path.read_bytes().startswith(b"\x89PNG")
    assert book.sheetnames == ["Summary", "Breakdowns", "Findings", "Issues", "Columns", "SQL"]
    assert len(book["Breakdowns"]._charts) == 4
    [broken] = [finding for finding in analysed.data["findings"] if finding["kind"] == "relation"]
    assert broken["cells"][0] in [cell.value for cell in book["Issues"]["E"]]
    assert broken["sql"] in [cell.value for cell in book["SQL"]["B"]]


def test_data_is_unrounded_and_cell_text_stays_text(costs, tmp_path):
    reply = run_skill("analyze", "", costs, tmp_path=tmp_path)
    cost = {"name": "Cost", "type": "decimal", "nulls": 0, "sum": 0.305, "min": 0.105, "max": 0.2}
    assert reply.data["tables"][0]["columns"][1] == cost
    sheet = openpyxl.load_workbook(reply.attachments[-1].path)["Breakdowns"]
    assert [cell.data_type for cell in sheet["A"] if cell.value == "=1+1"] == ["s"]


def test_other_sheets_are_named_and_not_added_in(tmp_path):
    main = [["Team", "Cost"], *([f"Team {n}", 20 + n * n] for n in range(8))]
    path = write_xlsx(tmp_path / "two.xlsx", Now=main, Before=main[:3])
    reply = run_skill("analyze", "", path, tmp_path=tmp_path)
    assert (
        "Cost 300" in reply.text
        and "Not included: sheet Before (2 rows). To switch, add sheet=Before." in reply.text
    )
    assert [table["columns"][1]["sum"] for table in reply.data["tables"]] == [300, 41]


@pytest.mark.parametrize("has_model", [True, False])
def test_a_question_that_needs_judgement_goes_to_the_agent_or_gets_the_analysis(costs, tmp_path, has_model):
    reply = run_skill(
        "analyze", "costs.csv why so high?", costs, tmp_path=tmp_path, request={"has_model": has_model}
    )
    assert (
        reply.ask_agent
        and ("As a question: The file shows what happened, not why" in reply.text) != has_model
    )


def test_the_agent_can_be_asked_always(costs, tmp_path):
    assert run_skill("analyze", "", costs, tmp_path=tmp_path, always_ask=True).ask_agent


def test_financial_sample(shared, tmp_path):
    reply = run_skill("analyze", "", shared / "corpus/tables/Financial Sample.xlsx", tmp_path=tmp_path)
    expected = [
        "Financial Sample · 700 rows · Sep 2013–Dec 2014",
        "Sales $118.7M · Profit $16.9M · Margin 14.2%",
        "• Enterprise loses $615K on $19.6M of sales.",
        "• Government brings 44% of sales and 67% of profit.",
        "• Margin is 21.9% with no discount, 9.1% at High.",
        "• Sep–Dec sales rose 37% on 2013",
        "⚠ 2013 has only 4 months: don't compare full years.",
        "✓ No blanks or duplicates. Sales − COGS = Profit on every row.",
    ]
    assert [
        line[: len(start)] for line, start in zip(reply.text.splitlines(), expected, strict=False)
    ] == expected
