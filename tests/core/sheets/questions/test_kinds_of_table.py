"""The usual words find each kind of table's own figures."""

import pytest

from core.sheets.questions import DeclinedError
from tests.support.tables import tables_of, write_xlsx

BANK = (
    "Date,Description,Amount,Balance|2025-03-01,AWS EMEA 4411,-120,880|2025-03-02,LAWSON STORE,-30,850"
    "|2025-03-04,STRIPE PAYOUT,500,1350|2025-03-09,AWS,-80,1270|2025-03-10,SERVICE FEE,-5,1265"
)
INVOICES = (
    "Invoice,Customer,Invoice Date,Due Date,Amount,Paid Date|I-1,Acme,2024-11-01,2024-12-01,100,"
    "|I-2,Bolt,2025-01-01,2025-02-01,200,2025-02-10|I-3,Bolt,2025-02-01,2025-03-01,400,"
    "|I-4,Acme,2025-03-01,2025-04-01,50,|I-5,Acme,2025-01-05,2025-02-05,7,2025-01-20"
)
TICKETS = (
    "Ticket,Status,Priority,Client,Technician,Created,Resolved|T-1,Done,High,Acme,Ann,2025-01-01,2025-01-05"
    "|T-2,Waiting,High,Acme,Bo,2025-01-03,|T-3,Done,Low,Acme,Bo,2025-01-30,2025-02-01"
    "|T-4,In Progress,Low,Bolt,,2025-02-02,"
)
STOCK = "Item,On Hand,Reorder Point,Unit Cost|Bolt,5,10,2|Nut,50,10,1|Gear,0,4,30"
STAFF = (
    "Employee,Department,Gender,Salary,Hire Date|Ann Billy,Sales,F,50000,2020-01-05"
    "|Bo Li,Human Resources,M,40000,"
    "2021-02-01|Cy Ng,Sales,M,70000,2021-06-01|Di Oh,IT,F,90000,2023-03-01"
)
BUDGET = "Department,Month,Budget,Actual|Ops,Jan,100,120|Ops,Feb,100,90|Web,Jan,50,40|Web,Feb,50,55"
ORDERS = (
    "Order ID,Product,Quantity,Price,Total|A1,Cap,1,10,45"
    "|A1,Mug,2,15,|A2,Cap,3,10,35|A3,Mug,1,15,20|A3,Cap,0,10,"
)
LOSSES = (
    "Date,Business,Cause,Net Loss|2025-01-05,Retail,Disaster and other events,90"
    "|2025-02-05,Trading,Fraud,50|2025-02-09,Trading,Fraud,60"
)
RUSSIAN = (
    "Дата,Город,Товар,Количество,Сумма|2025-01-05,Москва,Стул,2,100"
    "|2025-02-05,Казань,Стол,1,300|2025-02-09,Москва,Стол,3,900"
)
CHINESE = (
    "日期,销售区域,品牌,销售额|2025-01-05,上海,八匹马,100"
    "|2025-02-05,北京,皮皮虾,300|2025-02-09,上海,皮皮虾,900"
)


@pytest.mark.parametrize(
    ("text", "question", "rows"),
    [
        (BANK, "how much did we spend on aws", [[200]]),
        (BANK, "money in and out", [[500, 235]]),
        (BANK, "bank fees", [[-5]]),
        (BANK, "balance on 5 march", [[1350]]),
        (BANK, "how many transactions over 100", [[2]]),
        (INVOICES, "how much is overdue", [[500]]),
        (INVOICES, "who owes us the most", [["Bolt", 400], ["Acme", 150]]),
        (INVOICES, "how many invoices are more than 60 days overdue", [[1]]),
        (INVOICES, "how many invoices were paid late", [[1]]),
        (INVOICES, "how many invoices were paid", [[2]]),
        (TICKETS, "how many open tickets", [[2]]),
        (TICKETS, "who has the most tickets", [["Bo", 2], ["Ann", 1]]),
        (TICKETS, "average time to resolve", [[3]]),
        (TICKETS, "how many were resolved in february", [[1]]),
        (STOCK, "stock value", [[60]]),
        (STOCK, "how many units in stock", [[55]]),
        (STOCK, "how many items do we need to reorder", [[2]]),
        (STAFF, "total salary bill", [[250000]]),
        (STAFF, "average salary in sales", [[60000]]),
        (STAFF, "how many women work in IT", [[1]]),
        (STAFF, "headcount in HR", [[1]]),
        (STAFF, "how many people were hired in 2021", [[2]]),
        (BUDGET, "which departments are over budget", [["Ops", 10]]),
        (BUDGET, "budget vs actual in feb", [[150, 145, -5]]),
        (ORDERS, "sales by product", [["Mug", 45], ["Cap", 40]]),
        (LOSSES, "which business line has the highest net loss", [["Trading", 110], ["Retail", 90]]),
        (LOSSES, "worst month for net loss", [["2025-02", 110], ["2025-01", 90]]),
        (LOSSES, "net loss february 1 to 6", [[50]]),
        ("Tienda,Importe|41,5|41,6|7,20|7,1|9,70", "qué tienda facturó menos", [[41, 11], [7, 21], [9, 70]]),
        (LOSSES, "net loss across all causes", [[200]]),
        (ORDERS, "how many orders", [[3]]),
        (RUSSIAN, "сколько столов продали в Москве", [[3]]),
        (CHINESE, "2月5号到8号的销售额", [[300]]),
        (CHINESE, "上海2月的销售额", [[900]]),
        (CHINESE, "销售额最高的1个品牌", [["皮皮虾", 1200]]),
    ],
    ids=lambda value: value if isinstance(value, str) and "|" not in value else "",
)
def test_figures(table, asked, text, question, rows):
    outcome = asked(table(text), question)
    assert outcome.data["rows"] == rows
    assert asked(table(text), outcome.data["understood"]).data["rows"] == rows


