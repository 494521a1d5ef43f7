"""`slashsheet skills`: look at, write and install skills."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core.errors import UserError

if TYPE_CHECKING:
    from core.skillpacks import SkillLoader, Skillpack, SkillStore

app = typer.Typer(help="List, write, check and install skills.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="A skill's name, or the path of its folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_LISTED = ("name", "description", "argument_hint", "version", "source", "path", "available", "missing")
_SHOWN = (
    *_LISTED,
    *("unavailable_reason", "entry", "files", "capabilities", "options", "config", "always"),
    *("user_invocable", "model_invocable", "allowed_tools", "required_env", "python", "warnings"),
)
_DESCRIPTION_WIDTH = 80
_CHECKS_AT_ONCE = 4


@app.command("list")
def list_skills(as_json: AsJson = False) -> None:
    """List every skill, where it comes from and what it shadows."""
    loader = _loader()
    skills = loader.list_skills()
    if as_json:
        print(json.dumps([_fields(skill, _LISTED) for skill in skills], indent=2, default=str))
    else:
        rows = [("NAME", "VERSION", "SOURCE"), *((f"/{s.name}", s.version, s.source) for s in skills)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row, text in zip(rows, ["DESCRIPTION", *map(_short_description, skills)], strict=True):
            print(*map(str.ljust, row, widths), text, sep="  ")
        for line in _shadowing(loader):
            print(line)
    for problem in loader.problems:
        typer.echo(f"Not loaded: {problem}", err=True)


@app.command()
def show(name: Name, as_json: AsJson = False) -> None:
    """Show a skill's settings, installed versions and instructions."""
    skill = _find(name)
    versions = [f"{item.version}{' (active)' * item.active}" for item in _store().installed(skill.name)]
    fields = {**_fields(skill, _SHOWN), "installed": versions}
    if as_json:
        print(json.dumps({**fields, "instructions": skill.instructions}, indent=2, default=str))
        return
    for key, value in fields.items():
        if value or value is False or (key, value) == ("allowed_tools", ()):
            print(f"{key}: {_plain(value)}")
    if skill.instructions:
        print(f"\n{skill.instructions}")


@app.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
def render(
    name: Name, arguments: Annotated[list[str] | None, typer.Argument(help="As typed in chat.")] = None
) -> None:
    """Print a skill's instructions with the arguments substituted."""
    from core.skillpacks import substitute_arguments

    skill = _find(name)
    if not skill.instructions:
        raise UserError(f"/{skill.name} has no SKILL.md, so it has no instructions to render.")
    words = arguments or []
    text = words[0] if len(words) == 1 else " ".join(map(_regrouped, words))
    if rendered := substitute_arguments(skill.instructions, text):
        print(rendered)


@app.command()
def validate(name: Annotated[str, typer.Argument(help="A name or a folder; default: all.")] = "") -> None:
    """Check manifests, and import each entry in a child process. Exits 1 on a fault."""
    import asyncio

    if name:
        skills, problems = [_find(name)], []
    else:
        loader = _loader()
        skills, problems = loader.list_skills(), list(loader.problems)
    faults = asyncio.run(_entry_faults(skills))
    for skill, fault in zip(skills, faults, strict=True):
        print(f"FAULT  /{skill.name}: {fault}" if fault else f"ok     /{skill.name}")
        for warning in _warnings(skill):
            print(f"       warning: {warning}")
    for problem in problems:
        print(f"FAULT  {problem}")
    if problems or any(faults):
        raise typer.Exit(1)


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="The command, without its slash.")],
    code: Annotated[
        bool, typer.Option("--code/--prompt", help="Python, or instructions for a model.")
    ] = False,
    parent: Annotated[Path | None, typer.Option("--dir", help="Default: skills/ in the home folder.")] = None,
) -> None:
    """Write a new skill that works as it is."""
    from core.skillpacks import scaffold

    folder = scaffold(parent or _home() / "skills", name.removeprefix("/"), code=code)
    print(f"Created {folder}\nEdit {folder / ('main.py' if code else 'SKILL.md')}")
    loader = _loader()
    if (loaded := loader.get(name)) is None or loaded.path != folder.resolve():
        print(f"Install it: slashsheet skills install {folder}")
    print(f'Try it: slashsheet run "/{folder.name}" --file FILE')
    for line in _shadowing(loader, folder.name):
        print(line)


@app.command()
def install(
    source: Annotated[str, typer.Argument(help="A folder, a zip, or a git URL with an optional #tag.")],
    pin: Annotated[str, typer.Option("--hash", "--sha256", help="The content hash that it must have.")] = "",
    pick: Annotated[
        str, typer.Option("--skill", help="Which folder, if the source has several skills.")
    ] = "",
    force: Annotated[bool, typer.Option("--force", help="Replace this version if it is installed.")] = False,
) -> None:
    """Install a skill beside its other versions, and make it the active one."""
    item = _store().install(source, pin=pin, pick=pick, force=force)
    print(f"Installed {item.label}\n{item.hash}")
    for warning in _warnings(_find(str(item.path))):
        print(f"warning: {warning}")
    for line in _shadowing(_loader(), item.name):
        print(line)


