import re
from datetime import datetime

import openpyxl
import pytest

from core.errors import UserError
from tests.support.skills import run_skill
from tests.support.workbooks import building, changed_parts, parts, values, workbook


@pytest.fixture
def plan(tmp_path):
    with building(tmp_path / "plan.xlsx") as (book, sheet):
        sheet.write_column("B1", [1, 2])
        sheet.write_formula("B3", "=SUM(B1:B2)", None, 3)
        book.add_worksheet("Q1 plan")
    return tmp_path / "plan.xlsx"


def test_set_shows_what_changed_and_marks_a_version(tmp_path, plan):
    reply = run_skill("set", "Data!B2 42", plan, tmp_path=tmp_path)
    (file,) = reply.attachments
    assert (file.name, file.role, file.note) == ("plan.xlsx", "version", "Data!B2: 2 → 42")
    assert re.search(r"Recalculated 1 formula:\n.*\n *B3 +3 +43", reply.text)
    assert values(file.path, "B2", "B3") == [42, 43]


@pytest.mark.parametrize(
    ("arguments", "sheet", "value"),
    [
        *((text, 0, 42) for text in ("b2 42", "$B$2 to 42", "B2=42", "B2 = 42", "A1 1\nB2 42", "B1:B2 42")),
        *(
            (text, 1, 42)
            for text in ("Q1 plan!B2 42", "'Q1 plan'!B2 42", "‘q1 plan’!B2 42", '"Q1 plan!B2" 42')
        ),
        ("Q1 plan!A1 1, B2 42", 1, 42),
        ("data B2 to 42", 0, 42),
        ("cell A1 to 1,000 and B2 42", 0, 42),
        ("B2 see A1, B3 6", 0, "see A1, B3 6"),
        ("B2=2024-01-31", 0, datetime(2024, 1, 31)),
        ("B2 to do", 0, "to do"),
        ("B2 Paid in full!", 0, "Paid in full!"),
        ("B2 “42”", 0, "42"),
        ('B2 "two\nlines"', 0, "two\nlines"),
        ('B2 ""', 0, None),
        ("B2 ='Q1 plan'!A1 + 1", 0, "='Q1 plan'!A1 + 1"),
        ("Data!B2=B1*2", 0, "=B1*2"),
    ],
)
def test_ways_to_say_it(tmp_path, plan, arguments, sheet, value):
    reply = run_skill("set", arguments, plan, tmp_path=tmp_path)
    assert values(reply.attachments[0].path, "B2", formulas=True, sheet=sheet) == [value]


@pytest.mark.parametrize("arguments", ["", "B2", "=5"])
def test_an_incomplete_command_gets_examples(tmp_path, plan, arguments):
    with pytest.raises(UserError, match="such as /set B2 42"):
        run_skill("set", arguments, plan, tmp_path=tmp_path)


def test_a_new_formula_shows_its_result_beside_the_old_value(tmp_path, plan):
    assert re.search(r"B2 +2 +7", run_skill("set", "B2 =B1*7", plan, tmp_path=tmp_path).text)


def test_set_formats_and_highlights(tmp_path, plan):
    reply = run_skill("set", "B1:B3", plan, tmp_path=tmp_path, format="0.00", highlight="green")
    cell = openpyxl.load_workbook(reply.attachments[0].path).active["B3"]
    assert (cell.value, cell.number_format, cell.fill.patternType) == ("=SUM(B1:B2)", "0.00", "solid")


def test_set_asks_before_a_loss(tmp_path):
    with building(tmp_path / "locked.xlsx") as (_, sheet):
        sheet.protect()
    reply = run_skill("set", "B2 1", tmp_path / "locked.xlsx", tmp_path=tmp_path)
    assert (reply.ok, reply.attachments) == (False, ())
    assert reply.buttons[0].command == "/set force=true “locked.xlsx” B2 1"


def test_audit_lists_addresses_and_attaches_formulas_as_text(tmp_path, plan):
    cells = {f"A{row}": ("=1/0", "#DIV/0!") for row in range(1, 31)} | {"C1": ("=C1", 0)}
    reply = run_skill("audit", "", workbook(tmp_path / "bad.xlsx", cells), tmp_path=tmp_path)
    assert reply.text.startswith("31 things to check in bad.xlsx")
    assert "Data!C1 depends on itself" in reply.text and "22 more in the file" in reply.text
    assert reply.data["counts"] == {"error": 30, "circular": 1}
    findings = openpyxl.load_workbook(reply.attachments[0].path).worksheets[0]
    assert (findings.max_row, findings["E2"].value, findings["E2"].data_type) == (32, "=1/0", "s")
    assert run_skill("audit", "", plan, tmp_path=tmp_path).text.startswith("No faults found in plan.xlsx")


def test_excel_authored_workbooks_lose_nothing(tmp_path, shared):
    sources = sorted((shared / "corpus" / "workbooks").glob("*.xlsx"))
    assert len(sources) == 8
    for source in sources:
        edited = run_skill("set", "C6 4242", source, tmp_path=tmp_path).attachments[0].path
        assert list(parts(edited)) == list(parts(source)), source.name
        others = changed_parts(source, edited) - {"xl/calcChain.xml"}
        assert [name.rpartition("/")[0] for name in others] == ["xl/worksheets"], source.name
        assert b"<v>4242</v>" in parts(edited)[others.pop()]
        assert run_skill("audit", "", source, tmp_path=tmp_path).data["findings"] == [], source.name
