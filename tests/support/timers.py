"""Shorter waits for a real `slashsheet serve`, whose settings offer none."""

import os

from tests.support.serve import ROOT

_AT_START = """
import functools

from adapters import slack
from adapters.telegram import _polling

slack.SlackConfig = functools.partial(slack.SlackConfig, **{slack!r})
vars(_polling).update({polling!r})
"""


def short_timers(folder, *, slack=None, polling=None):
    """The environment that sets these fields of `SlackConfig`, and these constants of Telegram's poller."""
    (folder / "sitecustomize.py").write_text(_AT_START.format(slack=slack or {}, polling=polling or {}))
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}
