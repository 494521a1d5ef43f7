import pytest

from core.errors import UserError
from core.sheets.operations import filter_rows, parse_condition
from tests.support.operations import csv_tables, perform, said, workbook_of


def numbers(tables, text):
    """The digits of the matching orders' ids."""
    where = parse_condition(tables, tables.main, text).sql
    return "".join(row[0][-1] for row in tables.query(f"SELECT * FROM data WHERE {where} ORDER BY 1").rows)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Country = France and Sales > 1000", "1"),
        ("country=FRANCE", "12"),
        ("Country is “France”", "12"),
        ("Country: France", "12"),
        ("France", "12"),
        ("France in February 2024", "2"),
        ("units sold >= 10", "136"),
        ("Sales over 1.4M", "6"),
        ("Sales between 250.25 and 1,000.10", "12"),
        ("Sales > 0 and < 300", "24"),
        ("Sales < 40,5", "45"),
        ("Country = Trinidad and Tobago and Sales > 1", "4"),
        ("Country = cote d’ivoire", "6"),
        ("Country in (France, Germany)", "1235"),
        ("Country = France or Germany and Segment = Trade", "25"),
        ("Country = France or Country = Germany and Segment = Trade", "125"),
        ("(Country = France or Sales < 0) and Segment = Trade", "25"),
        ("Country = France, or Sales > 1M", "126"),
        ("Country != France", "34567"),
        ("Country not in France, Germany", "467"),
        ("not Sales > 0", "57"),
        ("Country is blank", "7"),
        ("Note isn’t empty", "1357"),
        ("Note contains 50%", "3"),
        ("Note contains %", "3"),
        ("Note does not contain r", "23467"),
        ("Country starts with g or ends with go", "345"),
        ("Country = Fr*", "12"),
        ("Date in Q1 2024", "123"),
        ("Date after March 2024", "4567"),
        ("Date <= 2024-03", "123"),
        ("Date on or after April 20, 2024", "567"),
        ("Date from Feb 2024 to April 2024", "2345"),
        ("Date in January", "67"),
        ("Date in January and Date in 2024", "1"),
        ("Date in Q1", "67"),
        ("in 2025 and Segment = Retail", "7"),
    ],
)
def test_conditions(orders, text, found):
    assert numbers(orders, text) == found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Country = Frnace", "Its values: France"),
        ("Country = France or Spain", "Country = “Spain”"),
        ("Region = North", "no column “Region”"),
        ("Date = 03/04/2024", "2024-03-04 .* or 2024-04-03"),
        ("Sales > lots", "needs a number"),
        ("Country > 5", "holds text"),
        ("Sales >", "Give a value"),
        ("Sales > 5 and", "unfinished"),
        ("(Sales > 5", "not closed"),
        ("Sales between 5", "both ends"),
        ("Sales", "Say what Sales should be"),
    ],
)
def test_what_cannot_be_followed_is_explained(orders, text, message):
    with pytest.raises(UserError, match=message):
        numbers(orders, text)


def test_names_and_values_stay_text_in_sql(tmp_path):
    rows = [
        ["Id", "Profit and Loss", 'Say "hi"', "Cost (USD)"],
        ["x1", 5, "it's'); --", 7],
        ["x2", 9, "b", 1],
    ]
    tables = csv_tables(tmp_path, odd=rows)
    assert numbers(tables, "profit and loss > 6") == "2"
    assert numbers(tables, "Cost (USD) > 2") == "1"
    assert numbers(tables, "say hi = “it's'); --”") == "1"


def test_a_column_may_be_named_like_an_operator(tmp_path):
    tables = csv_tables(tmp_path, t=[["Id", "From", "To"], ["x1", "Ann", "Bo"], ["x2", "Bo", "Ann"]])
    assert numbers(tables, "From = Bo and to is Ann") == "2"


