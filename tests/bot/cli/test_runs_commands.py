import json

import openpyxl
import pytest
from typer.testing import CliRunner

from bot.cli._runs import app
from core.chat import Reply
from core.runs import Origin, Request, Run
from tests.support.serve import run_json, slashsheet


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLASHSHEET_HOME", str(tmp_path))
    for run_id, top, reply in (
        ("jan", 1, Reply.of("Title", "Total 5")),
        ("feb", 2, Reply.of("Title", "No", ok=False)),
    ):
        run = Run.open(tmp_path, "month-end", run_id)
        run.begin(Request(f"/month-end {run_id} \x1b[2J", overrides={"top": top}), None)
        run.events.emit("query", sql=f"SELECT {top}")
        run.artifacts.write_text("out.txt", "same")
        run.finish(reply)

    def invoke(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    return invoke


def test_list_filters_and_keeps_control_characters_off_the_terminal(runs):
    listing = runs("list", "--skill", "/month_end")

    assert [line.split()[0] for line in listing.splitlines()] == ["RUN", "feb", "jan"]
    assert "\x1b" not in listing
    assert [run["run_id"] for run in json.loads(runs("list", "--status", "error", "--json"))] == ["feb"]
    assert runs("list", "--text", "march") == "No runs found.\n"


def test_show(runs):
    shown = runs("show", "jan")

    assert all(words in shown for words in ("/month-end: ok", "top=1", "out.txt (sha256 ", "Total 5"))
    assert json.loads(runs("show", "last", "--json"))["agents"][0]["result"]["status"] == "error"


def test_events_are_searched_across_runs(runs):
    found = [json.loads(line) for line in runs("events", "--type", "query", "--json").splitlines()]

    assert [(event["run_id"], event["data"]["sql"]) for event in found] == [
        ("feb", "SELECT 2"),
        ("jan", "SELECT 1"),
    ]
    assert "feb" not in runs("events", "--text", "select 1")
    assert runs("events", "jan", "--agent", "other") == "No events found.\n"


def test_diff_shows_only_what_changed(runs):
    changes = runs("diff", "jan", "feb")

    assert "config.top\n  - 1\n  + 2\n" in changes
    assert "text\n  - Total 5\n  + No\n" in changes
    assert "out.txt" not in changes
    assert runs("diff", "jan", "jan") == "The runs are the same.\n"


def test_replay_uses_the_stored_input_and_makes_a_new_run(tmp_path):
    (tmp_path / "sales.csv").write_text("Region,Amount\nNorth,2\nSouth,3\n")
    first = run_json(tmp_path, "/sql SELECT sum(Amount) FROM data", "--file", "sales.csv")
    (tmp_path / "sales.csv").unlink()

    again = json.loads(slashsheet(tmp_path, "runs", "replay", first["run_id"], "--json").stdout)

    assert again["data"]["rows"] == first["data"]["rows"] == [[5]]
    assert again["run_id"] != first["run_id"]


def test_runs_are_found_by_person_chat_and_day_and_audited(runs, tmp_path):
    run = Run.open(tmp_path, "pivot", "hers")
    request = Request("/pivot", chat_key="matrix::!r:example.org", user="Ana B")
    run.begin(request, None, Origin("matrix:@ana:example.org", ["gone.csv"], [], None))

    def found(*options):
        return [each["run_id"] for each in json.loads(runs("list", "--json", *options))]

    for options in (
        ("--person", "ana b"),
        ("--person", "@ana:example.org"),
        ("--chat", "matrix:!r:example.org"),
    ):
        assert found(*options) == ["hers"]
    assert found("--person", "Ana") == found("--since", "2999-01-01") == []
    runs("list", "--audit", "audit.xlsx")
    head, first, *rest = openpyxl.load_workbook("audit.xlsx")["Runs"].values
    assert (first[head.index("File")], first[head.index("Status")], len(rest)) == (
        "gone.csv",
        "unfinished",
        2,
    )
