"""Microsoft Teams, through the Bot Framework's connector and, in channels and groups, Microsoft Graph."""

from adapters.kit import Declaration, Environment, Question, Setting
from core.chat import Adapter

__all__ = ["DECLARATION"]


def _create(environment: Environment) -> Adapter:
    from adapters.teams._adapter import TeamsAdapter
    from adapters.teams._config import TeamsConfig

    config = TeamsConfig(
        client_id=environment["TEAMS_CLIENT_ID"].lower(),
        client_secret=environment["TEAMS_CLIENT_SECRET"],
        tenant_id=environment["TEAMS_TENANT_ID"].lower(),
        public_url=environment.public_url,
        pace=environment.pace,
    )
    return TeamsAdapter(config)


DECLARATION = Declaration(
    "teams",
    "Teams",
    _create,
    settings=(
        Setting("TEAMS_CLIENT_ID", "The Teams bot's application (client) id", required=True),
        Setting("TEAMS_CLIENT_SECRET", "Its client secret", secret=True, required=True),
        Setting("TEAMS_TENANT_ID", "Your directory (tenant) id; no other is admitted", required=True),
    ),
    extra="teams",
    introduction="Create a single-tenant Azure Bot. Its app registration shows these.",
    questions=(
        Question("TEAMS_CLIENT_ID", "Application (client) ID"),
        Question("TEAMS_CLIENT_SECRET", "Client secret (its value, not its ID)"),
        Question("TEAMS_TENANT_ID", "Directory (tenant) ID"),
        Question("SLASHSHEET_PUBLIC_URL", "This bot's public https address"),
    ),
    user_id=r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|29:\S+",
    chat_id=r"(?:19|a):\S+",
    id_hint="the Object ID of your user in Microsoft Entra",
    secret_shapes=(r"(?<=tempauth=)[\w.%-]{8,}",),
)
