"""Right numbers in right and wrong sentences. The cases are model-labelled."""

import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.agent._child import overview, query
from core.agent._figures import Evidence, Source, check_answer
from core.agent._markdown import code_in, to_parts
from tests.support.tables import tables_of

ROWS = """Date,Region,Units,Revenue
2023-03-01,North,3,1000|2023-03-01,North East,5,610|2023-03-01,South,7,420|2023-03-01,West,9,330
2024-05-01,North,4,1250|2024-05-01,North East,6,590|2024-05-01,South,8,480|2024-05-01,West,11,300"""
REGIONS = "SELECT Region, sum(Revenue), sum(Units) FROM data GROUP BY 1"
YEARS = "SELECT year(Date) y, sum(Revenue) r, r / lag(r) OVER (ORDER BY y) - 1 FROM data GROUP BY 1"
JOINED = f"WITH t AS ({YEARS}) SELECT {{}} FROM t a JOIN t b ON a.y = b.y + 1"


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sentences")
    (folder / "a.csv").write_text(ROWS.replace("|", "\n"))
    ctx = SimpleNamespace(tables=tables_of(folder, folder / "a.csv"), files=())
    known = overview(ctx, {"samples": True})

    def faults(sql, answer):
        results = (known, query(ctx, {"sql": sql, "chars": 4000}))
        sources = [Source(Evidence.from_json(each["evidence"])) for each in results]
        verdict = check_answer(to_parts(answer), sources, code=code_in(answer))
        return [*verdict.unverified, *verdict.misstated]

    return faults


@pytest.mark.parametrize(
    ("sql", "answer", "fault"),
    [
        (REGIONS, "North made 1,200.", "1,200 is the figure for North East, not for North."),
        (REGIONS, "We took 900 in the West, ahead of South.", "900 is the figure for South, not for West."),
        (REGIONS, "North made 2,250 and West 900.", "900 is the figure for South, not for West."),
        (REGIONS, "| | Units |\n|-|-|\n| North | 2,250 |", "2,250 is the figure for Revenue, not for Units."),
        (REGIONS, "South is the largest, with 900.", "South is not the highest in the result."),
        (REGIONS, "North sold 2,250 units.", "2,250 is the figure for Revenue, not for Units."),
        (REGIONS, "There are 15 customers.", "15"),
        (REGIONS, "South has 15%.", "15%"),
        (YEARS, "In 2023 it was 2,620.", "2,620 is the figure for 2024, not for 2023."),
        (YEARS, "Revenue was down 11%.", "11% is a rise, not a fall."),
        (JOINED.format("(a.r - b.r) / nullif(b.r, 0)"), "It fell 11%.", "11% is a rise, not a fall."),
        (JOINED.format("100 * a.r / b.r - 100"), "It fell 11%.", "11% is a rise, not a fall."),
        (YEARS, "It went down to 2,620 from 2,360.", "From 2,360 to 2,620 is a rise, not a fall."),
        (YEARS, "It shrank a lot, from 2,360 to 2,620.", "From 2,360 to 2,620 is a rise, not a fall."),
        (YEARS, "2024 was 11% lower.", "11% is a rise, not a fall."),
        (YEARS, "It fell to 2,620 from 2,360.", "From 2,360 to 2,620 is a rise, not a fall."),
        (YEARS, "Sales fell: 2,620 in 2024, 2,360 in 2023.", "From 2,360 to 2,620 is a rise, not a fall."),
        (YEARS, "The average wait is 4 months, or 7 weeks on average.", "7"),
        (YEARS, "```\n=SUM(D2:D9)  → 4,321\n```", "4,321"),
    ],
)
def test_a_wrong_sentence(faults, sql, answer, fault):
    assert faults(sql, answer) == [fault]


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        (REGIONS, "North East made 1,200, and South sold 15 units."),
        (REGIONS, "West has the most, with 20 units. The other 3 regions have fewer."),
        (REGIONS, "North 2,250 (7) South 900 (15)"),
        (REGIONS, "These units brought 2,250 in North, or revenue less nothing."),
        (REGIONS, "Revenue was 2,250 with South a long way off."),
        (REGIONS, "North was strong, but the weakest made only 630."),
        (YEARS, "2023's 2,360 became 2,620."),
        (REGIONS, "We took 900 and 630 in South and West."),
        (REGIONS, "South trails North, with 900 against 2,250."),
        (REGIONS, "3 regions are under North's 2,250: North East, South and West."),
        (YEARS, "2024 was up 11% on 2023, at 2,620 against 2,360."),
        (YEARS, "2023 was 11% lower than that."),
        (YEARS, "Over 7 months, p < 0.0001, with a 95% range, in the 11 cells in A7:A17."),
        (YEARS, "```vba\nx = 77\n```\n```\nSub A()\n' 88 rows\nEnd Sub\n```\nOr `LEFT(x, 66)`."),
    ],
)
def test_a_sound_sentence(faults, sql, answer):
    assert faults(sql, answer) == []


PIECES = "North|South|Units|2023|2024|May|Q2|2,250|900|11%|2,620|2,360|3|fell|lower|from|to|in|and|than|,|.|("


@settings(max_examples=60)
@given(st.sampled_from([REGIONS, YEARS]), st.lists(st.sampled_from(PIECES.split("|")), max_size=12))
def test_any_order_of_words_is_judged_and_only_its_own_figures_are_named(faults, sql, pieces):
    answer = " ".join(pieces)
    assert all(each in answer for fault in faults(sql, answer) for each in re.findall(r"\d,\d+", fault))
