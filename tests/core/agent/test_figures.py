"""Answers, right and wrong, in several number styles and languages. The cases are model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.agent._figures import Evidence, Source, check_answer
from core.agent._markdown import to_parts
from core.chat import Reply

TOTAL = 1_234_567.89

RIGHT = [
    *(
        (answer, [TOTAL])
        for answer in (
            "Revenue was $1,234,567.89.",
            "Revenue was **1,234,568**.",
            "Revenue: 1234567.89",
            "Revenue was $1.2M, or USD1.23m, or 1,235K, or 1.235 million.",
            "Revenue was about 1,200,000, or roughly 1 million.",
            "Revenue was over $1.2 million and nearly 1.3M.",
            "Revenue was 1.23e6.",
            "Der Umsatz betrug 1.234.567,89 €, also rund 1,2 Mio. € oder 1,23 Millionen.",
            "Le total est de 1\u202f234\u202f567,89 €, soit 1,2 M€.",
            "Le total est de 1 234 568 euros.",
            "Umsatz: CHF 1'234'567.89",
            "Las ventas fueron de 1,23 millones.",
            "A receita foi de R$ 1.235 mil, ou 1,2 milhão.",
            "Выручка составила 1,23 млн руб.",
            "Revenue was ₹12,34,567.89, or 12.3 lakh, or Rs.12.35L, or 0.12 crore.",
            "总收入为123.5万元，约0.012亿。",
            "売上は123万4568円です。",
            "売上は１，２３４，５６８円です。",
            "매출은 123만 원입니다.",
            "الإجمالي ١٬٢٣٤٬٥٦٧٫٨٩",
            "कुल १२,३४,५६८ है",
            "Totalnya Rp1,2 juta.",
        )
    ),
    ("合计1亿2345万6789元，即1.2亿。", [123_456_789]),
    ("达到1.2万亿，另有3千5百万。", [1.23e12, 35e6]),
    ("Son 2,5 mil millones, 2,5 Mrd. €, $2.5bn.", [2.51e9]),
    ("The share is 14.2%, or 14 percent.", [0.14236]),
    ("Der Anteil liegt bei 14,2 %.", [14.236]),
    ("Payı %14,2.", [0.14236]),
    ("Up 2.5 percentage points, or 250 bps, or 2.5pp.", [0.025]),
    ("Margins run 10–20%.", [0.1, 0.2]),
    ("Between 1.2 and 1.5 million.", [1.21e6, 1.49e6]),
    ("From 800 to 1.5M.", [800, 1.49e6]),
    ("It came to 2.68 and 3.", [2.675, 2.5]),
    ("The change was -5.2%, that is −5%.", [-0.052]),
    ("Sales fell 5.2%.", [-0.052]),
    ("Der Umsatz ist um 5,2 % gesunken.", [-0.052]),
    ("销售额下降了5.2%。", [-0.052]),
    ("增长率为-5.2%。", [-0.052]),
    ("Net: (1,200), -$1,200, $-1,200, ($1,200).", [-1200]),
    ("North - 1,200", [1200]),
    ("- 1,200 in North", [1200]),
    ("Growth was +8%.", [0.08]),
    ("The rate is 1.234.", [1.2341]),
    ("Es sind 1.234 Stück.", [1234]),
    ("It is 2.5x last year's, or x2.5.", [2.5]),
    ("The sizes are 10,20,30.", [10, 20, 30]),
    ("The ratio is .75 and there are 0 gaps.", [0.75, 0]),
    ("The cable is 12 m long and weighs 3kg.", [12, 3]),
    ("| Region | Revenue ($m) | Share % |\n|-|-|-|\n| North | 1.2 | 45.5 |", [TOTAL, 0.455]),
    ("| # | Item | Share |\n|-|-|-|\n| 1 | Tea | 60% |\n| 2 | Jam | 40% |\n| | Total | 100% |", [0.6, 0.4]),
    ("| Month | Loss |\n|-|-|\n| 7 | 310 |", [-310]),
]

NO_FIGURES = [
    "From 2024-01-15 to 15/03/2024, on 3.4.2024, in 2024-03, 03/2024 and 2023/24.",
    "On 15 March 2024, March 15, 2024, Mar 3rd, 1–15 Jan, Jan-24 and in Q1 '24.",
    "Am 15. März 2024, im 3. Quartal, in KW 12 und am 15.03. um 14:30.",
    "Le 1er janvier, el 15 de marzo de 2024, 15 марта.",
    "2024年3月15日，第3季度，2024년 3월.",
    "In 2019 and 2020, then 2021–2023, FY24, FY2025, H1, 1H24, 3Q24 and 2024-Q3.",
    "At 09:45:10 or 3pm.",
    "1. First\n2. Second\n   1. Nested\n\n10) Tenth",
    "Two ways: (1) by date, (2) by name.",
    "## 2. Findings",
    "Q3 was best for Store 12, Region 4, week 32, SKU-2041, INV-2024-001, order #1045 and code 00731.",
    "The top 5 over the last 12 months, with a 30-day average, in 2nd place.",
    "See B12, $C$4, A2:F90, Sheet1!D7, row 17 and rows 5–9 of sales_2024.xlsx.",
    "Use `=SUM(B2:B90)*1.2` or =ROUND(VLOOKUP(A2,Prices!A:C,3,FALSE)*0.85,2).",
    "Try =B2*C2*1.19 or =IF(D2>500,D2*0.1,0).",
    '```\n=SUMIFS(E:E,B:B,"North",D:D,">100")\n```',
    "```sql\nSELECT * FROM data WHERE x > 500 LIMIT 10\n```",
    "It needs Excel 365 or version 16.0.1.",
    "Rows 4, 9 and 17, row 1,204, stores 3 and 7 and customer C-1042 in FY 24.",
    "### 1.2 Details",
    "Use `B2*1.2`, =Table1[Price]*1.2 or =sum(a1:a9)*2, formatted as `#,##0.00`.",
    "The iPhone 15 Pro sold best.",
    "4G and 5G plans, 401(k) and 501(c)(3), a 3PL, the 10-K, IFRS 16, the S&P 500 and net 30 terms.",
    "Call +1 (555) 123-4567, 555-123-4567, +49 30 901820 or (020) 7946 0958 about PO 4500012345.",
    "In 2023–24, FY2023/24 and Q1'24, for the trailing 3 months, per 1,000 staff, in v2.1.",
]

WRONG = [
    ("Revenue was $1,234,576.89.", [TOTAL], ["1,234,576.89"]),
    ("Revenue was 1,234,567.", [TOTAL], ["1,234,567"]),
    ("Revenue was 1.3M, or 1.2B, or 1.2K.", [TOTAL], ["1.3M", "1.2B", "1.2K"]),
    ("Revenue was 1,000,000.", [TOTAL], ["1,000,000"]),
    ("Revenue was over 2 million.", [TOTAL], ["2 million"]),
    ("Revenue was under 1.2 million.", [TOTAL], ["1.2 million"]),
    ("Revenue was $1M.", [1.45e6], ["1M"]),
    ("Der Umsatz betrug 1,4 Mio. €.", [TOTAL], ["1,4 Mio"]),
    ("总收入为1234万元。", [TOTAL], ["1234万"]),
    ("总收入为999元。", [TOTAL], ["999"]),
    ("Revenue was 12.3 crore.", [TOTAL], ["12.3 crore"]),
    ("الإجمالي ٩٩٩", [TOTAL], ["٩٩٩"]),
    ("There are 120 orders.", [123], ["120"]),
    ("It is 5,000 or $5M or 5.000 or 12,500.", [5, 12.5], ["5,000", "5M", "5.000", "12,500"]),
    ("It is 1.234, against 7.5 before.", [1234, 7.5], ["1.234"]),
    ("It is 12.0.", [12.3], ["12.0"]),
    ("The share is 15.2%.", [0.142], ["15.2%"]),
    ("The share is 0%.", [0.3], ["0%"]),
    ("There are 14 stores.", [0.14], ["14"]),
    ("100% of orders shipped.", [0.93], ["100%"]),
    ("Growth was +5.2%.", [-0.052], ["+5.2%"]),
    ("Growth was -5.2%.", [0.052], ["-5.2%"]),
    ("Sales grew 5.2%.", [-0.052], ["5.2%"]),
    ("Profit was $500. Costs fell.", [-500], ["500"]),
    ("The total is 1987.", [1], ["1987"]),
    ("We sold 2050 units for $2019.", [1], ["2050", "2019"]),
    ("The total is `4,321`.", [1], ["4,321"]),
    ("```\nNorth  4321\n```", [1], ["4321"]),
    ("4321.", [1], ["4321"]),
    ("42", [1], ["42"]),
    ("Total = 4321", [1], ["4321"]),
    ("=SUM(A1:A9) gives 4321.", [1], ["4321"]),
    ("```\n=SUM(A1:A9)\nResult: 4321\n```", [1], ["4321"]),
    ("In March 4,321 orders came, and in May 25% more.", [1], ["4,321", "25%"]),
    ("In March 45 orders came.", [1], ["45"]),
    ("The average order 250 is high; Store 12 made 4,321.", [1], ["250", "4,321"]),
    ("Last year 350 orders came.", [1], ["350"]),
    ("Revenue was EUR4321, up x3.", [1], ["4321", "3"]),
    ("1. North: 4,321\n2. South: 800", [800], ["4,321"]),
    ("| Region | Revenue |\n|-|-|\n| North | 4,321 |\n| South | 800 |", [800], ["4,321"]),
    ("| Region | Units |\n|-|-|\n| North | 1987 |", [800], ["1987"]),
    ("We have 2000 customers, and 5 may be gone.", [1], ["2000", "5"]),
    ("The first 250 orders came in May 12 units at a time.", [1], ["250", "12"]),
    ("**1.2 Million sold**", [1], ["1.2 Million"]),
    ("每件15日元。", [1], ["15"]),
    ("# Revenue hit 4,321", [800], ["4,321"]),
    ("Hausse de +123 456 789 €, net 30.", [1], ["+123 456 789", "30"]),
    ("It took 30-60 days, 64GB and 5K.", [1], ["30", "60", "64", "5K"]),
]


def check(answer, values=(), **evidence):
    return check_answer(to_parts(answer), [Source(Evidence(values, **evidence))])


@pytest.mark.parametrize(("answer", "values"), RIGHT)
def test_a_right_figure_passes_and_needs_its_evidence(answer, values):
    assert check(answer, values).unverified == []
    assert check(answer).unverified


@pytest.mark.parametrize("answer", NO_FIGURES)
def test_no_false_alarm(answer):
    assert check(answer, labels=["iPhone 15 Pro"]).unverified == []


@pytest.mark.parametrize(("answer", "values", "caught"), WRONG)
def test_a_wrong_figure_is_caught(answer, values, caught):
    assert check(answer, values).unverified == caught


def test_only_the_wrong_figure_is_marked():
    verdict = check("North made $800 and South $4,321, or 12%.", [800])
    assert Reply(verdict.parts).text == "North made $800 and South $4,321 [unverified], or 12% [unverified]."


def test_the_mark_follows_a_unit_that_is_joined_to_its_figure():
    assert (
        Reply(check("2.5x, 12pp, 99円").parts).text
        == "2.5x [unverified], 12pp [unverified], 99円 [unverified]"
    )


def test_a_band_from_the_data_may_be_printed_with_another_dash():
    assert check("Most are 31–60 days old.", labels=["31-60"]).unverified == []


def test_a_filters_constant_vouches_only_for_a_threshold():
    assert check("7 orders are over $500.", [7], bounds=[500]).unverified == []
    assert check("The total is $500.", bounds=[500]).unverified == ["500"]
    assert check("Sales rose from $500 to $7.", [7], bounds=[500]).unverified == ["500"]


def test_a_count_vouches_for_no_percentage():
    assert check("There are 12 rows, 12% of all.", counts=[12]).unverified == ["12%"]


def test_a_year_of_the_data_passes_anywhere():
    assert check("The best year was 2019.", years=[2019]).unverified == []


def test_the_wrong_sign_is_named():
    assert check("Profit was 500 and sales 9.", [-500]).wrong_sign == ["500"]


@settings(max_examples=60)
@given(st.decimals(-(10**11), 10**11, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_in_any_style_passes_and_its_neighbour_fails(amount, marks):
    answer = "It is " + f"{amount:,.2f}".translate(str.maketrans(",.", marks))
    assert check(answer, [float(amount)]).unverified == []
    assert check(answer, [float(amount) + 3]).unverified


@settings(max_examples=150)
@given(st.text("0123456789.,' -%万亿千eMk$()=A|\n٣²", max_size=30))
def test_marking_changes_nothing_else(text):
    marked = Reply(check(text).parts).text.replace("[unverified]", "")
    assert "".join(marked.split()) == "".join(Reply(to_parts(text)).text.split())