@pytest.mark.parametrize(
    ("text", "question"),
    [
        (STAFF, "total revenue"),
        (LOSSES, "how many events"),
        (LOSSES, "only february"),
        (ORDERS, "which products were paid"),
        (BUDGET, "actual on 5 january"),
        (BUDGET, "actual in jan 2019"),
        (STOCK, "how much did we spend"),
    ],
    ids=lambda value: value if "|" not in value else "",
)
def test_what_the_table_cannot_say_is_declined(table, asked, text, question):
    with pytest.raises(DeclinedError):
        asked(table(text), question)


@pytest.fixture(scope="module")
def statement(tmp_path_factory):
    rows = [
        ["Account", "Oct 2024", "Nov 2024", "Dec 2024"],
        ["Product sales", 900, 1100, 1300],
        ["Services", 100, 150, 210],
        ["Total Income", 1000, 1250, 1510],
        ["Advertising", 50, 75, 60],
        ["Rent", 200, 200, 205],
        ["Total Expenses", 250, 275, 265],
        ["Net Income", 750, 975, 1245],
    ]
    folder = tmp_path_factory.mktemp("statement")
    return tables_of(folder, write_xlsx(folder / "pnl.xlsx", rows))


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("what was net income in November", [[975]]),
        ("advertising by month", [["2024-10", 50], ["2024-11", 75], ["2024-12", 60]]),
        ("biggest expense", [["Rent", 605], ["Advertising", 185]]),
        ("rent as a % of revenue in october", [[200, 1000, 0.2]]),
        ("revenue november vs october", [[1000, 1250, 250, 0.25]]),
    ],
)
def test_a_statement_with_months_across(statement, asked, question, rows):
    assert asked(statement, question).data["rows"] == rows


def test_a_line_is_the_files_own_figure_where_its_terms_are_rounded(table, asked):
    report = table(
        "Line,Oct 2024,Nov 2024|Freight,1010,2020|Charter,3030,4041|Port,515,707|Total Income,4556,6769"
    )
    assert asked(report, "total income in november").data["rows"] == [[6769]]


def test_a_sheet_for_each_month_is_one_table_unless_a_sheet_is_chosen(tmp_path, asked):
    sheets = {
        name: [["Team", "Spend", "Headcount"], ["Ops", spend, 3], ["Web", 1, people]]
        for name, spend, people in (("Nov", 10, 1), ("Dec", 20, 2), ("Jan", 40, 5))
    }
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "months.xlsx", **sheets))
    assert asked(tables, "spend by month").data["rows"] == [["Nov", 11], ["Dec", 21], ["Jan", 41]]
    assert asked(tables, "spend for ops in december").data["rows"] == [[20]]
    assert asked(tables, "headcount").data["rows"] == [[8]]
    assert asked(tables, "total spend", one_sheet=True).data["rows"] == [[11]]


def test_a_value_is_found_among_more_than_are_fetched(table, asked):
    many = table(
        "Ref,Payee,Amount|" + "|".join(f"R{n},Firm {n}x,{n}" for n in range(7000)) + "|R9999,Zebra Ltd,3"
    )
    assert asked(many, "total for zebra").data["rows"] == [[3]]


YEARS = (
    "Financial Year,Region,Account,Amount|2018/19,East,Rent,10|2018/19,West,Fuel,25"
    "|2019/20,East,Rent,30|2019/20,West,Rent,5|2019/20,West,Fuel,1"
)
PLANNED = (
    "Account Group,Account,Region,Actual,Budget|Revenue,Sales,East,100,90|Revenue,Sales,West,200,170"
    "|Expenses,Rent,East,30,35|Expenses,Rent,West,40,45"
)
SLIP = "Expense,January,February,March,Arpil,May|Water,1,2,3,40,5|Power,10,20,30,400,50"


@pytest.mark.parametrize(
    ("text", "question", "rows"),
    [
        (YEARS, "amount in 2019/20", [[36]]),
        (YEARS, "top 1 account by amount, all years and regions", [["Rent", 45]]),
        (YEARS, "amount by region for all accounts", [["East", 40], ["West", 31]]),
        (INVOICES, "amount in 02/2025", [[400]]),
        (PLANNED, "actual revenue", [[300]]),
        (PLANNED, "budget revenue", [[260]]),
        ("Номер заказа,Товар,Выручка|З-1,Стул,5|З-1,Стол,7|З-2,Стул,9", "сколько уникальных заказов", [[2]]),
        (SLIP, "water", [[51]]),
        (SLIP, "power in april", [[400]]),
        ("部门,加班时长|甲,2.5|甲,6|乙,7", "各部门加班次数", [["甲", 2], ["乙", 1]]),
        ("DeviceName,DeviceType,Cost|a1,NAS,3|a2,NAS,4|b7,Server,9", "how many devices", [[3]]),
    ],
    ids=lambda value: value if isinstance(value, str) and "|" not in value else "",
)
def test_periods_and_wholes_as_people_name_them(table, asked, text, question, rows):
    assert asked(table(text), question).data["rows"][: len(rows)] == rows
