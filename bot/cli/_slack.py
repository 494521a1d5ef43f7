"""`slashsheet slack`: the Slack app's manifest."""

import json

import typer

app = typer.Typer(help="Set up the Slack app.", no_args_is_help=True)


@app.command()
def manifest() -> None:
    """Print the app manifest as JSON, to paste at api.slack.com/apps. Needs no token."""
    from bot._settings import load_settings
    from bot._wiring import public_commands, slack_config

    from adapters.slack import build_manifest

    settings = load_settings()
    built = build_manifest(public_commands(settings), slack_config(settings))
    typer.echo(json.dumps(built.content, indent=2))
    for note in built.notes:
        typer.echo(note, err=True)


@app.command()
def sync() -> None:
    """Register the commands with the existing app, using a configuration token."""
    import asyncio

    from bot._settings import load_settings
    from bot._wiring import open_state, public_commands, slack_config

    from adapters.slack import sync_manifest

    settings = load_settings()
    synced = asyncio.run(
        sync_manifest(public_commands(settings), slack_config(settings), open_state(settings))
    )
    for note in synced.notes:
        typer.echo(note)
