"""The tool loop: a model answers in plain language, and every figure it gives is checked."""

from core.agent._agent import Agent, explain_steps
from core.agent._types import AgentConfig, AgentResult, AgentTask

__all__ = ["Agent", "AgentConfig", "AgentResult", "AgentTask", "explain_steps"]
