"""What the core relies on from every adapter, as tests for pytest and pytest-asyncio.

Subclass `AdapterContract`, or `LocalAdapterContract`, with a name that starts with `Test`, and give it a
`driver` fixture that starts the adapter on the `host` fixture.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import pytest
import pytest_asyncio

from adapters.kit.testing._host import COMMANDS, FakeHost, FakeNotes, eventually
from core.chat import (
    Adapter,
    Button,
    DeliveryError,
    File,
    Image,
    Menu,
    Message,
    Reply,
    Table,
    Text,
    UserError,
)

CSV = b"region,total\r\nEast,1\r\n\xff\x00"


class Driver(Protocol):
    """Plays the platform's user."""

    adapter: Adapter
    secrets: Sequence[str]
    """Strings that must never be stored or shown."""

    async def say(self, text: str, files: Mapping[str, bytes] | None = None) -> None:
        """Address the bot, always in the same chat."""

    async def seen(self, message: Message) -> tuple[str, Sequence[tuple[str, bytes]]]:
        """The bot's text and files in that chat, as a person reads them now."""

    async def redeliver(self) -> None:
        """Make the platform send the last message again."""

    def break_uploads(self, broken: bool) -> None:
        """Make sending files fail for the time being."""


async def _read(driver: Driver, message: Message) -> str:
    """Invisible characters, which some platforms need to defuse a mention, are not seen."""
    text, _ = await driver.seen(message)
    return text.replace("\u2060", "").replace("\u200b", "")


