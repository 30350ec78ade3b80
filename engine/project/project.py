"""What a project file holds: the document, and what was worked out from it."""

from dataclasses import dataclass, replace

from engine.errors import InputError
from engine.project.document import Document


@dataclass(frozen=True)
class Project:
    document: Document
    selected: str | None = None  # the id of the analysis that was showing

    def selecting(self, number: int) -> "Project":
        """Analyses are numbered from 1, in the order of the window's list."""
        recipes = self.document.recipes
        if not recipes:
            raise InputError("This project has no analysis. Add one in the window, and save it again.")
        if not 1 <= number <= len(recipes):
            listed = ", ".join(f'{at} ("{recipe.name}")' for at, recipe in enumerate(recipes, 1))
            raise InputError(f"There is no analysis {number} in this file. Give --analysis one of: {listed}.")
        return replace(self, selected=recipes[number - 1].id)
