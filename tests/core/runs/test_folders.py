import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.chat import File, Reply, Text
from core.errors import UserError
from core.runs import Request, Run, delete_runs, diff_runs, find_run, list_runs, new_run_id, search_events
from tests.support.skills import input_file, write_skill

WRITER = """
import sys
from pathlib import Path
from core.chat import Reply
from core.runs import Request, Run
from core.runs.context._context import Shared
from core.runs._lines import DirectLink

home, me = Path(sys.argv[1]), sys.argv[2]
own, common = Run.open(home, "demo", "team", me), Run.open(home, "demo", "team", "common")
own.begin(Request("/demo"), None)
for n in range(20):
    common.events.emit("tick", by=me, n=n, padding="x" * 10_000)
    Shared(DirectLink(own.handlers)).update("count.json", lambda count: count + 1, 0)
    own.artifacts.write_text(f"{n}.txt", me)
    own.index_artifacts()
own.finish(Reply.of("done"))
"""


def record_run(home, run_id, *, skill="demo", text="/demo", chat="a", reply=None, **overrides):
    run = Run.open(home, skill, run_id)
    run.begin(Request(text, overrides=overrides, chat_key=chat), None)
    run.finish(reply or Reply.of("fine"))
    return run


def test_a_run_leaves_the_documented_folder(tmp_path):
    (tmp_path / "in.csv").write_text("a\n1\n")
    skill = write_skill(tmp_path, "", version="2.1.0", files={"config.yaml": "top: 5\nsince: 2024-01-01"})
    file = input_file(tmp_path / "in.csv", decimal="comma")
    request = Request("/demo top=3", "top=3", overrides={"top": 3}, files=(file,), chat_key="chat")
    run = Run.open(tmp_path, "demo", "r1")
    run.begin(request, skill)
    reply = Reply([Text("Hi"), File(run.artifacts.write_json("out.json", [1]))], {"n": 1})
    run.finish(reply)

    assert run.dir == tmp_path / "outputs" / "demo" / "r1"
    names = ["agent.json", "work/request.json", "events.jsonl", "memory.jsonl", "index.jsonl", "result.json"]
    assert all((run.dir / "agents" / "main" / name).is_file() for name in names)
    assert all(
        json.loads(path.read_text())["format"] == 1
        for path in run.dir.rglob("*.json")
        if "out." not in path.name
    )
    agent = find_run(tmp_path, "r1").agent()
    assert agent.request["config"] == {"top": 3, "since": "2024-01-01"}
    assert agent.request["config"] == json.loads((run.agent_dir / "agent.json").read_text())["config"]
    assert (agent.request["skill_version"], agent.request["files"][0]["sha256"]) == ("2.1.0", file.sha256)
    assert Request.from_json(agent.request) == request
    assert Reply.from_json(agent.result) == reply
    assert agent.artifact_path("out.json") == reply.attachments[0].path
    assert agent.artifact_path("../agent.json") is None


def test_eight_processes_in_one_run_lose_nothing(tmp_path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, f"a{n}"]) for n in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8

    run = find_run(tmp_path, "team")
    shared = {path.name: json.loads(path.read_text()) for path in (run.dir / "shared").iterdir()}
    assert len({(event.data["by"], event.data["n"]) for event in search_events([run], type="tick")}) == 160
    assert shared["count.json"] == 160
    assert shared["run.json"]["agents"] == [f"a{n}" for n in range(8)]
    assert len({entry["path"] for entry in shared["index.json"]["artifacts"]}) == 160


@pytest.mark.parametrize(
    "bad", ["", "..", "../x", "a/b", ".hidden", "-x", "a\0", "a\n", "x" * 81, "表" * 80 + "x"]
)
def test_ids_that_are_not_plain_names_are_refused(tmp_path, bad):
    for names in ((bad, "r", "a"), ("s", bad, "a"), ("s", "r", bad)):
        with pytest.raises(UserError, match="can't be"):
            Run.open(tmp_path, *names)
    assert not list(tmp_path.iterdir())


@settings(max_examples=60)
@given(
    pieces=st.lists(st.sampled_from(["..", "/", ".", "a", "\0", "\\", "é" * 150, "~", "link"]), max_size=5)
)
def test_no_artifact_name_leaves_its_folder(tmp_path_factory, pieces):
    run = Run.open(tmp_path_factory.mktemp("home"), "demo", "r")
    (run.artifacts.folder / "link").symlink_to(run.dir)
    try:
        path = run.artifacts.write_text("".join(pieces), "x")
    except UserError:
        return
    assert run.artifacts.folder in path.resolve().parents and path.read_text() == "x"


def test_a_long_artifact_name_keeps_its_extension(tmp_path):
    assert Run.open(tmp_path, "demo", "r").artifacts.write_text("表" * 100 + ".xlsx", "").suffix == ".xlsx"


def test_the_runs_own_shared_files_cannot_be_replaced(tmp_path):
    write = Run.open(tmp_path, "demo", "r").handlers["shared.write"]
    for name in ("run.json", "Index.json", "../x"):
        with pytest.raises(UserError):
            write(name, "")


def test_a_half_written_line_breaks_neither_readers_nor_the_next_attempt(tmp_path):
    run = record_run(tmp_path, "r")
    with (run.agent_dir / "events.jsonl").open("ab") as events:
        events.write('{"type": "torn é'.encode()[:-1])
    assert [event["type"] for event in find_run(tmp_path, "r").agent().events()] == [
        "run_started",
        "run_finished",
    ]

    Run.open(tmp_path, "demo", "r").begin(Request("/demo"), None)
    again = find_run(tmp_path, "r")
    assert [event["type"] for event in again.agent().events()][2:] == ["run_started"]
    assert (again.status, again.seconds) == ("unfinished", None)


