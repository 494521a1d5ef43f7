"""Keeping the bot's secrets out of logs, replies and run folders."""

import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from bot._declarations import DECLARATIONS
from bot._settings import SECRET_VARIABLES, Settings

# Shorter values, such as a local model's dummy key, would match ordinary words.
_SHORTEST_SECRET = 8
_TOKEN_SHAPES = [shape for declaration in DECLARATIONS for shape in declaration.secret_shapes]
_URL_PASSWORD = re.compile(r"://[^/:@]*:(.+)@")


def redactor(settings: Settings) -> Callable[[str], str]:
    """Shapes catch what is not in the settings, such as a rotated token."""
    secrets = {settings.variables.get(name, "") for name in (*SECRET_VARIABLES, *settings.skill_env)}
    secrets -= {settings.database_url}
    if password := _URL_PASSWORD.search(settings.database_url):
        secrets |= {password[1], unquote(password[1])}
    forms = {
        form for secret in secrets if len(secret) >= _SHORTEST_SECRET for form in (secret, quote(secret))
    }
    pattern = re.compile("|".join([*map(re.escape, sorted(forms, key=len, reverse=True)), *_TOKEN_SHAPES]))
    return lambda text: pattern.sub("[secret]", text)
