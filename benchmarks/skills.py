"""Listing 1,000 skills: the target is under a second. The peer only reads them, with PyYAML's safe_load."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import yaml

from core.skillpacks import Root, SkillLoader

_FRONTMATTER = """\
---
name: {name}
description: Reconcile ledger {name} with the bank statement, and explain each difference that remains.
argument-hint: [file] [month]
allowed-tools: Read, Bash(python:*)
license: MIT
metadata: {{"openclaw": {{"requires": {{"bins": ["{program}"], "env": ["LEDGER_KEY"]}}}}}}
---
"""
_BODY = "Match each line of $0 against the statement for $1, and list what is left.\n" * 60
_REPEATS = 3


def write_skills(root: Path, count: int) -> None:
    """In twenty team folders; every fourth skill has code and a config too."""
    for number in range(count):
        folder = root / f"team-{number % 20}" / f"skill-{number}"
        folder.mkdir(parents=True)
        frontmatter = _FRONTMATTER.format(name=folder.name, program=f"tool-{number % 50}")
        (folder / "SKILL.md").write_text(frontmatter + _BODY)
        if number % 4 == 0:
            (folder / "skill.json").write_text('{"version": "1.0.0", "entry": "main:run"}')
            (folder / "main.py").write_text("def run(ctx): ...\n")
            (folder / "config.yaml").write_text("tolerance: 0.01\ncurrency: EUR\n")


def best_of(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds of wall time, and of CPU time with that of child processes."""
    timings = []
    for _ in range(_REPEATS):
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        work()
        timings.append((time.perf_counter() - wall, sum(os.times()[:4]) - cpu))
    return min(timings)


def read_with_pyyaml(root: Path) -> None:
    for path in root.rglob("SKILL.md"):
        yaml.safe_load(path.read_text().split("---")[1].replace("[file] [month]", "file"))


def list_by_command(root: Path, count: int) -> None:
    env = {**os.environ, "SLASHSHEET_HOME": str(root / "home"), "SLASHSHEET_SKILL_PATHS": str(root)}
    listed = subprocess.check_output([sys.executable, "-m", "bot", "skills", "list", "--json"], env=env)
    assert sum(skill["source"] == "path" for skill in json.loads(listed)) == count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="100 skills")
    count = 100 if parser.parse_args().quick else 1000
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_skills(root, count)
        loader = SkillLoader([Root(root)])
        assert len(loader.list_skills()) == count
        cases = {
            "Load and list": lambda: SkillLoader([Root(root)]).list_skills(),
            "Refresh, nothing changed": loader.refresh,
            "slashsheet skills list --json": lambda: list_by_command(root, count),
            "Peer: PyYAML, frontmatter only": lambda: read_with_pyyaml(root),
        }
        print(f"{f'{count:,} skills':32}{'wall s':>8}{'CPU s':>8}")
        for name, work in cases.items():
            wall, cpu = best_of(work)
            print(f"{name:32}{wall:8.2f}{cpu:8.2f}")


if __name__ == "__main__":
    main()
