"""Reports as accounting programs and people lay them out.

A line that starts with > must be a data row, and no other. One that starts with ! (after any >) is bold.
"""

import re
from datetime import date

import pytest
import xlsxwriter

from tests.core.sheets.reading.conftest import Read
from tests.core.sheets.reading.test_generated_trees import found_tree
from tests.support.tables import tables_of

REPORTS = {
    "depth shown by column": """||||Jan - Dec 24
!||Income
>|||Sales|125400.5
>|||Services|33210.25
!||Total Income||158610.75
!||Expense
>|||Rent|24000
>|||Wages|50100
!||Total Expense||74100
!Net Income||||84510.75""",
    "a ledger with spacer columns": """|||Type||Date||Num||Name||Amount||Balance
!|Checking||||||||||||1000
>|||Check||2024-01-05||101||Acme||-500||500
>|||Deposit||2024-01-09||||Bo||1200.5||1700.5
|Total Checking||||||||||700.5||1700.5
!|Savings||||||||||||50
>|||Deposit||2024-01-19||102||Cy||75.25||125.25
>|||Deposit||2024-01-21||||Di||20||145.25
|Total Savings||||||||||95.25||145.25
!TOTAL|||||||||||795.75||1845.75""",
    "a spacer column": """No.|Day||Text|In|Out
>1|2024-05-01||Stamps||8.5
>|2024-05-02||Sale|500|
>|2024-05-06||Fuel||45""",
    "inner and outer columns": """|£|£
>Sales||84250
Cost of sales
>Opening stock|4100|
>Purchases|31250|
>Closing stock|-5230|
||30120
Gross profit||54130
Overheads
>Rent|9000|
>Wages|22212|
||31212
Net profit||22918""",
    "a journal": """Date|Type|Account|Debit|Credit
>2024-01-05|Expense|Bank||45.2
>||Fuel|45.2|
|||45.2|45.2

>2024-01-17|Invoice|Debtors|330|
>||Sales||300
>||Tax||30
|||330|330""",
    "entry heads": """|||Account|Debit|Credit
2025-05-01|J1|Ash
>|||Wages|800|
>|||Bank||800

2025-05-02|J2|Bay
>|||Wages|650|
>|||Bank||650""",
    "groups named once": "Region|Product|Sales\n>North|A|120\n>|B|340\n>South|A|410\n>|B|150\n>|C|75",
    "a column of occasional flags": "Flag|Who|Sales\n>late|A|120\n>|B|340\n>late|C|410\n>|D|150\n>|E|75",
    "a header for each day": """Date|From|Task|Hours|3
>2025-03-03|Ann|Plan|1
>2025-03-03|Bo|Code|2

Date|From|Task|Hours|7
>2025-03-04|Ann|Plan|3
>2025-03-04|Bo|Code|4""",
    "a table for each month": """January
Date|Item|Amount
>2024-01-02|Bread|3.5
>2024-01-09|Fuel|52
|Total|55.5

February
Date|Item|Amount
>2024-02-02|Bread|3.6
>2024-02-11|Shoes|71
|Total|74.6""",
    "parts named in their headers": """Income|Planned|Actual
>Salary|3000|3100
>Side job|400|250
Total|3400|3350

Housing|Planned|Actual
>Rent|1200|1200
>Power|90|112
Total|1290|1312""",
    "two breakdowns of one total": """Region|Sales
>North|310
>South|455
Total|765

Product|Sales
Bolts|600
Nuts|165
Total|765""",
    "particulars above each header": """N/C:|4000|Name:|Sales|Balance:|450
No|Type|Date|Details|Debit|Credit
>1|SI|2024-01-05|Widgets||300
>2|SI|2024-01-19|Bolts||150
|||Totals:||450

N/C:|7100|Name:|Rent|Balance:|940
No|Type|Date|Details|Debit|Credit
>3|BP|2024-01-02|Jan rent|470|
>4|BP|2024-02-02|Feb rent|470|
|||Totals:|940|""",
    "tables with no gap between": """Trades|Header|Symbol|Date|Quantity|Proceeds
>Trades|Data|AAA|2025-03-03|10|-215
>Trades|Data|BBB|2025-03-12|-8|402
>Trades|Data|BBB|2025-03-19|3|-144
Dividends|Header|Date|Description|Amount
Dividends|Data|2025-03-15|AAA cash dividend|3.6
Dividends|Data|2025-03-28|BBB cash dividend|7.15""",
    "an invoice": """Acme Ltd||||INVOICE
London|||Invoice No|1042
Bill to:|||Due|2024-04-04
Bo Corp

Item|Description|Qty|Unit price|Amount
>A1|Desk|2|210.5|421
>B7|Chair|4|80|320
||||0
||||0
|||Subtotal|741
|||Tax|148.2
|||Total|889.2
|||Paid|200
|||Balance due|689.2""",
    "a cash book with spare rows": """Date|Details|In|Out|Balance
>2024-01-01|Float|100||100
>2024-01-03|Stamps||8.5|91.5
>2024-01-06|Sale|40||131.5
||||131.5
||||131.5""",
    "a summary above a statement": """Description||Summary Amt.
Beginning balance as of 03/01/2024||1000
Total credits||2500.75
Total debits||-912.4
Ending balance as of 03/31/2024||2588.35

Date|Description|Amount|Running Bal.
>2024-03-04|PAYROLL|2500.75|3500.75
>2024-03-15|RENT|-850|2650.75
>2024-03-19|SHELL|-62.4|2588.35""",
    "a total in a title": "Total spent: 1,041.60\n\nItem|Amount\n>Board|410.5\n>Motor|360.75\n>Fan|270.35",
    "a total beside its label": "Item|Price|Qty|Amount\n>Board|410.5|1|410.5\n>Fan|32.2|2|64.4\nTotal|474.9",
    "a total for each side": """Date|Who|Details|Amount|Side
>2025-06-02|Grocer|Card|41.27|D
>2025-06-03|Fuel|Card|55.13|D
>2025-06-06|Employer|Wages|900.36|K
>2025-06-09|Cafe|Card|15.09|D
2025-06-09||Turnover|111.49|D
2025-06-09||Turnover|900.36|K""",
    "a total of the paid ones": """Client|Status|Amount
>Ash|Paid|410.55
>Bay|Open|80.2
>Cove|Paid|133.1
>Dale|Open|12.75
>Elm|Paid|900
Total||1443.65""",
    "savings": """Item|Jan|Feb|Mar
Income:
>Salary|2000|2000|2000
>Bonus|50|100|150
Total Income|2050|2100|2150
Expenses:
>Rent|900|900|900
>Food|470|490|510
Total Expenses|1370|1390|1410

Put by|680|710|740
So far|680|1390|2130""",
    "cash at each end": """|Jan|Feb|Mar
Kassa alussa|5000|5700|5150
>Sales|4000|3500|5200
>Loans|0|0|1000
Total receipts|4000|3500|6200
>Stock|1500|2200|2500
>Wages|1800|1850|1950
Total payments|3300|4050|4450
Net cash flow|700|-550|1750
Kassa lopussa|5700|5150|6900""",
    "key figures on top": """Line|2024|2023
Revenue|9130|8270
Net profit|1690|1390
In full
>Revenue|9130|8270
>Cost of sales|6020|5610
Gross profit|3110|2660
>Overheads|1420|1270
Net profit|1690|1390""",
    "a second breakdown": """Segment|Permanent|Staff
>Operations|512|543
>Sales|451|470
Total|963|1013

Of which:
Head office|701|745
Branches|262|268
Total|963|1013""",
    "assumptions": """Item|2023|2024
>Sales|480|560
>Discounts|-48|-56
Net Revenue|432|504
>Labor|-120|-140
Net Income|312|364

Assumptions:
Discounts|0.1|0.1
Staff|4|5""",
    "a margin among the lines": """Line|Q1|Q2
>Revenue|1250|1410
>Cost of sales|500|610
Gross profit|750|800
Gross margin|0.6|0.567
>Rent|200|210
Operating profit|550|590""",
    "depreciation added back": """Line|2024|2023
>Sales|91300|82700
>Wages|41200|39100
>Depreciation|5110|4870
Operating profit|44990|38730
EBITDA|50100|43600
>Interest|1200|1350
Profit before tax|43790|37380""",
    "line numbers and parts": """项目|行次|本期|上期
>营业收入|1|913000.5|827000
>减：营业成本|2|602000.2|561000
>财务费用|3|6200|5800
  其中：利息费用|4|6900|6100
    利息收入|5|900|500
>加：其他收益|6|3000|2000
营业利润|7|307800.3|262200""",
    "net income in equity": """|Total
ASSETS
>Checking|51230
>Equipment|48770.5
TOTAL ASSETS|100000.5
Liabilities
>Loan|40000
Total Liabilities|40000
Equity
>Retained Earnings|44870
>Net Income|15130.5
UPDATED CAPITAL|60000.5
LIABILITIES AND EQUITY|100000.5""",
    "a subtotal with a result's word": """Account|Amount
Income
>Sales|28030.2
Total for Income|28030.2
>Wages|2100.1
>Direct Operating Cost|0
>Item A|1175.46
>Item B|1446.72
Total for Direct Operating Cost|2622.18
Total for Costs|4722.28""",
    "round subtotals": """Region|Item|Amount
>North|A|1200
>North|B|3500
>North|C|800
North||5500
>South|A|4000
>South|B|1500
>South|C|2500
South||8000
>East|A|700
>East|B|2300
>East|C|1000
East||4000""",
    "dated rows with blanks": """Date|Text|Place|Who|In|Out
>2024-04-22|Shop|Leeds|Al||13.4
>2024-04-21|Wages|||1234.56|
>2024-04-20|Card|York|Bo||1234.56
>2024-04-14|Wages|||1234.56|
>2024-04-12|Card|York|Bo||500
>2024-04-11|Card|Hull|Cy||24""",
    "bold heads of round groups": "Line|Cost\n!Travel|300\n>Air|100\n>Rail|200\n"
    "!Office|700\n>Rent|600\n>Post|100",
    "codes that extend their group's": "Code|Name|Cost\n50|Cash|300\n>501|Till|100\n>502|Safe|200\n"
    "60|Stock|700\n>601|Raw|600\n>602|Made|100",
    "titles with codes": """Code|Account|Debit|Credit
!1000|Assets
>1010|Cash|5200|
>1020|Stock|3100|
!2000|Funds
>2010|Loan||8300
!|Total|8300|8300""",
    "a statement for each year": """Year 1|||Year 2
Line|Amount||Line|Amount
>Sales|900||Sales|1200
>Staff (2)|-410||Staff (3)|-640
Profit|490||Profit|560""",
    "a bank's last lines": """Date|Text|Amount|Saldo
>2021-01-29|Parts|-489.4|710.38
>2021-02-01|Phone|-196.5|513.88
>2021-02-01|Screws|-1.84|512.04

|Saldo total||512.04
|Abonos pendientes||0
|Disponible||91.28""",
    "sums of some of the rows": """Item|Month|Price
>Pump|Jan|502.1
>Net|Jan|16.3
>Filter|Feb|124.5
>Brush|Feb|9.99
>Heater|Mar|710
>Hose|Mar|21
>Seal|Mar|3.5

Sum of all items||1387.39
Sum of items over 50||1336.6""",
    "a remark beside a row": "Item|Qty|Cost\n>Desk|2|410\n>Lamp|3|75|Total so far is high\n>Chair|4|320",
    "sections with no lines": """Account|Total|North
>Sales|2900.5|0
>Fees|310.25|310.25
Total for Income|3210.75|310.25

Other Income
Total for Other Income|0|0

Expense
>Rent|800|0
>Power|55.1|55.1
Total for Expense|855.1|55.1

Net Profit|2355.65|255.15""",
    "products with Total in their names": """Code|Product|Stock|Price
>A1|Oven 6300|1|23515
>A2|Oven 6400|1|20247
>B1|Oven HSB 610 white (W, Total)|2|11653
>B2|Oven HSB 610 black (W, Total)|1|11653
>B3|Oven HSB 630 white Total|1|18196
>B4|Oven HSB 630 black Total|1|18196
>C1|Hob|2|56698""",
    "text that runs on": """Date|Narration|Amount
>2024-04-01|SALARY|5200
|ACME LTD
>2024-04-13|CARD 1234|-12.5
|GROCER
|LEEDS
>2024-04-19|RENT|-1500""",
    "a chance sum above the total": "Name|Jan|Feb|Mar\n>Ann|101|117|213\n>Bo|202|211|414\n>Cy|303|328|627\n"
    "Total|606|656|1254",
    "heads in capitals": """Category|Budget|Actual
INCOME|3000|3100
>Salary|3000|3100
EXPENSES|1600|1650
>Rent|1200|1200
>Food|400|450
Net|1400|1450""",
    "signs in the labels": """DRE|Jan|Fev
>(+) Receita Bruta|10000|12000
>(-) Impostos|1000|1200
(=) Receita Líquida|9000|10800
>(-) CMV|4000|5000
(=) Lucro Bruto|5000|5800
(-) Despesas|2500|2600
>Salários|1500|1600
>Aluguel|1000|1000
(=) Lucro Operacional|2500|3200""",
    "a bill of quantities": """No|Work|Volume|Unit|Rate|Amount
I|PREPARATION
>1|Clearing|100|m2|50|5000
>2|Survey|1|ls|7500|7500
|Total I||||12500
II|EARTHWORK
>1|Digging|20|m3|600|12000
>2|Filling|10|m3|400|4000
|Total II||||16000""",
    "the same things each week": """Week 1
Item|Cost
>Bread|3
>Milk|2
Total|5

Week 2
Item|Cost
>Bread|3.5
>Milk|2
Total|5.5""",
    "words where the date should be": """Date|Text|In|Out|Level
>2024-01-09|Sale|5000||6000
>2024-01-15|Rent||1200.5|4799.5
>2024-01-19|Fuel||300|4499.5
Liikkeet ja loppusumma||6000|1500|4499.5""",
    "a survey": "ID|Do you cycle?|Team\n|Response|Response\n>9001|Yes|Sales\n>9002|No|Ops\n>9003|No|Sales",
    "a survey with a line for machines": """StartDate|Q1|Q2
Start Date|Days at home|Team
{"ImportId":"startDate"}|{"ImportId":"QID1"}|{"ImportId":"QID2"}
>2024-03-01|3|Sales
>2024-03-02|1|Ops""",
    "codes with no header": ">5001|Build\n>5001.01|Land\n>5001.01.01|Survey\n"
    ">5001.01.02|Permits\n>5001.02|Roads\n>5001.03|Walls\n>5001.04|Fittings\n>5001.05|Interest\n>5101|Indirect",
}


