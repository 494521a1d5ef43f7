"""Random structural edits, against a model of the edit and against LibreOffice."""

import random
from collections import Counter

import openpyxl
import pytest

from core.errors import UserError
from core.sheets.editing import WouldLoseError, edit_workbook
from tests.support.libreoffice import assert_whole, converted, needs_office, without_results
from tests.support.sheet_model import Model, Refused

EDITS_A_FILE = 6


def values_in(path):
    book = openpyxl.load_workbook(path, data_only=True)
    cells = ((sheet.title, cell) for sheet in book for row in sheet.iter_rows() for cell in row)
    return {(name, cell.coordinate): cell.value for name, cell in cells if cell.value is not None}


def edited(seed, folder, tally):
    """The file after its edits, and what the model says that it holds."""
    model, path = Model(random.Random(seed)), folder / f"{seed}.xlsx"
    model.write(path)
    first, done = path, []
    for step in range(EDITS_A_FILE):
        (edit, in_model), target = model.random_edit(), folder / f"{seed}-{step}.xlsx"
        try:
            in_model()
        except Refused:
            with pytest.raises(UserError) as refusal:
                edit_workbook(path, target, [edit])
            assert isinstance(refusal.value, WouldLoseError) and not target.exists(), (seed, edit)
            tally["refused"] += 1
            continue
        assert not edit_workbook(path, target, [edit]).stale, (seed, edit)
        assert values_in(target) == model.values(), (seed, edit)
        tally[type(edit).__name__] += 1
        path, done = target, [*done, edit]
    if done:
        edit_workbook(first, path := folder / f"{seed}-at-once.xlsx", done)
        assert values_in(path) == model.values(), seed
        assert_whole(path)
    return path, model.values()


@pytest.mark.parametrize("seed", range(8))
def test_every_stored_value_agrees_with_the_model(seed, tmp_path):
    edited(seed, tmp_path, Counter())


@pytest.mark.slow
@pytest.mark.timeout(900)
@needs_office
def test_libreoffice_works_out_the_same_values(tmp_path):
    tally = Counter()
    files = dict(edited(seed, tmp_path, tally) for seed in range(100, 160))
    results = converted([*map(without_results, files)], tmp_path / "out")
    for result, expected in zip(results, files.values(), strict=True):
        assert values_in(result) == expected, result.name
    print(dict(tally))
    assert len(tally) == 9 and tally["refused"] < tally.total() / 2
