import json
import subprocess
import sys

from tests.support.serve import environment

TOKEN = "123456:a-token-that-must-stay-hidden"
FAULTS = """
import asyncio, logging, os, threading, warnings
from bot._logging import configure_logging
from bot._settings import load_settings

def fail():
    raise ValueError(os.environ["CELL"])

async def task():
    fail()

async def main():
    asyncio.create_task(task())
    await asyncio.sleep(0.01)

configure_logging(load_settings())
try:
    try:
        fail()
    except ValueError as error:
        raise RuntimeError(str(error)) from error
except RuntimeError:
    logging.getLogger("dbos").exception("A workflow failed")
logging.getLogger("httpx").info("GET /%s", os.environ["CELL"])
logging.getLogger("telegram").error("POST /bot%s/getMe", os.environ["TELEGRAM_BOT_TOKEN"])
warnings.warn("old")
asyncio.run(main())
thread = threading.Thread(target=fail)
thread.start()
thread.join()
fail()
"""


def test_however_a_library_fails_the_log_is_json_with_its_place_and_without_its_data(tmp_path):
    env = environment(tmp_path, TELEGRAM_BOT_TOKEN=TOKEN, CELL="Confidential", SLASHSHEET_LOG_LEVEL="debug")
    log = subprocess.run(
        [sys.executable, "-c", FAULTS], cwd=tmp_path, env=env, capture_output=True, text=True
    ).stderr
    lines = [json.loads(line) for line in log.splitlines()]
    assert [line["logger"] for line in lines] == ["dbos", "telegram", "py.warnings", "asyncio", "bot", "bot"]
    assert sum("ValueError at" in line["message"] and "in fail" in line["message"] for line in lines) == 4
    assert "Confidential" not in log and TOKEN not in log