def write_reports(path, reports):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        bold = book.add_format({"bold": True})
        for name, text in reports.items():
            sheet = book.add_worksheet(name)
            for top, line in enumerate(line.removeprefix(">") for line in text.split("\n")):
                for left, cell in enumerate(line.removeprefix("!").split("|")):
                    if re.fullmatch(r"\d{4}-\d\d-\d\d", cell):
                        sheet.write(top, left, date.fromisoformat(cell))
                    elif cell:
                        value = float(cell) if re.fullmatch(r"-?\d+(\.\d+)?", cell) else cell
                        write = sheet.write_number if isinstance(value, float) else sheet.write_string
                        write(top, left, value, bold if line[0] == "!" else None)
    return path


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder, sheets = tmp_path_factory.mktemp("reports"), {name: f"r{at}" for at, name in enumerate(REPORTS)}
    path = write_reports(folder / "reports.xlsx", {sheets[name]: text for name, text in REPORTS.items()})
    tables = tables_of(folder, path)
    return {name: Read(tables, sheet) for name, sheet in sheets.items()}


def terms(file, row):
    kind, signs = found_tree(file.tables, file.main)[row]
    return kind, [sign * number for number, sign in sorted(signs.items())]


@pytest.mark.parametrize("name", REPORTS)
def test_just_the_data_rows_are_read_and_no_total_is_called_wrong(reports, name):
    file = reports[name]
    kept = [row for (row,) in file.tables.query(f"SELECT _row FROM {file.main.source}").rows]
    assert kept == [n for n, line in enumerate(REPORTS[name].split("\n"), start=1) if line.startswith(">")]
    assert not [
        note.message
        for note in file.main.notes
        if note.kind.startswith("total_") and note.kind != "total_partial"
    ]


