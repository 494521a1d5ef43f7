"""Score the configured model on questions with known answers.

    python -m benchmarks.score_model [QUESTIONS.jsonl] [--quick]

Each line is {"question": …, "files": [paths from the JSONL's folder], "answers": [numbers and texts]}.
A reply is right when it states every number, at any fair rounding, contains every text, and has no unverified
figure. Each question goes through `slashsheet run`, so the model is whichever the settings name.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from core.agent._figures import Evidence, find_figures

EXAMPLE = Path(__file__).with_name("questions.jsonl")
QUICK_QUESTIONS = 2


def holds(text, expected):
    if isinstance(expected, str):
        return expected.casefold() in text.casefold()
    return any(Evidence([expected]).support(figure) for figure in find_figures(text))


def ask(case, folder, home):
    files = [option for name in case.get("files", ()) for option in ("--file", str(folder / name))]
    program = Path(sys.executable).with_name("slashsheet")
    command = [program, "run", f"/ask {case['question']}", *files, "--json", "--out", home]
    ran = subprocess.run(command, env={**os.environ, "SLASHSHEET_HOME": home}, capture_output=True, text=True)
    if not ran.stdout:
        raise SystemExit(ran.stderr)
    return json.loads(ran.stdout)


def verdict(reply, answers):
    if reply["status"] != "ok":
        return "failed"
    if not all(holds(reply["text"], expected) for expected in answers):
        return "wrong"
    return "unverified" if reply["data"].get("unverified") else "right"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("questions", nargs="?", type=Path, default=EXAMPLE)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.questions.read_text().splitlines() if line.strip()]
    cases = cases[:QUICK_QUESTIONS] if options.quick else cases
    right = 0
    with tempfile.TemporaryDirectory() as home:
        for case in cases:
            start = time.perf_counter()
            reply = ask(case, options.questions.parent, home)
            outcome = verdict(reply, case["answers"])
            right += outcome == "right"
            print(f"{outcome:<11}{time.perf_counter() - start:6.1f} s  {case['question']}")
            if outcome != "right":
                print(f"{'':<21}expected {case['answers']}, got: {' '.join(reply['text'].split())[:300]}")
    print(f"{right} of {len(cases)} right")


if __name__ == "__main__":
    main()
