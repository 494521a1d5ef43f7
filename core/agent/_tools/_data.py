"""Tools that read the file, or make a file from it."""

from pathlib import Path

from core.agent._figures import Evidence
from core.agent._tools._tool import TEXT, Outcome, Tool, Workspace, array, choice, record, schema
from core.agent._types import Json
from core.chat import File, Image, Part, Table, Text

_CHART = choice("bar", "line", "pie", "scatter")
_PERCENT = array(TEXT) | {"description": "Columns of fractions, to show as percentages"}


async def _query(space: Workspace, arguments: Json) -> Outcome:
    result = await space.in_child("query", arguments)
    return Outcome(result["text"], Evidence.from_json(result["evidence"]), result["reads"], _preview(result))


def _preview(result: Json) -> list[Part]:
    preview = result["preview"]
    if not preview:
        return []
    table = Table(preview["columns"], preview["rows"])
    sizes = (
        ("rows", len(table.rows), result["row_count"]),
        ("columns", len(table.columns), preview["width"]),
    )
    return [
        table,
        *(
            Text(f"The first {some} of {every:,} {what}.", "note")
            for what, some, every in sizes
            if some < every
        ),
    ]


async def _read_range(space: Workspace, arguments: Json) -> Outcome:
    return _as_text(await space.in_child("read_range", arguments))


async def _check_formula(space: Workspace, arguments: Json) -> Outcome:
    return _as_text(await space.in_child("check_formula", arguments))


def _as_text(result: Json) -> Outcome:
    text = result["text"]
    return Outcome(text, Evidence.from_json(result["evidence"]), result["reads"], [Text(text, "code")])


async def _write_workbook(space: Workspace, arguments: Json) -> Outcome:
    result = await space.in_child("write_workbook", arguments)
    file = File(Path(result["path"]))
    sizes = f" Rows per sheet: {result['rows']}." if result["rows"] else ""
    text = "\n".join([f"{file.name} will be attached.{sizes}", *result["notes"]])
    counts = [*result["rows"], len(arguments["sheets"])] if result["reads"] else []
    notes = [Text(f"⚠ {note}") for note in result["notes"]]
    return Outcome(text, Evidence(counts=counts), result["reads"], delivered=[*notes, file])


async def _write_chart(space: Workspace, arguments: Json) -> Outcome:
    result = await space.in_child("write_chart", arguments)
    image = Image(Path(result["path"]), arguments["title"])
    return Outcome(
        f"The chart will be attached, with {result['points']} points.",
        reads=result["reads"],
        delivered=[image],
    )


QUERY = Tool(
    schema("query", "Run one read-only DuckDB query on the tables.", sql=TEXT),
    _query,
    "Running a query…",
    "file",
)
READ_RANGE = Tool(
    schema(
        "read_range",
        "Read cells with their types and formulas, such as A1:D20.",
        range=TEXT,
        sheet_=TEXT,
        file_=TEXT,
    ),
    _read_range,
    "Reading cells…",
    "file",
)
CHECK_FORMULA = Tool(
    schema(
        "check_formula", "Evaluate an Excel formula on the file, changing nothing.", formula=TEXT, sheet_=TEXT
    ),
    _check_formula,
    "Checking the formula…",
    "file",
    allowed_as="read_range",
)
WRITE_WORKBOOK = Tool(
    schema(
        "write_workbook",
        "Attach a new workbook. A sheet has sql, and any formulas as new columns (=Actual-Budget); or, for "
        "a template, rows from A1 as if typed (=B4-C4 is live).",
        name=TEXT,
        sheets=array(
            record(
                name=TEXT,
                sql_=TEXT,
                title_=TEXT,
                percent_=_PERCENT,
                formulas_=array(record(name=TEXT, value=TEXT)),
                rows_=array(array({"type": ["string", "number", "boolean", "null"]})),
                formats_=array(record(range=TEXT, number_format_=TEXT, bold_={"type": "boolean"})),
                chart_=_CHART,
                chart_range_=TEXT,
            )
        ),
    ),
    _write_workbook,
    "Writing a workbook…",
    makes_file=True,
)
WRITE_CHART = Tool(
    schema(
        "write_chart",
        "Attach a chart of a query: its first column is the labels or x, the others are series.",
        sql=TEXT,
        kind=_CHART,
        title=TEXT,
        percent_=_PERCENT,
    ),
    _write_chart,
    "Drawing a chart…",
    makes_file=True,
)
