"""A Question printed and parsed is itself, and its answer is what plain Python makes of the rows."""

import random
from collections import defaultdict
from datetime import date, timedelta
from statistics import mean, median

import pytest

from core.errors import UserError
from core.sheets.meaning import ROWS, meaning_of
from core.sheets.questions import (
    Asked,
    Bound,
    Comparer,
    Condition,
    Dimension,
    Phrase,
    Question,
    Sort,
    Subject,
    Versus,
    answered,
    understand,
)
from tests.support.operations import csv_tables

LABELS = {
    "Order": ["first", "Top 5", "by the sea"],
    "Kunde & Co": ["Trinidad and Tobago", 'Say "hi"', "O'Neil; --", "上海", "March"],
    "Type": ["A", "A-", "not paid", "Total"],
}
FIGURES = ["Sales", "Cost (net)", "Total Qty"]
FUNCTIONS = {"": sum, "sum": sum, "average": mean, "median": median, "min": min, "max": max}
PERIODS = {
    "month": lambda day: f"{day:%Y-%m}",
    "year": lambda day: f"{day:%Y}",
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
}
SPANS = {
    "2024": (date(2024, 1, 1), date(2024, 12, 31)),
    "Q2 2024": (date(2024, 4, 1), date(2024, 6, 30)),
    "last month": (date(2025, 2, 1), date(2025, 2, 28)),
    "March 2024 to May 2024": (date(2024, 3, 1), date(2024, 5, 31)),
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    draw = random.Random(7)
    records = [
        {"Day": date(2024, 1, 1) + timedelta(draw.randrange(440))}
        | {name: draw.choice(values) for name, values in LABELS.items()}
        | {name: draw.randrange(1, 900) for name in FIGURES}
        for _ in range(150)
    ]
    rows = [list(records[0]), *(list(record.values()) for record in records)]
    tables = csv_tables(tmp_path_factory.mktemp("world"), world=rows)
    return Subject(meaning_of(tables), today=date(2025, 3, 20)), records


def column(subject, name):
    return next(each for each in subject.meaning.table.columns if each.name == name)


def a_test(draw, subject):
    """A condition, and the same in Python."""
    negated, kind = draw.random() < 0.3, draw.choice(["label", "figure", "date"])
    if kind == "label":
        name = draw.choice(list(LABELS))
        operator, values = "=", draw.sample(LABELS[name], draw.choice([1, 2]))
        holds = values.__contains__
    elif kind == "figure":
        name, operator, limit = draw.choice(FIGURES), draw.choice("<>"), draw.randrange(200, 700)
        values, holds = [str(limit)], limit.__gt__ if operator == "<" else limit.__lt__
    else:
        name, operator, values = "Day", "=", [draw.choice(list(SPANS))]
        holds = lambda day: SPANS[values[0]][0] <= day <= SPANS[values[0]][1]  # noqa: E731
    test = Comparer(subject).compare(
        column(subject, name), operator, list(map(Phrase.whole, values)), negated
    )
    return test, lambda record: holds(record[name]) != negated


def a_condition(draw, subject):
    tests = [a_test(draw, subject) for _ in range(draw.choice([0, 1, 1, 2, 3]))]
    word, join = draw.choice([("and", all), ("or", any)])
    if not tests:
        return None, lambda record: True
    return Condition.joined([test for test, _ in tests], word), lambda r: join(holds(r) for _, holds in tests)


def totals(draw, subject):
    figures = [
        Asked(subject.meaning.figure_of(column(subject, name)), draw.choice(list(FUNCTIONS)))
        for name in draw.sample(FIGURES, draw.choice([1, 2]))
    ]
    figures.insert(draw.randrange(2), Asked(ROWS)) if draw.random() < 0.3 else None
    groups = [Dimension(column(subject, name)) for name in draw.sample(list(LABELS), draw.randrange(3))]
    groups += [Dimension(column(subject, "Day"), draw.choice(list(PERIODS)))] * (draw.random() < 0.4)
    return tuple(figures), tuple(groups)


def any_question(draw, subject):
    (figures, groups), (condition, _) = totals(draw, subject), a_condition(draw, subject)
    day, label = column(subject, "Day"), Dimension(column(subject, "Type"))
    shapes = [
        {},
        {"chart": draw.choice(["chart", "bar", "line"]), "groups": groups or (label,)},
        {"top": draw.choice([3, -2]), "groups": groups or (label,), "top_of_each": len(groups) > 1},
        {"order": draw.choice(["ascending", "descending", "name"]), "groups": groups or (label,)},
        {"having": (Bound(">", draw.randrange(900)),), "groups": groups or (label,)},
        {"extra": draw.choice(["growth", "running"]), "groups": (Dimension(day, "month"),)},
        {"part": a_test(draw, subject)[0]},
        {"per": Dimension(day, "week"), "figures": (Asked(figures[-1].measure),), "groups": (label,)},
        {
            "versus": Versus(
                day,
                "this year",
                draw.choice(["last year", "the year before"]),
                draw.choice(["", "lost", "up"]),
            ),
            "groups": (label,),
        },
        {
            "figures": (),
            "groups": (),
            "top": draw.choice([0, 4]),
            "sorts": (Sort(column(subject, draw.choice([*FIGURES, *LABELS])), draw.random() < 0.5),),
        },
        {"figures": (), "groups": (), "columns": (day, column(subject, "Sales"))},
    ]
    return Question(**{"figures": figures, "groups": groups, "condition": condition, **draw.choice(shapes)})


def test_a_question_printed_and_parsed_is_itself(world):
    subject, draw, faults = world[0], random.Random(1), []
    for _ in range(200):
        question = any_question(draw, subject)
        try:
            parsed = understand(subject, question.command()).question
        except UserError as error:
            faults.append((question.command(), repr(error)))
        else:
            faults += [(question.command(), parsed.command())] * (parsed != question)
    assert faults == []


def test_an_answer_is_what_python_makes_of_the_rows(world):
    (subject, records), draw = world, random.Random(2)
    for _ in range(80):
        (figures, groups), (condition, holds) = totals(draw, subject), a_condition(draw, subject)
        members = defaultdict(list)
        for record in filter(holds, records):
            key = tuple(PERIODS[g.period](record["Day"]) if g.period else record[g.name] for g in groups)
            members[key].append(record)
        expected = {
            key: pytest.approx([
                len(own) if asked.counts else FUNCTIONS[asked.function]([r[asked.measure.name] for r in own])
                for asked in figures
            ])
            for key, own in members.items()
        }  # fmt: skip
        typed = Question(figures, groups, condition).command()
        found = answered(subject, understand(subject, typed).question)
        assert {group.labels: list(map(float, group.values)) for group in found.rows} == expected, typed


def test_any_words_get_an_answer_or_a_refusal_and_never_a_fault(world, asked, monkeypatch):
    monkeypatch.setattr("core.sheets.operations.pivoting._answering.write_png", lambda path, spec: None)
    monkeypatch.setattr("core.sheets.operations.pivoting._answering.save", lambda *_: None)
    words = (
        "sales cost type order by per and or not , top bottom 3 2024"
        " march last year month vs growth share of "
        "average how_many largest first sort desc over between where"
        " = new lost chart running since only who * ( %"
    )
    draw, answers = random.Random(3), 0
    for _ in range(200):
        text = " ".join(draw.choices(words.split(), k=draw.randrange(1, 6))).replace("_", " ")
        try:
            answers += bool(asked(world[0].meaning.tables, text).headline)
        except UserError as error:
            assert str(error) and "The query failed" not in str(error), text
    assert answers > 20
