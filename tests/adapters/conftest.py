import pytest

from adapters.kit.testing import FakeHost


@pytest.fixture
def host():
    return FakeHost()
