"""How one server wants to be spoken to. Its address gives the first guess, and its refusals correct that."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from core.agent._types import AgentConfig

_WANTS_RESPONSES = re.compile(r"/responses|responses api|reasoning_effort", re.IGNORECASE)
_LACKS_RESPONSES = re.compile(
    r"operation.{0,20}(?:unsupported|not ?supported)|(?:model|api).{0,40}not supported", re.IGNORECASE
)
_REFUSES_INCLUDE = re.compile(r"encrypted.content|\binclude\b", re.IGNORECASE)
_WANTS_REASONING = re.compile(r"passed back|missing|required", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    api: str
    """`responses`, `chat` or `ollama`."""
    encrypted_reasoning: bool = True
    """Ask Responses for it. Models without reasoning refuse to be asked."""
    reasoning_content: Literal["as sent", "always", "never"] = "as sent"
    """On earlier assistant messages in Chat Completions."""


def first_guess(config: AgentConfig) -> Dialect:
    is_deepseek = "deepseek" in f"{config.url} {config.model}".lower()
    return Dialect(config.effective_api, reasoning_content="always" if is_deepseek else "as sent")


def corrected(dialect: Dialect, status: int, complaint: str, *, may_change_api: bool) -> Dialect:
    """The dialect to try after a refusal; the same one if the refusal is about something else."""
    if dialect.api == "ollama":
        # A proxy may pass on only /v1.
        return replace(dialect, api="chat") if status in (401, 403, 404, 405) else dialect
    if status not in (400, 404, 422):
        return dialect
    if dialect.api == "responses":
        if dialect.encrypted_reasoning and _REFUSES_INCLUDE.search(complaint):
            return replace(dialect, encrypted_reasoning=False)
        if may_change_api and (status == 404 or _LACKS_RESPONSES.search(complaint)):
            return replace(dialect, api="chat")
    elif "reasoning_content" in complaint:
        return replace(dialect, reasoning_content="always" if _WANTS_REASONING.search(complaint) else "never")
    elif may_change_api and _WANTS_RESPONSES.search(complaint):
        return replace(dialect, api="responses")
    return dialect
