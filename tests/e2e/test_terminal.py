"""`slashsheet run` and `slashsheet chat`, as real processes."""

import json
import os
import select
import subprocess
from pathlib import Path

import openpyxl
import pytest

from tests.support.serve import SLASHSHEET, environment, run_json, slashsheet

SALES = "Date,Region,Amount\n2026-01-05,North,100.10\n2026-02-05,South,250.20\n2026-03-05,North,50\n"


def test_the_financial_sample(tmp_path, shared):
    result = run_json(tmp_path, "/analyze", "--file", shared / "corpus/tables/Financial Sample.xlsx")
    table = result["data"]["tables"][0]
    sums = {column["name"]: column["sum"] for column in table["columns"]}
    assert (result["exit_code"], table["rows"]) == (0, 700)
    assert (round(sums["Sales"], 2), round(sums["Profit"], 2)) == (118_726_350.26, 16_893_702.26)
    workbook = next(path for path in result["attachments"] if path.endswith(".xlsx"))
    assert {"Summary", "Columns", "Breakdowns", "Issues"} <= set(openpyxl.load_workbook(workbook).sheetnames)


@pytest.mark.slow
def test_a_named_chat_keeps_its_file_and_attachments_never_overwrite(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "Q1 sales.csv").write_text(SALES)
    first = run_json(tmp_path, "/pivot in/Q1 sales.csv Amount by Region", "--chat", "mine", "--out", "out")
    again = run_json(
        tmp_path, "/pivot Amount by Region", "--chat", "mine", "--out", "out", "--set", "native=false"
    )
    assert first["data"]["rows"] == again["data"]["rows"] and first["data"]["row_count"] == 2
    assert sorted(map(str, (tmp_path / "out").iterdir())) == sorted(
        first["attachments"] + again["attachments"]
    )
    request = json.loads(Path(again["run_dir"], "agents/main/work/request.json").read_text())
    assert request["overrides"] == {"native": False}

    fresh = run_json(tmp_path, "/pivot Amount by Region", "--run-id", "r1", "--agent", "second")
    assert (fresh["status"], fresh["exit_code"], fresh["run_id"]) == ("error", 1, "r1")
    assert (
        "needs a spreadsheet" in fresh["text"]
        and Path(fresh["run_dir"], "agents/second/result.json").exists()
    )

    replayed = json.loads(slashsheet(tmp_path, "runs", "replay", first["run_id"], "--json").stdout)
    assert replayed["data"]["rows"] == first["data"]["rows"] and replayed["run_id"] != first["run_id"]


@pytest.mark.parametrize("usage", [("--file", "missing.csv"), ("--set", "top"), ("--run-id", "../up")])
def test_bad_usage_exits_with_2_and_still_prints_json(tmp_path, usage):
    result = run_json(tmp_path, "/analyze", *usage)
    assert (result["status"], result["exit_code"]) == ("error", 2) and usage[1] in result["text"]


def test_plain_output_survives_an_ascii_terminal(tmp_path):
    done = slashsheet(tmp_path, "run", "/help", PYTHONIOENCODING="ascii")
    assert done.returncode == 0 and "/analyze" in done.stdout


def test_chat_completes_a_command_and_a_path_and_answers(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    screen, keyboard = os.openpty()
    env = environment(tmp_path / "home", TERM="xterm", PROMPT_TOOLKIT_NO_CPR="1")
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), keyboard)
    process = subprocess.Popen([*SLASHSHEET, "chat"], cwd=tmp_path, env=env, **streams)

    def type_and_see(keys, expected):
        os.write(screen, keys.encode())
        seen = b""
        while expected.encode() not in seen:
            assert select.select([screen], [], [], 60)[0], seen
            seen += os.read(screen, 65536)

    try:
        type_and_see("", "›")
        type_and_see("/piv", "FIGURE by")
        type_and_see("\t", "ot")
        type_and_see(" sal\t", "csv")
        type_and_see(" Amount by Region\r", "250.20")
        os.write(screen, b"/exit\r")
        while process.poll() is None:
            if select.select([screen], [], [], 0.1)[0]:
                os.read(screen, 65536)
        assert process.returncode == 0
    finally:
        process.kill()
        os.close(screen)
        os.close(keyboard)
