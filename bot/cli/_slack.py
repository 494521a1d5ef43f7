"""`slashsheet slack`: the Slack app's manifest."""

import json

import typer

app = typer.Typer(help="Set up the Slack app.", no_args_is_help=True)


@app.command()
def manifest() -> None:
    """Print the app manifest as JSON, to paste at api.slack.com/apps. Needs no token."""
    from adapters.slack import slack_config
    from adapters.slack.slash import build_manifest
    from bot._platforms import environment_of
    from bot._settings import load_settings
    from bot._wiring import public_commands

    settings = load_settings()
    built = build_manifest(public_commands(settings), slack_config(environment_of(settings)))
    typer.echo(json.dumps(built.content, indent=2))
    for note in built.notes:
        typer.echo(note, err=True)


@app.command()
def sync() -> None:
    """Register the commands with the existing app, using a configuration token."""
    import asyncio

    from adapters.slack import slack_config
    from adapters.slack.slash import sync_manifest
    from bot._platforms import environment_of
    from bot._settings import load_settings
    from bot._wiring import open_store, public_commands

    settings = load_settings()
    synced = asyncio.run(
        sync_manifest(
            public_commands(settings), slack_config(environment_of(settings)), open_store(settings).state
        )
    )
    for note in synced.notes:
        typer.echo(note)
