from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("adapters.kit.testing.contract")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Third-party sample files and API specs, which are not part of the project."""
    if not SHARED.is_dir():
        pytest.skip("the public corpus and specs are not at ../shared")
    return SHARED
