import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded and quick. No deadline, because a test's first example may compile a kernel.
settings.register_profile(
    "sie", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("sie")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora."""
    if not os.environ.get("SIE_CORPORA"):
        pytest.skip("needs the real corpora: set SIE_CORPORA to a folder of {corpus}/{file}")
    return Path(os.environ["SIE_CORPORA"]).resolve()


@pytest.fixture(scope="session")
def demo():
    """The demo corpus's folder."""
    return Path(__file__).parents[1] / "resources" / "demo"
