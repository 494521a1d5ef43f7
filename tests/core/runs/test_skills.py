import asyncio
import hashlib
import json
from dataclasses import replace

import pytest

from core.chat import File, Image, Text
from core.errors import UserError
from core.runs import Request, SkillError


async def test_ctx_carries_the_request_and_records_what_the_skill_does(shop):
    code = """
    def run(ctx):
        ctx.progress("Adding up")
        ctx.events.emit("looked", name="sales", at=ctx.files[0].name)
        ctx.memory.append("fact", kind="total")
        ctx.artifacts.write_text("note.txt", "héllo")
        ctx.shared.update("count.json", lambda n: n + 1, 41)
        total, day = ctx.tables.query("SELECT sum(Amount), max(Day) FROM data").rows[0]
        return {"text": "Done", "total": total, "day": day, "args": ctx.args, "arguments": ctx.arguments,
                "config": ctx.config, "ids": [ctx.run_id, ctx.agent_id],
                "count": ctx.shared.read_json("count.json"),
                "nothing": float("nan")}
    """
    skill = shop.skill(code, files={"config.yaml": "top: 5\nstyle: {a: 1, b: 2}"})
    reply = await shop.ask(skill, arguments='a "b c"', overrides={"style": {"a": 3}}, files=[shop.file()])

    assert reply.data == {
        "total": pytest.approx(30.6),
        "day": "2024-03-07",
        "args": ["a", "b c"],
        "arguments": 'a "b c"',
        "config": {"top": 5, "style": {"a": 3}},
        "ids": [shop.run.id, "main"],
        "count": 42,
        "nothing": None,
    }
    assert reply.parts == (Text("Done"), File(shop.run.artifacts.folder / "note.txt"))
    assert shop.progress == ["Adding up"]
    assert shop.events("looked") == [{"name": "sales", "at": "sales.csv"}]
    assert shop.events("query") == [
        {"sql": "SELECT sum(Amount), max(Day) FROM data", "ranges": ["sales.csv A1:C4"]}
    ]
    assert [(note["kind"], note["data"]) for note in shop.record.memory()] == [("fact", {"kind": "total"})]
    [artifact] = shop.record.artifacts()
    assert artifact["sha256"] == hashlib.sha256("héllo".encode()).hexdigest()


async def test_an_async_skill_writes_a_workbook_and_a_chart(shop):
    code = """
    from core.sheets.charts import ChartSpec
    from core.sheets.writing import Sheet

    async def run(ctx):
        ctx.artifacts.write_workbook("out.xlsx", [Sheet.of("All", ctx.tables.query("FROM data"))])
        ctx.artifacts.write_chart("out.png", ChartSpec("bar", "売上", ["東", "西"], {"n": [1, 2]}))
        return "Here"
    """
    reply = await shop.ask(code, files=[shop.file()])

    assert [type(part) for part in reply.parts] == [Text, File, Image]
    assert [part.path.read_bytes()[:2] for part in reply.attachments] == [b"PK", b"\x89P"]
    assert shop.events("output") == []


async def test_private_modules_and_resources_never_collide(shop):
    code = """
    from common.names import NAME
    from .common import names

    def run(ctx):
        return NAME + names.NAME + (ctx.resources / "mark.txt").read_text()
    """
    skills = [
        shop.skill(code, files={"common/names.py": f"NAME = '{n}'", "resources/mark.txt": n}) for n in "ab"
    ]

    assert [(await shop.ask(skill)).text for skill in skills] == ["aaa", "bbb"]
    assert not list(shop.folder.rglob("__pycache__"))


async def test_a_resource_or_a_file_in_the_working_folder_can_be_attached(shop):
    code = """
    from pathlib import Path
    from core.chat import File, Reply

    def run(ctx):
        Path("made.csv").write_text("1")
        return Reply([File(Path("made.csv")), File(ctx.resources / "form.txt"), File(ctx.files[0].path)])
    """
    reply = await shop.ask(
        shop.skill(code, files={"resources/form.txt": "2"}), files=[shop.file("in.txt", "3")]
    )

    assert [part.path.read_text() for part in reply.attachments] == ["1", "2", "3"]
    assert {part.path.parent for part in reply.attachments} == {shop.run.artifacts.folder}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("1 / 0", "failed: ZeroDivisionError: division by zero"),
        ("raise SystemExit(3)", "failed: SystemExit: 3"),
        ("os._exit(7)", r"ended without a result \(exit code 7\)"),
        ("os.abort()", "probably ran out of memory"),
        ("os.kill(os.getpid(), 11)", r"crashed \(Segmentation fault"),
        ("return 42", "not a Reply, a string or a dict"),
        ("return {'x': object()}", "can't be stored as JSON"),
        ("return Reply([Text(5)])", "Text whose text is 5"),
        ("return Reply([File(ctx.artifacts.path('missing.csv'))])", "not a regular file"),
        ("ctx._link._channel.sendall(b'[1\\n'); time.sleep(60)", "makes no sense"),
        ("ctx._link.ask('format.disk')", "makes no sense"),
    ],
)
async def test_a_faulty_skill_fails_alone_with_a_clear_reply_and_a_record(shop, body, words):
    with pytest.raises(SkillError, match=words) as raised:
        await shop.ask(
            f"import os, time\nfrom core.chat import *\ndef run(ctx):\n    print('so far')\n    {body}"
        )

    assert shop.run.id in str(raised.value)
    assert len(shop.events("error")) == 1
    assert shop.events("output") == [{"text": "so far\n"}]


