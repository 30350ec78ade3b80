import os
from contextlib import suppress
from uuid import uuid4

import pytest
from hypothesis import settings

from engine.startup import start_no_blas_threads
from gui.theme.offscreen import go_offscreen

start_no_blas_threads()  # as the app does, since sums differ in their last digits with the number of threads
if os.environ.get("QT_QPA_PLATFORM", "offscreen") == "offscreen":
    go_offscreen()
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """Keeps all tests, and any process that they start, away from the user's settings and autosaved work."""
    folders = tmp_path_factory.mktemp("own")
    os.environ["PRIORWISE_HOME"] = str(folders)
    return folders


@pytest.fixture(autouse=True)
def own_folder(_own_folders, monkeypatch):
    folder = _own_folders / uuid4().hex
    monkeypatch.setenv("PRIORWISE_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def kernels():
    """Compiles the sampler first, so that no test's patience has to cover that."""
    from engine.mcmc.compiling import load_kernels

    load_kernels()


@pytest.fixture
def symlink():
    """Makes a symbolic link, or skips the test. Windows asks for a privilege, and Wine only pretends."""

    def make(link, target):
        with suppress(OSError):
            link.symlink_to(target)
        if os.name == "nt" and not link.is_symlink():
            pytest.skip("symbolic links cannot be made here")
        assert link.is_symlink()

    return make
