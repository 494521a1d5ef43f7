import pytest

from core.sheets.editing import edit_workbook


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source.xlsx"


@pytest.fixture
def target(tmp_path):
    return tmp_path / "target.xlsx"


@pytest.fixture
def edit(source, target):
    def apply(*edits, **options):
        before = source.read_bytes()
        try:
            return edit_workbook(source, target, edits, **options)
        finally:
            assert source.read_bytes() == before

    return apply
