"""`slashsheet doctor`."""

import typer


def doctor() -> None:
    """Check the settings, tokens, model, database, fonts, confinement and skills. Exit 1 on a fault."""
    import asyncio

    from bot._checkup import describe, run_checks
    from bot._logging import configure_logging
    from bot._settings import load_settings
    from core.chat import Check, UserError

    try:
        settings = load_settings()
    except UserError as error:
        fix = "Mend it in the environment, .env or slashsheet.yaml; the other checks need valid settings."
        checks = [Check("Settings", False, line, fix) for line in str(error).splitlines()]
    else:
        configure_logging(settings, quiet=True)
        checks = asyncio.run(run_checks(settings))
    for check in checks:
        typer.echo(describe(check))
    faults = sum(not check.ok for check in checks)
    typer.echo(f"\n{faults} {'fault' if faults == 1 else 'faults'} to mend." if faults else "\nNo faults.")
    raise typer.Exit(1 if faults else 0)
