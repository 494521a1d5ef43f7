"""What the agent is given, and what it hands back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from core.chat import Reply
from core.errors import UserError

if TYPE_CHECKING:
    from core.runs import Request, Run
    from core.skillpacks import Skillpack

FORMAT = 1
OPENAI_URL = "https://api.openai.com/v1"
_OPENAI_HOSTS = re.compile(
    r"(?:.+\.)?api\.openai\.com|.+\.(?:openai|services\.ai|cognitiveservices)\.azure\.(?:com|us|cn)"
)
_OLLAMA_PORT = ":11434"

Json = dict[str, Any]
Step = Mapping[str, Any]


@dataclass(frozen=True)
class AgentConfig:
    model: str
    api_key: str = field(repr=False)
    base_url: str = ""
    api: str = ""
    """`responses` or `chat`. Empty leaves it to the server's address, and then to its answers."""
    send_samples: bool = True
    max_steps: int = 12
    """Model calls in one run."""
    max_seconds: float = 240
    max_run_tokens: int = 200_000
    history_chars: int = 12_000
    max_repeats: int = 2
    """How often one call may be made with the same arguments."""
    max_failures: int = 4
    """Steps in a row in which every tool call failed."""
    tool_output_chars: int = 6_000
    request_seconds: float = 120
    retries: int = 2

    def __post_init__(self) -> None:
        if self.api not in ("", "responses", "chat"):
            raise UserError(f"The model API must be 'responses' or 'chat', not {self.api!r}.")

    @property
    def url(self) -> str:
        return self.base_url or OPENAI_URL

    @property
    def effective_api(self) -> str:
        address = urlsplit(self.url)
        if self.api or _OPENAI_HOSTS.fullmatch(address.hostname or ""):
            return self.api or "responses"
        return "ollama" if address.netloc.endswith(_OLLAMA_PORT) else "chat"


@dataclass(frozen=True)
class AgentTask:
    run: "Run"
    request: "Request"
    text: str
    """The user's message."""
    skill: "Skillpack | None" = None
    instructions: str = ""
    """The skill's instructions with its arguments filled in."""
    code_reply: Reply | None = None
    """What the skill's code has already answered."""
    history: Sequence[Mapping[str, Any]] = ()
    """Earlier `AgentResult.turn` values, oldest first."""
    definitions: Sequence[str] = ()
    skills: "Sequence[Skillpack]" = ()
    """Those that this caller may use."""
    token_budget: int | None = None
    """What is left of the caller's tokens for today."""


@dataclass(frozen=True)
class AgentResult:
    reply: Reply
    turn: Mapping[str, Any]
    """This exchange, to store and hand back in `AgentTask.history`."""
    steps: Sequence[Step] = ()
    """The tool calls behind the answer, without dead ends. `replay_step` runs one again."""
    input_tokens: int = 0
    output_tokens: int = 0
