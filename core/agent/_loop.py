"""The tool loop and its guards."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from core.agent._briefing import Briefing
from core.agent._ending import Ending, verdict_on
from core.agent._models import Answered, Call, Completion, ContextFullError, Entry, Model, ModelError, Said
from core.agent._prompt import cautioned, correction
from core.agent._tools import ASK_USER, Outcome, call_tool
from core.agent._turns import clipped
from core.agent._types import AgentConfig
from core.errors import UserError

_MOST_CALLS_AT_ONCE = 12
_CHILDREN_AT_ONCE = 4
# Room for the line or two that a tool adds to a result that fills its limit.
_FOOTER_CHARS = 300
_SQUEEZED_CHARS = 600
# Only a model that is stuck in a loop writes more.
_ANSWER_CHARS = 20_000
_LAST_STEP = "\n(You have no tool calls left. Answer now with what you have.)"
DAILY_LIMIT = "You have used your model tokens for today. Commands such as /analyze and /sql still work."


class _LimitError(Exception):
    """Its message says which limit ended the run."""


class Loop:
    def __init__(
        self,
        config: AgentConfig,
        model: Model,
        briefing: Briefing,
        token_budget: int | None,
        on_usage: Callable[[int, int], None],
    ) -> None:
        self._config = config
        self._model = model
        self._briefing = briefing
        self._token_budget = token_budget
        self._on_usage = on_usage
        self._earlier: Sequence[Entry] = briefing.history.entries
        self._entries: list[Entry] = [Said("user", briefing.question)]
        self._asked: Counter[str] = Counter()
        self._children = asyncio.Semaphore(_CHILDREN_AT_ONCE)
        self._failures = 0
        self._ending = Ending()

    async def run(self) -> Ending:
        seconds = self._config.max_seconds
        try:
            async with asyncio.timeout(seconds):
                await self._work()
        except TimeoutError:
            self._ending.stopped = (
                f"I stopped at the time limit of {seconds:g} seconds. Try a narrower question."
            )
        except (_LimitError, ModelError) as reason:
            self._ending.stopped = str(reason)
            self._ending.model_unavailable = isinstance(reason, ModelError) or str(reason) == DAILY_LIMIT
        return self._ending

    async def _work(self) -> None:
        steps = self._config.max_steps
        for step in range(1, steps + 1):
            completion = await self._complete()
            if completion.calls:
                await self._use_tools(completion, last=step == steps - 1)
                if self._ending.question:
                    return
            elif not completion.text:
                self._count_failure("the model sent an empty answer")
            elif await self._accept(completion, may_retry=step < steps):
                return
        raise _LimitError(f"I stopped at the limit of {steps} steps. Try a narrower question.")

    async def _complete(self) -> Completion:
        ending, briefing = self._ending, self._briefing
        spent = ending.input_tokens + ending.output_tokens
        if self._token_budget is not None and spent >= self._token_budget:
            raise _LimitError(DAILY_LIMIT)
        if spent >= self._config.max_run_tokens:
            limit = self._config.max_run_tokens
            raise _LimitError(
                f"I stopped at the limit of {limit:,} tokens for one answer. Try a narrower question."
            )
        briefing.space.progress("Checking the figures…" if ending.text else "Thinking…")
        schemas = [tool.schema for tool in briefing.tools.values()]
        while True:
            try:
                completion = await self._model.complete(
                    briefing.system, [*self._earlier, *self._entries], schemas
                )
                break
            except ContextFullError:
                if not self._squeeze():
                    raise
        ending.input_tokens += completion.input_tokens
        ending.output_tokens += completion.output_tokens
        self._on_usage(completion.input_tokens, completion.output_tokens)
        await self._record(
            "model_call", input_tokens=completion.input_tokens, output_tokens=completion.output_tokens
        )
        return completion

    def _squeeze(self) -> bool:
        """Make room: history goes first, then the length of tool results. False if nothing is left."""
        if self._earlier:
            self._earlier = ()
            return True
        before = self._entries
        self._entries = [
            replace(entry, text=clipped(entry.text, _SQUEEZED_CHARS))
            if isinstance(entry, Answered)
            else entry
            for entry in before
        ]
        return self._entries != before

    async def _accept(self, completion: Completion, *, may_retry: bool) -> bool:
        """An answer with unverified or misstated figures goes back once."""
        is_first = not self._ending.text
        self._ending.text = completion.text[:_ANSWER_CHARS]
        self._ending.cut_off = completion.cut_off or len(completion.text) > _ANSWER_CHARS
        if not (is_first and may_retry):
            return True
        verdict = await asyncio.to_thread(verdict_on, self._ending, self._briefing)
        if not (verdict.unverified or verdict.misstated):
            return True
        self._entries += [completion, Said("user", correction(verdict))]
        return False

    async def _use_tools(self, completion: Completion, *, last: bool) -> None:
        calls = completion.calls
        self._refuse_repeats(calls)
        tools = self._briefing.tools
        if any(call.name in tools and tools[call.name].runs_alone for call in calls):
            # What follows an edit must see it, and a script's new files must be its own.
            outcomes = [await self._call(call, index) for index, call in enumerate(calls)]
        else:
            outcomes = await self._call_together(calls)
        answers = [Answered(call.id, outcome.text) for call, outcome in zip(calls, outcomes, strict=True)]
        if last:
            answers[-1] = replace(answers[-1], text=answers[-1].text + _LAST_STEP)
        self._entries += [completion, *answers]
        if all(outcome.failed for outcome in outcomes):
            self._count_failure(outcomes[-1].text.removeprefix("Error: "))
        else:
            self._failures = 0

    async def _call_together(self, calls: Sequence[Call]) -> list[Outcome]:
        start = len(self._ending.outcomes)
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._call(call, index)) for index, call in enumerate(calls)]
        outcomes = [task.result() for task in tasks]
        # They were kept as they came, in case time ran out; now they go in the order of asking.
        self._ending.outcomes[start:] = sorted(self._ending.outcomes[start:], key=outcomes.index)
        return outcomes

    async def _call(self, call: Call, index: int) -> Outcome:
        tool = self._briefing.tools.get(call.name)
        try:
            if tool is None:
                raise UserError(f"There is no tool {call.name!r}. Tools: {', '.join(self._briefing.tools)}.")
            if call.arguments is None:
                raise UserError("The arguments were not a valid JSON object.")
            if index >= _MOST_CALLS_AT_ONCE:
                raise UserError(f"Make at most {_MOST_CALLS_AT_ONCE} calls at once.")
            async with self._children:
                outcome = await call_tool(tool, self._briefing.space, call.arguments)
        except UserError as error:
            outcome = Outcome(f"Error: {error}", failed=True)
            if tool and tool.makes_file:
                self._ending.file_fault = clipped(str(error), _SQUEEZED_CHARS)
        text = clipped(outcome.text, self._config.tool_output_chars + _FOOTER_CHARS)
        outcome = replace(outcome, text=text + cautioned(outcome.doubts))
        if not outcome.failed:
            if tool is ASK_USER:
                self._ending.question = self._ending.question or outcome
            else:
                self._ending.outcomes.append(outcome)
        error_text = outcome.text if outcome.failed else ""
        await self._record("tool_call", tool=call.name, arguments=call.arguments, error=error_text)
        return outcome

    def _refuse_repeats(self, calls: Sequence[Call]) -> None:
        # The same query on an edited file is a new question. Bad JSON counts as a failure instead.
        files = [file.sha256 for file in self._briefing.space.request.files]
        asked = {
            json.dumps([call.name, call.arguments, files], sort_keys=True) for call in calls if call.arguments
        }
        self._asked.update(asked)
        if any(self._asked[each] > self._config.max_repeats for each in asked):
            raise _LimitError(
                "I stopped because the model kept repeating the same step. Try rewording the question."
            )

    def _count_failure(self, cause: str) -> None:
        self._failures += 1
        if self._failures >= self._config.max_failures:
            last = clipped(cause, _SQUEEZED_CHARS)
            raise _LimitError(
                f"I stopped after {self._failures} failed steps in a row. The last fault: {last}"
            )

    async def _record(self, event: str, **fields: object) -> None:
        await asyncio.to_thread(self._briefing.space.run.events.emit, event, **fields)
