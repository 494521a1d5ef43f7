"""Gives each of a table's columns its type, letting clear columns settle the unclear ones."""

import re
from collections import Counter
from dataclasses import replace

from core.sheets._options import ReadOptions
from core.sheets.language.words import IDENTIFIER, THING
from core.sheets.reading.cells._sheet import Facts
from core.sheets.reading.cells._words import DATE_HEADER
from core.sheets.reading.columns._clocks import plan_clocks
from core.sheets.reading.columns._date_columns import DateHints, plan_date, proven_order
from core.sheets.reading.columns._number_columns import MARKS, mark_votes, plan_number
from core.sheets.reading.columns._numbered_dates import plan_numbered_date
from core.sheets.reading.columns._plan import Plan, described, holds, plan_text
from core.sheets.reading.columns._survey import Survey
from core.sheets.reading.columns._zones import on_one_clock

_US_ZONES = {"EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT"}


def plan_columns(surveys: list[Survey], facts: Facts, rows: range, options: ReadOptions) -> list[Plan]:
    votes = sum(map(mark_votes, surveys), Counter[str]())
    orders = set(map(proven_order, surveys)) - {""}
    nearby = orders.pop() if len(orders) == 1 else ""
    examples = " ".join(form.low for survey in surveys for form in survey.forms[:3])
    dotted = any(s.guess == "date" and s.forms and s.forms[0].low[:6].count(".") == 2 for s in surveys)
    european = facts.delimiter == ";" or dotted or votes[","] > votes["."]
    american = "$" in examples or _names_dollars_and_zone(surveys)
    locale = "dmy" if european or "£" in examples or "€" in examples else "mdy" if american else ""
    mark = MARKS.get(options.decimal, "." if facts.records else "")
    clocks = plan_clocks([survey for survey in surveys if survey.guess == "clock"], facts, rows)
    timed = any(clock.column.type == "time" for clock in clocks.values())
    hints = DateHints(options.dates, nearby, locale, facts.dates_1904, timed)

    def plan(survey: Survey) -> Plan:
        if survey.guess == "text" or not survey.filled or _holds_outline_codes(survey):
            return plan_text(survey)
        if survey.guess == "boolean":
            return _plan_boolean(survey)
        if survey.guess == "clock":
            return clocks[survey.column]
        if survey.guess == "date":
            return plan_date(survey, hints) or plan_text(survey)
        formats = facts.formats_in(survey.column, rows) if survey.numbers else []
        return plan_numbered_date(survey, hints) or plan_number(survey, formats, mark, votes, european)

    plans = on_one_clock(surveys, [plan(survey) for survey in surveys])
    hidden = set() if options.hidden == "keep" else set(facts.hidden_columns)
    return [
        replace(plan, column=replace(plan.column, hidden=survey.column in hidden))
        for survey, plan in zip(surveys, plans, strict=True)
    ]


def _names_dollars_and_zone(surveys: list[Survey]) -> bool:
    """Either alone says little: the world pays in dollars, and American services keep their own time."""
    texts = [set(survey.sample.values()) for survey in surveys if survey.sample]
    return {"USD"} in texts and any(values <= _US_ZONES for values in texts)


def _holds_outline_codes(survey: Survey) -> bool:
    """Under Account, 2.01.01 is no date."""
    named = (IDENTIFIER.found_in(survey.name) or THING.is_singular(survey.name)) and not DATE_HEADER.search(
        survey.name
    )
    dotted = all(re.fullmatch(r"\d\d?(\.\d\d?){0,3}", form.low) for form in survey.forms)
    return survey.guess == "date" and named and dotted and not survey.dates


def _plan_boolean(survey: Survey) -> Plan:
    failed = [form for form in survey.forms if form.low.lower() not in ("true", "false")]
    converted = sum(form.count for form in survey.forms if form not in failed)
    if survey.numbers or survey.dates or not holds(converted, failed):
        return plan_text(survey)
    value = f"CASE lower({survey.text}) WHEN 'true' THEN true WHEN 'false' THEN false END"
    raw = f"CASE WHEN ({value}) IS NULL THEN nullif({survey.text}, '') END" if failed else ""
    return Plan(described(survey, "boolean"), value, raw)
