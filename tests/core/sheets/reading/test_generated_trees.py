import random

import pytest

from tests.core.sheets.reading.generated import grouped_list, statement, write
from tests.support.tables import tables_of


def found_tree(tables, table):
    data = [row for (row,) in tables.query(f"SELECT _row FROM {table.source}").rows]
    return {
        total.row: (
            total.kind,
            {
                row: sign
                for sign, spans in ((1, total.added), (-1, total.subtracted))
                for row in data
                if any(first <= row <= last for first, last in spans)
            },
        )
        for total in table.tree
    }


@pytest.mark.parametrize("make", [statement, grouped_list])
@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 300), marks=pytest.mark.slow)])
def test_the_tree_is_found_whatever_the_layout_and_language(tmp_path, make, seeds):
    sheets = [make(random.Random(seed)) for seed in seeds]
    tables = tables_of(tmp_path, write(tmp_path / "made.xlsx", sheets))
    found = sorted(tables, key=lambda table: table.position)
    assert [table.sheet for table in found] == [f"s{index}" for index in range(len(sheets))]
    for seed, sheet, table in zip(seeds, sheets, found, strict=True):
        assert found_tree(tables, table) == sheet.tree, seed
        assert all(len(total.columns) == sheet.columns for total in table.tree), seed
        assert not [note for note in table.notes if note.severity == "warning"], seed
