"""The fork server hides a failed warm-up, and hands whatever one leaves open to every child."""

import subprocess
import sys

SCRIPT = """
import psutil
from core.runs.child._rehearsal import rehearse
from core.sheets import warm_up

def held():
    return psutil.Process().num_threads(), psutil.Process().num_fds()

warm_up()
before = held()
rehearse()
print(held() == before)
"""


def test_a_rehearsal_succeeds_and_leaves_no_thread_or_file_open():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=60)
    assert done.stdout == "True\n", done.stderr
