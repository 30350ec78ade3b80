"""The analysis that a command was given: a recipe, or one of a project's by its number."""

from collections.abc import Sequence
from pathlib import Path

from engine.commands.progress import ProgressBar
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.project.opening import open_file
from engine.project.project import Project
from engine.running.batch import compute


def chosen(file: Path, analysis: int | None, outputs: Sequence[Path]) -> tuple[Project, Recipe]:
    """Everything in the file, with the analysis that was asked for selected. `outputs` will be written."""
    project = open_file(file, 1 if analysis is None else analysis, outputs).project
    recipe = project.document.find(project.selected)
    assert recipe is not None
    return project, recipe


def finding_of(project: Project, recipe: Recipe) -> Finding:
    """From the project's draws if it has them, and otherwise computed, with a progress bar on a terminal."""
    with ProgressBar() as bar:
        return compute(recipe, bar.show, project.finished)