@pytest.mark.parametrize(
    ("name", "row", "made_of"),
    [
        ("depth shown by column", 10, ("result", [3, 4, -7, -8])),
        ("inner and outer columns", 13, ("result", [2, -4, -5, -6, -10, -11])),
        ("an invoice", 11, ("total", [7, 8])),
        ("an invoice", 12, ("aside", [])),
        ("a summary above a statement", 4, ("total", [9, 10])),
        ("a total in a title", 1, ("total", [4, 5, 6])),
        ("a total for each side", 6, ("total", [2, 3, 5])),
        ("a total of the paid ones", 7, ("total", [2, 4, 6])),
        ("a bank's last lines", 6, ("balance", [])),
        ("sums of some of the rows", 11, ("aside", [])),
        ("sections with no lines", 7, ("total", [])),
        ("sections with no lines", 14, ("result", [2, 3, -10, -11])),
        ("savings", 11, ("result", [3, 4, -7, -8])),
        ("savings", 12, ("aside", [])),
        ("cash at each end", 2, ("balance", [])),
        ("key figures on top", 2, ("aside", [])),
        ("assumptions", 6, ("result", [2, 3, 5])),
        ("depreciation added back", 6, ("result", [2, -3])),
        ("depreciation added back", 8, ("result", [2, -3, -4, -7])),
        ("line numbers and parts", 8, ("result", [2, -3, -4, 7])),
        ("net income in equity", 13, ("total", [7, 10, 11])),
        ("bold heads of round groups", 5, ("total", [6, 7])),
    ],
)
def test_what_a_row_is_made_of(reports, name, row, made_of):
    assert terms(reports[name], row) == made_of


