"""Skill folders for tests."""

import json


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def prompt_skill(folder, frontmatter="", body="Do it."):
    text = f"---\nname: {folder.name}\ndescription: A test\n{frontmatter}\n---\n{body}\n"
    return write_files(folder, {"SKILL.md": text})


def code_skill(folder, source="def run(ctx):\n    return 'done'\n", **manifest):
    manifest = {"name": folder.name, "version": "1.0.0", "entry": "main:run", **manifest}
    return write_files(folder, {"skill.json": json.dumps(manifest), "main.py": source})
