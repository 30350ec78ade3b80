"""What a project file holds: the document, and what was worked out from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.mcmc.snapshot import Snapshot
from engine.project.document import Document
from engine.running.finished import Finished

SUFFIX = ".priorwise"


def check_name(path: Path) -> None:
    """A project is known by its ending. This also keeps a slip from replacing a recipe or a data file."""
    if path.suffix.lower() != SUFFIX:
        raise InputError(f'A project cannot be called "{path.name}". Give a name that ends in {SUFFIX}.')


@dataclass(frozen=True)
class Project:
    document: Document
    selected: str | None = None  # the id of the analysis that was showing
    finished: Mapping[str, Finished] = field(default_factory=dict)  # by id; some may be for earlier inputs

    def run_of(self, recipe: Recipe) -> Snapshot | None:
        """The finished draws, if they are for the recipe as it is now."""
        finished = self.finished.get(recipe.id)
        return finished.run if finished and finished.suits(recipe) else None

    def with_run(self, recipe: Recipe, run: Snapshot | None) -> "Project":
        """Only a run that reached its end is kept."""
        if run is None or run.state != "done" or not Finished(recipe, run).suits(recipe):
            return self
        return replace(self, finished={**self.finished, recipe.id: Finished(recipe, run)})

    def selecting(self, number: int) -> "Project":
        """Analyses are numbered from 1, in the order of the window's list."""
        recipes = self.document.recipes
        if not recipes:
            raise InputError("This project has no analysis. Add one in the window, and save it again.")
        if not 1 <= number <= len(recipes):
            listed = ", ".join(f'{at} ("{recipe.name}")' for at, recipe in enumerate(recipes, 1))
            raise InputError(f"There is no analysis {number} in this file. Give --analysis one of: {listed}.")
        return replace(self, selected=recipes[number - 1].id)
