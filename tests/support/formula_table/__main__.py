"""Rewrite the list of proven shapes from the generated table. Needs LibreOffice."""

import tempfile
from importlib.resources import files
from pathlib import Path

from tests.support.formula_table import Everything, as_listed, generated, proven_by, try_cases

HEADING = """\
# The shapes of call whose results have agreed with LibreOffice's. Only these are calculated.
# v is a value, c a cell, r a range, w whole columns, x several sheets, a an array, and _ is left out.
# Written by: python -m tests.support.formula_table
"""

with tempfile.TemporaryDirectory() as folder:
    trials = try_cases(generated(), Path(folder), Everything())
shapes = proven_by(trials)
listed = Path(str(files("core.sheets.editing.formulas").joinpath("proven.txt")))
listed.write_text(HEADING + as_listed(shapes), "utf-8")
print(f"{len(trials):,} formulas prove {len(shapes):,} shapes.")
for shape, trial in {trial.shapes: trial for trial in trials if trial.is_wrong}.items():
    print(f"Not {' '.join(shape)}: {trial.formula} gives {trial.ours[0][0]}, not {trial.theirs[0][0]}")
