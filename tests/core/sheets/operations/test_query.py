import pytest

from core.errors import UserError
from core.sheets.operations import run_query
from tests.support.operations import perform, said, workbook_of


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(\"Units Sold\") FROM data WHERE Country = 'France';",
        "select sum(“Units Sold”) from orders where\xa0Country = ‘France’",
        "```sql\nSELECT sum(`Units Sold`) FROM data WHERE Country = 'France' -- two rows\n```",
    ],
)
def test_one_figure_is_the_headline(orders, tmp_path, sql):
    outcome = perform(run_query, orders, sql, tmp_path)
    assert outcome.data["rows"] == [[15]] and outcome.headline.endswith(": 15")
    assert "orders.csv, A1:H8" in said(outcome)


def test_curly_quotes_inside_a_string_are_left_alone(orders, tmp_path):
    outcome = perform(run_query, orders, "SELECT 'it’s “so”', ‘it’s’", tmp_path)
    assert outcome.data["rows"] == [["it’s “so”", "it’s"]]


def test_data_holds_the_first_thousand_rows_and_the_file_all(orders, tmp_path):
    outcome = perform(run_query, orders, "SELECT range AS n, range AS n FROM range(1200);", tmp_path)
    assert (len(outcome.data["rows"]), outcome.data["row_count"]) == (1000, 1200)
    assert workbook_of(outcome)["Result"][-1] == [1199, 1199]


def test_no_query_lists_the_columns_with_examples_that_run(orders, tmp_path):
    outcome = perform(run_query, orders, "", tmp_path)
    assert ['"Units Sold"', "integer"] in outcome.preview.rows
    assert all(
        perform(run_query, orders, sql.removeprefix("/sql"), tmp_path).data["rows"]
        for sql in outcome.examples
    )


def test_an_unquoted_name_gets_advice(orders, tmp_path):
    with pytest.raises(UserError, match='double quotes: "Units Sold"'):
        perform(run_query, orders, "SELECT sum(units sold) FROM data", tmp_path)


def test_warns_only_of_the_columns_used(messy, currencies, tmp_path):
    assert "n/a" in said(perform(run_query, messy, "SELECT sum(amount) FROM data", tmp_path))
    assert "n/a" not in said(perform(run_query, messy, "SELECT count(*) FROM data", tmp_path))
    assert "EUR and USD" in said(perform(run_query, currencies, "SELECT sum(Amount) FROM data", tmp_path))


def test_text_in_double_quotes_gets_advice(orders, tmp_path):
    with pytest.raises(UserError, match="single quotes: 'France'"):
        perform(run_query, orders, 'FROM data WHERE Country = "France"', tmp_path)
