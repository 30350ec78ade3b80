"""What binomial and Poisson rows share: each counts events, and may vary more than chance alone allows."""

from abc import abstractmethod
from collections.abc import Mapping

import numpy as np

from engine.contract.recipe import Recipe
from engine.contract.settings import ASSUMPTIONS, Choice
from engine.exact.conjugate.components import RateComponents
from engine.exact.likelihoods import Likelihood
from engine.exact.overdispersion.likelihoods import Overdispersed
from engine.exact.predictive import Sampling
from engine.figures.marks import Values
from engine.observations.kind import Naming, Observations, ParameterProblem, Phrases
from engine.observations.observed import Observed
from engine.wording.numbers import plain

_MOST_COPIED = 50_000  # rows, into a model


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


class Events(Observations):
    """Each row has a number of events, and a size: its trials or its exposure."""

    family: RateComponents
    columns: tuple[str, str]  # the roles of the events and of the size
    joint: str  # the words between the two, such as "out of"
    agreement: str  # the name of how closely the rows' own rates agree
    distributions: tuple[str, str]  # in words: the plain one, and the overdispersed one

    @abstractmethod
    def likelihood(self, events: float, size: float) -> Likelihood:
        """Of one total."""

    @abstractmethod
    def sampling(self, size: float) -> Sampling:
        """How a total of this size arises from a rate, with no overdispersion."""

    @abstractmethod
    def model_line(self, rate: str, agreement: str = "") -> str:
        """How a row arose, in the model language. With an `agreement`, the rows are overdispersed."""

    @abstractmethod
    def _estimate_words(self, recipe: Recipe) -> tuple[str, str]: ...

    def rate_words(self, recipe: Recipe) -> str:
        """The unknown as a singular noun, such as "rate of calls per day"."""
        return self.label(recipe)

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        outcome, unit = self.nouns(recipe)
        events, size = observed.totals
        data = f"{outcome.counted(events)} {self.joint} {unit.counted(size, 12)}"
        note = ""
        if isinstance(observed.likelihood, Overdispersed):
            times = plain(observed.likelihood.ratio, 2)
            note = f"The rows vary {times} times as much as chance alone explains, so the interval allows for that."
        model = f"{self.distributions[bool(note)]} likelihood"
        return Phrases(self.label(recipe), self._estimate_words(recipe), data, model, note)

    def unknown_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        lines = super().unknown_lines(problem, name)
        if isinstance(likelihood := problem.observed.likelihood, Overdispersed):
            log = name(f"log_{self.agreement}")
            lines.append(f"{log} ~ {likelihood.log_agreement.text(4)}")
            lines.append(f"{name(self.agreement)} = exp({log})  # how closely the rows' own rates agree")
        return lines

    def observed_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        overdispersed = isinstance(problem.observed.likelihood, Overdispersed)
        return [self.model_line(name("rate"), name(self.agreement) if overdispersed else "")]

    def model_columns(self, observed: Observed) -> Mapping[str, Values]:
        """The rows that hold anything. Very many are summed, where their total says the same."""
        events, sizes = observed.values, observed.sizes
        if len(events) > _MOST_COPIED and not isinstance(observed.likelihood, Overdispersed):
            events, sizes = np.array(observed.totals)[:, None]
        return dict(zip(self.columns, (events[sizes > 0], sizes[sizes > 0]), strict=True))
