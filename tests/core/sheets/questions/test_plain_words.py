"""Questions as people type them, on a small table whose answers can be seen."""

import pytest

from core.sheets.questions import DeclinedError
from tests.support.operations import said, workbook_of


def rounded(outcome):
    return [[round(c, 3) if isinstance(c, float) else c for c in row] for row in outcome.data["rows"]]


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("what were total sales?", [[2970]]),
        ("revnue by regoin", [["North", 1500], ["South", 1470]]),
        ("how many customers do we have", [[4]]),
        ("how many invoices did Anna raise", [[4]]),
        ("how many widgets did we sell", [[97]]),
        ("how many orders over 5k", [[0]]),
        ("average order value in 2024", [[300]]),
        ("average revenue per customer", [[742.5, 4]]),
        ("what did Acme spend with us this year", [[600]]),
        ("sales in march", [[800]]),
        ("2024 sales in march", [[700]]),
        ("sales from jan to feb 2024", [[300]]),
        ("sales between 5 and 27 march 2024", [[300]]),
        ("how much did we sell last month", [[70]]),
        ("sales for the last 2 months", [[670]]),
        ("revenue ytd excluding hooli", [[1400]]),
        ("top 2 customers", [["Globex", 1500], ["Acme Corp", 1100]]),
        ("who sold the most in 2025", [["Anna", 1400], ["Ben", 70]]),
        ("top product in each region", [["North", "Widget", 900], ["South", "Gadget", 1400]]),
        ("customers with revenue over 1,200", [["Globex", 1500]]),
        ("how many customers bought more than once", [["Acme Corp", 3], ["Globex", 3]]),
        ("how much more did north sell than south", [["North", 1500], ["South", 1470]]),
        ("which region takes up most of our cost", [["South", 1090], ["North", 960]]),
        ("revenue less cost", [[920]]),
        ("profit per order", [[115]]),
        ("february vs february last year", [[200, 70, -130, -0.65]]),
        ("customers by region", [["North", 3], ["South", 3]]),
        ("north vs south profit", [["North", 540], ["South", 380]]),
        ("margin by product", [["Widget", 0.433], ["Gadget", 0.25]]),
        ("revenue per unit", [[21.679]]),
        ("qty * unit price in the north", [[1500]]),
        ("what share of 2025 sales came from Acme", [[600, 1470, 0.408]]),
        ("running total of sales by year", [["2024", 1500, 1500], ["2025", 1470, 2970]]),
        ("new customers this year", [["Hooli", 0, 70, 70, None]]),
        ("which customers bought last year but not this year", [["Initech", 300, 0, -300, -1]]),
        ("Wie hoch ist der Gesamtumsatz im März 2024?", [[700]]),
        ("Welche 2 Kunden haben am wenigsten gekauft?", [["Hooli", 70], ["Initech", 300]]),
        ("¿cuántas facturas de más de 450 hubo el año pasado?", [[1]]),
        ("выручка по регионам за первый квартал 2024 года", [["South", 600], ["North", 400]]),
        ("2024年3月各区域的销售额是多少", [["South", 400], ["North", 300]]),
    ],
)
def test_figures(sales, asked, question, rows):
    outcome = asked(sales, question)
    assert rounded(outcome) == rows
    assert rounded(asked(sales, outcome.data["understood"])) == rows


@pytest.mark.parametrize(
    ("question", "invoices"),
    [
        ("show me all Globex invoices", "258"),
        ("2 largest orders in 2024", "54"),
        ("when was the last order from acme", "641"),
        ("invoice 107", "7"),
        ("show the acme ones, highest qty first", "614"),
        ("/filter revenue > 350 sort by qty desc", "5864"),
        ("/sort customer, revenue desc top 3", "641"),
    ],
)
def test_rows(sales, asked, question, invoices):
    data = asked(sales, question).data
    assert "".join(row[data["columns"].index("Invoice No")][-1] for row in data["rows"]) == invoices


@pytest.mark.parametrize(
    ("messages", "rows"),
    [
        (["revenue by region", "only 2025"], [["South", 870], ["North", 600]]),
        (["revenue by region in 2025", "now by rep"], [["Anna", 1400], ["Ben", 70]]),
        (["revenue by customer", "top 1", "what about 2024"], [["Globex", 700]]),
        (["revenue in february", "and march?"], [[800]]),
        (["revenue by rep in 2024", "and profit?"], [["Ben", 360], ["Anna", 170]]),
        (["revenue by rep in 2024", "top 1 customers"], [["Globex", 1500]]),
        (["revenue by rep", "only orders from 2025"], [["Anna", 1400], ["Ben", 70]]),
    ],
)
def test_a_follow_up_changes_only_what_it_names(sales, asked, messages, rows):
    assert rounded(asked(sales, *messages)) == rows


