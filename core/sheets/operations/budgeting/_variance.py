"""/variance: actual against budget, with the lines that need attention."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from core.sheets import TableInfo, to_json
from core.sheets.charts import ChartSpec, write_png
from core.sheets.language import counted, first_few, format_amount, listed, short
from core.sheets.language import words as say
from core.sheets.operations._brief import brief, money, money_field, notes_sheet, room_for_details
from core.sheets.operations._task import (
    Outcome,
    Task,
    assumptions,
    caveats,
    provenance,
    source_of,
    stem_of,
    table_data,
)
from core.sheets.operations.budgeting._comparison import Comparison, compare_with_plan
from core.sheets.operations.budgeting._gaps import KINDS, Gap
from core.sheets.operations.output._saving import safe_stem, save
from core.sheets.questions import candidates
from core.sheets.writing import Field, Highlight, Sheet

_MOST_STEPS = 10
_MOST_LINES = 6
_MOST_COMPARED = 50
_PARTS = {"price": "Price", "volume": "Volume", "mix": "Mix", "unsplit": "Lines with no quantity to compare"}
_MARKS: dict[str, Highlight] = {"adverse": "removed", "favourable": "added"}


def variance(task: Task) -> Outcome:
    """`task.text` is `[ACTUAL vs BUDGET] [by COLUMN] [for PERIOD] [as costs] [where CONDITION]`."""
    found = compare_with_plan(task)
    sources = [*found.sources.actual, *found.sources.plan]
    used = {s.table: [c for c in s.table.columns if c.numeric or c == s.meaning.date] for s in sources}
    source = "; ".join(map(source_of, used))
    warnings = [*found.warnings, *_warnings(found)]
    warnings += dict.fromkeys(
        text for table, columns in used.items() for text in caveats(table, columns, totalled=True)
    )
    notes = [*found.notes, *_basis(found)]
    if len(used) == 1:
        notes += provenance(task.tables, *next(iter(used.items())))
    else:
        notes += [*dict.fromkeys(text for each in used.items() for text in assumptions(*each))]
        notes.append(
            f"From {'; '.join(map(source_of, used)) if len(used) == 2 else _sheets_read(list(used))}."
        )
    chart, stem = _waterfall(found), safe_stem(f"{stem_of(sources[0].table)} - variance")
    write_png(image := task.output.path_for(f"{stem}.png"), chart)
    outcome = Outcome(
        _sentence(found, found.totals[-1], found.aligned.span),
        details=_details(found, room_for_details(warnings)),
        warnings=warnings,
        notes=notes,
        saved=save(task.output, stem, [*_sheets(found, chart), notes_sheet(warnings, notes)], source),
        image=image,
        data=_data(found),
    )
    return brief(outcome)


def _sheets_read(tables: Sequence[TableInfo]) -> str:
    files = {table.file: [t.sheet for t in tables if t.file == table.file and t.sheet] for table in tables}
    return "; ".join(
        f"{file} ({listed(sheets, most=4)})" if sheets else file for file, sheets in files.items()
    )


def _yardstick(found: Comparison) -> str:
    name = found.sources.plan[0].name
    return "target" if say.TARGET.found_in(name) else "budget" if say.PLAN.found_in(name) else short(name, 24)


def _gap(found: Comparison, gap: Gap) -> str:
    """Such as `400 over budget (26.7%), adverse`."""
    if not round(gap.variance, 2):
        return f"level with {_yardstick(found)}"
    share = f" ({format_amount(abs(gap.share), percent=True, compact=True)})" if gap.share else ""
    way = "over" if gap.variance > 0 else "under"
    size = money(abs(gap.variance), found.currency)
    return f"{size} {way} {_yardstick(found)}{share}" + (f", {gap.verdict}" if gap.verdict else "")


def _sentence(found: Comparison, total: Gap, span: str = "") -> str:
    actual, plan = (money(value or 0, found.currency) for value in (total.actual, total.plan))
    return f"{', '.join(filter(None, [total.name, span]))}: {actual} against {plan}, {_gap(found, total)}."


def _details(found: Comparison, room: int) -> list[str]:
    opening = [_sentence(found, total) for total in found.totals[:-1]]
    if parts := _split_totals(found):
        amounts = [
            f"{name.lower()} {money(size, found.currency, signed=True)}" for name, size in parts.items()
        ]
        opening.append(f"The variance is {listed(amounts)}.")
    closing = []
    for text, lines in (
        ("Only in the actual figures: {}.", [(g.name, g.actual) for g in found.gaps if g.plan is None]),
        ("With no actual figure: {}.", [(g.name, g.plan) for g in found.gaps if g.actual is None]),
    ):
        lines.sort(key=lambda line: abs(line[1] or Decimal()), reverse=True)
        named = [f"{short(name, 28)} ({money(size or 0, found.currency)})" for name, size in lines]
        closing += [text.format(first_few(named))] * bool(named)
    both = [
        g for g in found.gaps if None not in (g.actual, g.plan) and round(g.variance, 2) and found.gaps[1:]
    ]
    both.sort(key=lambda gap: -abs(gap.variance))
    good, rest = (
        [gap for gap in both if (gap.verdict == "favourable") == wanted] for wanted in (True, False)
    )
    spare = max(1, min(_MOST_LINES, room - len(opening) - len(closing)))
    rest = rest[: spare - min(len(good), spare // 3)]
    twice = {gap.name for gap in both if gap.kind == "cost"} & {
        gap.name for gap in both if gap.kind != "cost"
    }
    lines_shown = [
        f"• {short(gap.name)}{f' {KINDS[gap.kind].lower()}' * (gap.name in twice)}: {_gap(found, gap)}"
        for gap in [*rest, *good][:spare]
    ]
    return [*opening, *lines_shown, *closing]


def _split_totals(found: Comparison) -> dict[str, Decimal]:
    sums = {
        name: sum((getattr(each, part) for each in found.splits), Decimal()) for part, name in _PARTS.items()
    }
    return {n: size for n, size in sums.items() if found.splits and (size or n != _PARTS["unsplit"])}


def _warnings(found: Comparison) -> Iterator[str]:
    unplanned = [gap.name for gap in found.gaps if gap.plan is None][:_MOST_COMPARED]
    idle = [gap.name for gap in found.gaps if gap.actual is None][:_MOST_COMPARED]
    if alike := [f"“{name}” and “{near[0]}”" for name in unplanned if (near := candidates(name, idle))]:
        yield f"These may be one line, but are counted apart: {first_few(alike)}."
    unknown = [short(gap.name, 24) for gap in found.gaps if not gap.kind]
    if unknown and len(unknown) < len(found.gaps):
        yield (
            f"In no total, as nothing says whether they are income or costs: {first_few(unknown)}. "
            "Add a Type column, or “as costs”."
        )


def _basis(found: Comparison) -> Iterator[str]:
    actual, plan = found.sources.actual[0], found.sources.plan[0]
    names = [s.name if actual.amount == plan.amount else s.amount.name for s in (actual, plan)]
    if not (say.ACTUAL.is_all_of(names[0]) and say.PLAN.is_all_of(names[1])):
        unnamed = plan.amount.shaped and actual.table != plan.table
        yield f"{names[0]} is set against {'the budget' if unnamed else names[1]}."
    if not any(gap.kind for gap in found.gaps):
        yield "To mark each line favourable or adverse, add “as costs” or “as income”."


def _waterfall(found: Comparison) -> ChartSpec:
    total, net = found.totals[-1], len(found.totals) > 1
    counted_in = [gap for gap in found.gaps if gap.kind or not total.kind]
    steps = [(gap.name, gap.effect if net else gap.variance) for gap in counted_in if gap.variance]
    steps.sort(key=lambda step: -abs(step[1]))
    if rest := steps[_MOST_STEPS:] if steps[_MOST_STEPS + 1 :] else []:
        steps[_MOST_STEPS:] = [(counted(len(rest), "other"), sum((size for _, size in rest), Decimal()))]
    labels, sizes = zip(
        (found.sources.plan[0].name, total.plan),
        *steps,
        (found.sources.actual[0].name, total.actual),
        strict=True,
    )
    return ChartSpec(
        "waterfall",
        f"{total.name} against {_yardstick(found)}, by {next(iter(found.views))}",
        labels,
        {total.name: sizes},
        currency=found.currency,
        subtitle=found.aligned.span,
        rise_is="bad" if total.kind == "cost" else "good" if total.kind else "",
    )


def _row(gap: Gap) -> list[Any]:
    return [gap.name, gap.actual, gap.plan, gap.variance, gap.share, gap.verdict.capitalize() or None]


def _view(found: Comparison, name: str, gaps: Sequence[Gap], in_order: bool) -> Sheet:
    rows: list[list[Any]] = []
    marks: dict[tuple[int, int], Highlight] = {}
    totals = found.totals
    order = [
        *((kind, [t for t in totals[:2] if t.kind == kind]) for kind in ("revenue", "cost")),
        (None, totals[2:]),
    ]
    for kind, sums in [*order, ("", [total for total in totals if not total.kind])]:
        own = [gap for gap in gaps if gap.kind == kind]
        for gap in (
            own if in_order else sorted(own, key=lambda gap: gap.effect if kind else -abs(gap.variance))
        ):
            marks |= {(len(rows), 5): _MARKS[gap.verdict]} if gap.verdict else {}
            lacks = "No budget" if gap.plan is None else "No actual figure" if gap.actual is None else None
            rows.append([*_row(gap), lacks])
        for total in sums:
            marks |= {(len(rows), column): "subtotal" for column in range(7)}
            rows.append([f"Total {total.name.lower()}" if kind else total.name, *_row(total)[1:], None])
    names = (found.sources.actual[0].name, found.sources.plan[0].name, "Variance")
    fields = [Field(name), *(money_field(each, found.currency) for each in names)]
    fields += [Field("Variance %", "decimal", "0.0%"), Field("Verdict"), Field("Note")]
    return Sheet(f"By {name}", fields, rows, highlights=marks)


def _sheets(found: Comparison, chart: ChartSpec) -> list[Sheet]:
    grains = ("Month", "Quarter", "Year")
    first, *others = (_view(found, name, gaps, name in grains) for name, gaps in found.views.items())
    title = " · ".join(filter(None, [f"Actual against {_yardstick(found)}", found.aligned.span]))
    note = _sentence(found, found.totals[-1])
    sheets = [
        Sheet(
            "Variance",
            first.fields,
            first.rows,
            title=title,
            note=note,
            chart=chart,
            highlights=first.highlights,
            heading=first.name,
        ),
        *others,
    ]
    if found.splits:
        fields = [
            Field("Line"),
            *(money_field(name, found.currency, total=True) for name in (*_PARTS.values(), "Variance")),
        ]
        parts = [[getattr(each, part) for part in _PARTS] for each in found.splits]
        rows = [[each.name, *sizes, sum(sizes)] for each, sizes in zip(found.splits, parts, strict=True)]
        note = (
            "Price: the change in price, at the actual quantity.\n"
            "Volume: the change in the total quantity, at the budget's prices and mix.\n"
            "Mix: the shift between lines, at the budget's prices."
        )
        sheets.insert(
            1, Sheet("Price, volume and mix", fields, rows, title="Price, volume and mix", note=note)
        )
    return sheets


def _data(found: Comparison) -> dict[str, Any]:
    columns = [next(iter(found.views)), "Actual", "Budget", "Variance", "Variance %", "Verdict", "Kind"]
    rows = [[*_row(gap), KINDS[gap.kind]] for gap in found.gaps]
    totals = [
        dict(zip(("name", "actual", "budget", "variance"), _row(total), strict=False))
        for total in found.totals
    ]
    parts = {name.lower(): size for name, size in _split_totals(found).items()}
    return {**table_data(columns, rows, len(rows)), "totals": to_json(totals), "split": to_json(parts)}
