"""The columns that say what a row is about, and when."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date

from core.sheets import Column, literal
from core.sheets.language import NO_YEAR, YEARS, Grain, grain_of, read_periods
from core.sheets.language import words as say
from core.sheets.meaning._model import Role, Timeline, is_unnamed
from core.sheets.meaning.evidence._profile import Evidence, Profile

MOST_CATEGORIES = 40
_MOST_GROUPS = 5_000
_MOST_STATUSES = 15
_LONGEST_LABEL = 120
_MOST_PERIOD_LABELS = 400
_GUID = re.compile(r"[0-9a-fA-F-]{32,36}")
_PATH = re.compile(r"([A-Za-z]:|\\|~|https?:/)?[\\/].+\.\w{2,4}")


def text_role(profile: Profile) -> Role:
    if profile.column.type in ("date", "datetime"):
        return "date"
    if profile.column.type == "boolean":
        return "label"
    if profile.column.type != "text":
        return "text"
    if _names_periods(profile):
        return "period"
    if say.IDENTIFIER.found_in(profile.name) or say.NUMBERED.ends(profile.name):
        return "id"
    labels = profile.labels[:50]
    coded = all(" " not in label and any(map(str.isdigit, label)) for label in labels)
    if coded and len(profile.labels) > min(MOST_CATEGORIES, len(profile.values) / 2):
        return "id"
    return (
        "text" if say.FREE_TEXT.found_in(profile.name) or max(map(len, labels)) > _LONGEST_LABEL else "label"
    )


def _names_periods(profile: Profile) -> bool:
    labels = profile.labels
    if len(labels) > _MOST_PERIOD_LABELS or not read_periods(labels[:3]):
        return False
    periods = read_periods(labels).values()
    return len(periods) == len(labels) and {(p.grain, p.rest) for p in periods} == {
        (next(iter(periods)).grain, "")
    }


def groupings(seen: Evidence, roles: Mapping[Profile, Role]) -> list[Column]:
    """The best first: a few repeated words, before codes, long lists and free text."""
    rows = seen.table.rows

    def rank(profile: Profile) -> tuple[bool, ...]:
        return (
            not seen.told(profile.column, "label"),
            profile.filled < rows / 2,
            roles[profile] == "text" or say.INCIDENTAL.found_in(profile.name),
            roles[profile] == "id",
            profile.column.type == "boolean",
            profile.distinct > min(MOST_CATEGORIES, 0.6 * rows),
            not say.SUBJECT.found_in(profile.name),
        )

    def usable(profile: Profile) -> bool:
        if not 2 <= profile.distinct <= _MOST_GROUPS or profile.column.type == "time":
            return False
        nameless = is_unnamed(profile.column) and all(map(str.isdigit, profile.labels))
        mute = (
            nameless or _holds_ticks(profile) or _holds_addresses(profile) or _is_shared_name(seen, profile)
        )
        if mute and not seen.told(profile.column, "label"):
            return False
        if roles[profile] != "id":
            return roles[profile] in ("label", "text")
        worded = not any(char.isdigit() for label in profile.labels[:20] for char in label)
        return profile.distinct <= rows / 3 or worded or "sku" in say.words_of(profile.name)

    ranked = sorted(filter(usable, roles), key=rank)
    names = [profile for profile in ranked if roles[profile] != "id"]
    ranked = [p for p in ranked if roles[p] != "id" or not any(_stands_for(p, name) for name in names)]
    plain = [profile for profile in ranked if not any(rank(profile)[1:3])]
    described = [p for p in ranked if roles[p] == "text" and p.filled >= rows / 2][: len(plain) < 2]
    return [profile.column for profile in [*plain, *described] or ranked[:1]]


def _holds_ticks(profile: Profile) -> bool:
    """A symbol font keeps its ticks and crosses as accented letters."""
    return all(len(label) == 1 and "\xa0" < label <= "\xff" for label in profile.labels)


def _holds_addresses(profile: Profile) -> bool:
    """Where each row's own file is kept, or keys that only a program reads."""
    if 2 * sum(bool(_GUID.fullmatch(label)) for label in profile.labels) > len(profile.labels):
        return True
    return profile.distinct == profile.filled and all(map(_PATH.fullmatch, profile.labels))


def _is_shared_name(seen: Evidence, profile: Profile) -> bool:
    """A first or a last name that several people have is no group."""
    parts = [p for p in seen.of_type("text") if say.PART_OF_NAME.found_in(p.name)]
    people = set(zip(*(part.sample for part in parts), strict=True))
    return profile in parts and len(set(profile.sample)) < len(people)


def _stands_for(code: Profile, name: Profile) -> bool:
    pairs = set(zip(code.sample, name.sample, strict=True))
    return len(pairs) == len(set(code.sample)) <= 1.1 * len(set(name.sample))


def naming_column(seen: Evidence, roles: Mapping[Profile, Role]) -> Column | None:
    """The words that best tell one row from another."""
    texts = [p for p in seen.of_type("text") if roles[p] in ("label", "text", "id")]

    def telling(profile: Profile) -> tuple[bool, float]:
        return roles[profile] != "id", profile.distinct * (0.4 if roles[profile] == "text" else 1)

    return max(texts, key=telling).column if texts else None


