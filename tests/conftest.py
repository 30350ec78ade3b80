import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def kernels():
    """Compiles the sampler first, so that no test's patience has to cover that."""
    from engine.mcmc.compiling import load_kernels

    load_kernels()
