import pytest

from core.sheets.language import full_year


@pytest.mark.parametrize(("digits", "year"), [("00", 2000), ("49", 2049), ("50", 1950), ("1949", 1949)])
def test_two_digit_years(digits, year):
    assert full_year(digits) == year
