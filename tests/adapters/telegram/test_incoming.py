import pytest

from adapters.kit.testing import FakeNotes
from adapters.telegram._words import read_words
from core.chat import Button, Chat, File, Reply, User

GROUP = -100123
PHOTO = [{"file_id": "p", "file_unique_id": "up", "width": 9, "height": 9}]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("/analyze@sheetbot q4.xlsx", "/analyze q4.xlsx"),
        ("/month-end@SheetBot", "/month-end"),
        ("/analyze-x", "/analyze-x"),
        ("@SheetBot, /analyze", "/analyze"),
        ("/analyze @SheetBot", "/analyze"),
        ("😀 what sold best, @sheetbot?", "😀 what sold best?"),
        ("ask @SheetBotFan or me@sheetbot.example", "ask @SheetBotFan or me@sheetbot.example"),
        ("/clean —dry-run –all", "/clean --dry-run --all"),
        ("/sql select 'a —b', '@SheetBot x'\nfrom data", "/sql select 'a —b', '@SheetBot x'\nfrom data"),
        ("/filter Jan–Mar –5 a — b", "/filter Jan–Mar –5 a — b"),
        ("a\0b\ud800", "a\ufffdb\ufffd"),
    ],
)
def test_words(typed, read):
    assert read_words(typed, "SheetBot").text == read


async def test_a_caption_is_a_command_and_the_file_keeps_its_name(telegram, submitted):
    telegram.send_document("売上 Q4.xlsx", b"12345", "/analyze@SheetBot sheet=Q4")
    [message] = await submitted()
    [file] = message.files
    assert (message.text, message.addressed, message.personal) == ("/analyze sheet=Q4", True, False)
    assert (message.chat.key, message.chat.private) == ("telegram::7", True)
    assert (file.name, file.size, file.shared_by) == ("売上 Q4.xlsx", 5, User("7", "User 7"))


async def test_a_nameless_file_is_named_for_its_type(telegram, submitted):
    telegram.send(message_id=5, document={"file_id": "f", "file_unique_id": "u", "mime_type": "text/csv"})
    [message] = await submitted()
    assert (message.files[0].name, message.files[0].size) == ("file-5.csv", None)


async def test_a_reply_brings_the_file_replied_to_but_not_a_picture(telegram, submitted):
    shared = telegram.send_document("a.csv", b"1", chat=GROUP, user=8)
    telegram.send_text("/analyze", chat=GROUP, reply_to=shared)
    telegram.send_text("/analyze", chat=GROUP, reply_to=telegram.send(photo=PHOTO, chat=GROUP))
    overheard, on_file, on_picture = await submitted()
    assert not overheard.addressed
    assert (on_file.replied_files, on_file.thread, on_file.personal) == (overheard.files, "", True)
    assert on_picture.replied_files == ()


async def test_only_a_command_picks_the_bots_own_workbook_by_reply(telegram, adapter, submitted, tmp_path):
    (tmp_path / "analysis.xlsx").write_bytes(b"workbook")
    telegram.send_text("/analyze")
    await adapter.send((await submitted())[0], Reply.of(File(tmp_path / "analysis.xlsx")), FakeNotes(), None)
    for text in ("why is March low?", "/convert csv"):
        telegram.send_text(text, reply_to=telegram.replies(7)[0])
    assert [len(message.replied_files) for message in await submitted()] == [0, 0, 1]


async def test_a_command_on_a_screenshot_carries_it(telegram, submitted):
    telegram.send(photo=PHOTO, caption="/analyze")
    [message] = await submitted()
    assert [file.name for file in message.files] == ["photo.jpg"]


async def test_an_albums_items_are_stored_one_by_one_in_one_batch(telegram, submitted):
    telegram.send_album({"a.csv": b"1", "b.csv": b"2"}, "/analyze", chat=GROUP)
    first, second = await submitted()
    assert first.batch == second.batch != ""
    assert [(m.text, m.addressed, m.settle) for m in (first, second)] == [
        ("", False, 1.5),
        ("/analyze", True, 1.5),
    ]


async def test_group_chatter_is_left_alone(telegram, submitted):
    for text in (
        "lunch?",
        "/weather",
        "/analyze@OtherBot",
        "@OtherBot /analyze",
        "/analyze-x",
        "see /analyze",
    ):
        telegram.send_text(text, chat=GROUP)
    telegram.send_text("in a topic", chat=GROUP, topic=44)
    telegram.send(chat=GROUP, photo=PHOTO)
    telegram.send_text("/analyze", chat=GROUP, **{"from": {"id": 9, "is_bot": True, "first_name": "Other"}})
    telegram.send_text(
        "/analyze", chat=GROUP, sender_chat={"id": -5, "type": "channel"}, is_automatic_forward=True
    )
    assert await submitted() == []