@pytest.mark.asyncio
class LocalAdapterContract:
    """For an adapter with no platform to repeat a message or to refuse a send."""

    @pytest.fixture
    def host(self) -> FakeHost:
        return FakeHost()

    @pytest.fixture
    def adapter(self, driver: Driver) -> Adapter:
        return driver.adapter

    @pytest_asyncio.fixture
    async def asked(self, driver: Driver, host: FakeHost) -> Message:
        """A message as a job gets it: after a trip through the database."""
        await driver.say("/analyze a<b & c", {"Q4 売上.csv": CSV})
        stored = json.dumps((await host.received()).to_json())
        return await driver.adapter.resolve(Message.from_json(json.loads(stored)))

    @pytest.fixture
    def workbook(self, tmp_path: Path) -> File:
        path = tmp_path / "made" / "Q4 分析.xlsx"
        path.parent.mkdir()
        path.write_bytes(b"workbook")
        return File(path)

    async def test_a_message_arrives_as_plain_text_with_its_file(
        self, driver: Driver, adapter: Adapter, asked: Message, tmp_path: Path
    ) -> None:
        assert asked.chat.platform == adapter.platform
        assert (asked.text, asked.addressed) == ("/analyze a<b & c", True)
        assert asked.id and asked.user.id
        assert [file.name for file in asked.files] == ["Q4 売上.csv"]
        assert not any(secret in repr(asked) for secret in driver.secrets)
        await adapter.fetch(asked.files[0], tmp_path / "fetched", len(CSV))
        assert (tmp_path / "fetched").read_bytes() == CSV

    async def test_a_file_over_the_limit_is_refused_by_name(
        self, adapter: Adapter, asked: Message, tmp_path: Path
    ) -> None:
        with pytest.raises(UserError, match="Q4 売上"):
            await adapter.fetch(asked.files[0], tmp_path / "fetched", len(CSV) - 1)

    async def test_the_same_words_twice_are_two_messages_in_one_chat(
        self, driver: Driver, host: FakeHost
    ) -> None:
        for count in (1, 2):
            await driver.say("/help")
            await host.received(count)
        first, second = host.messages
        assert first.id != second.id
        assert first.chat == second.chat

    async def test_every_kind_of_part_is_delivered(
        self, driver: Driver, adapter: Adapter, asked: Message, workbook: File
    ) -> None:
        chart = workbook.path.with_name("chart.png")
        chart.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1")
        texts = [
            Text("bold words", "bold"),
            Text("plain words"),
            Text("note words", "note"),
            Text("code words", "code"),
        ]
        table = Table(["Region", "Sales"], [["East", "1,234,567.89"]])
        reply = Reply([*texts, table, Image(chart), workbook, Button("Why", "/why")])
        await adapter.send(asked, reply, FakeNotes(), None)
        text, files = await driver.seen(asked)
        places = [text.index(words) for words in (*(part.text for part in texts), "Region", "1,234,567.89")]
        assert places == sorted(places)
        assert dict(files) == {"chart.png": chart.read_bytes(), workbook.name: b"workbook"}

    async def test_the_answer_takes_the_place_of_the_status(
        self, driver: Driver, adapter: Adapter, asked: Message
    ) -> None:
        status = await adapter.show_status(asked, "Reading the file", FakeNotes(), None)
        asked = replace(asked, thread=status.thread or asked.thread, route=status.route or asked.route)
        status = await adapter.show_status(asked, "Reading the sheet", FakeNotes(), status)
        await adapter.send(asked, Reply.of("700 rows"), FakeNotes(), status)
        text = await _read(driver, asked)
        assert "700 rows" in text
        assert "Reading" not in text

    async def test_cell_text_stays_text(self, driver: Driver, adapter: Adapter, asked: Message) -> None:
        cells = [
            "<!channel>",
            "<b>x</b>",
            "&amp;",
            "=1+1",
            "@everyone",
            "*a* _b_ `c`",
            "[red]x[/red]",
            "[a](b)",
        ]
        table = Table(["Cell"], [[cell] for cell in cells])
        await adapter.send(asked, Reply.of(*cells, table), FakeNotes(), None)
        text = await _read(driver, asked)
        assert {cell: text.count(cell) for cell in cells} == dict.fromkeys(cells, 2)

    async def test_a_long_reply_loses_nothing(self, driver: Driver, adapter: Adapter, asked: Message) -> None:
        lines = [f"line {number} <&> 😀 of a long answer" for number in range(600)]
        table = Table(["Key", "Value"], [[f"key{number}x", str(number)] for number in range(150)])
        await adapter.send(asked, Reply.of("\n".join(lines), table), FakeNotes(), None)
        text = await _read(driver, asked)
        assert [wanted for wanted in (*lines, *(row[0] for row in table.rows)) if wanted not in text] == []

    async def test_a_repeated_send_delivers_nothing_twice(
        self, driver: Driver, adapter: Adapter, asked: Message, workbook: File
    ) -> None:
        receipts, reply = FakeNotes(), Reply.of("700 rows", workbook)
        first, second = [await adapter.send(asked, reply, receipts, None) for _ in range(2)]
        text, files = await driver.seen(asked)
        assert (first, text.count("700 rows"), len(files)) == (second, 1, 1)

    async def test_a_schedule_can_send_without_a_message_to_answer(
        self, driver: Driver, adapter: Adapter, asked: Message
    ) -> None:
        await adapter.send(replace(asked, id="", route=""), Reply.of("Weekly figures"), FakeNotes(), None)
        assert "Weekly figures" in await _read(driver, asked)

    async def test_running_jobs_still_send_while_the_bot_drains(
        self, driver: Driver, adapter: Adapter, asked: Message
    ) -> None:
        await adapter.stop_receiving()
        await adapter.send(asked, Reply.of("Last words"), FakeNotes(), None)
        assert "Last words" in await _read(driver, asked)

    async def test_health_commands_and_recent_files(
        self, driver: Driver, adapter: Adapter, asked: Message
    ) -> None:
        await eventually(lambda: adapter.health().connected)
        await adapter.publish_commands([Menu(COMMANDS)])
        assert adapter.spell("analyze").startswith(("/", "!"))
        assert adapter.spell("analyze").endswith("analyze")
        assert {file.id for file in await adapter.recent_files(asked.chat)} <= {asked.files[0].id}


class AdapterContract(LocalAdapterContract):
    async def test_a_redelivery_has_the_same_ids(
        self, driver: Driver, host: FakeHost, asked: Message
    ) -> None:
        await driver.redeliver()
        again = await host.received(2)
        assert (again.chat, again.id, again.files[0].id) == (asked.chat, asked.id, asked.files[0].id)

    async def test_a_failed_send_goes_on_where_it_stopped(
        self, driver: Driver, adapter: Adapter, asked: Message, workbook: File
    ) -> None:
        receipts, reply = FakeNotes(), Reply.of("700 rows", workbook)
        driver.break_uploads(True)
        with pytest.raises(DeliveryError) as raised:
            await adapter.send(asked, reply, receipts, None)
        assert not raised.value.permanent
        assert not any(secret in str(raised.value) for secret in driver.secrets)
        driver.break_uploads(False)
        await adapter.send(asked, reply, receipts, None)
        text, files = await driver.seen(asked)
        assert (text.count("700 rows"), len(files)) == (1, 1)
