"""For an adapter's tests. The contract suite, which needs pytest, is in `contract`."""

from adapters.kit.testing._host import COMMANDS, FakeHost, FakeNotes, eventually

__all__ = ["COMMANDS", "FakeHost", "FakeNotes", "eventually"]
