"""The adapter's settings."""

from dataclasses import dataclass, field

EVENTS_PATH = "/slack/events"


@dataclass(frozen=True)
class SlackConfig:
    bot_token: str = field(repr=False)
    app_token: str = field(default="", repr=False)
    signing_secret: str = field(default="", repr=False)
    api_url: str = ""
    config_token: str = field(default="", repr=False)
    config_refresh_token: str = field(default="", repr=False)
    app_id: str = ""
    commands: tuple[str, ...] = ()
    """The commands to register as slash commands; empty means every skill that fits."""
    prefix: str = ""
    help_command: bool = False
    public_url: str = ""
    pace: bool = True
    ping_seconds: float = 5.0
    """How often a quiet socket is tested."""
    share_seconds: float = 20.0
    """How long an upload may take to appear before a second copy is sent. Both then get twice as long."""

    @property
    def can_sync(self) -> bool:
        return bool(self.config_token or self.config_refresh_token)

    @property
    def over_http(self) -> bool:
        return not self.app_token and bool(self.signing_secret or self.public_url)