async def test_what_addresses_the_bot_in_a_group(telegram, adapter, submitted):
    for text in ("/Month_End", "/weather@SheetBot", "@SheetBot top region?"):
        telegram.send_text(text, chat=GROUP)
    await adapter.send((await submitted())[0], Reply.of("East"), FakeNotes(), None)
    telegram.send_text("and last year?", chat=GROUP, reply_to=telegram.replies(GROUP)[0])
    texts = [message.text for message in await submitted() if message.addressed]
    assert texts == ["/Month_End", "/weather", "top region?", "and last year?"]


async def test_edits_stickers_and_other_bots_commands_start_nothing(telegram, submitted):
    message = telegram.send_text("/analyze@OtherBot")
    telegram.push(edited_message={**message, "text": "/analyze", "edit_date": message["date"]})
    telegram.send(dice={"emoji": "🎲", "value": 3})
    assert await submitted() == []


@pytest.mark.parametrize("chat", [GROUP, 7])
async def test_a_topic_is_a_thread_and_is_answered_there(telegram, adapter, submitted, chat):
    asked = telegram.send_text("/help", chat=chat, topic=44)
    [message] = await submitted()
    await adapter.send(message, Reply.of("Commands"), FakeNotes(), None)
    [sent] = telegram.replies(chat)
    assert (message.thread, sent.topic) == ("44", 44)
    assert sent.reply_to == (asked["message_id"] if chat == GROUP else None)


async def test_an_anonymous_admin_counts_as_the_chat(telegram, submitted):
    placeholder = {"from": {"id": 1087968824, "is_bot": True, "first_name": "Group"}}
    group = {"id": GROUP, "type": "supergroup", "title": "Finance"}
    telegram.send_text("/help", chat=GROUP, sender_chat=group, **placeholder)
    [message] = await submitted()
    assert message.user == User(str(GROUP), "Finance")


async def test_an_upgraded_group_is_reported(telegram, host, submitted):
    telegram.migrate(-5, GROUP)
    assert await submitted() == []
    assert set(host.moves) == {(Chat("telegram", "-5"), Chat("telegram", str(GROUP)))}


async def test_a_button_sends_its_command_as_the_person_who_pressed(telegram, adapter, submitted):
    long = "/sql select " + "販売, " * 30
    telegram.send_text("/help", chat=GROUP, topic=44)
    reply = Reply.of(
        "Next", Button("Short", "/sample"), Button("Long", long), Button("Upload", "/x", upload=True)
    )
    await adapter.send((await submitted())[0], reply, FakeNotes(), None)
    [sent] = telegram.replies(GROUP)
    assert list(sent.buttons) == ["Short", "Long"]
    for label in ("Short", "Short", "Long"):
        telegram.press(sent, label, user=8)
    presses = (await submitted())[1:]
    assert [(m.text, m.user.id, m.thread) for m in presses] == [
        (c, "8", "44") for c in ("/sample", "/sample", long)
    ]
    assert len({message.id for message in presses}) == 3
    await telegram.until(lambda: len(telegram.calls_of("answerCallbackQuery")) == 3)


async def test_a_forgotten_button_says_so(telegram, host, adapter, submitted):
    telegram.send_text("/help")
    await adapter.send(
        (await submitted())[0], Reply.of("Next", Button("Go", "/" + "x" * 70)), FakeNotes(), None
    )
    host.state.values.clear()
    telegram.press(telegram.replies(7)[0], "Go")
    [answer] = await telegram.until(lambda: telegram.calls_of("answerCallbackQuery"))
    assert "no longer works" in answer["text"]
    assert len(host.messages) == 1


async def test_a_file_sent_again_is_a_new_upload_but_one_replied_to_is_not(telegram, submitted):
    shared = telegram.send_document("sales.csv", b"a,b")
    telegram.send(document=shared["document"])
    telegram.send_text("/analyze", reply_to=shared)
    first, again, reply = await submitted()
    assert again.files[0].id != first.files[0].id == reply.replied_files[0].id


async def test_a_message_id_names_the_bot_since_another_would_count_from_one_again(telegram, submitted):
    sent = telegram.send_text("/analyze")
    (message,) = await submitted()
    assert message.id == f"{telegram.token.partition(':')[0]}-{sent['message_id']}"


async def test_a_bare_command_that_the_sender_may_not_use_is_passed_on_to_be_refused(telegram, submitted):
    for text in ("/deploy", "/allow telegram:8"):
        telegram.send_text(text, chat=-100123)
    assert [message.text for message in await submitted()] == ["/allow telegram:8"]
