"""What every kind of observation provides to the analyses that learn from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from engine.beliefs.distribution import Distribution
from engine.checks import conflict
from engine.contract.assumptions import Check, Policy
from engine.contract.cards import Input
from engine.contract.prior_tests import PriorTest
from engine.contract.recipe import Recipe
from engine.contract.settings import LabelsSetting
from engine.errors import IncompleteError, InputError, blaming
from engine.exact.update import Update, update
from engine.figures.marks import Values
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn
from engine.inputs.observations import Layout
from engine.inputs.priors import PriorInput, Scale
from engine.inputs.role import Role
from engine.observations.departures.autocorrelation import examine_autocorrelation
from engine.observations.departures.checking import Checked, Examination, checked
from engine.observations.departures.clusters import examine_clusters
from engine.observations.loosening import open_to_surprise
from engine.observations.observed import Observed
from engine.wording.nouns import Noun
from engine.wording.numbers import Unit

SUCCESS = LabelsSetting("success", "Counts as success")
EFFECTIVE = "an effective total, as the rows are not independent"
Naming = Callable[[str], str]  # how an unknown is written in a model, such as "rate[group]" for "rate"


class ParameterProblem(NamedTuple):
    """A prior on the unknown of some kind of observation, and the rows to update it with."""

    kind: "Observations"
    prior: Distribution
    observed: Observed
    checks: Sequence[Check] = ()

    @property
    def unknown(self) -> str:
        return self.kind.unknown


class Phrases(NamedTuple):
    """`estimate` is the words before and after the value in a headline, and `model` names the likelihood."""

    quantity: str
    estimate: tuple[str, str]
    data: str
    model: str
    note: str = ""
    measured_in: str = ""  # a unit or currency


class Observations(ABC):
    """A kind of row, such as successes out of trials. One unknown governs the rows."""

    unknown = "rate"
    priors: Sequence[str] = ("rate",)  # the keys of all that can be stated
    scale: Scale
    words: Sequence[Word]
    examinations: tuple[Examination, ...] = (examine_clusters, examine_autocorrelation)  # of its departures, in order

    def nouns(self, recipe: Recipe) -> tuple[Noun, Noun]:
        """What is observed, and in what it is counted or measured: in the user's words, or else the columns'."""
        outcome, unit = (
            recipe.noun(word.key, word.default) if found is None or recipe.has_word(word.key) else found
            for word, found in zip(self.words, self.column_nouns(recipe), strict=True)
        )
        return outcome, unit

    def column_nouns(self, recipe: Recipe) -> tuple[Noun | None, Noun | None]:
        """The nouns that the headings of the chosen columns suggest, if any. No cell is read."""
        return None, None

    def measured_in(self, recipe: Recipe) -> str:
        """The unit or currency of the unknown, if it has one."""
        return ""

    def asked_words(self, recipe: Recipe) -> list[Word]:
        """`words`, with the default that each comes to for the chosen columns."""
        pairs = zip(self.words, self.column_nouns(recipe), strict=False)  # a kind may have no word for its unit
        return [word._replace(default=found.one) if found else word for word, found in pairs]

    def field_nouns(self, recipe: Recipe) -> tuple[Noun, Noun]:
        """For the names of fields and roles, which must not change with the column that is chosen in them."""
        outcome, unit = (recipe.noun(word.key, word.default) for word in self.words)
        return outcome, unit

    @abstractmethod
    def typed(self, recipe: Recipe) -> list[GridColumn]:
        """The columns of rows that are entered by hand."""

    def summarised(self, recipe: Recipe) -> list[GridColumn]:
        """The columns of a summary that can be entered in place of those rows, if there is one."""
        return []

    @abstractmethod
    def own_layouts(self, recipe: Recipe) -> list[Layout]:
        """The ways in which a table can hold such rows."""

    def layouts(self, recipe: Recipe, before: Sequence[Role] = (), after: Sequence[Role] = ()) -> list[Layout]:
        """With the roles that an analysis adds, such as a group or a date."""
        return [Layout(label, [*before, *roles, *after]) for label, roles in self.own_layouts(recipe)]

    @abstractmethod
    def observe(self, recipe: Recipe) -> Observed:
        """Must not cost more for a large table than a small one, once the table has been read."""

    def level(self, observed: Observed) -> float:
        """The pooled estimate: the values' total for each unit of size."""
        values, size = observed.totals
        return values / size if size else 0.0

    def residuals(self, observed: Observed) -> Values:
        """How far each row pulls the pooled estimate."""
        return observed.values - self.level(observed) * observed.sizes

    def checked(self, recipe: Recipe, groups: Sequence[Observed], over_time: Sequence[Examination] = ()) -> Checked:
        """`over_time` come before the last test, for alike neighbours, which a season would otherwise pass for."""
        *others, last = self.examinations
        return checked(self, tuple(groups), Policy.of(recipe), (*others, *over_time, last))

    @abstractmethod
    def label(self, recipe: Recipe) -> str:
        """The unknown in words, such as "sign-up rate"."""

    @abstractmethod
    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases: ...

    @property
    def unit(self) -> Unit:
        return self.scale.unit

    def prior_input(self, recipe: Recipe) -> PriorInput:
        return PriorInput(self.unknown, self.scale, self.nouns(recipe)[1])

    def prior_inputs(self, recipe: Recipe) -> Sequence[Input]:
        return [self.prior_input(recipe)]

    def read_prior(self, recipe: Recipe) -> Distribution:
        return self.prior_input(recipe).read(recipe)

    def prior_words(self, problem: ParameterProblem, quantity: str) -> str:
        return f"{problem.prior.text(4)} on the {quantity}"

    def problem(self, recipe: Recipe, observed: Observed) -> ParameterProblem:
        prior = self.read_prior(recipe)
        if observed.likelihood.empty and not prior.proper:
            message = "There is nothing to go on yet. Add observations, or give a prior: a range that you find likely."
            if len(observed.values):
                raise InputError(message, field="table")
            raise IncompleteError(message, field=f"priors.{self.unknown}")
        return ParameterProblem(self, prior, observed)

    def learn(self, problem: ParameterProblem) -> Update:
        with blaming(f"priors.{problem.unknown}"):
            return update(problem.prior, problem.observed.likelihood)

    def prior_tests(self, problem: ParameterProblem, label: str, stated: Mapping[str, str]) -> list[PriorTest]:
        """`stated` gives the recipe's key for each of `priors` that the user stated, such as "rate[B]" for "rate"."""
        if self.unknown not in stated:
            return []
        prior, likelihood = problem.prior, problem.observed.likelihood
        loosen = partial(open_to_surprise, stated[self.unknown], prior, likelihood)
        return [PriorTest(label, prior, conflict.from_likelihood(prior, likelihood), loosen, self.unit)]

    def unknown_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        """The priors in the model language, and what is defined from them."""
        return [f"{name(problem.unknown)} ~ {problem.prior.text()}"]

    @abstractmethod
    def observed_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        """How the rows arose, in the model language."""

    @abstractmethod
    def model_columns(self, observed: Observed) -> Mapping[str, Values]:
        """The columns that `observed_lines` names."""
