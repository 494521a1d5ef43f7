"""`slashsheet run` starts on a file before it knows for sure how the command will read it."""

import stat

import pytest

from tests.support.serve import run_json

ROWS = 200


@pytest.fixture
def items(tmp_path):
    rows = "".join(f"{'A long description ' * 3}{number % 7};1.250\n" for number in range(ROWS))
    (tmp_path / "items.csv").write_text(f"Item;Amount\n{rows}")
    return tmp_path / "items.csv"


@pytest.mark.parametrize(("option", "each"), [("", 1250), ("decimal=point ", 1.25)])
def test_the_file_is_read_once_and_as_asked(tmp_path, items, option, each):
    result = run_json(tmp_path, f"/sql {option}SELECT sum(Amount) FROM data", "--file", items)
    assert result["data"]["rows"] == [[ROWS * each]]
    assert len([*tmp_path.glob("home/chats/*/cache/*")]) == 1
    assert stat.S_IMODE((tmp_path / "home").stat().st_mode) == 0o700


def test_a_fault_in_it_is_reported_as_usual(tmp_path):
    (tmp_path / "cut.xlsx").write_bytes(b"PK\x03\x04" + bytes(1000))
    result = run_json(tmp_path, "/analyze", "--file", "cut.xlsx")
    assert (result["exit_code"], "cut.xlsx is damaged" in result["text"]) == (1, True)
