"""Reads and writes the `.priorwise` file, whose format is described in docs/projects.md."""

import os
from itertools import chain, count
from pathlib import Path

from engine.files import check_outputs
from engine.project.archive import read_archive, write_archive
from engine.project.origin import Origin
from engine.project.packing import INDEX, Parts, index_of, members_of, unpack
from engine.project.project import Project, check_name


def read_project(path: Path) -> Project:
    with read_archive(path) as members:
        return unpack(members, path.name, _folder(path))


def write_project(project: Project, path: Path) -> Origin:
    check_name(path)
    check_outputs([path], project.document.input_files())
    parts = Parts(count(1))
    index = index_of(project, parts, _folder(path))
    write_archive(path, chain([(INDEX, index)], *(members_of(name, parts, _folder(path)) for name in parts.named)))
    return Origin.of(path)


def _folder(path: Path) -> Path:
    """Where the file really is, since `..` leads out of that folder and not out of a link to it."""
    return Path(os.path.realpath(path)).parent
