import pytest

from core.dispatch._routing import route

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def routed(desk, text, *files, has_model=True):
    message = desk.message(text, *files)
    caller = await desk.services.access.caller(message.chat, message.user)
    return route(message, caller, desk.services.table, desk.platform.spell, has_model)


@pytest.mark.parametrize("typed", ["/echo-many", "/Echo_Many", "/ECHO-MANY@SomeBot", "  /echo_many\nx"])
async def test_names_match_across_case_and_separators(desk, typed):
    assert (await routed(desk, typed)).name == "echo-many"


async def test_unknown_command_gets_the_nearest_names(desk):
    reply = await desk.ask("/anlyze now")
    assert not reply.ok
    assert reply.text.startswith("Unknown command /anlyze. Did you mean /analyze?")


async def test_unknown_command_suggests_no_admin_command_to_others(desk):
    assert "/allow" not in (await desk.ask("/alow")).text
    assert "/allow" in (await desk.ask("/alow", user="9")).text


async def test_a_slash_command_substitutes_its_arguments(desk):
    chosen = await routed(desk, "/review “Q3 sales.xlsx” margins")
    assert chosen.instructions == "Review Q3 sales.xlsx for margins, keeping $A$1 and $5.00."
    assert chosen.user_message == "/review “Q3 sales.xlsx” margins"


async def test_arguments_that_no_placeholder_takes_are_the_users_message(desk):
    chosen = await routed(desk, "/plain what's the total?")
    assert (chosen.instructions, chosen.user_message) == ("Be brief.", "what's the total?")


@pytest.mark.parametrize("text", ["review $0 please", "/srv/data/sales.csv looks odd"])
async def test_plain_language_goes_to_the_agent_unchanged(desk, text):
    chosen = await routed(desk, text)
    assert (chosen.skill, chosen.instructions, chosen.user_message, chosen.runs) == (None, "", text, True)


async def test_text_with_no_model_gets_a_pointer(desk):
    reply = await desk.ask("what is the total?")
    assert "/analyze" in reply.text and "/help" in reply.text


async def test_a_file_with_no_command_is_analysed(desk):
    assert (await routed(desk, "", desk.file("a.csv"))).name == "analyze"
    assert (await routed(desk, "here it is", desk.file("a.csv"), has_model=False)).name == "analyze"


async def test_a_prompt_skill_with_no_model_names_the_settings_and_shows_its_hint(desk):
    reply = await desk.ask("/review")
    assert not reply.ok
    assert "OPENAI_API_KEY and SLASHSHEET_MODEL" in reply.text
    assert "Usage: /review [file] [focus]" in reply.text


async def test_a_hint_shows_only_with_no_arguments_and_nothing_attached(desk):
    assert (await desk.ask("/echo")).text == "echo\nTip: /echo [words]"
    assert (await desk.ask("/echo hi")).text == "echo"
    assert (await desk.ask("/echo", desk.file("a.csv"))).text == "echo"


async def test_an_unavailable_skill_says_why(desk):
    assert (
        await desk.ask("/gh_sync")
    ).text == "/gh-sync is unavailable: it needs the program no-such-program."


async def test_a_skill_that_failed_to_load_tells_admins_why(desk):
    assert "skills validate" in (await desk.ask("/broken")).text
    assert "argument_hint" in (await desk.ask("/broken", user="9")).text


async def test_a_skill_for_the_model_only_is_no_command(desk):
    assert (await desk.ask("/hidden")).text.startswith("Unknown command")


async def test_help_opens_with_examples_then_lists_usable_skills_and_folds_the_rest(desk):
    lines = (await desk.ask("help")).text.splitlines()
    assert lines[0].startswith("Share a spreadsheet") and lines[1] == "sales by month"
    assert lines[lines.index("Analyse") + 1] == "/analyze [file] [question]"
    assert "/total — Add up the last column" in lines
    assert not any(line.endswith("…") and "[" not in line for line in lines)
    listed = [line.split()[0] for line in lines[:-1] if line.startswith("/")]
    assert not {"/allow", "/gh-sync", "/hidden", "/review", "/files"} & set(listed)
    [folded] = [line for line in lines if line.startswith("Also: ")]
    assert "/files, " in folded and "/allow" not in folded


async def test_an_admins_help_has_a_line_for_every_command(desk):
    lines = (await desk.ask("help", user="9")).text.splitlines()
    assert "/review [file] [focus] — About review (needs a model)" in lines
    assert {f"/{command.name}" for command in await desk.host.commands()} <= {x.split(" ")[0] for x in lines}


async def test_admins_also_see_admin_commands_and_unavailable_skills(desk):
    text = (await desk.ask("/help", user="9")).text
    assert "/allow [id | here | link]" in text
    assert "/gh-sync — needs the program no-such-program" in text


async def test_help_explains_one_command_with_an_example(desk):
    text = (await desk.ask("/help /TOTAL")).text
    assert "Add up the last column. Slowly.\nExample: /total a.csv" in text
    assert "sheet=" in text
    assert (await desk.ask("/help deny")).text.startswith("Unknown command")


async def test_start_offers_a_sample(desk):
    assert [button.command for button in (await desk.ask("/start")).buttons] == ["/sample"]


async def test_a_new_skill_takes_effect_without_a_restart(desk, team_skills):
    (team_skills / "late").mkdir()
    (team_skills / "late" / "SKILL.md").write_text("---\nname: late\ndescription: Late\n---\nHello")
    assert desk.services.table.refresh()
    assert "late" in [command.name for command in (await desk.host.menus("fake"))[0].commands]
