"""Which read options hold for a person. Correcting a file helps everyone; choosing its rows does not."""

import json
from collections.abc import Mapping, Sequence

from core.dispatch._results import Input
from core.sheets import ReadOptions
from core.store import WHOLE_CHAT, ChatFile

_CORRECTIONS = ("header", "decimal", "dates", "encoding")
_HEADER = "header"
_RESET = ("", "auto")

Options = Mapping[str, str]


def options_for(file: ChatFile, person: str) -> Options:
    return with_typed(file, person, {})[0]


def with_typed(file: ChatFile, person: str, typed: Options) -> tuple[Options, dict[str, Options]]:
    """The options in force, and the new content of each scope that `typed` changes."""
    typed, own_scope = _with_sheet_apart(typed), f"person {person}"
    own = dict(file.options.get(own_scope, {}))
    if "sheet" in typed and typed["sheet"].casefold() != own.get("sheet", "").casefold():
        own.pop("range", None)  # It belongs to the sheet that it was given for.
    own = _changed(own, {key: value for key, value in typed.items() if key not in _CORRECTIONS})
    # So does a header row, which must not reach a colleague who reads another sheet.
    places = _place(own.get("sheet", ""), ""), _place(own.get("sheet", ""), own.get("range", ""))
    changes: dict[str, Options] = {own_scope: own} if own != file.options.get(own_scope, {}) else {}
    for key in typed.keys() & _CORRECTIONS:
        # A header row that is taken back goes wherever it held.
        homes = places if typed[key].lower() in _RESET else places[1:]
        for scope in homes if key == _HEADER else (WHOLE_CHAT,):
            changes[scope] = _changed({**file.options, **changes}.get(scope, {}), {key: typed[key]})
    stored = {**file.options, **changes}
    chats = {key: value for key, value in stored.get(WHOLE_CHAT, {}).items() if key != _HEADER}
    header = {
        key: value for place in places for key, value in stored.get(place, {}).items() if key == _HEADER
    }
    return {**own, **header, **chats}, changes


def after_edit(file: ChatFile, person: str, moved: Options, version: int) -> dict[str, Options]:
    """The scopes that change when an edit moves what they name, with what /undo needs to put them back."""
    if file.options.get(_before(version)):
        return {}  # The job is being repeated.
    typed = {key: value for key, value in options_for(file, person).items() if key in ("range", _HEADER)}
    _, changes = with_typed(file, person, {**typed, **moved})
    return {
        **changes,
        _before(version): {scope: json.dumps(file.options.get(scope, {})) for scope in changes},
    }


def after_undo(file: ChatFile, version: int) -> dict[str, Options]:
    """The scopes as they were before that version."""
    earlier = {scope: json.loads(text) for scope, text in file.options.get(_before(version), {}).items()}
    return {**earlier, _before(version): {}} if earlier else {}


def _before(version: int) -> str:
    return f"before version {version}"


def _with_sheet_apart(typed: Options) -> Options:
    if "!" not in typed.get("range", ""):
        return typed
    apart = ReadOptions(range=typed["range"])
    return {**typed, "sheet": apart.sheet, "range": apart.range}


def _place(sheet: str, cells: str) -> str:
    return f"place {sheet}!{cells}".casefold() if sheet or cells else WHOLE_CHAT


def _changed(options: Options, typed: Options) -> dict[str, str]:
    return {key: value for key, value in {**options, **typed}.items() if value.lower() not in _RESET}


def spelled(options: Options) -> list[str]:
    """As they would be typed."""
    return [f'{key}="{value}"' if " " in value else f"{key}={value}" for key, value in options.items()]


def options_notices(files: Sequence[Input], saved: Options) -> list[str]:
    notices = [f"Read {file.name} with {', '.join(spelled(file.options))}." for file in files if file.options]
    if notices:
        key = next(key for file in files for key in file.options)
        notices[-1] += f" To drop an option, give it as auto: {key}=auto."
    if from_command := {
        key: value for key, value in saved.items() if not files or key not in files[0].options
    }:
        notices.append(f"This command was saved with {', '.join(spelled(from_command))}.")
    return notices
