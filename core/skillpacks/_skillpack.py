"""What a loaded skill is."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from core.errors import UserError

Source = Literal["path", "home", "builtin", "chat"]

INSTRUCTIONS_FILE = "SKILL.md"
MANIFEST_FILE = "skill.json"
CONFIG_FILE = "config.yaml"
STEPS_FILE = "steps.yaml"
REQUIREMENTS_FILE = "requirements.txt"
NODE_SUFFIXES = (".js", ".mjs")
NO_VERSION = "0.0.0"


class SkillpackValidationError(UserError):
    """A skill's files break the format."""


@dataclass(frozen=True)
class Requirements:
    bins: tuple[str, ...] = ()
    any_bins: tuple[str, ...] = ()
    """One of these is enough."""
    systems: tuple[str, ...] = ()
    """Values of `sys.platform`; empty for any."""


@dataclass(frozen=True)
class Skillpack:
    name: str
    description: str = ""
    argument_hint: str = ""
    version: str = NO_VERSION
    path: Path = Path()
    source: Source = "path"
    entry: str = ""
    """`module:function` or a JavaScript file; empty for a prompt skill."""
    instructions: str = ""
    """SKILL.md without its frontmatter."""
    files: Literal["none", "optional", "one", "many"] = "optional"
    capabilities: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    """The config keys that may be set from chat."""
    config: Mapping[str, Any] = field(default_factory=dict)
    always: bool = False
    user_invocable: bool = True
    model_invocable: bool = True
    allowed_tools: tuple[str, ...] | None = None
    """None allows every tool."""
    required_env: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    """The programs, variables and capabilities that it needs and this machine lacks."""
    warnings: tuple[str, ...] = ()
    python: Path | None = None
    """The interpreter of its own venv."""
    group: str = "Your team's"
    order: int = 100
    example: str = ""
    tables: Literal["chosen", "chat"] = "chosen"
    """With `chat`, `ctx.tables` also holds the chat's other recent files."""
    reads_tables: bool = True
    """False when it opens `ctx.files` itself, so that a file with no table is no fault."""
    raw_arguments: bool = False
    """File names and key=value options are recognised only at the start of the text."""
    replays: bool = False
    """It is a saved analysis, whose steps.yaml is replayed."""
    requires: Requirements = Requirements()
    needs: tuple[str, ...] = ()
    """`missing`, in words."""

    @property
    def available(self) -> bool:
        return not self.missing

    @property
    def unavailable_reason(self) -> str:
        return "needs " + " and ".join(self.needs or self.missing) if self.missing else ""

    @property
    def uses_node(self) -> bool:
        return self.entry.partition(":")[0].endswith(NODE_SUFFIXES)


def canonical_name(name: str) -> str:
    """The form in which names are compared: Telegram's `/month_end` is the skill `Month-End`."""
    return re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", name).lower()).strip("-")
