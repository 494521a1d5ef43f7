import pytest

from core.errors import UserError
from core.sheets import ReadLimits
from core.sheets.reading import unpack
from tests.support.tables import write_xlsx
from tests.support.zips import zipped

CSV = b"Item,Amount\na,1\n"


@pytest.fixture
def opened(tmp_path):
    def opened(content, **limits):
        (tmp_path / "blob").write_bytes(content)
        (tmp_path / "out").mkdir()
        return unpack(tmp_path / "blob", "q3.zip", tmp_path / "out", ReadLimits(**limits))

    return opened


def test_litter_is_dropped_and_other_files_are_named(opened, tmp_path):
    litter = ("__MACOSX/q3/._m2.csv", "q3/.DS_Store", "q3/~$m2.xlsx", "q3/Thumbs.db", "q3/")
    members = {"q3/m10.csv": b"ten", "q3/m2.csv": b"two", "logo.png": b"", **dict.fromkeys(litter, b"")}
    assert opened(zipped(members)) == (["m2.csv", "m10.csv"], ["logo.png"])
    assert [(tmp_path / "out" / name).read_bytes() for name in "01"] == [b"two", b"ten"]


def test_names_stay_in_their_folder_and_apart(opened, tmp_path):
    members = {
        "../up.csv": CSV,
        "/abs.csv": CSV,
        "jan\\sales.csv": CSV,
        "feb.zip": zipped({"sales.csv": CSV}),
    }
    assert sorted(opened(zipped(members))[0]) == ["abs.csv", "feb sales.csv", "jan sales.csv", "up.csv"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["blob", "out"]


def test_a_workbook_that_is_named_zip_is_left_whole(opened, tmp_path):
    assert opened(write_xlsx(tmp_path / "t.xlsx", [["A"], [1]]).read_bytes()) is None


def locked(content):
    at = content.index(b"PK\1\2") + 8
    return content[:at] + b"\1" + content[at + 1 :]


REFUSALS = {
    "more than 50 files": zipped({f"{n}.csv": CSV for n in range(51)}),
    "more than 2 deep": zipped({"a.zip": zipped({"b.zip": zipped({"c.csv": CSV})})}),
    "a.csv in q3.zip is too large": zipped({"a.csv": bytes(6000)}),
    "unpacks to": zipped({f"{n}.csv": bytes(4000) for n in range(3)}),
    "no spreadsheet or PDF in it, only a.png": zipped({"a.png": b""}),
    "no files in it": zipped({}),
    "damaged": zipped({"a.csv": CSV})[:-30],
    "password": locked(zipped({"a.csv": CSV})),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause(opened, cause):
    with pytest.raises(UserError, match=cause):
        opened(REFUSALS[cause], max_file_bytes=5000, max_unpacked_bytes=10_000)
