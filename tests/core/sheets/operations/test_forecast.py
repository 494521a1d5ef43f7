from datetime import date, timedelta
from statistics import fmean

import pytest

from core.errors import UserError
from core.sheets.operations import forecast
from core.sheets.operations.forecasting._methods import COVERAGE, project
from tests.support.operations import said
from tests.support.series import KINDS, coverage

DAYS = (date(2026, 1, 1) + timedelta(n) for n in range(314))
DAILY = "Date,Region,Revenue|" + "|".join(f"{day},{'NS'[day.day % 2]}orth,100" for day in DAYS)
MONTHLY = "Month,Revenue|" + "|".join(f"2025-{n:02}-01,{100 * n}" for n in range(1, 13))


@pytest.fixture(autouse=True)
def no_image(request, monkeypatch):
    """Drawing takes most of the time."""
    if "chart" not in request.node.name:
        monkeypatch.setattr("core.sheets.operations.forecasting._forecast.write_png", lambda *_: None)


def test_a_partial_month_is_forecast_and_not_learnt_from_and_there_is_a_chart(job):
    found = job(forecast, "revenue for the next two months please", sales=DAILY)
    assert [row[0] for row in found.data["rows"]] == ["Nov 2026", "Dec 2026", "Jan 2027"]
    assert all(low < 3040 < high and 2900 < value < 3150 for _, value, low, high in found.data["rows"])
    assert found.headline.startswith("Revenue, Dec 2026 to Jan 2027") and "Nov 2026 (1,000 so far)" in said(
        found
    )
    assert "off by" in said(found) and found.image.read_bytes().startswith(b"\x89PNG")
    weeks = job(forecast, "revenue next 2 weeks", sales=DAILY).data["rows"]
    assert [row[:2] for row in weeks[1:]] == [["16 Nov 2026", 700], ["23 Nov 2026", 700]]


def test_a_line_is_carried_on_but_not_past_half_of_its_history(job):
    assert job(forecast, "for March", sales=MONTHLY).data["total"]["value"] == pytest.approx(1500)
    far = job(forecast, "next 2 years", sales=MONTHLY)
    assert far.data["row_count"] == 6 and "no further than 6 months" in said(far)
    running = job(forecast, "next month", date(2025, 12, 10), sales=MONTHLY)
    assert "Dec 2025 (1,200 so far)" in said(running)


def test_months_across_the_columns_and_balances(job):
    wide = (
        "Team,Jan 2026,Feb 2026,Mar 2026,Apr 2026,May 2026,Jun 2026|A,10,20,30,40,50,60|B,90,90,90,90,90,90"
    )
    assert job(forecast, "next month", costs=wide).data["rows"][0][:2] == ["Jul 2026", pytest.approx(160)]
    assert job(forecast, staff=MONTHLY.replace("Revenue", "Headcount")).data["total"] is None


def test_too_little_history_or_an_unknown_word_gets_no_figure(job):
    with pytest.raises(UserError, match="too little history to forecast Revenue: 4 whole quarters"):
        job(forecast, "by quarter", sales=MONTHLY)
    with pytest.raises(UserError, match=r"\d+ of the \d+ months have no rows"):
        job(forecast, sales="Date,Revenue|2025-01-05,1|2025-01-20,3|2025-06-11,2|2026-02-14,5")
    with pytest.raises(UserError, match="no figure “happiness”"):
        job(forecast, "happiness", sales=MONTHLY)
    with pytest.raises(UserError, match="Add one headed Date"):
        job(forecast, sales="Team,Revenue|A,1|B,2")


def test_a_season_is_found_by_trying_it():
    year = [10, 12, 30, 11, 9, 10, 50, 12, 11, 10, 25, 90]
    assert [e.value for e in project(year * 3, 3, season=12).estimates] == pytest.approx(year[:3])


def test_the_range_covers_about_as_often_as_it_says():
    months, totals = zip(*(coverage(kind, n, 3, 20) for kind in KINDS for n in (8, 14, 24)), strict=True)
    assert fmean(months) == pytest.approx(COVERAGE, abs=0.05)
    assert fmean(totals) == pytest.approx(COVERAGE, abs=0.07)
