"""Bringing a database to today's schema."""

from pathlib import Path

import sqlalchemy as sa

from core.errors import UserError
from core.store._database import lock
from core.store._schema import REVISION, metadata

_alembic_version = sa.Table(
    "alembic_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True)
)


def upgrade(db: sa.Connection) -> None:
    """Alembic is slow to import, so a new or current database does without it."""
    lock(db, "schema")
    if not sa.inspect(db).has_table(_alembic_version.name):
        metadata.create_all(db)
        _alembic_version.create(db)
        db.execute(_alembic_version.insert().values(version_num=REVISION))
    elif db.scalar(sa.select(_alembic_version.c.version_num)) != REVISION:
        migrate(db)


def migrate(db: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise UserError(
            f"This database was written by a newer Slashsheet ({error}). Upgrade, or restore a backup."
        ) from None