@app.command()
def uninstall(label: Annotated[str, typer.Argument(metavar="NAME[@VERSION]")]) -> None:
    """Remove one version of a skill, or all of them."""
    store = _store()
    removed = store.uninstall(label)
    print("Removed", ", ".join(item.label for item in removed))
    for item in store.installed(removed[0].name):
        if item.active:
            print(f"{item.label} is active")


@app.command()
def activate(label: Annotated[str, typer.Argument(metavar="NAME@VERSION")]) -> None:
    """Switch to an installed version. A running bot follows without a restart."""
    print(f"{_store().activate(label).label} is active")


@app.command()
def doctor() -> None:
    """Verify installed skills against their recorded hashes. Exits 1 on a fault."""
    store, loader = _store(), _loader()
    faults = [str(problem) for problem in loader.problems]
    for item in store.installed():
        if damage := store.verify(item):
            faults.append(f"{item.label} no longer matches its hash: {'; '.join(damage)}. Install it again.")
        else:
            print(f"ok     {item.label}{' (active)' * item.active}  {item.hash}")
    notes = [f"/{s.name} {s.unavailable_reason}" for s in loader.list_skills() if not s.available]
    for note in (*notes, *_shadowing(loader)):
        print(f"note   {note}")
    for fault in faults:
        print(f"FAULT  {fault}")
    print(f"Skills loaded: {len(loader.list_skills())}. Faults: {len(faults)}.")
    if faults:
        raise typer.Exit(1)


def _home() -> Path:
    from bot._settings import load_settings

    return load_settings().home


def _loader() -> "SkillLoader":
    from bot._loader import make_loader
    from bot._settings import load_settings

    return make_loader(load_settings())


def _store() -> "SkillStore":
    from core.skillpacks import SkillStore

    return SkillStore(_home())


def _find(name: str) -> "Skillpack":
    """A loaded skill, or the one in a folder. A skill that failed to load gives its fault."""
    import difflib

    from core.skillpacks import canonical_name, load_skill

    if ("/" in name or name == ".") and Path(name).is_dir():
        return load_skill(Path(name))
    loader = _loader()
    for problem in loader.problems:
        if canonical_name(problem.path.name) == canonical_name(name):
            raise UserError(f"{name} could not be loaded. {problem}")
    if skill := loader.get(name):
        return skill
    if Path(name).is_dir():
        return load_skill(Path(name))
    close = difflib.get_close_matches(name, [skill.name for skill in loader.list_skills()], n=1)
    advice = f"Did you mean {close[0]}?" if close else "`slashsheet skills list` shows them all."
    raise UserError(f"There is no skill named {name}. {advice}")


async def _entry_faults(skills: Sequence["Skillpack"]) -> list[str]:
    import asyncio

    from bot._runner import make_runner
    from bot._settings import load_settings

    if not any(skill.entry for skill in skills):
        return [""] * len(skills)
    runner = make_runner(load_settings())
    slots = asyncio.Semaphore(_CHECKS_AT_ONCE)

    async def check(skill: "Skillpack") -> str:
        try:
            # Without Node or the browser's libraries, a sound entry could not be imported either.
            if skill.entry and not {"node", *skill.capabilities} & set(skill.missing):
                async with slots:
                    await runner.check_entry(skill)
        except UserError as error:
            return str(error)
        return ""

    await runner.start()
    try:
        return await asyncio.gather(*map(check, skills))
    finally:
        await runner.close()


def _fields(skill: "Skillpack", names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(skill, name) for name in names}


def _plain(value: object) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(value) or "none"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | bool) else str(value)


def _short_description(skill: "Skillpack") -> str:
    if not skill.available:
        return f"unavailable: {skill.unavailable_reason}"
    text = skill.description
    return text if len(text) <= _DESCRIPTION_WIDTH else text[: _DESCRIPTION_WIDTH - 1] + "…"


def _warnings(skill: "Skillpack") -> list[str]:
    from bot._settings import load_settings
    from core.dispatch import CONTROLS
    from core.skillpacks import canonical_name

    warnings = list(skill.warnings)
    if not skill.available:
        warnings.append(f"It is unavailable here: it {skill.unavailable_reason}.")
    if canonical_name(skill.name) in (control.name for control in CONTROLS):
        warnings.append(f"/{skill.name} is one of the bot's own commands, which wins. Rename the skill.")
    if skill.required_env and (withheld := set(skill.required_env) - set(load_settings().skill_env)):
        warnings.append(f"Its code gets {', '.join(sorted(withheld))} only if SLASHSHEET_SKILL_ENV names it.")
    return warnings


def _shadowing(loader: "SkillLoader", name: str = "") -> list[str]:
    return [
        f"/{hidden.name} ({hidden.source}, {hidden.path}) is shadowed by {winner.path}"
        for hidden in loader.shadowed
        if (winner := loader.get(hidden.name)) and (not name or winner is loader.get(name))
    ]


def _regrouped(word: str) -> str:
    """Put back the quotes that the shell took from one of several arguments."""
    if word and not any(map(str.isspace, word)):
        return word
    return f"'{word}'" if '"' in word else f'"{word}"'
