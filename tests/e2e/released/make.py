"""Makes home.tar.gz and backup.tar.gz by using a released Slashsheet through its own stand-ins.

They were made by commit aa6537b. From the root of a checkout of a release, with its Python:

    PYTHONPATH=. .venv/bin/python PATH/TO/make.py
"""

import asyncio
import json
import shutil
import tarfile
from pathlib import Path

from tests.support.host import eventually
from tests.support.serve import serving, slashsheet
from tests.support.stage import open_stage

HERE = Path(__file__).resolve().parent
FOLDER = Path("/tmp/released")
GROUP, ANA, BO, WAITING, REFUSED = -100, 1000, 1001, 1002, 1003
SALES = b"Region,Amount\nEast,100\nWest,250\nNorth,400\nTotal,750\n"
PAYROLL = b"Name,Amount\nQuillfeather,91000\nOther,2000\n"


async def use(stage, bot):
    telegram, slack = stage.telegram, stage.slack

    async def say(text, words, user=ANA):
        await telegram.wait_for_reply(telegram.send_text(text, user=user, chat=GROUP), words)
        await eventually(bot.is_idle)

    telegram.send_document("sales.csv", SALES, user=BO, chat=GROUP)
    await say("/pivot Amount by Region", "750")
    await say("/save regions", "Saved")
    await say("/set A2 Orient", "version 2")
    await say("/sql totals=keep decimal=point select sum(Amount) from data", "1,500")
    await say("/remember GM is gross margin", "remember")
    await say("/fiscal April", "April")
    await say("/schedule monthly 9:00 Berlin /regions sales*.csv", "Scheduled")
    await say(f"/deny {REFUSED}", "Denied")

    channel = slack.channel("group", member=False)
    request = await slack.slash(channel, "/sql select Name from data", user="U0ANA")
    await slack.submit_dialog(request, {"payroll.csv": PAYROLL}, user="U0ANA")
    await slack.wait_for_reply(request, "Quillfeather")
    await eventually(bot.is_idle)
    file = next(id_ for id_, file in slack.files.items() if file["name"] == "payroll.csv")
    (HERE / "slack.json").write_text(json.dumps({"channel": channel, "file": file}) + "\n")

    # One job has computed its answer and not sent it, and two more wait behind it.
    sending = telegram.gate("editMessageText", lambda call: call["chat_id"] == WAITING)
    for text in ("/echo first", "/echo second", "/echo third"):
        telegram.send_text(text, user=WAITING)
    await sending.reached.wait()
    await telegram.wait_until_confirmed()
    await asyncio.sleep(2)


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if "__pycache__" in member.name else member


async def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    home = FOLDER / "home"
    async with open_stage(home) as stage:
        async with serving(home, **stage.env(), SLASHSHEET_ADMINS=f"telegram:{ANA}") as bot:
            await use(stage, bot)
        done = await asyncio.to_thread(slashsheet, FOLDER, "backup", "backup.tar.gz")
        assert done.returncode == 0, done.stderr
    shutil.copyfile(FOLDER / "backup.tar.gz", HERE / "backup.tar.gz")
    with tarfile.open(HERE / "home.tar.gz", "w:gz") as archive:
        archive.add(home, "home", filter=anonymous)


if __name__ == "__main__":
    asyncio.run(main())
