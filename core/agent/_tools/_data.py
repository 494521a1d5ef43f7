"""Tools that read the file, or make a file from it."""

from dataclasses import replace
from pathlib import Path

from core.agent._figures import Evidence, assumptions_in
from core.agent._tools._tool import TEXT, Outcome, Tool, Workspace, array, choice, record, schema
from core.agent._tools._typed import as_table, is_formula
from core.agent._types import Json
from core.chat import File, Image, Part, Table, Text

_CHART = choice("bar", "line", "pie", "scatter")
_PERCENT = array(TEXT) | {"description": "Columns of fractions, to show as percentages"}


async def _query(space: Workspace, arguments: Json) -> Outcome:
    return outcome_of(space, await space.in_child("query", arguments))


def outcome_of(space: Workspace, result: Json) -> Outcome:
    evidence = Evidence.from_json(result["evidence"])
    return Outcome(
        result["text"], evidence, result["reads"], _preview(result), doubts=space.doubts_in(result)
    )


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
    doubts = space.doubts_in({}, assumptions_in(arguments["formula"]))
    return replace(_as_text(await space.in_child("check_formula", arguments)), doubts=doubts)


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
    sheets = arguments["sheets"]
    grids = [sheet["rows"] for sheet in sheets if sheet.get("rows")]
    formulas = [column["value"] for sheet in sheets for column in sheet.get("formulas", ())]
    formulas += [cell for grid in grids for row in grid for cell in row if is_formula(cell)]
    titles = [Text(sheet["title"]) for sheet in sheets if sheet.get("title")]
    typed: list[Text | Table] = [*titles, *map(as_table, [*result["typed"], *grids])]
    # With no file there is no data to mistake a template's examples for.
    has_data = bool(space.request.files)
    return Outcome(
        text,
        Evidence(counts=counts),
        result["reads"],
        delivered=[*notes, file],
        doubts=space.doubts_in(result, (each for f in formulas if has_data for each in assumptions_in(f))),
        typed={file.name: typed} if has_data else {},
    )


async def _write_chart(space: Workspace, arguments: Json) -> Outcome:
    result = await space.in_child("write_chart", arguments)
    image = Image(Path(result["path"]), arguments["title"])
    return Outcome(
        f"The chart will be attached, with {result['points']} points.",
        reads=result["reads"],
        delivered=[image],
        doubts=space.doubts_in(result),
        typed={image.name: [Text(arguments["title"]), *map(as_table, result["typed"])]},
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
