"""The model's tools. They reach only the request's files, and do their work in children."""

from core.agent._tools._registry import ASK_USER, TOOLS, call_tool, offered_tools
from core.agent._tools._skills import OUTWARD, result_text
from core.agent._tools._tool import Outcome, Tool, Workspace

__all__ = [
    "ASK_USER",
    "OUTWARD",
    "TOOLS",
    "Outcome",
    "Tool",
    "Workspace",
    "call_tool",
    "offered_tools",
    "result_text",
]
