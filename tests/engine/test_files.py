import errno
import os
import threading
import time
from pathlib import Path

import pytest

from engine.errors import InputError
from engine.files import remove_file, replacing, write_file

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")


def test_a_full_disk_is_reported_and_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "report.pdf"
    write_file(path, b"old")
    with pytest.raises(InputError, match=r"report\.pdf.*No space left"), replacing(path) as file:
        file.write(b"half of the new")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_an_interruption_leaves_nothing_behind(tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "new.csv"):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["missing/report.pdf", "."])
def test_a_place_that_cannot_hold_a_file_is_reported(tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"):
        write_file(tmp_path / name, b"new")


@posix_only
def test_a_link_stays_a_link_and_a_private_file_stays_private(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(0o600)
    link.symlink_to(real)
    write_file(link, b"new")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.fixture
def held(tmp_path, monkeypatch):
    """A file that Windows would refuse to replace or delete for some seconds. Waiting takes no real time."""
    path, waited = tmp_path / "held.priorwise", []
    path.write_bytes(b"old")
    monkeypatch.setattr(time, "sleep", waited.append)

    def hold(seconds, number):
        def refusing(change):
            def changed(*paths, **options):
                if path in paths and sum(waited) < seconds:
                    error = PermissionError(errno.EACCES, "Access is denied")
                    error.winerror = number
                    raise error
                return change(*paths, **options)

            return changed

        for name in ("replace", "unlink"):
            monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))
        return path, waited

    return hold


@pytest.mark.parametrize("number", [5, 32])
def test_a_file_that_another_program_holds_for_a_moment_is_replaced(held, number):
    path, _ = held(2, number)
    write_file(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_file_that_another_program_holds_for_a_moment_is_removed(held):
    path, _ = held(2, 32)
    remove_file(path)
    assert not path.exists()


@pytest.mark.parametrize(("number", "longest_wait"), [(32, 5), (None, 0)])
def test_a_file_that_stays_out_of_reach_is_reported_soon_and_left_whole(held, number, longest_wait):
    path, waited = held(3600, number)
    with pytest.raises(InputError, match="Close it in other programs"):
        write_file(path, b"new")
    assert sum(waited) <= longest_wait
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"old")


def test_a_file_that_is_really_open_is_replaced_once_it_is_closed(tmp_path):
    path = tmp_path / "report.pdf"
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        threading.Timer(0.1, reader.close).start()
        write_file(path, b"new")
    assert path.read_bytes() == b"new"