def test_records_that_became_a_link_or_a_pipe_are_not_used(tmp_path):
    run, canary = record_run(tmp_path, "r"), tmp_path / "canary"
    canary.write_text('{"type": "canary"}\n')
    for name, plant in (("events.jsonl", lambda path: path.symlink_to(canary)), ("result.json", os.mkfifo)):
        (run.agent_dir / name).unlink()
        plant(run.agent_dir / name)

    agent = find_run(tmp_path, "r").agent()
    assert (list(agent.events()), agent.result) == ([], {})
    with pytest.raises(OSError):
        run.events.emit("more")
    assert canary.read_text() == '{"type": "canary"}\n'


def test_listing_finding_and_searching(tmp_path):
    record_run(tmp_path, "aa-1", text="/demo Revenue").memory.append("fact", says="Zürich leads")
    record_run(tmp_path, "aa-2", reply=Reply.of("no", ok=False))
    record_run(tmp_path, "bb-3", skill="sql").events.emit("query", sql="SELECT 'Zürich'")

    def listed(**filters):
        return [run.id for run in list_runs(tmp_path, **filters)]

    assert listed() == ["bb-3", "aa-2", "aa-1"]
    assert listed(skill="demo", limit=1) == listed(status="error") == ["aa-2"]
    assert listed(text="revenue") == ["aa-1"]
    assert {find_run(tmp_path, name).id for name in ("last", "bb", "-3", "sql/bb-3")} == {"bb-3"}
    for name, words in (("aa", "2 runs match"), ("zz", "no run zz"), ("../..", "no run")):
        with pytest.raises(UserError, match=words):
            find_run(tmp_path, name)
    found = search_events(list_runs(tmp_path), text="ZÜRICH", memory=True)
    assert [(event.run_id, event.type) for event in found] == [("bb-3", "query"), ("aa-1", "fact")]
    assert not list(search_events(list_runs(tmp_path), agent="other"))


def test_a_diff_names_each_changed_field(tmp_path):
    record_run(tmp_path, "x", reply=Reply([Text("same")], {"rows": [[1, 2]]}), top=1)
    record_run(tmp_path, "y", reply=Reply([Text("same")], {"rows": [[1, 3]]}), top=2)
    left, right = find_run(tmp_path, "x"), find_run(tmp_path, "y")

    changes = [(change.field, change.left, change.right) for change in diff_runs(left, right)]
    assert changes == [("config.top", 1, 2), ("data.rows[0][1]", 2, 3)]
    assert diff_runs(left, left) == []


def test_deleting_by_chat_and_by_age(tmp_path):
    for chat in "aab":
        record_run(tmp_path, new_run_id(), chat=chat)
    now = datetime.now(UTC)

    assert delete_runs(tmp_path, before=now - timedelta(days=1)) == 0
    assert delete_runs(tmp_path, chat_key="a") == 2
    assert [run.agent().request["chat_key"] for run in list_runs(tmp_path)] == ["b"]
    assert delete_runs(tmp_path, before=now.timestamp() + 1) == 1
    with pytest.raises(ValueError):
        delete_runs(tmp_path)


@pytest.mark.parametrize(
    ("left", "right", "fields"),
    [
        (
            [["N", "Tea", 1.5], ["N", "Nut", 2]],
            [["N", "Nut", 3], ["N", "Tea", 1.5]],
            ["[N · Nut].c", " order"],
        ),
        ([[2024, 1, 5], [2024, 2, 6]], [[2024, 2, 7]], ["[2024 · 1]", "[2024 · 2].c"]),
        ([["N", 1.5, 1], ["N", 2.5, 2]], [["N", 1.5, 1], ["N", 3.5, 2]], ["[N #2].b"]),
        ([[1, 2, 3]], [[4, 2, 3]], ["[0][0]"]),
        ([], [[None, 1, 2], ["N", 1, 2]], ["[(blank)]", "[N]"]),
    ],
)
def test_a_diff_matches_rows_by_their_labels(tmp_path, left, right, fields):
    for run_id, rows in (("x", left), ("y", right)):
        record_run(tmp_path, run_id, reply=Reply([Text("same")], {"columns": list("abc"), "rows": rows}))
    found = diff_runs(find_run(tmp_path, "x"), find_run(tmp_path, "y"))
    assert [change.field.removeprefix("data.rows") for change in found] == fields


def test_a_search_reads_values_and_figures_but_not_the_names_of_fields(tmp_path):
    data = {"rows": [["North", 322429.9], ["Zone", -7301.25]], "share": 0.3078}
    record_run(tmp_path, "x", reply=Reply([Text("Top\nNorth has $322,429.90")], data))

    def found(text):
        return [event.data for event in search_events(list_runs(tmp_path), text=text)]

    for figure in ("322,429", "322429", "322.429,90", "322,430", "$322K"):
        assert found(figure) == [{"text": "North has $322,429.90"}], figure
    assert found("7,301") == found("zone") == [{"data.rows[1]": ["Zone", -7301.25]}]
    assert found("30.8%") == [{"data.share": 0.3078}]
    assert found("status") == found("rows") == found("322,431") == []


def test_runs_keep_their_order_when_their_folders_are_touched(tmp_path):
    first, _ = record_run(tmp_path, "z"), record_run(tmp_path, "a", skill="sql")
    os.utime(first.dir, (2**31, 2**31))
    assert [run.id for run in list_runs(tmp_path)] == ["a", "z"]
