"""Formulas' results beside LibreOffice's: Slashsheet, and formualizer and IronCalc on their own."""

import re
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import formualizer
import ironcalc

from tests.support import formula_table as table

LOOKUP_ROWS = 5_000
_LINE = "{:18}{:>9}{:>9}{:>6} | wrong alone, of {:>8}:{:>12}{:>9}"
# IronCalc takes seconds over each whole column.
_WHOLE_COLUMN = re.compile(r"\b[A-Z]:[A-Z]\b")


def with_formualizer(path: Path) -> Callable[[str], Any]:
    book = formualizer.load_workbook(str(path))
    book.set_temporal_egress("serial")

    def first_value(formula: str) -> Any:
        book.set_formula("Try", 1, 1, formula)
        book.evaluate_cell("Try", 1, 1)
        value = book.get_value("Try", 1, 1)
        return ("#N/A" if value["kind"] == "Na" else "#ERROR") if isinstance(value, dict) else value

    return first_value


def with_ironcalc(path: Path) -> Callable[[str], Any]:
    model = ironcalc.load_from_xlsx(str(path))

    def first_value(formula: str) -> Any:
        model.set_user_input(0, 1, 1, formula)
        model.evaluate()
        return model.get_cell_value(0, 1, 1)

    return first_value


def wrong_alone(first_value: Callable[[str], Any], trials: Sequence[Any]) -> int:
    wrong = 0
    for trial in trials:
        try:
            wrong += not table.agree([[first_value("=" + trial.formula)]], [trial.theirs[0][:1]])
        except Exception:
            wrong += 1
    return wrong


def lookup_seconds() -> tuple[float, float]:
    """Each row looks its key up among all the rows."""
    book, model = formualizer.Workbook(), ironcalc.create("lookups")
    book.add_sheet("Data")
    for row in range(1, LOOKUP_ROWS + 1):
        formula = f"=MATCH(A{row},$A$1:$A${LOOKUP_ROWS},0)"
        book.set_value("Data", row, 1, f"key {row}")
        book.set_formula("Data", row, 2, formula)
        model.update_cell_with_text(0, row, 1, f"key {row}")
        model.update_cell_with_formula(0, row, 2, formula)
    start = time.process_time()
    book.evaluate_all()
    between = time.process_time()
    model.evaluate()
    return between - start, time.process_time() - between


def main() -> None:
    sets = {
        "Everyday": table.everyday(),
        "Nested at random": table.composed(),
        "Generated": table.generated(),
    }
    print(_LINE.format("", "formulas", "computed", "wrong", "compared", "formualizer", "IronCalc"))
    with tempfile.TemporaryDirectory() as scratch:
        for name, cases in sets.items():
            trials = table.try_cases(cases, Path(scratch))
            computed = [trial for trial in trials if trial.ours is not None]
            compared = [trial for trial in computed if not _WHOLE_COLUMN.search(trial.formula)]
            data = table.data_file(Path(scratch, "data.xlsx"))
            alone = [wrong_alone(engine(data), compared) for engine in (with_formualizer, with_ironcalc)]
            wrong = sum(trial.is_wrong for trial in trials)
            print(_LINE.format(name, len(trials), len(computed), wrong, len(compared), *alone))
    print(
        "CPU seconds for {:,} lookups: formualizer {:.2f}, IronCalc {:.2f}".format(
            LOOKUP_ROWS, *lookup_seconds()
        )
    )


if __name__ == "__main__":
    main()