@pytest.mark.parametrize(
    ("name", "column", "values"),
    [
        ("depth shown by column", "Column A", ["Sales", "Services", "Rent", "Wages"]),
        ("a ledger with spacer columns", "Column A", ["Checking", "Checking", "Savings", "Savings"]),
        ("a spacer column", "In", [None, 500, None]),
        ("inner and outer columns", "£", [84250, 4100, 31250, -5230, 9000, 22212]),
        ("a journal", "Type", ["Expense"] * 2 + ["Invoice"] * 3),
        ("entry heads", "Column A", [date(2025, 5, 1)] * 2 + [date(2025, 5, 2)] * 2),
        ("groups named once", "Region", ["North"] * 2 + ["South"] * 3),
        ("a column of occasional flags", "Flag", ["late", None, "late", None, None]),
        ("an invoice", "Unit price", [210.5, 80]),
        ("a statement for each year", "Year 2 Amount", [1200, -640]),
        ("text that runs on", "Narration", ["SALARY ACME LTD", "CARD 1234 GROCER LEEDS", "RENT"]),
        ("a survey", "Do you cycle?", ["Yes", "No", "No"]),
        ("a survey with a line for machines", "Days at home", [3, 1]),
    ],
)
def test_a_columns_values(reports, name, column, values):
    assert reports[name].values(column) == values


