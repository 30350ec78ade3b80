"""What an analysis of a sampled model declares, to be checked against its data and compared with others."""

from abc import abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from engine.checks.work import Steps
from engine.contract.analysis import Analysis, Problem
from engine.contract.cards import Input
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.contract.settings import Setting, Switch

if TYPE_CHECKING:
    from engine.model.model import Model

OWN = "this"  # stands for the analysis itself among its rivals


@dataclass(frozen=True)
class Rivals(Setting):
    """The id of each analysis to compare with, and its prior probability as typed. "" is an equal share of the rest."""

    def read(self, recipe: Recipe) -> Mapping[str, Any]:
        value = recipe.options.get(self.key, {})
        return value if isinstance(value, Mapping) else {}

    def with_entry(self, recipe: Recipe, key: str, probability: Any) -> Recipe:
        """None removes it."""
        entries = {name: kept for name, kept in {**self.read(recipe), key: probability}.items() if kept is not None}
        return self.write(recipe, entries or None)


LOO = Switch("loo", "Leave-one-out score", refits=False)
EVIDENCE = Switch("evidence", "Evidence", refits=False)
RIVALS = Rivals("rivals", "Compare with", refits=False)
CHECK_SETTINGS = (LOO, EVIDENCE, RIVALS)


@dataclass(frozen=True)
class RivalsInput(Input):
    """Which other analyses to compare with, and the prior probability of each."""

    kind = "rivals"


class Comparable(Analysis[Problem, None]):
    """An analysis that samples one model. Its settings include `CHECK_SETTINGS`."""

    def fit(self, problem: Problem) -> None:
        """Nothing is exact."""

    @abstractmethod
    def model_of(self, problem: Problem) -> "Model": ...


class Rival(Protocol):
    """Another analysis of the project. Those with the same `key` give the same draws."""

    @property
    def recipe(self) -> Recipe: ...

    @property
    def key(self) -> Hashable: ...

    def model(self) -> "Model": ...

    def fitted(self) -> Steps[Finding]: ...
