import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from core.errors import UserError
from core.store import Store
from core.store._schema import REVISION, metadata
from core.store._upgrade import migrate


def test_the_migrations_build_todays_schema(tmp_path):
    with sa.create_engine(f"sqlite:///{tmp_path}/migrated.db").begin() as db:
        migrate(db)
        context = MigrationContext.configure(db)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, metadata) == []


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    store = Store(tmp_path)
    store.database.transact_now(
        lambda db: db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    )
    store.close()
    with pytest.raises(UserError, match="newer Slashsheet"):
        Store(tmp_path)


@pytest.mark.parametrize("url", ["nonsense", "mysql://host/name", "sqlite://"])
def test_an_unusable_url_names_the_setting(tmp_path, url):
    with pytest.raises(UserError, match="SLASHSHEET_DATABASE_URL"):
        Store(tmp_path, url)


async def test_one_process_holds_a_lease_until_it_lapses(tmp_path):
    leases = Store(tmp_path).leases
    assert await leases.take("poll", "a", 60) and await leases.take("poll", "a", 60)
    assert not await leases.take("poll", "b", 60)
    await leases.expire("a")
    assert await leases.take("poll", "b", 60)
