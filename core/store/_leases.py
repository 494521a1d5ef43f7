"""Leases that one process holds at a time. They run on the database's clock, as machines' clocks differ."""

import sqlalchemy as sa

from core.store._database import Records, lock, transaction, upsert
from core.store._schema import leases

_NOW = {
    "sqlite": "SELECT (julianday('now') - julianday('1970-01-01')) * 86400",
    "postgresql": "SELECT extract(epoch FROM clock_timestamp())",
}


def _now(db: sa.Connection) -> float:
    return float(db.exec_driver_sql(_NOW[db.dialect.name]).scalar_one())


class Leases(Records):
    @transaction
    def take(self, db: sa.Connection, name: str, holder: str, seconds: float) -> bool:
        lock(db, f"lease:{name}")
        now = _now(db)
        if db.scalar(
            leases.select().where(leases.c.name == name, leases.c.holder != holder, leases.c.expires_at > now)
        ):
            return False
        upsert(db, leases, {"name": name}, {"holder": holder, "expires_at": now + seconds})
        return True

    @transaction
    def lapsed(self, db: sa.Connection, prefix: str) -> list[str]:
        """The holders of expired leases whose names start so."""
        query = sa.select(leases.c.holder).where(
            leases.c.name.startswith(prefix), leases.c.expires_at < _now(db)
        )
        return list(db.scalars(query))

    @transaction
    def expire(self, db: sa.Connection, holder: str) -> None:
        db.execute(leases.update().filter_by(holder=holder).values(expires_at=0))

    @transaction
    def forget_lapsed(self, db: sa.Connection, holder: str) -> None:
        db.execute(leases.delete().where(leases.c.holder == holder, leases.c.expires_at < _now(db)))