def status_column(seen: Evidence, roles: Mapping[Profile, Role]) -> Column | None:
    def fits(profile: Profile) -> bool:
        # A State may as well be Texas.
        known = any(say.VOID.found_in(text) or say.UNSETTLED.found_in(text) for text in profile.labels)
        return say.STATUS.found_in(profile.name) and (known or not say.PLACE_TOO.found_in(profile.name))

    few = (p for p in seen.of_type("text") if roles[p] == "label" and p.distinct <= _MOST_STATUSES)
    return next((p.column for p in sorted(filter(fits, few), key=lambda p: p.distinct == 1)), None)


def main_date(seen: Evidence, roles: Mapping[Profile, Role], timed: bool) -> Column | None:
    """`timed` rows are spells of work, which happen on the day that they start."""
    dates = [p for p in seen.of_type("date", "datetime") if roles[p] == "date"]
    if told := [p for p in dates if seen.told(p.column, "date")]:
        return told[-1].column
    # Each instalment may have a Date of its own, and none of them is the row's.
    dates = [p for p in dates if not seen.named(f"{p.name.partition(' (')[0]} (3)")]
    fullest = max((p.filled for p in dates), default=0)
    dates.sort(key=lambda p: not (say.DATE.is_all_of(p.name) or say.DOCUMENT.found_in(p.name)))

    def is_when(profile: Profile) -> bool:
        first = next(iter(say.words_of(profile.name)), "")
        period = first != "date" and say.CALENDAR.is_all_of(first)  # Month end
        return period or not say.SIDE_DATE.found_in(profile.name) or (timed and first == "start")

    # The day of payment is blank until then, where the day of the sale never is.
    return next(
        (p.column for share in (0.97, 0.8) for p in dates if is_when(p) and p.filled >= share * fullest), None
    )


def timeline_of(day: Column | None, periods: Collection[Profile]) -> Timeline | None:
    if day:
        return Timeline(day.sql if day.type == "date" else f"{day.as_written()}::DATE")
    calendar = [p for p in periods if p.column.numeric and not say.SIDE_DATE.found_in(p.name)]
    labelled = [p for p in periods if p.column.type == "text" and len(p.labels) > 1 and _names_periods(p)]
    years = [p for p in calendar if p.min in YEARS and p.max in YEARS]
    years = [p for p in years if say.YEAR.found_in(p.name) or 2 < p.filled == p.max - p.min + 1 == p.distinct]
    year = next((f"{p.column.sql}::INTEGER" for p in years), "")
    months = (p for p in calendar if say.MONTH.found_in(p.name) and p.min >= 1 and p.max <= 12)
    month = next(months, None)
    if year and month:
        return Timeline(f"make_date({year}, {month.column.sql}::INTEGER, 1)", "month")
    if month and month.distinct > 2 and not (labelled or calendar[1:]):
        starts = [date(NO_YEAR, number, 1) for number in range(1, 13)]
        sql = f"make_date({NO_YEAR}, {month.column.sql}::INTEGER, 1)"
        return named_timeline(sql, {f"{start:%b}": start for start in starts}, "month")
    if coded := next(filter(is_year_and_month, calendar), None):
        return Timeline(f"try_strptime({coded.column.sql}::BIGINT::VARCHAR, '%Y%m')::DATE", "month")
    # Week 5 of which year is more than a label can say.
    labelled = [
        p for p in labelled if grain_of(read_periods(p.labels)) != "week" or not (year or labelled[1:])
    ]
    if labelled:
        return _timeline_of_labels(labelled, year)
    return Timeline(f"make_date({year}, 1, 1)", "year") if year else None


def named_timeline(sql: str, starts: Mapping[str, date], grain: Grain) -> Timeline:
    """FY2023/24 and Month 1 say more than a date would. 2024-03 reads better as Mar 2024."""
    if grain == "day":
        return Timeline(sql)
    names = {day: label for label, day in starts.items() if grain != "month" or day.year <= NO_YEAR + 1}
    return Timeline(sql, grain, tuple(names.items()))


def is_year_and_month(profile: Profile) -> bool:
    """Such as 202503."""
    return all(int(value) // 100 in YEARS and 1 <= value % 100 <= 12 for value in profile.values)


def _timeline_of_labels(labelled: Sequence[Profile], year: str) -> Timeline:
    readings = sorted(((p, read_periods(p.labels)) for p in labelled), key=lambda pair: grain_of(pair[1]))
    profile, periods = readings[0]
    if len(readings) > 1 and grain_of(readings[-1][1]) == "year":
        year = _lookup(readings[-1][0], {k: p.start.year for k, p in readings[-1][1].items()})
    if year and not any(str(p.start.year)[-2:] in label for label, p in periods.items()):
        month = _lookup(profile, {label: period.start.month for label, period in periods.items()})
        return Timeline(f"make_date({year}, {month}, 1)", grain_of(periods))
    starts = {label: period.start for label, period in periods.items()}
    if list(starts.values()) != sorted(starts.values()):  # rows in no order can't show where a year starts
        starts = {label: read_periods([label])[label].start for label in starts}
    return named_timeline(_lookup(profile, starts), starts, grain_of(periods))


def _lookup(profile: Profile, values: Mapping[str, object]) -> str:
    cases = " ".join(f"WHEN {literal(label)} THEN {literal(value)}" for label, value in values.items())
    return f"CASE {profile.column.sql} {cases} END"
