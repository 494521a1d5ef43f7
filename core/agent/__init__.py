"""The tool loop: a model answers in plain language, and every figure it gives is checked."""

from typing import TYPE_CHECKING

from core._lazy import lazy_names

if TYPE_CHECKING:
    from core.agent._agent import Agent
    from core.agent._steps import CAUTION, by_column_name, explain_steps, replay_step
    from core.agent._turns import turn_of
    from core.agent._types import AgentConfig, AgentResult, AgentTask
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "_agent": ("Agent",),
            "_steps": ("CAUTION", "by_column_name", "explain_steps", "replay_step"),
            "_turns": ("turn_of",),
            "_types": ("AgentConfig", "AgentResult", "AgentTask"),
        },
    )

__all__ = [
    "CAUTION",
    "Agent",
    "AgentConfig",
    "AgentResult",
    "AgentTask",
    "by_column_name",
    "explain_steps",
    "replay_step",
    "turn_of",
]
