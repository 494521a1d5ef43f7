"""Running skills in tests: built-in ones in this process, or any folder in a real child."""

import hashlib
import json
import tempfile
import textwrap
from importlib import import_module
from pathlib import Path

from core.runs import Context, InputFile, Request, Run, RunPolicy, new_run_id
from core.runs._lines import DirectLink, decode, encode
from core.runs.context._skill import call_skill, reply_of
from core.runs.runner._jobs import context_values
from core.runs.runner._replies import checked_reply
from core.sheets import ReadLimits, ReadOptions
from core.sheets.reading import build_cache
from core.skillpacks import load_skill, parse_override, split_spans

BUILT_IN = Path(__file__).resolve().parents[2] / "skills"


def input_file(path, name=None, **options):
    path = Path(path)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return InputFile(name or path.name, path, digest, ReadOptions(**options))


def run_skill(name, arguments, *files, tmp_path, request=None, **config):
    """A built-in skill's reply, with a real ctx but no child. A UserError is raised as it is.

    Each file is a path or an InputFile. `request` sets other fields, such as {"attachment_limit": 1000}.
    """
    skill = load_skill(BUILT_IN / name, "builtin")
    inputs = [file if isinstance(file, InputFile) else input_file(file) for file in files]
    rest, overrides = _without_files_and_options(arguments, skill, {file.name for file in inputs})
    fields = {"rest": rest, "overrides": {**overrides, **config}, "files": inputs, **(request or {})}
    asked = Request(f"/{name} {arguments}".strip(), arguments, **fields)
    home = Path(tempfile.mkdtemp(prefix="home-", dir=tmp_path))
    run = Run.open(home, name, new_run_id())
    handlers = {
        **run.handlers,
        "progress": lambda text: run.events.emit("progress", text=text),
        "tables.open": lambda: _read([*asked.files, *asked.other_files], home),
    }
    ctx = Context(decode(encode(context_values(run, skill, asked, RunPolicy()))), DirectLink(handlers))
    module, _, function = skill.entry.partition(":")
    result = call_skill(getattr(import_module(f"skills.{name}.{module}"), function), ctx)
    sent = decode(encode(reply_of(result, ctx, skill.path).to_json()))
    return checked_reply(sent, run.artifacts.folder, f"/{name}")


def write_skill(root, code, *, name="demo", entry="main:run", files=None, **manifest):
    """A code skill in a new folder under `root`. `files` maps further file names to their text."""
    folder = Path(tempfile.mkdtemp(prefix="skill-", dir=root)) / name
    texts = {
        "skill.json": json.dumps({"name": name, "description": "For a test", "entry": entry, **manifest}),
        "main.py" if entry == "main:run" else entry: code,
        **(files or {}),
    }
    for file, text in texts.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(textwrap.dedent(text))
    return load_skill(folder, "path")


def _read(files, folder):
    cached = [{"name": file.name, "path": folder / f"{index}.duckdb"} for index, file in enumerate(files)]
    for file, cache in zip(files, cached, strict=True):
        build_cache(file.path, file.name, cache["path"], file.options, ReadLimits())
    return cached


def _without_files_and_options(arguments, skill, file_names):
    if skill.raw_arguments:
        return arguments, {}
    kept, overrides = [], {}
    for value, start, end in split_spans(arguments):
        if "=" in value and value.partition("=")[0] in skill.options:
            overrides.update([parse_override(value)])
        elif value not in file_names:
            kept.append(arguments[start:end])
    return " ".join(kept), overrides
