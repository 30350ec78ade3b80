"""The one way to open a file, whether it is a recipe or a project."""

from pathlib import Path

from engine.project.document import Document
from engine.project.project import Project
from engine.project.recipe_file import read_recipe


def open_file(path: Path) -> Project:
    return Project(Document().with_recipe(read_recipe(path)))
