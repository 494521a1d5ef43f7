"""Leases that one process holds at a time. They run on the database's clock, as machines' clocks differ."""

import sqlalchemy as sa

from core.store._database import Records, lock, transaction, upsert
from core.store._schema import leases

_HEARTBEAT = "heartbeat:"
_NOW = {
    "sqlite": "SELECT (julianday('now') - julianday('1970-01-01')) * 86400",
    "postgresql": "SELECT extract(epoch FROM clock_timestamp())",
}


def _now(db: sa.Connection) -> float:
    return float(db.exec_driver_sql(_NOW[db.dialect.name]).scalar_one())


def live_servers(db: sa.Connection) -> set[str]:
    beating = leases.c.name.startswith(_HEARTBEAT), leases.c.expires_at > _now(db)
    return set(db.scalars(sa.select(leases.c.holder).where(*beating)))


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

    async def beat(self, server: str, seconds: float) -> None:
        """Say that this server is alive, and may be taken for dead if it says nothing for so long."""
        await self.take(_HEARTBEAT + server, server, seconds)

    @transaction
    def live_servers(self, db: sa.Connection) -> set[str]:
        return live_servers(db)

    @transaction
    def expire(self, db: sa.Connection, holder: str) -> None:
        db.execute(leases.delete().filter_by(holder=holder))

    @transaction
    def expire_all(self, db: sa.Connection) -> None:
        db.execute(leases.delete())

    @transaction
    def forget_lapsed(self, db: sa.Connection) -> None:
        db.execute(leases.delete().where(leases.c.expires_at < _now(db)))
