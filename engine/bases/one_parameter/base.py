"""What is common to the analyses that update a belief about one number."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.beliefs.families import Distribution
from engine.contract.analysis import Analysis, Fit
from engine.contract.cards import Card, Input
from engine.contract.finding import Finding, KeyFigure, Quantity
from engine.contract.further import Further
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, SAMPLER, Number
from engine.errors import InputError, blaming
from engine.exact.likelihoods import Likelihood
from engine.exact.update import Update, update
from engine.figures.marks import Values
from engine.inputs.entries import ObservationsInput
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.priors import PriorInput, Scale
from engine.inputs.question import Question, QuestionInput
from engine.inputs.sampling import sampler_card
from engine.mcmc.sampler import Sampler
from engine.observations.observed import Observed
from engine.tables.table import Table
from engine.views.prediction import Forecast
from engine.views.summary import Summary

Draws = Mapping[str, Values]


class ParameterProblem(NamedTuple):
    """`unknown` is the name of the quantity that the prior is on."""

    unknown: str
    prior: Distribution
    observed: Observed
    sampled: bool


class Phrases(NamedTuple):
    """`estimate` is the words before and after the value in the headline, and `model` names the likelihood."""

    quantity: str
    estimate: tuple[str, str]
    data: str
    model: str
    note: str = ""


@dataclass(frozen=True, eq=False)
class Updated:
    """An exact result with its inputs. The tabs rest on this even where the finding itself was sampled."""

    recipe: Recipe
    problem: ParameterProblem
    result: Update
    quantity: Quantity
    question: Question | None

    @property
    def observed(self) -> Observed:
        return self.problem.observed

    @property
    def likelihood(self) -> Likelihood:
        return self.problem.observed.likelihood

    @cached_property
    def summary(self) -> Summary:
        return Summary(self.quantity, INTERVAL.read(self.recipe))

    def after(self, rows: int) -> list[Quantity]:
        if rows == len(self.observed.values):
            return [self.quantity]
        return [self.quantity._replace(belief=update(self.problem.prior, self.observed.first(rows)).posterior)]


class OneParameter(Analysis[ParameterProblem, Update]):
    @abstractmethod
    def prior_input(self, recipe: Recipe) -> PriorInput: ...

    @abstractmethod
    def question_input(self, recipe: Recipe) -> QuestionInput: ...

    @abstractmethod
    def words_input(self, recipe: Recipe) -> WordsInput: ...

    @abstractmethod
    def observations_input(self, recipe: Recipe) -> ObservationsInput: ...

    @abstractmethod
    def future(self, recipe: Recipe) -> Number:
        """How far ahead to predict."""

    @abstractmethod
    def observe(self, recipe: Recipe) -> Observed:
        """Must not cost more for a large table than a small one, once the table has been read."""

    @abstractmethod
    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases: ...

    @abstractmethod
    def forecast(self, updated: Updated) -> Forecast: ...

    @abstractmethod
    def others(self, updated: Updated, forecast: Forecast) -> dict[str, Quantity]:
        """The quantities beside the unknown."""

    @abstractmethod
    def derive(self, updated: Updated, draws: Draws, rng: np.random.Generator) -> Draws:
        """Draws of the other quantities, one for each draw of the unknowns."""

    @abstractmethod
    def observed_lines(self, problem: ParameterProblem) -> tuple[list[str], dict[str, Values]]:
        """How the rows arose, in the model language, and the columns which that names."""

    def prior_inputs(self, recipe: Recipe) -> Sequence[Input]:
        return [self.prior_input(recipe)]

    def prior_lines(self, problem: ParameterProblem) -> list[str]:
        return [f"{problem.unknown} ~ {problem.prior.text()}"]

    def prior_words(self, problem: ParameterProblem, quantity: str) -> str:
        return f"{problem.prior.text(4)} on the {quantity}"

    def read_prior(self, recipe: Recipe) -> Distribution:
        return self.prior_input(recipe).read(recipe)

    def learn(self, problem: ParameterProblem) -> Update:
        with blaming(f"priors.{problem.unknown}"):
            return update(problem.prior, problem.observed.likelihood)

    def draw(self, updated: Updated, count: int, rng: np.random.Generator) -> Draws:
        return {updated.problem.unknown: updated.result.posterior.draws(count, rng)}

    def weighing(self, updated: Updated) -> Scale:
        """How other priors are to be weighed against observations."""
        return self.prior_input(updated.recipe).scale

    def carried_over(self, updated: Updated, fresh: Recipe) -> Recipe:
        """`fresh`, which has no priors, with the posterior as its prior."""
        return self.prior_input(fresh).carried_over(fresh, updated.recipe.name, updated.result.posterior)

    def more_figures(self, recipe: Recipe, summaries: Mapping[str, Summary]) -> list[KeyFigure]:
        """Shown where the user has asked no question."""
        return []

    def further(self, updated: Updated) -> Further | None:
        """How to judge whether more data are worth it, where that can be done."""
        return None

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        return [
            Card("Before the data", self.prior_inputs(recipe)),
            Card("Observations", [self.observations_input(recipe), self.words_input(recipe)]),
            Card("Your question", [self.question_input(recipe), SettingsInput([INTERVAL])]),
            self.method_card(),
        ]

    def method_card(self) -> Card:
        return sampler_card(exact=True)

    def check(self, recipe: Recipe) -> ParameterProblem:
        given, prior, observed = self.prior_input(recipe), self.read_prior(recipe), self.observe(recipe)
        if observed.likelihood.empty and not prior.proper:
            message = "There is nothing to go on yet. Add observations, or give a prior: a range that you find likely."
            raise InputError(message, field=given.field)
        return ParameterProblem(given.key, prior, observed, SAMPLER.read(recipe) != "auto")

    def fit(self, problem: ParameterProblem, sampler: Sampler) -> Iterator[Fit[Update]]:
        exact = self.learn(problem)
        if not problem.sampled:
            yield Fit(exact)
            return
        from engine.model.build import build_model  # not needed for the first plot

        for run in sampler.sample(build_model(*self.as_model(problem))):
            yield Fit(exact, run)

    def as_model(self, problem: ParameterProblem, name: str = "") -> tuple[str, Table | None]:
        """The same problem in the model language, with a table of the rows that count."""
        if problem.observed.likelihood.empty:
            return "\n".join(self.prior_lines(problem)) + "\n", None
        lines, columns = self.observed_lines(problem)
        return "\n".join([*self.prior_lines(problem), *lines]) + "\n", Table.from_columns(columns, name)

    def present(self, recipe: Recipe, problem: ParameterProblem, fit: Fit[Update]) -> Finding:
        from engine.bases.one_parameter.presenting import Presenting  # which needs this class

        return Presenting(self, recipe, problem, fit).finding()
