import errno
import os

import pytest

from engine.errors import InputError
from engine.files import replacing, write_file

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
