"""The half of the statistics tool that reads the rows."""

from dataclasses import asdict, replace
from typing import Any

from core.agent._child._lineage import trace
from core.agent._child._query import MAX_ROWS, fitting, line_of, reads_of, review_of
from core.agent._figures import Evidence, Fact, labels_in
from core.agent._types import Json
from core.errors import UserError
from core.runs import Context
from core.sheets.language import format_amount

_MOST_ROWS = 500_000
_SMALLEST_P = 0.0001


def statistics(ctx: Context, payload: Json) -> Json:
    from core.sheets.statistics import P_VALUE, TESTS

    sql = payload["sql"]
    result = ctx.tables.query(sql, max_rows=_MOST_ROWS)
    if result.row_count > _MOST_ROWS:
        raise UserError(f"A test takes up to {_MOST_ROWS:,} rows. Add USING SAMPLE, and say so.")
    lineage = trace(sql, result.columns, ctx.tables)
    if not all(origin.kind for origin in lineage.columns):
        raise UserError("Select the columns from the tables: constants can't support a figure.")
    lines: list[str] = []
    facts, tables = [], []
    for table in TESTS[payload["test"]](result):
        rows: list[list[Any]] = [[name, *(_rounded(cell) for cell in cells)] for name, *cells in table.rows]
        lines += map(line_of, [table.columns, *rows])
        kind = result.columns[0] if table.columns[0] == "Group" else ""
        facts += [
            Fact(float(cell), heading, at, {kind: [row[0]]})
            for at, row in enumerate(rows)
            for heading, cell in zip(table.columns[1:], row[1:], strict=True)
        ]
        shown = [
            [row[0], *map(_shown, row[1:], [each == P_VALUE for each in table.columns[1:]])] for row in rows
        ]
        tables.append({"columns": table.columns, "rows": shown})
    # Which of two groups is taken from the other is chance, so a difference may be told either way.
    facts += [fact._replace(value=-fact.value) for fact in facts if payload["test"] == "t_test"]
    names = [
        (kind, label) for fact in facts for kind, labels in fact.about.items() for label in labels if kind
    ]
    evidence = Evidence(
        [fact.value for fact in facts], bounds=sorted(lineage.literals), facts=facts, names=names
    )
    review = review_of(ctx, sql, replace(result, rows=result.rows[:MAX_ROWS]), lineage)
    return {
        "text": "\n".join(fitting(lines, payload["chars"])),
        "evidence": asdict(replace(evidence, labels=labels_in(label for _, label in names))),
        "reads": reads_of(ctx, lineage),
        "tables": tables,
        "cautions": [each | {"values": None} for each in review["cautions"]],
        "assumptions": [[symbol, value, None] for symbol, value, _ in review["assumptions"]],
    }


def _rounded(cell: Any) -> float | int:
    return cell if isinstance(cell, int) else float(f"{cell:.10g}")


def _shown(value: float, is_p: bool) -> str:
    return f"< {_SMALLEST_P}" if is_p and value < _SMALLEST_P else format_amount(value)
