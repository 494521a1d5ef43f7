"""Another package's adapter, declared as docs/adapters.md shows."""

import re
import sys
from pathlib import Path

import pytest

from bot._platforms import configured_adapters
from bot._settings import settings_from
from core.errors import UserError
from tests.support.serve import slashsheet

_ADAPTER = """
from core.chat import Capabilities, Check

class AcmeAdapter:
    platform, capabilities = "acme", Capabilities()

    def __init__(self, token, threads):
        self.detail = f"{token} {threads!r}"

    async def checks(self):
        return [Check("Acme token", True, self.detail)]
"""


def test_a_declared_adapter_is_asked_for_checked_and_kept_secret(tmp_path):
    page = (Path(__file__).parents[2] / "docs/adapters.md").read_text("utf-8")
    for name, text in {
        "acme_chat/__init__.py": re.search(r"```py\n(.*?)```", page, re.DOTALL)[1],
        "acme_chat/adapter.py": _ADAPTER,
        "acme_chat-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme-chat\nVersion: 1\n",
        "acme_chat-1.dist-info/entry_points.txt": "[slashsheet.adapters]\nacme = acme_chat\n",
        "slashsheet.yaml": "acme:\n  threads: no\n",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    done = slashsheet(tmp_path, "init", "acme", stdin="a-long-token\n7\n", PYTHONPATH=tmp_path)
    assert "Acme token: [secret] False" in done.stdout, done.stdout + done.stderr
    assert "acme:7" in (tmp_path / ".env").read_text()


def test_half_of_a_platforms_settings_is_a_fault():
    with pytest.raises(UserError, match="set MATRIX_USER and MATRIX_TOKEN too"):
        configured_adapters(settings_from({"MATRIX_URL": "https://matrix.invalid"}))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "adapters.matrix._adapter", None)
    with pytest.raises(UserError, match=r"pip install '\.\[matrix]'"):
        configured_adapters(settings_from(dict.fromkeys(("MATRIX_URL", "MATRIX_USER", "MATRIX_TOKEN"), "x")))
