"""What an analysis of clusters asks for, beside its priors."""

from dataclasses import dataclass
from typing import Any

from engine.contract.recipe import Recipe
from engine.contract.settings import Choice, Number
from engine.errors import InputError
from engine.estimators.cluster_count import MOST_CLUSTERS
from engine.wording.nouns import Noun
from engine.wording.numbers import WHOLE

AUTO = "auto"


@dataclass(frozen=True)
class _Count(Choice):
    def stated(self, recipe: Recipe) -> int | None:
        """None where the data are to decide."""
        if recipe.options.get(self.key, AUTO) == AUTO:
            return None
        try:
            return int(Number(self.key, self.label, unit=WHOLE, low=1, high=MOST_CLUSTERS).read(recipe))
        except InputError as error:
            raise InputError(f'{error.message} Or enter "{AUTO}".', field=self.field) from error

    def read(self, recipe: Recipe) -> str:
        return str(self.stated(recipe) or AUTO)


_CHOICES: dict[Any, str] = {AUTO: "Automatic", **{count: str(count) for count in range(1, MOST_CLUSTERS + 1)}}
CLUSTERS = _Count(
    "clusters", "Number of clusters", _CHOICES, tip="Automatic counts the lumps that have a clear dip between them."
)
CLUSTER = Noun("cluster", "clusters")
KIND = Noun("kind", "kinds")
LUMP = Noun("lump", "lumps")
