"""From where the loop ended to a reply, the steps behind it and a turn of history."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from core.agent._briefing import Briefing
from core.agent._figures import MARK, Doubt, Evidence, Source, Verdict, check_answer, values_in
from core.agent._markdown import code_in, defuse, to_parts
from core.agent._tools import Outcome
from core.agent._turns import TURN_CHARS, clipped, turn_of
from core.agent._types import AgentResult, AgentTask, Json, Step
from core.chat import File, Image, Part, Reply, Text

_CAUTIONS_SHOWN = 6
_QUESTION = re.compile(r"(?:[^.!?。\n]|\.(?=\d))*[?？؟]")


@dataclass
class Ending:
    outcomes: list[Outcome] = field(default_factory=list)
    """The tool calls that succeeded."""
    text: str = ""
    """The model's latest answer."""
    cut_off: bool = False
    question: Outcome | None = None
    stopped: str = ""
    """Why the run ended early."""
    model_unavailable: bool = False
    """It is down, or over its budget."""
    file_fault: str = ""
    """Why the latest failed attempt at a workbook, a chart or an edit failed."""
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def said(self) -> str:
        return self.question.text if self.question else self.text


def verdict_on(ending: Ending, briefing: Briefing) -> Verdict:
    sources = [*briefing.sources, *map(_source_of, ending.outcomes)]
    if ending.question:  # "Should I count orders from 500?" claims nothing.
        sources.append(Source(Evidence.of_text(" ".join(_QUESTION.findall(ending.said)))))
    attached = {place: typed for each in _makers(ending.outcomes) for place, typed in each.typed.items()}
    said = ending.said.replace(MARK, "")
    return check_answer(to_parts(said), sources, attached, code_in(said))


def _source_of(outcome: Outcome) -> Source:
    """A caution's own figures may be repeated."""
    stated = [figure for doubt in outcome.doubts for figure in doubt.figures]
    counts = [value for doubt in outcome.doubts for value in values_in(doubt.text, ".")]
    evidence = outcome.evidence + Evidence(stated, counts)
    return Source(evidence, [outcome.step] if outcome.step else (), doubts=outcome.doubts)


def _makers(outcomes: Sequence[Outcome]) -> list[Outcome]:
    delivered = _delivered(outcomes)
    return [each for each in outcomes if any(_goes_out(part, delivered) for part in each.delivered)]


def _doubts(ending: Ending, verdict: Verdict, fallback: Outcome | None) -> list[Doubt]:
    """Those behind the answer's figures, its attachments or, if it quotes nothing, the last result."""
    makers = _makers(ending.outcomes)
    unquoted = [
        *makers,
        *([fallback] if fallback and not (verdict.sources or makers or ending.question) else ()),
    ]
    doubts = [
        *verdict.doubts,
        *(doubt for each in unquoted for doubt in each.doubts if doubt.stands(ending.said)),
    ]
    return list({doubt.text: doubt for doubt in doubts}.values())


def result_of(ending: Ending, briefing: Briefing, task: AgentTask) -> AgentResult:
    verdict = verdict_on(ending, briefing)
    delivered = _delivered(ending.outcomes)
    fallback = next((each for each in reversed(ending.outcomes) if each.shown), None)
    steps = _steps(ending.outcomes, verdict, fallback)
    doubts = _doubts(ending, verdict, fallback)
    cautions = [defuse(each) for each in (*verdict.misstated, *(doubt.text for doubt in doubts))]
    parts: list[Part] = list(verdict.parts)
    if not ending.said:
        parts = [Text(defuse(ending.stopped))]
        parts += [Text("The last result I had:"), *fallback.shown] if fallback else []
    notes = _notes(ending, verdict, steps) + [briefing.unreadable] * bool(briefing.unreadable)
    if ending.text and ending.file_fault and not delivered:  # Models say "Done" all the same.
        notes.insert(0, defuse(f"No file was made or changed. {ending.file_fault}"))
    parts += [part for part in delivered if isinstance(part, Text)]
    parts += [Text(f"⚠ {caution}") for caution in cautions[:_CAUTIONS_SHOWN]]
    parts += [Text(note, "note") for note in notes]
    parts += [part for part in delivered if not isinstance(part, Text)]
    parts += ending.question.delivered if ending.question else ()
    data: Json = {"unverified": list(verdict.unverified), "cautions": cautions} | (
        {"stopped": ending.stopped} if ending.stopped else {}
    )
    data |= (
        {"model_unavailable": True}
        if ending.model_unavailable and not (ending.said or ending.outcomes)
        else {}
    )
    reply = Reply(parts, data, ok=bool(ending.said))
    # Models also ask in plain text. A finished answer that ends in an offer leaves nothing waiting.
    only_asks = ending.text.endswith(("?", "？", "؟")) and not delivered and not verdict.sources
    turn = turn_of(task.text, task.code_reply or Reply()) | {
        "answer": _as_remembered(ending, reply, verdict),
        "evidence": asdict(verdict.used),
        "doubts": list(map(asdict, doubts)),
        "steps": steps,
        "resume": briefing.resume if ending.question or only_asks else {},
    }
    return AgentResult(reply, turn, steps, ending.input_tokens, ending.output_tokens)


def _delivered(outcomes: Sequence[Outcome]) -> list[Part]:
    """A file that was written again goes out once, and so does the edited workbook, with all its edits."""
    parts = [part for outcome in outcomes for part in outcome.delivered]
    versions = [part for part in parts if isinstance(part, File) and part.role == "version"]
    latest: dict[object, Part] = {
        part.path if isinstance(part, File | Image) else index: part
        for index, part in enumerate(parts)
        if part not in versions
    }
    note = " ".join(version.note for version in versions).strip()
    return [*latest.values(), *(File(last.path, "version", note) for last in versions[-1:])]


def _steps(outcomes: Sequence[Outcome], verdict: Verdict, fallback: Outcome | None) -> list[Step]:
    behind = [step for source in verdict.sources for step in source.steps]
    makers = _makers(outcomes)
    if not behind and not makers and fallback and fallback.step:
        behind = [fallback.step]  # An answer such as "no" quotes nothing.
    earlier = [step for source in verdict.sources if source.earlier for step in source.steps]
    kept = [each.step for each in outcomes if each.step and (each.step in behind or each in makers)]
    return list({repr(step): step for step in [*earlier, *kept]}.values())


def _goes_out(part: Part, delivered: Sequence[Part]) -> bool:
    return any(part is each for each in delivered) or (isinstance(part, File) and part.role == "version")


def _notes(ending: Ending, verdict: Verdict, steps: Sequence[Step]) -> list[str]:
    notes = []
    if verdict.unverified:
        notes.append(f"Not computed from the data, so check before relying on: {verdict.unverified_list}")
    if ending.cut_off:
        notes.append("The model's answer was cut off before its end.")
    if ending.stopped and ending.said:
        notes.append(defuse(ending.stopped))
    if files := dict.fromkeys(read["file"] for step in steps for read in step["reads"]):
        notes.append(f"From {', '.join(files)}.")
    return notes


def _as_remembered(ending: Ending, reply: Reply, verdict: Verdict) -> str:
    remarks = {
        "Unverified": verdict.unverified,
        "Cautions": reply.data["cautions"],
        "Attached": [part.name for part in reply.attachments],
        "Choices": [button.label for button in reply.buttons],
    }
    lines = [f"({name}: {'; '.join(items)})" for name, items in remarks.items() if items]
    return "\n".join([clipped(ending.said or ending.stopped, TURN_CHARS), *lines])
