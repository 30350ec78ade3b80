"""What binomial and Poisson rows share: each counts events, and may vary more than chance alone allows."""

from abc import abstractmethod
from collections.abc import Mapping

import numpy as np

from engine.contract.recipe import Recipe
from engine.exact.conjugate.components import RateComponents
from engine.exact.likelihoods import Likelihood
from engine.exact.overdispersion.likelihoods import Overdispersed
from engine.exact.predictive import Sampling
from engine.figures.marks import Values
from engine.observations.departures.overdispersion import examine_overdispersion
from engine.observations.kind import EFFECTIVE, Naming, Observations, ParameterProblem, Phrases
from engine.observations.observed import Observed

_MOST_COPIED = 50_000  # rows, into a model


class EventObservations(Observations):
    """Each row has a number of events, and a size: its trials or its exposure."""

    examinations = (examine_overdispersion, *Observations.examinations)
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
    def inflated_sampling(self, size: float, rate: float, inflation: float) -> Sampling:
        """The same with `inflation` times the variance, at about that rate."""

    @abstractmethod
    def totals_of(self, likelihood: Likelihood) -> tuple[float, float]:
        """The events and the size in a plain likelihood."""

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
        model = f"{self.distributions[isinstance(observed.row_model, Overdispersed)]} likelihood"
        return Phrases(self.label(recipe), self._estimate_words(recipe), data, model)

    def unknown_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        lines = super().unknown_lines(problem, name)
        if isinstance(likelihood := problem.observed.likelihood, Overdispersed):
            log = name(f"log_{self.agreement}")
            lines.append(f"{log} ~ {likelihood.log_agreement.text(4)}")
            lines.append(f"{name(self.agreement)} = exp({log})  # how closely the rows' own rates agree")
        return lines

    def observed_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        overdispersed = isinstance(problem.observed.likelihood, Overdispersed)
        line = self.model_line(name("rate"), name(self.agreement) if overdispersed else "")
        return [f"{line}  # {EFFECTIVE}" if problem.observed.design_effect > 1 else line]

    def model_columns(self, observed: Observed) -> Mapping[str, Values]:
        """The rows that hold anything. Very many become their total, and dependent ones their effective total."""
        events, sizes = observed.values, observed.sizes
        if observed.design_effect > 1 or (len(events) > _MOST_COPIED and not observed.widen):
            events, sizes = np.array(self.totals_of(observed.likelihood), float)[:, None]
        return dict(zip(self.columns, (events[sizes > 0], sizes[sizes > 0]), strict=True))
