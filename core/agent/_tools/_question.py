"""The tool that totals as the commands do, so that the model needn't know how each figure adds up."""

import re

from core.agent._figures import Evidence, assumptions_in
from core.agent._tools._tool import TEXT, Outcome, Tool, Workspace, schema
from core.agent._types import Json
from core.chat import Part, Table, Text

# Dates, codes and negative bounds.
_NO_SUM = re.compile(r"(?<=\w)[-/]\d+|[<>=]\s*-\d+")


async def _question(space: Workspace, arguments: Json) -> Outcome:
    result = await space.in_child("question", arguments)
    doubts = space.doubts_in(result, assumptions_in(_NO_SUM.sub("", arguments["question"])))
    shown: list[Part] = [Text(result["headline"], "bold")]
    if preview := result["preview"]:
        shown.append(Table(preview["columns"], preview["rows"]))
        shown += [Text(f"… and {preview['more']:,} more.", "note")] * bool(preview["more"])
    shown += [Text(f"⚠ {each}") for each in result["warnings"] if each not in (d.text for d in doubts)]
    return Outcome(
        result["text"], Evidence.from_json(result["evidence"]), result["reads"], shown, doubts=doubts
    )


QUESTION = Tool(
    schema(
        "question",
        "Try this before SQL: it adds up each figure of the main table in its own right way. Use English "
        "and the columns' names: “Revenue by month where Region = North with growth”, “top 5 Customer by "
        "Profit”, “Revenue this year vs last year”.",
        question=TEXT,
    ),
    _question,
    "Running a query…",
    "file",
    allowed_as="query",
)
