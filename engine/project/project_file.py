"""Reads and writes the `.priorwise` file, whose format is described in docs/projects.md."""

from itertools import chain, count
from pathlib import Path

from engine.project.archive import read_archive, write_archive
from engine.project.origin import Origin
from engine.project.packing import INDEX, Parts, index_of, members_of, unpack
from engine.project.project import Project, check_name


def read_project(path: Path) -> Project:
    with read_archive(path) as members:
        return unpack(members, path.name)


def write_project(project: Project, path: Path) -> Origin:
    check_name(path)
    parts = Parts(count(1))
    index = index_of(project, parts)
    write_archive(path, chain([(INDEX, index)], *(members_of(name, part) for name, part in parts.named.items())))
    return Origin.of(path)
