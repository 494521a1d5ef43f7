import json

import pytest

from core.errors import UserError

CORPUS_FILES = 25


@pytest.mark.parametrize("index", range(CORPUS_FILES))
def test_public_file_gives_its_expected_figures(shared, read, index):
    folder = shared / "corpus" / "tables"
    expected = json.loads((folder / "expected.json").read_text())[index]
    if "refuse" in expected:
        with pytest.raises(UserError, match=expected["refuse"]):
            read(folder / expected["file"])
        return
    file = read(folder / expected["file"])
    table = file.main
    found = (table.sheet, table.rows, len(table.columns), table.data_range)
    assert found == tuple(expected[key] for key in ("sheet", "rows", "columns", "data_range"))
    for name, total in expected["sums"].items():
        assert float(sum(filter(None, file.values(name.strip())))) == pytest.approx(total, abs=0.005)
    for name, period in expected["dates"].items():
        dates = sorted(filter(None, file.values(name.strip())))
        assert [str(dates[0]), str(dates[-1])] == period
    for name, first in expected.get("keep_text", {}).items():
        assert file.values(name)[0] == first