def test_a_year_that_has_only_begun_is_compared_like_for_like(sales, asked):
    outcome = asked(sales, "revenue this year vs last year")
    assert rounded(outcome) == [[600, 1470, 870, 1.45, 1500]]
    assert "1 Jan to 20 Mar 2025 against 1 Jan to 20 Mar 2024" in outcome.headline
    assert "For all of 2024: 1,500" in said(outcome)
    assert rounded(asked(sales, "sales by year with growth"))[-1] == ["2025", 1470, 1.45]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("revenue in Asia", "“Asia”"),
        ("revenue in the US", "“US”"),
        ("revenue excluding VAT by region", "“VAT”"),
        ("revenue per employee", "“employee”"),
        ("how many employees", "“employees”"),
        ("revenue in euros", "“euros”"),
        ("sales in the morning", "“morning”"),
        ("sales for Bob", "“Bob”"),
        ("sales in the Forth", "“Forth”"),
        ("why did revenue fall in March?", "not why"),
        ("revenue in 2019", "2024-01-10 to 2025-03-18"),
        ("which customers only bought in 2024", "“only”"),
        ("what were sales a year ago", "a year ago"),
        ("sales above average", "“above”"),
        ("sales " * 200, "600 characters"),
        ("x" * 50_000, "40,000"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_not_understood_gets_no_figure_and_buttons_that_work(sales, asked, question, reason):
    with pytest.raises(DeclinedError, match=reason) as declined:
        asked(sales, question)
    assert 1 <= len(declined.value.steps) <= 3
    assert all(asked(sales, step.command).data["rows"] for step in declined.value.steps)


def test_two_readings_become_two_buttons(table, asked):
    trips = table("Origin,Destination,Fare|Paris,Rome,100|Rome,Paris,30|Oslo,Paris,7|Oslo,Rome,1")
    with pytest.raises(DeclinedError, match="Paris in Destination or Paris in Origin") as declined:
        asked(trips, "total fare for Paris")
    assert [asked(trips, step.command).data["rows"] for step in declined.value.steps] == [[[37]], [[100]]]


@pytest.mark.parametrize(
    "question", ["total revenue", "revenue by region", "sales by month", "revenue growth", "Acme invoices"]
)
def test_every_next_step_works(sales, asked, monkeypatch, question):
    monkeypatch.setattr("core.sheets.operations.pivoting._answering.write_png", lambda path, spec: None)
    steps = asked(sales, question).steps
    assert 1 <= len(steps) <= 3
    assert all(asked(sales, step.command, form="xlsx").data["rows"] for step in steps)


def test_one_number_is_one_line_with_no_workbook_unless_asked_for(sales, asked):
    outcome = asked(sales, "total sales in 2024", form="xlsx")
    assert (said(outcome), outcome.saved.paths) == ("Revenue where Date in 2024: 1,500", ())
    assert asked(sales, "total sales in 2024 in excel", form="xlsx").saved.paths


def test_a_table_by_time_shows_the_latest_periods(table, asked):
    months = table(
        "Date,Sales|" + "|".join(f"{2023 + n // 12}-{n % 12 + 1:02}-15,{n + 1}" for n in range(24))
    )
    rows = asked(months, "sales by month").preview.rows
    assert [rows[0][:2], rows[1][0], rows[-2][0]] == [["12 earlier", "78"], "2024-01", "2024-12"]


def test_a_cross_table_has_the_periods_across_and_leads_its_workbook(sales, asked):
    outcome = asked(sales, "revenue by year and product", form="xlsx")
    assert outcome.preview.columns == ["Product", "2024", "2025", "Total"]
    assert outcome.preview.rows[0] == ["Gadget", "600", "1,400", "2,000"]
    assert next(iter(workbook_of(outcome))) == "Grid"


def test_a_preview_keeps_what_was_asked_about_and_what_names_the_row(sales, asked):
    assert {"Customer", "Qty"} <= set(asked(sales, "/filter qty > 20").preview.columns)


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("cantidad por precio", [[410]]),
        ("precio por cantidad por región", [["Sur", 210], ["Norte", 200]]),
        ("cantidad por región", [["Sur", 5], ["Norte", 2]]),
    ],
)
def test_spanish_por_multiplies_a_quantity_and_a_price_and_otherwise_groups(asked, table, question, rows):
    goods = table("Producto,Cantidad,Precio,Región|Mesa,2,100,Norte|Silla,4,25,Sur|Mesa,1,110,Sur")
    assert [row[:2] for row in asked(goods, question).data["rows"]] == rows


def test_a_vague_word_that_is_multiplied_names_its_column(asked, table):
    pay = table("Empleado,Salario,Guardias Cant,Guardias Valor|Ana,900,2,30|Luis,800,5,20|Eva,950,1,45")
    assert asked(pay, "guardias, cantidad por valor").data["rows"] == [[205]]


def test_a_grouping_stays_when_one_of_its_own_values_is_left_out(asked, sales):
    found = asked(sales, "revenue by customer excluding Globex").data["rows"]
    assert [row[:2] for row in found] == [["Acme Corp", 1100], ["Initech", 300], ["Hooli", 70]]


def test_a_name_after_a_share_asks_for_that_ones_share(asked, sales):
    alone = asked(sales, "what share of revenue comes from Globex").data["rows"]
    assert asked(sales, "what share of revenue comes from Hooli", "and Globex?").data["rows"] == alone


def test_one_number_comes_with_the_guesses_and_faults_of_the_columns_behind_it(asked, table):
    goods = table(
        "Item,Qty,Price,Weight|a,2,5,1.234|b,oops,6,2.500|c,3,7,3.100|d,9,4,4.750|e,1,8,1.125|f,4,9,2.250"
    )
    assert "decimal=comma" in " ".join(asked(goods, "total weight", form="xlsx").notes)
    assert "“oops”" in " ".join(asked(goods, "qty * price", form="xlsx").warnings)
