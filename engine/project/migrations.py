"""Brings the JSON of a project that was saved in an earlier format up to today's, one format at a time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

FORMAT = 2


@dataclass(frozen=True)
class Manifest:
    """All the JSON of a project, as it stands in the file. Its arrays are not included."""

    index: dict[str, Any]  # project.json
    parts: dict[str, Any]  # each part's about.json, by the part's name, such as "table1"


# A step returns a new manifest and reads nothing else. It uses none of today's classes, as those go on changing.
Migration = Callable[[Manifest], Manifest]


def _without_text_set_aside(manifest: Manifest) -> Manifest:
    """Format 2 keeps only the number and the reason of a row that is not data.

    Its paths are relative to the project, but an absolute one still leads to its file, until the next save.
    """
    parts = dict(manifest.parts)
    for name, about in manifest.parts.items():
        if aside := (about.get("source") or {}).get("aside"):
            source = about["source"] | {"aside": [[number, reason, ""] for number, reason, _ in aside]}
            parts[name] = about | {"source": source}
    return Manifest(manifest.index, parts)


MIGRATIONS: Mapping[int, Migration] = {1: _without_text_set_aside}  # the step under N turns format N into N + 1


def migrated(manifest: Manifest) -> Manifest:
    """`manifest` must not be of a newer format. Damage raises the errors that `read_archive` reports."""
    written = manifest.index["format"]
    if type(written) is not int or written < 1:
        raise ValueError("there never was such a format")
    for number in range(written, FORMAT):
        try:
            stepped = MIGRATIONS[number](manifest)
        except AttributeError as error:  # a step runs before anything has checked the kinds of the values
            raise ValueError("a value is of the wrong kind") from error
        manifest = Manifest(stepped.index | {"format": number + 1}, stepped.parts)
    return manifest