@pytest.mark.parametrize(
    ("name", "sections"),
    [
        ("a table for each month", ((1, "January"), (7, "February"))),
        ("parts named in their headers", ((1, "Income"), (6, "Housing"))),
        ("bold heads of round groups", ((2, "Travel"), (5, "Office"))),
        ("titles with codes", ((2, "1000 Assets"), (5, "2000 Funds"))),
    ],
)
def test_sections(reports, name, sections):
    assert reports[name].main.sections == sections


def test_a_header_loses_the_total_at_its_end(reports):
    assert reports["a header for each day"].names == ["Date", "From", "Task", "Hours"]


@pytest.mark.parametrize(
    ("name", "figure"), [("a total beside its label", 474.9), ("a total in a title", 1041.6)]
)
def test_a_total_out_of_its_column_is_stored_in_it(reports, name, figure):
    file = reports[name]
    [(stored,)] = file.tables.query(f"SELECT Amount::DOUBLE FROM {file.tables.totals(file.main)}").rows
    assert (stored, file.main.tree[0].columns) == (figure, ("Amount",))


def test_a_total_that_stops_short_is_not_called_wrong(read):
    file = read("Item,Amount\nA,410.5\nB,360.75\nC,64.4\nD,62.15\nTotal,835.65\n")
    assert file.note("total_partial").message == "The total in row 6 leaves out row 5, which I counted."
    assert file.note("total_mismatch") is None


def test_a_total_that_is_far_off_accuses_nobody(read):
    file = read("Item,Amount\nA,410.5\nB,360.75\nTotal,9120.33\n")
    assert (file.main.rows, file.note("total_unmatched").severity, file.note("total_mismatch")) == (
        2,
        "info",
        None,
    )


@pytest.mark.parametrize(
    "other",
    [
        "Resource|Rate|Budget\n" + "\n".join(f"[Item {n}]|1|0" for n in range(9)),
        "Konto|Name|Type\n" + "\n".join(f"{4000 + 10 * n}|Name {n}|Cost" for n in range(12)),
        "Owner|Ann\nPurpose|Costs\nStatus|Draft\nFor|Board\nChecked|No",
    ],
)
def test_the_main_table_is_the_one_with_the_money(read, tmp_path, other):
    detail = "Task|Hours|Budget\nPlan|4|200\nBuild|20|1200\nTest|8|450"
    assert (
        read(write_reports(tmp_path / "plan.xlsx", {"First": other, "Detail": detail})).main.sheet == "Detail"
    )
