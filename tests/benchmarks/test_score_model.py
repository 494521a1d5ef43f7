import asyncio
import json
import sys

from benchmarks.score_model import EXAMPLE
from tests.standins.model import ModelServer, call, say
from tests.support.serve import ROOT, environment


async def test_the_scorer_tells_a_right_answer_from_a_right_number_of_a_wrong_query(tmp_path):
    total, product = (json.loads(line) for line in EXAMPLE.read_text().splitlines()[:2])
    async with ModelServer() as model:
        model.script(
            call("query", sql="SELECT sum(Revenue) FROM data"),
            say("It is $3.28M."),
            call("query", sql="SELECT Product, sum(Revenue) FROM data GROUP BY 1 ORDER BY 2 DESC LIMIT 1"),
            lambda seen: say(seen.results[0].splitlines()[1]),
        )
        env = environment(tmp_path, PYTHONPATH=ROOT, **model.env())
        command = (sys.executable, "-m", "benchmarks.score_model", "--quick")
        scorer = await asyncio.create_subprocess_exec(
            *command, cwd=tmp_path, env=env, stdout=asyncio.subprocess.PIPE
        )
        first, second, _, last = (await scorer.communicate())[0].decode().splitlines()
    assert first.startswith("right") and first.endswith(total["question"])
    assert second.startswith("wrong") and second.endswith(product["question"])
    assert last == "1 of 2 right"
