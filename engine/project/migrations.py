"""Brings the JSON of a project that was saved in an earlier format up to today's, one format at a time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

FORMAT = 1


@dataclass(frozen=True)
class Manifest:
    """All the JSON of a project, as it stands in the file. Its arrays are not included."""

    index: dict[str, Any]  # project.json
    parts: dict[str, Any]  # each part's about.json, by the part's name, such as "table1"


# A step returns a new manifest and reads nothing else. It uses none of today's classes, as those go on changing.
Migration = Callable[[Manifest], Manifest]

MIGRATIONS: Mapping[int, Migration] = {}  # the step under N turns format N into format N + 1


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
