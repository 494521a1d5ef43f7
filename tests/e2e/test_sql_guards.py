"""/sql through the real program: it reads only its tables, changes nothing, and stops at its limits."""

import pytest

from tests.support.serve import run_json
from tests.support.tables import write_csv


@pytest.fixture
def ask(tmp_path):
    sales = write_csv(tmp_path / "sales.csv", [["Region", "Sales"], ["North", 5], ["South", 7]])
    return lambda sql, **settings: run_json(
        tmp_path, f"/sql {sql}", "--file", sales, "--chat", "one", **settings
    )


def test_cannot_read_a_local_file(ask, tmp_path):
    private = write_csv(tmp_path / "private.csv", [["word"], ["swordfish"]])
    result = ask(f"SELECT * FROM read_csv('{private}')")
    assert (result["status"], result["exit_code"]) == ("error", 1)
    assert "only the tables" in result["text"] and "swordfish" not in str(result)


def test_cannot_change_the_data(ask):
    assert (
        "Only queries that read"
        in ask("WITH gone AS (DELETE FROM data RETURNING *) SELECT * FROM gone")["text"]
    )
    assert ask("SELECT sum(Sales) FROM data")["data"] == {
        "columns": ["sum(Sales)"],
        "rows": [[12]],
        "row_count": 1,
        "cautions": [],
    }


def test_stops_at_the_time_limit(ask):
    result = ask("SELECT sum(hash(range)) FROM range(1000000000000000)", SLASHSHEET_RUN_SECONDS=2)
    assert result["status"] == "error" and "2 seconds" in result["text"]


def test_stops_at_the_memory_limit(ask):
    result = ask("SELECT length(repeat('x', 2000000000))", SLASHSHEET_RUN_MEMORY_MB=700)
    assert result["status"] == "error" and "memory" in result["text"]
