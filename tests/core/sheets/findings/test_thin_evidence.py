"""Where the dates can't bear a comparison, the reply leaves it out."""

from datetime import date

HEADER = ["Date", "Amount"]


def entries(months, days=(3, 7, 11, 15, 19, 23, 27)):
    """Months are counted from January 2023."""
    return [[date(2023 + m // 12, m % 12 + 1, day), 100 + day] for m in months for day in days]


def test_a_month_that_has_barely_begun_after_long_pauses(tell):
    rows = [*entries(range(4), (12, 13, 14, 15)), [date(2023, 5, 1), 100]]
    text = tell(HEADER, *rows)
    assert "May 2023 stops on day 1" in text and "fell" not in text


def test_payments_that_trickle_on_are_no_fall(tell):
    text = tell(HEADER, *entries(range(18)), *entries(range(18, 21), (5, 28)))
    assert "Jan–Jun amount held level on 2023" in text and "From Jul 2024 on there are only 6 rows" in text


def test_a_quiet_season_is_compared(tell):
    rows = [
        *entries(range(6)),
        *entries((6, 7), (5, 28)),
        *entries(range(8, 18)),
        *entries((18, 19), (5, 28)),
    ]
    assert "Jan–Aug amount held level" in tell(HEADER, *rows)


def test_years_with_empty_months_are_not_compared(tell):
    text = tell(HEADER, *entries([1, 2, 4, 5, 12, 13, 14, 16, 17]), [date(2024, 3, 9), 140])
    assert "The biggest month for amount was Mar 2024" in text and "on 2023" not in text


def test_rows_with_no_date_are_named(tell):
    rows = [[f"shop {n % 3}", *row] for n, row in enumerate(entries(range(4)))]
    rows[5:5] = [["shop 1", None, 300], ["shop 2", None, 250]]
    assert "The trend leaves out 2 rows with no date (550)." in tell(["Shop", *HEADER], *rows)


def test_the_date_that_every_row_has_is_used(tell):
    rows = [[None if n % 10 == 5 else date(2030, 1, 1), *row] for n, row in enumerate(entries(range(4)))]
    assert "Apr 2023" in tell(["Settled", *HEADER], *rows)
