"""No result is stored that differs from LibreOffice's."""

import shutil

import pytest

from core.errors import UserError
from core.sheets.editing import SetCells, edit_workbook, read_range
from core.sheets.editing.formulas._engine import proven_shapes
from tests.support import formula_table as table

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")


def wrong(trials):
    return [(trial.formula, trial.ours[0], trial.theirs[0]) for trial in trials if trial.is_wrong]


def share_computed(trials):
    return sum(trial.ours is not None for trial in trials) / len(trials)


def test_everyday_and_nested_formulas_are_right_and_nearly_all_computed(tmp_path):
    everyday = table.everyday()
    trials = table.try_cases([*everyday, *table.composed(150)], tmp_path)
    assert len(trials) >= 300 and wrong(trials) == []
    assert share_computed(trials[: len(everyday)]) > 0.9


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_every_listed_shape_is_proven_by_the_generated_table(tmp_path):
    trials = table.try_cases(table.generated(), tmp_path, table.Everything())
    assert proven_shapes() - table.proven_by(trials) == set()


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_each_formula_set_alone_stores_libreoffices_result_or_none(tmp_path):
    trials = table.try_cases([*table.everyday(), *table.composed()], tmp_path)
    assert wrong(trials) == []
    source, target = table.data_file(tmp_path / "source.xlsx"), tmp_path / "target.xlsx"
    for trial in trials:
        try:
            report = edit_workbook(source, target, [SetCells("Try", "A1", "=" + trial.formula)])
        except UserError as error:
            pytest.fail(f"{trial.formula} is refused: {error}")
        stored = [cell.value for cell in read_range(target, "Try", "A1:N14")]
        assert report.stale == (trial.ours is None), trial.formula
        assert stored == [None] if report.stale else table.agree([stored], trial.theirs), trial.formula
