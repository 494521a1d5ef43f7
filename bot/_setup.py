"""The guided set-up: a few questions for each platform and for the model, checked as they are answered."""

import asyncio
import getpass
import os
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from bot._checkup import describe, run_checks
from bot._dotenv import update_dotenv
from bot._logging import configure_logging
from bot._settings import SECRET_VARIABLES, VARIABLES, settings_from
from bot._sources import DOTENV_FILE, Variables, read_variables
from core.chat import Check, UserError

_ADMINS = "SLASHSHEET_ADMINS"
_PLATFORM_TOKENS = ("SLACK_BOT_TOKEN", "TELEGRAM_BOT_TOKEN", "SLASHSHEET_API_TOKEN")
_ID_SHAPES = {"slack": r"[UW][A-Z0-9]+", "telegram": r"\d+"}


def set_up() -> bool:
    """True if every token that is now set passed its check."""
    current = read_variables(VARIABLES, print)
    configure_logging(settings_from(current), quiet=True)
    print(f"This writes {Path(DOTENV_FILE).absolute()}. Enter skips a question, or keeps what is set.")
    sound = True
    for section in _SECTIONS:
        print(f"\n{section.title}")
        answers, passed = _settle(section, current)
        sound &= passed
        current |= answers
        _save(answers)
    serves = any(token in current for token in _PLATFORM_TOKENS)
    command = "doctor" if not sound else "serve" if serves else "chat"
    print(f"\n{'Done. Next' if sound else 'Something failed its check. Mend it, then'}: slashsheet {command}")
    return sound


def _save(answers: Mapping[str, str]) -> None:
    if answers:
        update_dotenv(Path(DOTENV_FILE), answers)
        print(f"Saved in {DOTENV_FILE}: {', '.join(answers)}")
    for name in answers:
        if os.environ.get(name, answers[name]) != answers[name]:
            print(f"{name} is also set in the environment, which wins. Unset it there.")


@dataclass(frozen=True)
class _Section:
    title: str
    ask: Callable[[Variables], Variables]
    keys: tuple[str, ...]
    """With any of these set, the section is in use."""
    checks: str


def _settle(section: _Section, current: Variables) -> tuple[Variables, bool]:
    """The answers to save, and whether they work."""
    answers: Variables = {}
    while True:
        answers |= section.ask(current | answers)
        checks = _check(section, current | answers)
        for check in checks:
            print(describe(check))
        if all(check.ok for check in checks):
            return answers, True
        if not (sys.stdin.isatty() and _ask("Answer these again? [Y/n]").lower() in ("", "y", "yes")):
            break
    # The first check is the token's. A new one is kept even so, as the fault may be the network's.
    if not checks[0].ok and answers and any(key in current for key in section.keys):
        print("The earlier settings stay, as the new ones did not work.")
        return {}, False
    return answers, False


def _check(section: _Section, variables: Variables) -> list[Check]:
    if not any(key in variables for key in section.keys):
        return []
    others = {*_PLATFORM_TOKENS, "SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET"} - set(section.keys)
    settings = settings_from({name: value for name, value in variables.items() if name not in others})
    return asyncio.run(run_checks(settings, [section.checks]))


def _ask(question: str, hidden: bool = False) -> str:
    prompt = f"  {question}: "
    if not sys.stdin.isatty():
        print(prompt)
        answer = sys.stdin.readline()
    else:
        answer = getpass.getpass(prompt) if hidden else input(prompt)
    return answer.strip().strip("\"'“”‘’")


def _answer(name: str, question: str, current: Variables) -> Variables:
    hidden = name in SECRET_VARIABLES
    shown = f" [{'set' if hidden else current[name]}]" if name in current else ""
    # People paste the whole line from another .env.
    answer = _ask(question + shown, hidden).removeprefix(f"{name}=")
    return {name: answer} if answer else {}


def _admin(platform: str, question: str, current: Variables) -> Variables:
    """Adds to the admins, and never removes one."""
    while answer := _ask(question).removeprefix(f"{platform}:"):
        if re.fullmatch(_ID_SHAPES[platform], answer):
            admins = dict.fromkeys([*settings_from(current).admins, f"{platform}:{answer}"])
            return {_ADMINS: ",".join(admins)}
        # The answer is not repeated, as it may be a token on the wrong line.
        if not sys.stdin.isatty():
            raise UserError(f"That is not a {platform.title()} user's id. Each piped line is one answer.")
        print("  That is not an id. A name won't do, as names can change.")
    return {}


def _slack(current: Variables) -> Variables:
    answers = _answer("SLACK_BOT_TOKEN", "Bot token (xoxb-…, on the Install App page)", current)
    if "SLACK_BOT_TOKEN" not in current | answers:
        return {}
    link = _answer("SLACK_APP_TOKEN", "App-level token (xapp-…), or the signing secret for HTTP", current)
    for value in link.values():
        answers["SLACK_APP_TOKEN" if value.startswith("x") else "SLACK_SIGNING_SECRET"] = value
    return answers | _admin("slack", "Your member id, to be an admin (Profile, ⋮, Copy member ID)", current)


def _telegram(current: Variables) -> Variables:
    answers = _answer("TELEGRAM_BOT_TOKEN", "Bot token", current)
    if "TELEGRAM_BOT_TOKEN" not in current | answers:
        return {}
    question = "Your numeric id, to be an admin (the running bot tells you it if you write to it)"
    return answers | _admin("telegram", question, current)


def _model(current: Variables) -> Variables:
    answers = _answer("SLASHSHEET_MODEL", "Model's name", current)
    if "SLASHSHEET_MODEL" not in current | answers:
        return {}
    answers |= _answer("OPENAI_API_KEY", "API key", current)
    return answers | _answer("OPENAI_BASE_URL", "Base URL, if it is not OpenAI's", current)


_SECTIONS = (
    _Section(
        "Slack. Create the app at api.slack.com/apps from the output of `slashsheet slack manifest`.",
        _slack,
        ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET"),
        "Platforms",
    ),
    _Section("Telegram. Send /newbot to @BotFather.", _telegram, ("TELEGRAM_BOT_TOKEN",), "Platforms"),
    _Section(
        "A language model, for questions in plain language. Commands work without one.",
        _model,
        ("SLASHSHEET_MODEL",),
        "Model",
    ),
)
