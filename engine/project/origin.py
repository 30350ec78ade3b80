"""The file that a project came from, and whether anything else has changed it since."""

from hashlib import sha1
from pathlib import Path
from typing import NamedTuple

_END_BYTES = 1_000_000


class Origin(NamedTuple):
    path: Path
    fingerprint: str  # empty if the file could not be read

    @classmethod
    def of(cls, path: Path) -> "Origin":
        """A zip ends in the checksums of all that it holds. Times would mislead: backups and syncing change them."""
        try:
            with path.open("rb") as file:
                size = file.seek(0, 2)
                file.seek(max(size - _END_BYTES, 0))
                fingerprint = f"{size}-{sha1(file.read(_END_BYTES), usedforsecurity=False).hexdigest()}"
        except OSError:
            fingerprint = ""
        return cls(path.absolute(), fingerprint)

    def changed_on_disk(self) -> bool:
        """A file that is gone has nothing to lose."""
        return Origin.of(self.path).fingerprint not in (self.fingerprint, "")
