"""The one rule for two-digit years, so that a date in a file and the same date typed in a command agree."""

_CENTURY_PIVOT = 50


def full_year(digits: str) -> int:
    """Two digits are a year from 1950 to 2049. Any other number of digits is taken as written."""
    if len(digits) != 2:
        return int(digits)
    return int(digits) + (2000 if int(digits) < _CENTURY_PIVOT else 1900)
