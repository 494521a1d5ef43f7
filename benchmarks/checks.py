"""How many careless answers are marked, and how many sound ones challenged, through the real loop.

python -m benchmarks.checks [SET ...]
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

from tests.support.agent import bench
from tests.support.conversations import conversations, hold

SETS = ("regression", "first", "second", "third")


async def main(names):
    with tempfile.TemporaryDirectory() as folder:
        async with bench(Path(folder, "home"), warm=True) as chat:
            for name in names:
                for kind, cases in conversations(name).items():
                    count = 0
                    for case in cases:
                        held = await hold(chat, Path(folder), case)
                        count += (is_doubted := held.is_marked if kind == "careless" else held.is_challenged)
                        if is_doubted != (kind == "careless") or case.get("why", "") not in held.reply.text:
                            print(f"  {kind}: {case['ask']}\n    {held.reply.text!r}")
                    verb = "marked" if kind == "careless" else "challenged"
                    print(f"{name}: {count} of {len(cases)} {kind} answers {verb} ({count / len(cases):.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    asyncio.run(main(parser.parse_args().sets))
