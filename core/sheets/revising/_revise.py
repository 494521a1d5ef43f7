"""Carrying out steps one after another, each on what the one before left. All happen, or none."""

import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from core.errors import UserError
from core.sheets.editing import AddSheet, Edit, EditReport, FillColumn, PutValues, TransformCells
from core.sheets.revising._actions import ACTIONS
from core.sheets.revising._bench import Bench, Original
from core.sheets.revising._step import Step
from core.sheets.revising.words._statements import steps_in

_MOST_LINES, _RESULTS_SHOWN = 5, 3


@dataclass(frozen=True)
class Revision:
    report: EditReport
    details: Sequence[str]
    """What helps to check the change, and is no warning."""
    edits: Sequence[Edit]
    read_options: Mapping[str, str]
    """Those that must change for the same table to be read from the new file."""

    @property
    def summaries(self) -> list[str]:
        """The net change in a few lines, however many steps it took."""
        lines = list(dict.fromkeys(self.report.summaries))
        if len(lines) <= _MOST_LINES:
            return lines
        rest = f"… and {len(lines) - _MOST_LINES + 1:,} more changes"
        cells = f"; {self.report.changed:,} cells were set in all" if self.report.changed > 1 else ""
        return [*lines[: _MOST_LINES - 1], rest + cells]


def revise(original: Original, target: Path, steps: Sequence[Step], accept_losses: bool = False) -> Revision:
    return _revise(original, target, lambda _: steps, accept_losses)


def revise_in_words(original: Original, target: Path, text: str, accept_losses: bool = False) -> Revision:
    """Raises `NotUnderstoodError` if any part of the text is not one of the known forms."""
    return _revise(original, target, lambda bench: steps_in(text, bench), accept_losses)


def _revise(
    original: Original, target: Path, steps: Callable[[Bench], Iterable[Step]], accept_losses: bool
) -> Revision:
    details: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(original, Path(scratch), accept_losses)
        try:
            for step in steps(bench):
                bench.add(plan := ACTIONS[step.action].plan(bench, step))
                details += plan.details
            if not bench.edits:
                raise UserError("There are no edits to make.")
            bench.write(target)
            if not bench.report.changed and all(
                isinstance(e, TransformCells | PutValues) for e in bench.edits
            ):
                target.unlink()
                raise UserError("The cells are already like that, so nothing was changed.")
        finally:
            bench.close()
    moved = {key: new for key, new in asdict(bench.options).items() if new != getattr(original.options, key)}
    report = _net(bench.report, bench.edits, details)
    return Revision(report, list(dict.fromkeys(details)), bench.edits, moved)


def _net(report: EditReport, edits: Sequence[Edit], details: list[str]) -> EditReport:
    """No before and after for cells that did not exist. A new column's first results join `details`."""
    new_sheets = {edit.name for edit in edits if isinstance(edit, AddSheet)}
    changes = tuple(change for change in report.changes if change.sheet not in new_sheets)
    effects = tuple(effect for effect in report.effects if effect.sheet not in new_sheets)
    if any(isinstance(edit, FillColumn) for edit in edits) and {e.before for e in effects} == {"(empty)"}:
        first = ", ".join(f"{effect.address} = {effect.after}" for effect in effects[:_RESULTS_SHOWN])
        details.append(f"The new column's first results: {first}.")
        effects = ()
    return replace(report, changes=changes, effects=effects)
