"""The adapter's settings."""

import re
from dataclasses import dataclass, field

from microsoft_teams.api.auth.cloud_environment import PUBLIC, CloudEnvironment

from adapters.teams.package import checked_guid

PLATFORM = "teams"
MESSAGES_PATH = "/api/messages"


@dataclass(frozen=True)
class TeamsConfig:
    client_id: str
    client_secret: str = field(repr=False)
    tenant_id: str
    public_url: str = ""
    pace: bool = True
    cloud: CloudEnvironment = PUBLIC
    """Whose keys are trusted, and where tokens come from. No setting changes it."""
    storage: re.Pattern[str] = re.compile(r"https://[\w-]+\.sharepoint\.com/", re.ASCII | re.IGNORECASE)
    """Where files may come from and go to. Their addresses pass through people's own apps."""

    def __post_init__(self) -> None:
        checked_guid("TEAMS_CLIENT_ID", self.client_id)
        checked_guid("TEAMS_TENANT_ID", self.tenant_id)

    @property
    def graph_url(self) -> str:
        return self.cloud.graph_scope.removesuffix(".default") + "v1.0"
