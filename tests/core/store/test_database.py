import asyncio
import threading
from contextlib import closing

from core.store import Store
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
