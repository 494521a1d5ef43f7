import pytest

from adapters.kit.testing import COMMANDS
from core.chat import Command, Menu
from tests.support.drivers.telegram import started
from tests.support.host import eventually

GROUP = -100123
EVERYONE = Menu(COMMANDS)
WITH_ALLOW = (*COMMANDS, Command("allow", "Admit someone", admin=True))


def many(count, description):
    return Menu(tuple(Command(f"skill-number-{n}", description) for n in range(count)))


async def test_names_follow_telegrams_rules(telegram, adapter, caplog):
    odd = [Command("Month-End", "Close\nit"), Command("month_end", "Again"), Command("x" * 33, "Long")]
    odd += [Command("blank", ""), Command("ask", "Ask", unavailable="needs a model")]
    await adapter.publish_commands([Menu(tuple(odd))])
    assert telegram.menus == {("default",): {"month_end": "Close it", "blank": "blank"}}
    assert f"/{'x' * 33}" in caplog.text
    assert adapter.spell("month-end a-b") == "/month_end a-b"


async def test_scopes_are_set_and_stale_ones_removed_after_a_restart(telegram, host):
    telegram.known_chats |= {7, GROUP}
    admin = Menu(WITH_ALLOW, user_id="7")
    in_group = [Menu(COMMANDS[:1], str(GROUP)), Menu(WITH_ALLOW, str(GROUP), "7")]
    async with started(telegram, host, receive=False) as adapter:
        for _ in range(2):
            await adapter.publish_commands([EVERYONE, admin, *in_group])
    assert len(telegram.calls_of("setMyCommands")) == 4
    assert {scope: "allow" in menu for scope, menu in telegram.menus.items()} == {
        ("default",): False,
        ("chat", 7): True,
        ("chat", GROUP): False,
        ("chat_member", GROUP, 7): True,
    }
    async with started(telegram, host, receive=False) as adapter:
        await adapter.publish_commands([EVERYONE, admin])
    assert set(telegram.menus) == {("default",), ("chat", 7)}


async def test_an_admins_menu_is_set_when_they_first_write(telegram, adapter):
    await adapter.publish_commands([EVERYONE, Menu(WITH_ALLOW, user_id="7")])
    assert set(telegram.menus) == {("default",)}
    telegram.send_text("/start")
    assert "allow" in await telegram.until(lambda: telegram.menus.get(("chat", 7)))


@pytest.mark.parametrize("description", ["long words " * 40, "売上を集計する" * 40], ids=["latin", "cjk"])
async def test_long_descriptions_are_shortened_and_every_command_stays(telegram, adapter, description):
    await adapter.publish_commands([many(100, description)])
    menu = telegram.menus["default",]
    assert len(menu) == 100
    assert all(text.endswith("…") for text in menu.values())


@pytest.mark.parametrize(("count", "menu_bytes"), [(130, 7800), (60, 2000)])
async def test_commands_left_out_are_reported(telegram, adapter, count, menu_bytes):
    telegram.menu_bytes = menu_bytes
    await adapter.publish_commands([many(count, "Does a job")])
    menu = telegram.menus["default",]
    assert "skill_number_0" in menu
    assert f"room for {len(menu)} of {count} commands" in adapter.health().detail


async def test_a_failure_is_reported_and_tried_again(telegram, adapter):
    telegram.fail("setMyCommands", times=10_000)
    await adapter.publish_commands([EVERYONE])
    assert "menu is out of date" in adapter.health().detail
    telegram.mend()
    await eventually(lambda: "menu" not in adapter.health().detail)
    assert "analyze" in telegram.menus["default",]
