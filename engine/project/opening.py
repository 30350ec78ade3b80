"""The one way to open a file, whether it is a recipe or a project."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from engine.files import check_outputs
from engine.project.document import Document
from engine.project.origin import Origin
from engine.project.project import SUFFIX, Project
from engine.project.recipe_file import recipe_files


class Opened(NamedTuple):
    project: Project
    origin: Origin | None  # None for a recipe, which is never saved over


def is_data(path: Path) -> bool:
    """Whether the name is that of a table, and not of a recipe or a project."""
    if path.suffix.lower() in (SUFFIX, ".toml"):
        return False
    from engine.tables.reading import SUFFIXES  # not needed for the first plot

    return path.suffix.lower() in SUFFIXES


def open_file(path: Path, analysis: int | None = None, outputs: Sequence[Path] = ()) -> Opened:
    """`analysis` is the number of the one to select. None of a command's `outputs` may be the file or its data."""
    files = recipe_files()
    if path.suffix.lower() == SUFFIX:
        from engine.project.project_file import read_project  # not needed for the first plot

        origin = Origin.of(path)  # before reading, so that a change made meanwhile is noticed
        opened = Opened(read_project(path), origin)
    else:
        opened = Opened(Project(Document().with_recipe(files.read(path))), None)
    if outputs:
        check_outputs(outputs, [path, *files.paths, *opened.project.document.input_files()])
    return opened if analysis is None else opened._replace(project=opened.project.selecting(analysis))
