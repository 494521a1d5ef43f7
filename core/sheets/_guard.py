"""Which SQL may run, and how its failures are worded.

The engine's own locks (read-only files, no external access) stop reads and writes. This adds what they
leave open: statements other than queries, and the catalogue functions that show local paths.
"""

import re
from typing import TYPE_CHECKING

from core.errors import UserError

if TYPE_CHECKING:
    import duckdb

MAX_ERROR_CHARS = 500
_ONLY_QUERIES = "Only queries that read can run here: SELECT, WITH, FROM, PIVOT, DESCRIBE or SUMMARIZE."
_NO_FILES = "SQL here reads only the tables of this chat's files, not other files or addresses."
_QUERY_WORDS = {
    *("select", "with", "from", "values", "table", "pivot", "unpivot", "pivot_wider", "pivot_longer"),
    *("describe", "desc", "summarize", "show"),
}
_SYSTEM_NAME = re.compile(r"duckdb_\w+|pragma_\w+|pg_settings|pg_catalog|current_setting|database_list")
# These run SQL or name a table in a string, or change the engine's state.
_SYSTEM_CALL = re.compile(
    r"query|query_table|histogram_values|json_execute_serialized_sql|json_serialize_plan|getenv|seq_scan"
    r"|(force_)?checkpoint|(enable|disable)_\w+|truncate_duckdb_logs|which_secret|\w+_external_resource\w*"
    r"|\w+_grammar_extension|(pandas|arrow|python|sniff)_\w+"
)
# A write inside WITH reports itself as a SELECT.
_WRITE_IN_WITH = re.compile(
    r" (as|materialized) (\( )+(insert|update|delete|merge|copy) |\) copy (\(|\S+ to) "
)
# Possessive, or the search keeps 100 bytes for each character of a long string.
_TOKEN = re.compile(
    r"""--[^\n\r]*|/\*.*?\*/|"(?:[^"]++|"")*"|'(?:[^']++|'')*'|\$(\w*)\$.*?\$\1\$|\w+|\S""", re.DOTALL
)
_PATH = re.compile(r"""(?<![\w)\]])(?:/[^\s/"']+){2,}""")


def check_query(connection: "duckdb.DuckDBPyConnection", sql: str) -> "duckdb.Statement":
    """The parsed query. Raises UserError unless it is one statement that only reads the user's tables."""
    tokens = [m[0].lower() for m in _TOKEN.finditer(sql) if not m[0].startswith(("--", "/*"))]
    while tokens and tokens[-1] == ";":
        tokens.pop()
    if not tokens:
        raise UserError("The query is empty. Try: SELECT * FROM data LIMIT 5")
    statements = connection.extract_statements(sql)
    if len(statements) > 1:
        raise UserError("Send one query at a time.")
    first = next((token for token in tokens if token != "("), "")
    kinds = {statement.type.name for statement in statements}
    if first not in _QUERY_WORDS or not kinds <= {"SELECT", "MULTI"}:
        raise UserError(_ONLY_QUERIES)
    if _WRITE_IN_WITH.search(" ".join("''" if token[0] == "'" else token for token in tokens)):
        raise UserError(_ONLY_QUERIES)
    _check_names(sql)
    return statements[0]


def _check_names(sql: str) -> None:
    import duckdb

    encoded = sql.encode()
    starts = [start for start, _ in duckdb.tokenize(sql)]
    pieces = [encoded[a:b].decode(errors="ignore") for a, b in zip(starts, [*starts[1:], None], strict=True)]
    pieces = [piece for piece in pieces if not piece.startswith(("--", "/*"))]
    for index, (piece, following) in enumerate(zip(pieces, [*pieces[1:], ""], strict=True)):
        # A string may be continued on the next line, and may stand for a table's name.
        joined = re.sub(r"'(?:\s|--.*\n)+'", "", piece)
        word = re.match(r"""(?:\$\w*\$|[eE]'|["'])?(\w*)""", joined)
        name = word[1].lower() if word else ""
        if name.startswith(("read_", "parquet_")) and following.startswith("("):
            raise UserError(_NO_FILES)
        # With more arguments it may be the table function, which takes a table's name in a string.
        if name == "histogram" and following.startswith("(") and _has_several_arguments(pieces[index + 1 :]):
            raise UserError("histogram takes one column here. For bins, use GROUP BY or /chart.")
        if _SYSTEM_NAME.fullmatch(name) or (_SYSTEM_CALL.fullmatch(name) and following.startswith("(")):
            raise UserError(f"{name} isn't available here. DESCRIBE data lists a table's columns.")
    if re.search(r"""\bu&["']|\be'[^']*\\[0-7xu]""", sql, re.IGNORECASE):
        raise UserError(
            "Character codes in escaped strings aren't available here. Type the character itself."
        )


def _has_several_arguments(pieces: list[str]) -> bool:
    """`pieces` start at a call's opening bracket."""
    depth = 0
    for piece in pieces:
        depth += (piece[:1] in ("(", "[", "{")) - (piece[:1] in (")", "]", "}"))
        if depth <= 0 or (depth == 1 and piece.startswith(",")):
            return depth > 0
    return True


def explain(error: Exception, table_names: list[str]) -> UserError:
    """An engine error as a short message without local paths."""
    text = str(error)
    if text.startswith("Permission Error") or "disabled by configuration" in text:
        return UserError(_NO_FILES)
    if "read-only mode" in text:
        return UserError(_ONLY_QUERIES)
    if text.startswith("Out of Memory"):
        return UserError("The query needs more memory than a run may use. Filter or group it first.")
    if missing := re.search(r"Table with name (.+?) does not exist", text):
        return UserError(f"There is no table {missing[1]}. Tables: {', '.join(['data', *table_names])}.")
    summary = " ".join(text.split("\n\nLINE ")[0].split())
    summary = _PATH.sub("…", re.sub(r"^[\w ]+ Error: ", "", summary))
    return UserError(f"The query failed: {summary[:MAX_ERROR_CHARS]}")
