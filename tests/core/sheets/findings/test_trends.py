"""A change is reported only between periods that are fair to compare."""

from datetime import date, timedelta


def daily(first, last, value=lambda day: 100):
    days = (first + timedelta(n) for n in range((last - first).days + 1))
    return [["Date", "Sales"], *([day, value(day)] for day in days)]


def test_a_part_year_is_compared_with_the_same_months(tell):
    text = tell(*daily(date(2022, 9, 1), date(2023, 12, 31), lambda day: 100 if day.year == 2022 else 120))
    assert "Sep–Dec sales rose 20% on 2022." in text
    assert "2022 has only 4 months: don't compare full years." in text


def test_years_follow_the_chats_fiscal_year(tell):
    rows = daily(date(2021, 4, 1), date(2023, 3, 31), lambda day: 100 if day < date(2022, 4, 1) else 90)
    text = tell(*rows, fiscal_start=4)
    assert "Sales fell 10% in FY2023 on FY2022." in text and "only" not in text


def test_an_unfinished_month_is_no_slump(tell):
    text = tell(*daily(date(2023, 7, 1), date(2023, 9, 10)))
    assert "Sales held level in Aug 2023 on Jul 2023." in text and "Sep 2023 stops on day 10" in text


def test_a_longer_month_is_no_growth(tell):
    assert "but held level per day" in tell(*daily(date(2023, 2, 1), date(2023, 3, 31)))


def test_weeks_are_not_lumped_into_months_of_four_and_five(tell):
    rows = [[date(2024, 1, 1) + timedelta(weeks=n), 500] for n in range(22)]
    assert "Sales held level in the last 4 weeks" in tell(["Week", "Sales"], *rows)


def test_ups_and_downs_are_no_trend(tell):
    rows = [[date(2024, month, 1), value] for month, value in enumerate([90, 120, 80, 125, 85, 110], 1)]
    text = tell(["Month", "Sales"], *rows)
    assert (
        "Sales averaged 101.67 a month with no steady trend: high 125 (Apr 2024), low 80 (Mar 2024)." in text
    )


def test_a_few_scattered_payments_are_no_trend(tell):
    rows = [
        [date(2023, 1, 5), 20],
        [date(2023, 6, 17), 900],
        [date(2024, 1, 23), 70],
        [date(2024, 3, 30), 45],
    ]
    assert "•" not in tell(["Date", "Amount"], *rows)


def test_months_still_to_come_are_no_collapse(tell):
    rows = [["North", 100, 110, 0, 0], ["South", 50, 55, 0, 0]]
    assert "Total rose 10% in Feb on Jan" in tell(["Region", "Jan", "Feb", "Mar", "Apr"], *rows)


def test_a_mistyped_year_does_not_stretch_the_period(tell):
    text = tell(*daily(date(2023, 7, 1), date(2023, 8, 31)), [date(2032, 7, 4), 100])
    assert "2032-07-04 in A64" in text and "held level in Aug 2023" in text


def test_a_missing_month_is_named(tell):
    rows = [[date(2024, month, 1), 100] for month in (1, 2, 4, 5)]
    assert "Nothing is recorded for Mar 2024." in tell(["Month", "Sales"], *rows)


def test_a_season_that_comes_back_every_year(tell):
    rows = [
        [year, month, 300 if month == 8 else 100 + month] for year in (2022, 2023) for month in range(1, 13)
    ]
    assert "The peak season is Aug, at 3.0 times the level of Jan." in tell(["Year", "Month", "Sales"], *rows)


def test_a_steady_drift_and_a_sudden_break(tell):
    def told(values):
        return tell(["Month", "Sales"], *([date(2024, month, 1), v] for month, v in enumerate(values, 1)))

    assert "Sales fell 75% from Jan 2024 to Jun 2024." in told([200, 180, 170, 140, 120, 50])
    assert "Sales fell 75% in Jul 2024 on Jun 2024." in told([100, 110, 130, 150, 170, 200, 50])
