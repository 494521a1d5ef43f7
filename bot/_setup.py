"""The guided set-up: a few questions for each platform and for the model, checked as they are answered."""

import asyncio
import getpass
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from adapters.kit import Declaration, Question
from bot._checkup import describe, run_checks
from bot._declarations import BUILT_IN, DECLARATIONS
from bot._dotenv import update_dotenv
from bot._logging import configure_logging
from bot._platforms import required_variables
from bot._settings import SECRET_VARIABLES, VARIABLES, settings_from
from bot._sources import DOTENV_FILE, Variables, read_variables
from core.chat import Check, UserError

_ADMINS = "SLASHSHEET_ADMINS"


def set_up(only: str = "") -> bool:
    """True if every token that is now set passed its check."""
    sections = _sections()
    if only and only.lower() not in sections:
        raise UserError(f"There is nothing called {only} to set up. Choose from: {', '.join(sections)}.")
    current = read_variables(VARIABLES, print)
    configure_logging(settings_from(current), quiet=True)
    print(f"This writes {Path(DOTENV_FILE).absolute()}. Enter skips a question, or keeps what is set.")
    sound = True
    for section in [sections[only.lower()]] if only else sections.values():
        print(f"\n{section.title}")
        answers, passed = _settle(section, current)
        sound &= passed
        current |= answers
        _save(answers)
    serves = any(name in current for declaration in DECLARATIONS for name in required_variables(declaration))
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
    others = {name for declaration in DECLARATIONS for name in _keys(declaration)} - set(section.keys)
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


def _admin(declaration: Declaration, current: Variables) -> Variables:
    """Adds to the admins, and never removes one."""
    platform, question = declaration.platform, f"Your id, to be an admin ({declaration.id_hint})"
    while answer := _ask(question).removeprefix(f"{platform}:"):
        if re.fullmatch(declaration.user_id, answer):
            admins = dict.fromkeys([*settings_from(current).admins, f"{platform}:{answer}"])
            return {_ADMINS: ",".join(admins)}
        # The answer is not repeated, as it may be a token on the wrong line.
        if not sys.stdin.isatty():
            raise UserError(f"That is not a {declaration.title} user's id. Each piped line is one answer.")
        print("  That is not an id. A name won't do, as names can change.")
    return {}


def _answers(questions: Sequence[Question], current: Variables) -> Variables:
    answers: Variables = {}
    for question in questions:
        for name, answer in _answer(question.variable, question.prompt, current).items():
            answers[question.redirect(answer) or name] = answer
        if questions[0].variable not in current | answers:
            break
    return answers


def _platform_answers(declaration: Declaration, current: Variables) -> Variables:
    answers = _answers(declaration.questions, current)
    in_use = declaration.questions[0].variable in current | answers
    return answers | _admin(declaration, current) if in_use and declaration.id_hint else answers


def _keys(declaration: Declaration) -> tuple[str, ...]:
    return tuple(each.variable for each in declaration.settings if each.required or each.secret)


_MODEL_QUESTIONS = (
    Question("SLASHSHEET_MODEL", "Model's name"),
    Question("OPENAI_API_KEY", "API key"),
    Question("OPENAI_BASE_URL", "Base URL, if it is not OpenAI's"),
)
_MODEL = _Section(
    "A language model, for questions in plain language. Commands work without one.",
    partial(_answers, _MODEL_QUESTIONS),
    ("SLASHSHEET_MODEL",),
    "Model",
)


def _sections() -> dict[str, _Section]:
    """Optional platforms come last, so that installing one does not move the lines of a piped script."""
    platforms = {
        each.platform: _Section(
            f"{each.title}. {each.introduction}", partial(_platform_answers, each), _keys(each), "Platforms"
        )
        for each in DECLARATIONS
        if each.questions
    }
    first = [each.platform for each in BUILT_IN if each.questions and not each.extra]
    return {**{name: platforms[name] for name in first}, "model": _MODEL, **platforms}