def test_gives_the_count_the_value_and_the_source_rows(orders, tmp_path):
    outcome = perform(filter_rows, orders, "Segment = Trade and Sales < 1000", tmp_path)
    assert outcome.headline.startswith("2 of 7 rows match Segment = Trade and Sales < 1000. Sales: -49.75")
    assert "A1:H8" in said(outcome)
    rows = workbook_of(outcome)["Rows"]
    assert [(row[0], row[1], row[7]) for row in rows[1:]] == [
        (3, "A-2", 250.25),
        (6, "A-5", -300),
        ("Total", None, -49.75),
    ]


def test_no_match_attaches_nothing(orders, tmp_path):
    outcome = perform(filter_rows, orders, "Sales > 9bn", tmp_path)
    assert (outcome.data["row_count"], outcome.saved.paths) == (0, ())


def test_messy_rows_keep_their_numbers_and_warnings(messy, tmp_path):
    outcome = perform(filter_rows, messy, "Amount > 100", tmp_path)
    assert [row[0] for row in outcome.data["rows"]] == [4, 5]
    assert "2,200.75" in outcome.headline
    assert any("n/a" in warning for warning in outcome.warnings)


def test_currencies_are_totalled_apart(currencies, tmp_path):
    outcome = perform(filter_rows, currencies, "Team = Ops", tmp_path)
    assert "EUR 20.00 and USD 100.00" in outcome.headline
    assert len(workbook_of(outcome)["Rows"]) == 3


def test_the_examples_run(orders, tmp_path):
    examples = perform(filter_rows, orders, "", tmp_path).examples
    assert len(examples) == 3
    assert all(numbers(orders, example.removeprefix("/filter")) for example in examples)


@pytest.fixture(scope="module")
def bills(tmp_path_factory):
    rows = [
        ["Bill", "Due Date", "Settled", "Actual", "Budget 2024", "Status"],
        ["a", "2024-01-31", "2024-02-05", 120.5, 100, "Paid"],
        ["b", "2024-02-29", "2024-02-29", 2024, 3000, "Open"],
        ["c", "2024-03-31", "", 50, "", "Not paid"],
    ]
    return csv_tables(tmp_path_factory.mktemp("bills"), bills=rows)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("actual > budget", "a"),
        ("actual not over budget", "bc"),
        ("settled after due date", "a"),
        ("actual = 2024", "b"),
        ("due March 2024", "c"),
        ("excluding Open", "ac"),
    ],
)
def test_other_columns_and_loose_wording(bills, text, found):
    condition = parse_condition(bills, bills.main, text)
    assert (
        "".join(row[0] for row in bills.query(f"SELECT Bill FROM data WHERE {condition.sql}").rows) == found
    )


def test_a_negation_that_is_also_a_value_is_not_guessed(bills):
    with pytest.raises(UserError, match="Status = Not paid for just those rows, or Status != paid"):
        parse_condition(bills, bills.main, "Status is not paid")


def test_the_value_is_money_even_if_the_condition_is_on_a_count(orders, tmp_path):
    assert "Sales: 1,502,000.00" in perform(filter_rows, orders, "units >= 20", tmp_path).headline


@pytest.mark.parametrize("form", ["Ref in ({})", "Ref = {}", "Units in {}"])
def test_a_long_list_takes_no_more_queries_than_a_short_one(tmp_path, monkeypatch, form):
    tables = csv_tables(tmp_path, refs=[["Ref", "Units"], *([f"Ré {n}", n] for n in range(300))])
    queries, counts = [], []
    parse_condition(tables, tables.main, "Units > 1")
    monkeypatch.setattr(tables, "_on_query", queries.append)
    for length in (3, 200):
        values = ", ".join(f"re {n}" if "Ref" in form else str(n) for n in range(length))
        queries.clear()
        where = parse_condition(tables, tables.main, form.format(values)).sql
        counts.append(len(queries))
        assert tables.query(f"FROM data WHERE {where}").row_count == length
    assert counts[0] == counts[1]
