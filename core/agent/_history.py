"""A conversation's earlier turns: how they are stored, trimmed and handed to the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from core.agent._figures import Doubt, Evidence, Source
from core.agent._models import Said
from core.agent._turns import clipped

_QUERY_CHARS = 800
_TURNS_WITH_QUERIES = 3
_MOST_QUERIES = 4
_READING = ("question", "query", "statistics", "python", "read_range")


@dataclass(frozen=True)
class History:
    entries: list[Said] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    """The SQL behind the latest answers, for "now by quarter" to build on."""
    sources: list[Source] = field(default_factory=list)


def recall(turns: Sequence[Mapping[str, Any]], chars: int) -> History:
    """The latest whole turns that fit. The very last is shortened if need be, never dropped."""
    history = History()
    for age, turn in enumerate(reversed(turns)):
        user = turn["user"] or "(A file was shared.)"
        answer = "\n".join(filter(None, (turn.get("computed"), turn.get("answer")))) or "(Done.)"
        steps = turn.get("steps", ()) if age < _TURNS_WITH_QUERIES else ()
        asked = (step.get("sql") or step.get("question") for step in steps)
        queries = [clipped(each, _QUERY_CHARS) for each in asked if each][-_MOST_QUERIES:]
        size = sum(map(len, (user, answer, *queries)))
        if size > chars:
            if age or not chars:
                break
            user, answer, queries = clipped(user, chars // 2), clipped(answer, chars // 2), []
        chars -= size
        history.entries[:0] = [Said("user", user), Said("assistant", answer)]
        history.queries[:0] = queries
        history.sources[:0] = _sources(turn)
    return history


def _sources(turn: Mapping[str, Any]) -> list[Source]:
    stated = Evidence.of_request(turn["user"]) + Evidence.of_text(turn.get("computed", ""), ".")
    readings = [step for step in turn.get("steps", ()) if step["tool"] in _READING]
    doubts = list(map(Doubt.from_json, turn.get("doubts", ())))
    return [Source(stated), Source(Evidence.from_json(turn.get("evidence", {})), readings, True, doubts)]
