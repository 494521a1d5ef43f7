"""Model-written Python, in an interpreter that has no files, network or environment."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from core.agent._figures import (
    CONSTANTS_NAME,
    NEUTRAL,
    Evidence,
    Program,
    instrument,
    printed_evidence,
    values_in,
)
from core.agent._tools._tool import TEXT, Outcome, Tool, Workspace, schema
from core.agent._turns import clipped
from core.agent._types import Json
from core.chat import Text
from core.errors import UserError

_SECONDS = 20
_MEMORY_BYTES = 512 * 2**20
_PRINTED_BYTES = 2**20
_CODE_CHARS = 20_000
_MOST_ROWS = 20_000
_MOST_QUERIES = 20
_MOST_CONSTANTS = 200


@dataclass
class _Queries:
    """The program's `sql()`, which remembers what it was asked."""

    space: Workspace
    summed: Sequence[str]
    asked: int = 0
    results: list[Json] = field(default_factory=list)

    async def sql(self, query: str) -> list[Json]:
        self.asked += 1
        if self.asked > _MOST_QUERIES:
            raise ValueError(f"A program may run {_MOST_QUERIES} queries. Group in SQL instead.")
        try:
            result = await self.space.in_child(
                "rows", {"sql": str(query), "max_rows": _MOST_ROWS, "summed": self.summed}
            )
        except UserError as error:
            raise ValueError(str(error)) from None
        if result["row_count"] > _MOST_ROWS:
            raise ValueError(f"sql() returns at most {_MOST_ROWS} rows. Aggregate in SQL first.")
        self.results.append(result)
        return [dict(zip(result["columns"], row, strict=True)) for row in result.pop("rows")]

    def gathered(self, key: str) -> list[Any]:
        return [item for result in self.results for item in result[key]]


async def _python(space: Workspace, arguments: Json) -> Outcome:
    if len(arguments["code"]) > _CODE_CHARS:
        raise UserError(f"A program may have {_CODE_CHARS} characters.")
    try:
        program = instrument(arguments["code"])
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UserError(f"That is not valid Python: {error}") from None
    queries = _Queries(space, program.summed)
    output, recorded = await _execute(program, queries)
    output = clipped(output.strip(), space.output_chars)
    if not any(result["from_data"] for result in queries.results):
        return Outcome(f"{output}\n(It read no data through sql(), so it can't support a figure.)")
    written = [value for text in recorded for value in values_in(text, ".") if value not in NEUTRAL]
    # A literal may happen to equal a value that a query really returned.
    constants = {*program.literals, *written, *queries.gathered("constants")}.difference(
        queries.gathered("cells")
    )
    evidence = await asyncio.to_thread(printed_evidence, output, list(constants), queries.gathered("names"))
    evidence += Evidence(bounds=[*queries.gathered("bounds"), *program.bounds])
    reads = list({str(read): read for read in queries.gathered("reads")}.values())
    # What the program prints may rest on any part of a result.
    compares = len({str(result["periods"]) for result in queries.results if result["periods"]}) > 1
    anywhere = {"values": None} | ({"only_if_compared": False} if compares else {})
    found = {"cautions": [each | anywhere for each in queries.gathered("cautions")]}
    assumptions = [
        *((symbol, value) for symbol, value, _ in queries.gathered("assumptions")),
        *program.assumptions,
    ]
    shown = [Text(output, "code")] if output else []
    doubts = space.doubts_in(found, assumptions)
    return Outcome(output or "(Nothing was printed.)", evidence, reads, shown, doubts=doubts)


async def _execute(program: Program, queries: _Queries) -> tuple[str, list[str]]:
    """What the program printed, and the constants that it worked out."""
    import pydantic_monty as monty

    printed = monty.CollectString(_PRINTED_BYTES)
    limits = monty.ResourceLimits(max_feed_duration_secs=_SECONDS, max_memory=_MEMORY_BYTES)
    try:
        async with monty.AsyncMonty(max_processes=1) as pool, pool.checkout(limits=limits) as session:
            await session.feed_run(program.prelude)
            snapshot = await session.feed_start(program.code, print_callback=printed)
            while not isinstance(snapshot, monty.MontyComplete):
                snapshot = await _resume(snapshot, queries)
            recorded = await session.feed_run(f"list({CONSTANTS_NAME})[:{_MOST_CONSTANTS}]")
    except monty.MontyError as error:
        raise UserError(f"{error}") from None
    return printed.output + ("" if snapshot.output is None else repr(snapshot.output)), recorded


async def _resume(snapshot: Any, queries: _Queries) -> Any:
    """Answer `sql()` here, so that the program calls it as a plain function while the host awaits a child."""
    import pydantic_monty as monty

    if not isinstance(snapshot, monty.AsyncFunctionSnapshot) or snapshot.function_name != "sql":
        return await snapshot.resume_auto()
    try:
        rows = await queries.sql(*snapshot.args, **snapshot.kwargs)
    except (ValueError, TypeError) as error:
        return await snapshot.resume({"exception": error})
    return await snapshot.resume({"return_value": rows})


PYTHON = Tool(
    schema(
        "python",
        "Run Python for what SQL can't do, and print the result. sql(query) returns a list of dicts. "
        "Has math, statistics, json, re, datetime; no pandas, files or network.",
        code=TEXT,
    ),
    _python,
    "Calculating…",
)
