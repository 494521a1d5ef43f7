from pathlib import Path

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from adapters.kit.testing import COMMANDS
from adapters.terminal import paths_among, printable
from adapters.terminal._completion import ChatCompleter


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("Q1 sales.csv", "b.csv", "Region"):
        Path(name).touch()


def test_paths_are_found_with_spaces_and_bare_words_are_not():
    assert paths_among(["Q1", "sales.csv,", "b.csv", "by", "Region"]) == [Path("Q1 sales.csv"), Path("b.csv")]


def test_a_path_inside_a_query_is_not_attached():
    assert paths_among(["sheet=2", "b.csv", "SELECT", "FROM", "Q1 sales.csv"], leading_only=True) == [
        Path("b.csv")
    ]


def test_a_cell_cannot_drive_the_terminal():
    assert printable("a\x1b[2Jb\x9b\r\n表") == "a [2Jb  \n表"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("/MONTH_", ["/month-end"]), ("/help sq", ["sql"]), ("/sql b", [".csv"]), ('/sql "Q1 s', ["ales.csv"])],
)
def test_completion(typed, offered):
    completer = ChatCompleter()
    completer.commands = COMMANDS
    completions = completer.get_completions(Document(typed), CompleteEvent(completion_requested=True))
    assert [completion.text for completion in completions] == offered


def test_the_hint_follows_the_command():
    completer = ChatCompleter()
    completer.commands = COMMANDS
    assert completer.hint("/sql SEL").startswith("/sql QUERY")


@pytest.mark.parametrize(
    ("typed", "completed"),
    [("/pivot unit p", "/pivot Unit Price"), ("top 3 by (cu", "top 3 by (Customer")],
)
def test_a_column_is_completed_from_any_word(typed, completed):
    completer = ChatCompleter()
    completer.columns = ["Unit Price", "Customer", "Profit"]
    [found] = completer.get_completions(Document(typed), CompleteEvent(completion_requested=True))
    assert typed[: found.start_position] + found.text == completed
