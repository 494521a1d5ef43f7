"""Matrix, through a homeserver's client API."""

from adapters.kit import Declaration, Environment, Question, Setting
from core.chat import Adapter

__all__ = ["DECLARATION"]


def _create(environment: Environment) -> Adapter:
    from adapters.matrix._adapter import MatrixAdapter
    from adapters.matrix._homeserver import Homeserver

    server = Homeserver(environment["MATRIX_URL"], environment["MATRIX_USER"], environment["MATRIX_TOKEN"])
    return MatrixAdapter(server, environment.pace)


DECLARATION = Declaration(
    "matrix",
    "Matrix",
    _create,
    settings=(
        Setting("MATRIX_URL", "The Matrix homeserver's address", required=True),
        Setting("MATRIX_USER", "The bot's account, such as `@sheet:example.org`", required=True),
        Setting("MATRIX_TOKEN", "That account's access token", secret=True, required=True),
    ),
    extra="matrix",
    introduction="Give the bot an account of its own, and sign in as it to get a token.",
    questions=(
        Question("MATRIX_URL", "Homeserver (https://matrix.example.org)"),
        Question("MATRIX_USER", "The bot's id (@sheet:example.org)"),
        Question("MATRIX_TOKEN", "Its access token"),
    ),
    user_id=r"@[^:\s]+:\S+",
    chat_id=r"!\S+|[\w-]+[.:][\w.:-]+|localhost",
    id_hint="such as @ana:example.org",
)
