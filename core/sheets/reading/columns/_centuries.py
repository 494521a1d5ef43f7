"""Settles the century of a column's two-digit years, where 1950 to 2049 would be absurd."""

from collections.abc import Mapping
from datetime import datetime

from core.sheets._model import Note
from core.sheets.language.words import Words
from core.sheets.reading.cells._wording import quoted
from core.sheets.reading.columns._survey import Form

_BIRTH = Words("""
    birth birthday birthdate born dob d-o-b *geburt geboren geb naissance nacimiento nascimento nascita
    *geboorte urodzenia narozeni *fodelse рождения 出生 生日 生年月日 생년월일""")
_AHEAD = Words("""
    due maturity matures expiry expires expiration end until till to valid renewal retirement
    redemption forecast payoff *fallig *ablauf *laufzeit echeance vencimiento vencimento
    scadenza 到期 満期""")
_LONGEST_LEAP = 10  # years
_LONGEST_TERM = 50


def settle_centuries(
    header: str, dates: Mapping[Form, datetime], now: datetime
) -> tuple[dict[Form, datetime], list[Note]]:
    short = {form: date for form, date in dates.items() if str(date.year) not in form.low}
    years = sorted({date.year for date in short.values()})
    if not years:
        return {}, []
    if _BIRTH.found_in(header):
        moves = {form: -100 for form, date in short.items() if date > now}
    else:
        latest = _latest_year(years, now.year, _AHEAD.found_in(header))
        moves = {form: -100 for form, date in short.items() if date.year > latest}
        moves |= {form: 100 for form, date in short.items() if date.year + 100 <= latest}
    moved = {form: dates[form].replace(year=dates[form].year + step) for form, step in moves.items()}
    if not moved:
        return {}, []
    form, date = next(iter(moved.items()))
    return moved, [Note("century", f"Read {quoted(form.low)} in {header} as the year {date.year}.", header)]


def _latest_year(years: list[int], now: int, ahead: bool) -> int:
    """How far into the future the column reaches without a leap that no schedule makes."""
    future = sorted(year if year > now else year + 100 for year in years if year != now)
    if ahead and not any(now - _LONGEST_TERM < year < now - 30 for year in years):
        return now + _LONGEST_TERM
    # Years from the 1950s and none from the present: the column is about the past.
    if years[0] < 1960 and not any(abs(year - now) <= 2 for year in years):
        return now
    latest = now
    for year in future:
        if year - latest > _LONGEST_LEAP:
            break
        latest = year
    # Years that run all the way round the century can't be told apart.
    return latest if latest <= now + _LONGEST_TERM else now + _LONGEST_LEAP
