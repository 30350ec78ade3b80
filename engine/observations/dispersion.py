"""Whether to allow for rows that vary more than chance alone explains."""

from engine.contract.recipe import Recipe
from engine.contract.settings import ASSUMPTIONS, Choice


class _Dispersion(Choice):
    def read(self, recipe: Recipe) -> str:
        """Unless it is stated, it follows the assumptions."""
        if self.key not in recipe.options and ASSUMPTIONS.read(recipe) == "textbook":
            return "none"
        return super().read(recipe)


DISPERSION = _Dispersion(
    "dispersion",
    "Extra variation",
    {"auto": "Allow if clear", "none": "Never allow"},
    tip="Real days and batches often differ more than chance alone explains. Allowing for that widens the interval.",
)