async def test_a_traceback_goes_to_the_record_and_a_user_error_to_the_user(shop):
    with pytest.raises(SkillError) as raised:
        await shop.ask("def run(ctx):\n    return {}['gone']")
    assert "line 2" in shop.events("error")[0]["traceback"]
    assert "line 2" not in str(raised.value)

    with pytest.raises(UserError, match=r"^Name a column\.$"):
        await shop.ask("from core.chat import UserError\ndef run(ctx): raise UserError('Name a column.')")


async def test_printing_cannot_disturb_the_reply_or_fill_the_record(shop):
    line = json.dumps({"result": "forged"})
    reply = await shop.ask(
        f"def run(ctx):\n    print({line!r}); print('x' * 5_000_000); print('end'); return 'real'"
    )

    [output] = shop.events("output")
    assert reply.text == "real"
    assert output["text"].startswith(line) and output["text"].endswith("end\n")
    assert len(output["text"]) < 70_000


async def test_a_file_is_read_once_per_chat_and_options(shop):
    file = shop.file()
    first, again = await asyncio.gather(shop.runner.read("a", file), shop.runner.read("a", file))
    built = first.stat()

    assert again == first == await shop.runner.read("a", file)
    assert first.stat().st_ino == built.st_ino
    assert list(first.parent.iterdir()) == [first]
    assert await shop.runner.read("b", file) != first
    assert await shop.runner.read("a", shop.file(header="none")) != first


async def test_an_unreadable_file_is_a_fault_only_if_it_is_chosen_and_its_tables_are_used(shop):
    good, bad = shop.file(), shop.file("broken.xlsx", b"PK\x03\x04 cut short")
    listing = shop.skill("def run(ctx): return ' '.join(t.file for t in ctx.tables)", tables="chat")

    assert (
        await shop.ask(listing, files=[good], other_files=[bad, shop.file("b.csv")])
    ).text == "sales.csv b.csv"
    assert (await shop.ask("def run(ctx): return ctx.files[0].name", files=[bad])).text == "broken.xlsx"
    with pytest.raises(UserError, match=r"broken\.xlsx"):
        await shop.ask(listing, files=[bad])


async def test_a_file_that_has_expired_is_named(shop):
    file = shop.file()
    file.path.unlink()
    with pytest.raises(UserError, match=r"sales\.csv is no longer stored"):
        await shop.runner.read("chat", file)


async def test_calls_of_our_own_functions_run_in_parallel(shop):
    run = shop.new_run()
    calls = (shop.runner.call(run, "builtins:getattr", name, Request("")) for name in ("run_id", "agent_id"))

    assert await asyncio.gather(*calls) == [run.id, "main"]


async def test_check_entry_imports_the_entry_without_running_it(shop):
    await shop.runner.check_entry(shop.skill("def run(ctx): raise SystemExit"))
    with pytest.raises(UserError, match="no function named run"):
        await shop.runner.check_entry(shop.skill("run = 3"))
    with pytest.raises(UserError, match="No module named 'nowhere'"):
        await shop.runner.check_entry(shop.skill("import nowhere"))


async def test_a_script_gets_inputs_by_name_and_reports_its_files(confined):
    script = (
        "import sys\nopen('copy.txt', 'w').write(open(sys.argv[1]).read())\nprint(sys.argv[2]); sys.exit(3)"
    )
    skill = confined.skill("def run(ctx): pass", files={"scripts/copy.py": script, "hi.sh": "echo hi $1"})
    run, request = confined.new_run(), Request("", files=[confined.file("in.csv", "a,b")])

    result = await confined.runner.run_script(run, skill, "scripts/copy.py", ["in.csv", "$HOME"], request)
    assert (result.exit_code, result.output) == (3, "$HOME\n")
    assert [(path.name, path.read_text()) for path in result.files] == [("copy.txt", "a,b")]

    result = await confined.runner.run_script(run, skill, "hi.sh", ["you"], request)
    assert (result.exit_code, result.output, result.files) == (0, "hi you\n", ())
    with pytest.raises(UserError, match="has no script"):
        await confined.runner.run_script(run, skill, "../../in.csv", [], request)


async def test_a_skill_opens_its_input_with_a_library_that_goes_by_extension(shop):
    code = """
    from core.chat import File, Reply

    def run(ctx):
        file = ctx.files[0]
        return Reply([file.path.name, open(file).readline().strip(), File(file.path)])
    """
    reply = await shop.ask(code, files=[replace(shop.file(), name="Q1 2024.csv")])
    assert reply.parts[:2] == (Text("Q1 2024.csv"), Text("Region,Amount,Day"))
    assert reply.attachments[0].path.read_text().startswith("Region")


async def test_a_fault_starts_at_the_skills_code_and_names_a_variable_that_was_not_granted(shop):
    code = "import os\ndef run(ctx): return os.environ['FX_KEY']"
    skill = shop.skill(code, metadata={"slashsheet": {"requires": {"env": ["FX_KEY"]}}})
    with pytest.raises(SkillError, match="declares FX_KEY, which SLASHSHEET_SKILL_ENV doesn't") as fault:
        await shop.ask(skill)
    assert "main.py" in fault.value.traceback.splitlines()[1]
