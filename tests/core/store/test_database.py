import asyncio
import threading
from contextlib import closing

import pytest
from sqlalchemy.exc import OperationalError

from core.store import Job, Store
from core.store._schema import notes


async def test_a_failing_transaction_leaves_no_trace_and_spares_those_committed_with_it(tmp_path):
    def write(key):
        def work(db):
            db.execute(notes.insert(), {"scope": "", "key": key, "value": "v", "updated_at": 0})
            if key == "bad":
                raise LookupError
            return key

        return work

    with closing(Store(tmp_path)) as store:
        queued = threading.Event()
        works = (lambda _: queued.wait(30), *map(write, ("a", "bad", "b")))
        outcomes = asyncio.gather(*map(store.database.transact, works), return_exceptions=True)
        await asyncio.sleep(0)
        queued.set()
        _, first, bad, last = await outcomes
        assert (first, type(bad), last) == ("a", LookupError, "b")
        assert [await store.state.get(key) for key in ("a", "bad", "b")] == ["v", None, "v"]


async def test_a_persons_latest_conversation_is_never_that_of_their_schedule(tmp_path):
    def latest(inbox):
        for name, request in (("typed", {}), ("timed", {"schedule": 1})):
            inbox.add(name, Job(name, "chat", "ana", "sql", "queue", request, conversation=name))
        return inbox.latest_conversation("ana")

    with closing(Store(tmp_path)) as store:
        assert await store.receive("chat", latest) == "typed"


async def test_a_faulty_query_is_not_waited_out_as_an_outage(tmp_path):
    with closing(Store(tmp_path)) as store, store.database.patience(), pytest.raises(OperationalError):
        await store.database.transact(lambda db: db.exec_driver_sql("SELECT nothing FROM jobs"))
