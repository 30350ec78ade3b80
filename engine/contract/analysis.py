"""The contract of an analysis, and how one is found."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from engine.contract.assumptions import ALLOW
from engine.contract.cards import Card, Input, Outline
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.contract.settings import ASSUMPTIONS, INTERVAL, SAMPLING, Setting
from engine.contract.topics import Topic
from engine.mcmc.snapshot import Snapshot
from engine.tables.table import Table

if TYPE_CHECKING:
    from engine.model.model import Model

ModelText = tuple[str, Table | None]  # a model in the model language, and the table that it reads
Problem = TypeVar("Problem")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Fit(Generic[Result]):
    """What was computed exactly, and the state of the chains if there are any."""

    result: Result
    sampling: Snapshot | None = None


class Analysis(ABC, Generic[Problem, Result]):
    """A module of `engine.analyses` holds one instance of this, named `ANALYSIS`.

    `check` and `fit` may depend on the data, the priors and the settings that refit, and on nothing else: their
    results are kept while the user edits the rest.
    """

    title: str
    question: str  # what it answers, in plain words
    icon: str  # a Material Design Icons name
    topic: Topic  # where the gallery lists it
    known_as: str  # the other names by which people search for it, with commas between them
    roles: Sequence[str] = ()
    stated_roles: Sequence[str] = ()  # among those: no column is taken for one by its name
    priors: Sequence[str] = ()
    names_own_priors = False  # whether its `check` says which priors there are, in place of that list
    settings: Sequence[Setting] = ()  # beside those that every analysis has
    fits_inputs = False  # whether its beliefs rest on the recipe's inputs, which otherwise serve only the payoffs
    canvas: Input | None = None  # where its `nodes` are drawn, which stays in use while they are refused

    @property
    def all_settings(self) -> list[Setting]:
        return [*self.settings, ASSUMPTIONS, ALLOW, INTERVAL, *SAMPLING]

    @abstractmethod
    def cards(self, recipe: Recipe) -> Sequence[Card]:
        """The inputs to show. This runs on every edit, and must not fail on a wrong recipe."""

    @abstractmethod
    def check(self, recipe: Recipe) -> Problem:
        """The validated problem, or an InputError tied to the field, row or line at fault."""

    @abstractmethod
    def fit(self, problem: Problem) -> Result:
        """All that can be worked out exactly."""

    def fit_depends_on(self, recipe: Recipe) -> Hashable:
        """Whatever else `check` reads of a recipe. A change in it fits again."""
        return None

    def sketched(self, problem: Problem) -> Problem | None:
        """A quicker and rougher problem to fit during a drag, if one is needed. The real one follows on release."""
        return None

    def model_of(self, problem: Problem) -> "Model | None":
        """The model to sample, if there is no exact answer."""
        return None

    def as_model(self, problem: Problem, result: Result) -> ModelText | None:
        """The same problem in the model language, in which the finding's quantities keep their names.

        The runner samples it when the user forces MCMC, and offers to open it.
        """
        return None

    @property
    def writes_model(self) -> bool:
        """Known without writing it, which can take long."""
        return type(self).as_model is not Analysis.as_model

    def has_model(self, problem: Problem) -> bool:
        """Whether this problem is one that `as_model` writes."""
        return self.writes_model

    @abstractmethod
    def present(self, recipe: Recipe, problem: Problem, fit: Fit[Result]) -> Finding:
        """The finding, less the views, warnings and offers that every analysis gets. Any chains have draws by now."""

    def outline(self, problem: Problem) -> Outline | None:
        """How the inputs were understood, which is shown beside them before there is a finding."""
        return None

    def settled(self, recipe: Recipe, problem: Problem) -> Recipe:
        """With any defaults that were scaled to the data written in, so that they stay put. Its fit is the same."""
        return recipe
