"""`allowed-tools`, in our names and in other products'."""

from collections.abc import Sequence

_TOOLS = (
    "query",
    "read_range",
    "write_workbook",
    "write_chart",
    "edit_workbook",
    "run_skill",
    "read_skill",
    "run_script",
    "python",
    "ask_user",
)
_MATCHES = {
    name: tools
    for names, tools in (
        ("read read_file grep glob ls list_dir", ("query", "read_range", "read_skill")),
        ("write write_file", ("write_workbook", "write_chart")),
        ("edit multiedit edit_file apply_patch", ("edit_workbook",)),
        ("bash exec shell", ("run_script", "python")),
        ("skill slashcommand", ("run_skill", "read_skill")),
        ("askuserquestion", ("ask_user",)),
        *((tool, (tool,)) for tool in _TOOLS),
    )
    for name in names.split()
}


def map_tools(names: Sequence[str], warnings: list[str]) -> tuple[str, ...] | None:
    """The agent's tools that these names allow; None for all of them."""
    if "*" in names:
        return None
    # `Bash(python:*)` narrows a tool by a pattern, which has no counterpart here.
    matches = {name: _MATCHES.get(name.partition("(")[0].lower(), ()) for name in names}
    if unmatched := [name for name, tools in matches.items() if not tools]:
        warnings.append(f"allowed-tools names tools that Slashsheet doesn't have: {', '.join(unmatched)}.")
    return tuple(tool for tool in _TOOLS if any(tool in tools for tools in matches.values()))
