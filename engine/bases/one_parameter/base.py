"""What is common to the analyses that update a belief about one number."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from engine.bases.one_parameter.dated import course_of
from engine.bases.one_parameter.over_time import as_written
from engine.beliefs.sampled import Sampled
from engine.contract.analysis import Analysis, Fit, ModelText
from engine.contract.cards import Card, Input
from engine.contract.finding import Finding, KeyFigure, Page
from engine.contract.further import Further
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, Number
from engine.decisions.more_data import ObservableRate, Plan, sure_about
from engine.exact.likelihoods import Likelihood
from engine.exact.update import Update, update
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.observations import ObservationsInput
from engine.inputs.priors import Scale
from engine.inputs.question import Question, QuestionInput
from engine.inputs.sampling import sampler_card
from engine.observations.departures.checking import Examination
from engine.observations.kind import Observations, ParameterProblem
from engine.observations.observed import Observed
from engine.tables.table import Table
from engine.views.prediction import Forecast
from engine.views.summary import Summary
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT

if TYPE_CHECKING:
    from engine.bases.one_parameter.course import Course
    from engine.views.evidence import EvidenceView

Draws = Mapping[str, Values]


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

    @property
    def course(self) -> "Course | None":
        return course_of(self.problem.observed)

    @cached_property
    def summary(self) -> Summary:
        return Summary(self.quantity, INTERVAL.read(self.recipe))

    def after(self, rows: int) -> list[Quantity]:
        if rows == len(self.observed.values):
            return [self.quantity]
        return [self.quantity._replace(belief=update(self.problem.prior, self.observed.first(rows)).posterior)]


class OneParameter(Analysis[ParameterProblem, Update]):
    over_time: Sequence[Examination] = ()  # with these, predictions must follow `Updated.course`

    @abstractmethod
    def kind(self, recipe: Recipe) -> Observations: ...

    @abstractmethod
    def question_input(self, recipe: Recipe) -> QuestionInput: ...

    @abstractmethod
    def observations_input(self, recipe: Recipe) -> ObservationsInput: ...

    @abstractmethod
    def future(self, recipe: Recipe) -> Number:
        """How far ahead to predict."""

    @abstractmethod
    def forecast(self, updated: Updated) -> Forecast: ...

    @abstractmethod
    def others(self, updated: Updated, forecast: Forecast) -> dict[str, Quantity]:
        """The quantities beside the unknown."""

    @abstractmethod
    def derive(self, updated: Updated, draws: Draws, rng: np.random.Generator) -> Draws:
        """Draws of the other quantities, one for each draw of the unknowns."""

    @abstractmethod
    def predictions(self, updated: Updated) -> dict[str, str]:
        """For each of the other quantities that is yet to be observed, its line in the model language."""

    def written_ahead(self, updated: Updated, belief: Sampled) -> str:
        """A prediction that follows the course, as a distribution in the model language."""
        return as_written(belief)

    def draw(self, updated: Updated, count: int, rng: np.random.Generator) -> Draws:
        return {updated.problem.unknown: updated.result.posterior.draws(count, rng)}

    def weighing(self, updated: Updated) -> Scale:
        """How other priors are to be weighed against observations."""
        return self.kind(updated.recipe).scale

    def unit_errors(self, updated: Updated) -> dict[str, float]:
        """For a prior whose worth in observations depends on how much they vary."""
        return {}

    def carried_over(self, updated: Updated, fresh: Recipe) -> Recipe:
        """`fresh`, which has no priors, with the posterior as its prior."""
        given = self.kind(fresh).prior_input(fresh)
        return given.carried_over(fresh, updated.recipe.name, updated.result.posterior)

    def more_figures(self, recipe: Recipe, summaries: Mapping[str, Summary]) -> list[KeyFigure]:
        """Shown where the user has asked no question."""
        return []

    def answers(self, recipe: Recipe, summaries: Mapping[str, Summary]) -> list[KeyFigure]:
        """To any other questions that the user has asked."""
        return []

    def question_inputs(self, recipe: Recipe) -> Sequence[Input]:
        return [self.question_input(recipe)]

    def more_values(self, updated: Updated) -> dict[Key, float]:
        return {}

    def evidence(self, updated: Updated, view: "EvidenceView") -> Page:
        return view.page()

    def further(self, updated: Updated) -> Further | None:
        """How to judge whether more data are worth it, where that can be done."""
        return None

    def further_from(self, updated: Updated, source: ObservableRate, noun: Noun) -> Further:
        """Without actions to choose from, a decision is reached when the user's question has a sure answer."""
        unknown = updated.problem.unknown
        question = updated.question
        level = updated.summary.interval
        plan = Plan([source], lambda values: {unknown: values[0]}, unknown)
        if question is None:
            return Further(plan, noun)
        subject = self.question_input(updated.recipe).subject
        sure = f"you are {PERCENT.exact(level)} sure whether {subject} is {question.words}"
        return Further(plan._replace(settled=partial(sure_about, question.region, level)), noun, sure)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        kind = self.kind(recipe)
        return [
            Card("Before the data", kind.prior_inputs(recipe)),
            Card("Observations", [self.observations_input(recipe), WordsInput(kind.asked_words(recipe))]),
            Card("Your question", [*self.question_inputs(recipe), SettingsInput([INTERVAL])]),
            sampler_card(exact=True),
        ]

    def check(self, recipe: Recipe) -> ParameterProblem:
        kind = self.kind(recipe)
        (observed,), checks = kind.checked(recipe, [kind.observe(recipe)], self.over_time)
        return kind.problem(recipe, observed)._replace(checks=checks)

    def fit(self, problem: ParameterProblem) -> Update:
        return problem.kind.learn(problem)

    def as_model(self, problem: ParameterProblem, result: Update) -> ModelText:
        kind = problem.kind
        lines = kind.unknown_lines(problem)
        if problem.observed.likelihood.empty:
            return "\n".join(lines) + "\n", None
        lines += kind.observed_lines(problem)
        return "\n".join(lines) + "\n", Table.from_columns(kind.model_columns(problem.observed))

    def present(self, recipe: Recipe, problem: ParameterProblem, fit: Fit[Update]) -> Finding:
        from engine.bases.one_parameter.presenting import Presenting  # which needs this class

        return Presenting(self, recipe, problem, fit).finding()
