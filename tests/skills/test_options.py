"""Options of the spreadsheet commands."""

from tests.support.skills import input_file, run_skill
from tests.support.tables import write_csv, write_xlsx


def test_a_column_may_have_an_options_name(tmp_path):
    books = write_csv(tmp_path / "books.csv", [["Format", "Sales"], ["Hardback", 5], ["csv", 7], ["csv", 9]])
    reply = run_skill("filter", "Format=csv and Sales > 8", books, tmp_path=tmp_path)
    assert (reply.data["rows"], reply.attachments[0].path.suffix) == ([[4, "csv", 9]], ".xlsx")
    reply = run_skill("filter", "Sales < 6 format=csv", books, tmp_path=tmp_path)
    assert (reply.data["rows"], reply.attachments[0].path.suffix) == ([[2, "Hardback", 5]], ".csv")


def test_convert_takes_only_the_chosen_sheet(tmp_path):
    book = write_xlsx(tmp_path / "pay.xlsx", Jan=[["Name", "Pay"], ["a", 1]], Feb=[["Name", "Pay"], ["b", 2]])
    (file,) = run_skill("convert", "csv", input_file(book, sheet="Feb"), tmp_path=tmp_path).attachments
    assert file.path.read_text(encoding="utf-8-sig").split() == ["Name,Pay", "b,2"]
