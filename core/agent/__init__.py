"""The tool loop: a model answers in plain language, and every figure it gives is checked."""

from core.agent._agent import Agent
from core.agent._history import turn_of
from core.agent._steps import CAUTION, by_column_name, explain_steps, replay_step
from core.agent._types import AgentConfig, AgentResult, AgentTask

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
