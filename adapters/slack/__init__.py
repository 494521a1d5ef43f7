"""Slack, by Socket Mode or signed HTTP, and the app manifest that registers the commands."""

from adapters.kit import Declaration, Environment, Question, Setting
from adapters.slack._config import SlackConfig
from core.chat import Adapter

__all__ = ["DECLARATION", "slack_config"]


def slack_config(environment: Environment) -> SlackConfig:
    return SlackConfig(
        bot_token=environment["SLACK_BOT_TOKEN"],
        app_token=environment["SLACK_APP_TOKEN"],
        signing_secret=environment["SLACK_SIGNING_SECRET"],
        api_url=environment["SLACK_API_URL"],
        config_token=environment["SLACK_CONFIG_TOKEN"],
        config_refresh_token=environment["SLACK_CONFIG_REFRESH_TOKEN"],
        app_id=environment["SLACK_APP_ID"],
        commands=environment["SLASHSHEET_SLACK_COMMANDS"],
        prefix=environment["SLASHSHEET_SLACK_PREFIX"],
        help_command=environment["SLASHSHEET_SLACK_HELP"],
        public_url=environment.public_url,
        pace=environment.pace,
    )


def _create(environment: Environment) -> Adapter:
    from adapters.slack._adapter import SlackAdapter

    return SlackAdapter(slack_config(environment))


DECLARATION = Declaration(
    "slack",
    "Slack",
    _create,
    settings=(
        Setting("SLACK_BOT_TOKEN", "Slack's bot token, `xoxb-…`", secret=True, required=True),
        Setting("SLACK_APP_TOKEN", "Slack by Socket Mode, `xapp-…`", secret=True),
        Setting("SLACK_SIGNING_SECRET", "Slack by HTTP", secret=True),
        Setting("SLACK_API_URL", "Another Slack API host; ends in `/api/`"),
        Setting("SLACK_CONFIG_TOKEN", "Lets the bot register its slash commands", secret=True),
        Setting("SLACK_CONFIG_REFRESH_TOKEN", "Renews that token", secret=True),
        Setting("SLACK_APP_ID", "The app to register them with"),
        Setting(
            "SLASHSHEET_SLACK_COMMANDS", "The commands to register; by default, every skill that fits", ()
        ),
        Setting("SLASHSHEET_SLACK_PREFIX", "Put before each registered command's name"),
        Setting("SLASHSHEET_SLACK_HELP", "Add `/help` to the printed manifest", False),
    ),
    introduction="Create the app at api.slack.com/apps from the output of `slashsheet slack manifest`.",
    questions=(
        Question("SLACK_BOT_TOKEN", "Bot token (xoxb-…, on the Install App page)"),
        Question(
            "SLACK_APP_TOKEN",
            "App-level token (xapp-…), or the signing secret for HTTP",
            lambda answer: None if answer.startswith("x") else "SLACK_SIGNING_SECRET",
        ),
    ),
    user_id=r"[UW][A-Z0-9]+",
    id_hint="Profile, ⋮, Copy member ID",
    secret_shapes=(r"xox[a-z](?:\.xox[a-z])?-[\w-]{8,}", r"xapp-[\w-]{8,}"),
)
